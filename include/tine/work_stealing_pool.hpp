#pragma once

/// @file
/// tine::work_stealing_pool, the executor for CPU-bound work.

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
  /// Makes a pool for CPU-bound work. It starts no thread until it is given work. Throws
  /// std::invalid_argument if an option is out of range.
  explicit work_stealing_pool(const executor_options& options = {})
      : executor(executor_kind::stealing, detail::options_view(options)) {}

  /// Changes how many tasks the pool runs at once.
  ///
  /// Queued work gets the new threads at once, and surplus ones stop as their tasks end. From then
  /// on the pool's size no longer follows the process's CPU quota. The call counts as the pool's
  /// first use, so executor_registry::configure cannot follow it.
  ///
  /// Throws std::invalid_argument unless `threads` is from 1 to `max_threads`, and std::logic_error
  /// if an environment variable has set this pool's threads.
  void resize(int threads);

 protected:
  /// For tine's own use: makes a second object for an existing pool, which it neither owns nor
  /// shuts down.
  explicit work_stealing_pool(const detail::pool_handle& viewed) : executor(viewed) {}
};

}  // namespace tine
