#pragma once

namespace tine::detail {

/// Logs each variable whose name looks misspelt. Only the first call does anything. The caller
/// must hold none of tine's locks.
void warn_of_misspelt_variables() noexcept;

}  // namespace tine::detail
