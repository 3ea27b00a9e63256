#pragma once

#include <cstdint>

#include <tine/detail/future_state.hpp>

namespace tine::detail {

/// False if `source` has ended, in which case `waiting` is never notified. `flags` include
/// completion::watched, and are set at once.
bool try_watch(future_base& source, watcher& waiting,
               std::uint32_t flags = completion::watched) noexcept;

/// As watch(), with the flags of try_watch().
void watch_with_flags(future_base& source, watcher& waiting, std::uint32_t flags) noexcept;

/// False if `source` has ended, in which case its watcher is notified all the same.
bool try_unwatch(future_base& source) noexcept;

}  // namespace tine::detail
