#pragma once

// Finds a scheduler from the id that its tasks carry, which may outlive it.

#include <cstdint>
#include <memory>

#include <absl/functional/function_ref.h>

#include <tine/detail/task.hpp>

namespace tine::detail {

/// A twin's id is its original's with this bit, so a future still names its executor when its
/// simulation is over.
inline constexpr std::uint32_t twin_bit = 1U << 31;

constexpr executor_id original_of(executor_id either) noexcept {
  return executor_id{static_cast<std::uint32_t>(either) & ~twin_bit};
}

/// Gives the scheduler its id.
void add_to_index(const std::shared_ptr<scheduler>& added);
void remove_from_index(const scheduler& removed) noexcept;

/// Null if it has been destroyed, or was left in the parent of a fork(). For a scheduler of the
/// registry, which is never destroyed, the pointer owns nothing.
std::shared_ptr<scheduler> find_scheduler(executor_id wanted) noexcept;

/// The live scheduler with the lowest id above `after`, or null. It needs no memory.
std::shared_ptr<scheduler> next_scheduler(executor_id after) noexcept;

/// Visits this process's schedulers. None can be made or destroyed meanwhile.
void for_each_scheduler(absl::FunctionRef<void(executor_id, const scheduler&)> visit);

}  // namespace tine::detail
