#pragma once

/// @file
/// tine::compat::RecursiveTask, a fork/join task with a result.

#include <utility>

#include <tine/compat/ForkJoinTask.hpp>
#include <tine/compat/detail/result_cell.hpp>

namespace tine::compat {

/// The base class for a fork/join task that returns a `V`. Override compute(), and create the task
/// with make().
///
/// In a subclass that is itself a template, write `this->fork()`, because a plain `fork()` there
/// calls POSIX `fork`.
template <class V>
class RecursiveTask : public ForkJoinTask<V> {
 public:
  /// Waits for the task to end, and returns its result. A worker runs the task itself if it is
  /// still in that worker's queue. Rethrows the task's own exception, or throws
  /// CancellationException if it was cancelled.
  TINE_ALWAYS_INLINE V join() {
    ForkJoinTask<>::join_with(*this, [this] { return exec(); });
    return getRawResult();
  }

  /// Returns the stored result without waiting. If there is none yet, it returns `V{}` where Java
  /// returns null, or throws NullPointerException if `V` has no default constructor.
  V getRawResult() final { return result_.get(); }

 protected:
  /// Override it with the task's work, which may fork and join other tasks. What it returns is the
  /// task's result, and an exception from it makes the task fail.
  virtual V compute() = 0;

  /// Stores `value` as the result, without marking the task as done.
  void setRawResult(V value) final { result_.set(std::move(value)); }

  /// Calls compute(), stores its result, and returns true to have the task marked as done.
  bool exec() final {
    result_.set(compute());
    return true;
  }

 private:
  [[nodiscard]] bool is_recursive_task() const noexcept final { return true; }

  detail::result_cell<V> result_;
};

}  // namespace tine::compat
