#pragma once

#include <exception>

#include "core/task_ref.hpp"

namespace tine::detail {

/// Takes `work`, a posted task, and queues it past any queue_capacity. If the executor refuses or
/// has gone, this throws and leaves `work` alone.
void queue_follow_up(executor_id where, task_ref& work);

/// The exception that `action` throws, or null. Unlike a catch block, it keeps no reference to it,
/// so whichever thread receives the exception is the one that destroys it.
template <class Action>
std::exception_ptr failure_of(Action action) noexcept {
  try {
    action();
  } catch (...) {
    return std::current_exception();
  }
  return nullptr;
}

}  // namespace tine::detail
