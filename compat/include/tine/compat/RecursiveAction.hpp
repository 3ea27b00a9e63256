#pragma once

/// @file
/// tine::compat::RecursiveAction, a fork/join task without a result.

#include <tine/compat/ForkJoinTask.hpp>

namespace tine::compat {

/// The base class for a fork/join task with no result. Override compute(), and create the task with
/// make().
class RecursiveAction : public ForkJoinTask<Void> {
 public:
  /// Waits for the task to end, and returns `nullptr`. A worker runs the task itself if it is still
  /// in that worker's queue. Rethrows the task's own exception, or throws CancellationException if
  /// it was cancelled.
  TINE_ALWAYS_INLINE Void join() {
    join_with(*this, [this] { return exec(); });
    return nullptr;
  }

  /// Returns `nullptr`, since an action has no result.
  Void getRawResult() final { return nullptr; }

 protected:
  /// Override it with the task's work, which may fork and join other tasks. An exception from it
  /// makes the task fail.
  virtual void compute() = 0;

  /// Does nothing, since an action has no result to store.
  void setRawResult(Void /*mustBeNull*/) final {}

  /// Calls compute(), and returns true to have the task marked as done.
  bool exec() final {
    compute();
    return true;
  }
};

}  // namespace tine::compat
