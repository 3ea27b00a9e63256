// Where a thread waits so that an interrupt can wake it. A subject, such as a task, is only an
// address that picks one of a fixed set of rooms, so it may be destroyed at any time.

#pragma once

#include <mutex>

#include <absl/functional/function_ref.h>

#include "access.hpp"

namespace tine::compat::detail {

using core::no_deadline;

inline clock::time_point deadline_after(Duration timeout) noexcept {
  return clock::now() + timeout.length();
}

inline bool has_passed(clock::time_point deadline) noexcept {
  return deadline != no_deadline && clock::now() >= deadline;
}

/// Sleeps until `ready()` or an interrupt, whose flag it leaves set. False if the deadline passes
/// first. `ready` is called with the room's mutex held, and must take no lock.
bool sleep_in_room(const void* subject, absl::FunctionRef<bool()> ready,
                   clock::time_point deadline);

enum class on_interrupt { carry_on, throw_exception };

/// Sleeps until `ready()`. An interrupt throws InterruptedException, or is kept for afterwards.
/// False if the deadline passes first.
bool await_in_room(const void* subject, absl::FunctionRef<bool()> ready, on_interrupt reaction,
                   clock::time_point deadline);

/// Call after making `ready()` true.
void wake_room(const void* subject) noexcept;

/// Also guards a task's exception.
std::mutex& mutex_of_room(const void* subject) noexcept;

}  // namespace tine::compat::detail
