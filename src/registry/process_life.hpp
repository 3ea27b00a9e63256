#pragma once

namespace tine::detail {

/// Arranges for exit to let accepted tasks finish before the static objects that exist by now are
/// destroyed. Call it once.
void drain_at_exit() noexcept;

}  // namespace tine::detail
