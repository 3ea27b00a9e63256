#pragma once

// A promised task is never in a queue itself, because its future is already in other hands while
// queueing writes to a task. A posted task stands in for it.

#include <exception>
#include <memory>

#include <tine/detail/future_state.hpp>
#include <tine/detail/task_ref.hpp>

namespace tine::detail {

struct unstarted_canceller {
  void operator()(future_base* held) const noexcept;
};

/// A reference to a task that, when dropped, cancels the task unless somebody has claimed it.
using unstarted_future = std::unique_ptr<future_base, unstarted_canceller>;

/// Ends a task that its executor refused. Unlike a cancellation, that is reported if nobody
/// collects it.
void fail_unstarted(unstarted_future work, std::exception_ptr refusal) noexcept;

/// A posted task that runs `work`, or cancels it. If this throws, `work` is left with the caller.
task_ref make_stand_in(unstarted_future&& work);

}  // namespace tine::detail
