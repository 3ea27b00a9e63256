#pragma once

#include <tine/detail/task.hpp>

namespace tine::detail {

/// Stands for queueing one more task on `target`, in this thread's floating-point mode, and having
/// this worker dequeue it at once. It is counted and timed as that. Only a posted task that a
/// worker has dequeued may call this, and only from its outermost frame.
///
/// False if the caller must really queue it: this is no worker of `target`, other work may wait
/// there, the executor is shutting down, or the worker is to stop.
bool try_begin_next_turn(executor_id target) noexcept;

}  // namespace tine::detail
