#pragma once

#include <tine/detail/compiler.hpp>
#include <tine/executor.hpp>
#include <tine/executor_options.hpp>

namespace tine {

/// An executor for CPU-bound work, with one thread per usable CPU by default.
///
/// Submissions from outside start oldest first. Forks, and tasks that its own tasks submit, start
/// newest first, and idle workers steal the oldest of them. A worker that blocks is replaced by a
/// spare: at once if it says so with managed_block, and within milliseconds if it does not.
class TINE_API work_stealing_pool : public executor {
 public:
  explicit work_stealing_pool(const executor_options& options = {})
      : executor(executor_kind::stealing, detail::options_view(options)) {}

  /// Changes `threads`. Queued work gets the new threads at once, and surplus ones stop as their
  /// tasks end. Throws std::invalid_argument unless it is from 1 to `max_threads`, and
  /// std::logic_error if the environment has set this pool's threads. It counts as the pool's
  /// first use.
  void resize(int threads);

 protected:
  /// Another face for an existing pool, which it neither owns nor shuts down.
  explicit work_stealing_pool(const detail::pool_handle& viewed) : executor(viewed) {}
};

}  // namespace tine
