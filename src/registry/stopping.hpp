#pragma once

// Waiting for the registry's work to end, and stopping its executors.

#include <chrono>
#include <cstdint>

namespace tine::detail {

enum class awaited_work {
  tasks_but_calls,
  tasks,
  everything,  ///< Held work too.
};

/// Waits until no such work is left on a registered executor, apart from the caller's own task.
/// Returns how much is left when the time is up.
std::uint64_t await_registry(awaited_work awaited, std::chrono::nanoseconds timeout);

/// What executor_registry::shutdown and executor_registry::drain do.
std::uint64_t shut_registry_down(std::chrono::nanoseconds timeout);
std::uint64_t drain_registry(std::chrono::nanoseconds timeout);

}  // namespace tine::detail
