#pragma once

#include <chrono>
#include <cstdint>

#include "metrics/task_counts.hpp"

namespace tine::detail {

/// Waits until the registry's executors, all at once, have no unfinished task that passes `filter`.
/// Returns how many are left when the time is up. The calling task does not count.
std::uint64_t drain_registry(task_filter filter, std::chrono::nanoseconds timeout);

/// Arranges for exit to let accepted tasks finish before the static objects that exist by now are
/// destroyed. Call it once.
void drain_at_exit() noexcept;

}  // namespace tine::detail
