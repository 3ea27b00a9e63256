#pragma once

#include <string_view>

namespace tine::detail::platform {

/// Whether a short line could be written without waiting, unless another writer comes first.
bool standard_error_has_room() noexcept;

/// Writes to the descriptor, and not through stdio, whose lock a stuck write would keep from
/// exit(). It waits for room even if the descriptor is non-blocking, and gives up at any failure.
void write_to_standard_error(std::string_view text) noexcept;

}  // namespace tine::detail::platform
