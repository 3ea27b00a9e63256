#pragma once

/// @file
/// tine::executor, the base class of the three executors, and tine::current_executor.

#include <chrono>
#include <cstddef>
#include <memory>

#include <tine/detail/compiler.hpp>
#include <tine/detail/record_views.hpp>
#include <tine/detail/task.hpp>
#include <tine/detail/timeout.hpp>
#include <tine/executor_options.hpp>
#include <tine/executor_stats.hpp>

namespace tine {

class executor;

namespace detail {

struct executor_access;
class pool_handle;

/// Hands `target` a new task and one reference to it, which is dropped, and the task
/// cancelled, if this throws.
TINE_API void enqueue(executor& target, task* work);

}  // namespace detail

/// The base class of work_stealing_pool, fifo_executor and blocking_executor.
///
/// Give an executor tasks with post, submit and async. It starts no thread until then. Every member
/// is thread-safe. You cannot derive an executor of your own from this class.
class TINE_API executor {
 public:
  /// An executor cannot be copied or moved.
  executor(const executor&) = delete;

  /// An executor cannot be assigned to.
  executor& operator=(const executor&) = delete;

  /// Shuts down, and waits for every accepted task and then for the threads. Called from one of
  /// the executor's own tasks it does not wait; the tasks still run and the threads still end.
  virtual ~executor();

  /// Begins an orderly shutdown, and returns without waiting for it.
  ///
  /// The accepted tasks still run, and may submit more; tasks from anywhere else are refused with
  /// rejected_execution. The executor's timers that are not yet due are cancelled. Call
  /// await_termination() to wait for the end.
  void shutdown();

  /// Refuses every new task, cancels the queued ones, and returns how many it cancelled.
  ///
  /// The cancelled tasks are destroyed on the calling thread, and their futures throw
  /// task_cancelled. Running tasks and their forks finish, and their cancel_tokens are set. The
  /// call does not wait for them.
  std::size_t shutdown_now();

  /// Blocks until a shutdown is complete and returns true, or returns false if `timeout` passes
  /// first.
  ///
  /// A shutdown is complete when no task is left and every `on_thread_exit` hook has returned.
  /// After a timeout, stats() tells what is left. On one of the executor's own threads the call
  /// could only time out, so it throws std::system_error unless `timeout` is zero.
  template <class Rep, class Period>
  bool await_termination(std::chrono::duration<Rep, Period> timeout) {
    return await_termination_within(detail::clamp_timeout(timeout));
  }

  /// Blocks until no task is queued or running. The executor stays usable.
  ///
  /// Timers that are not yet due and suspended coroutines are not waited for. A call from one of
  /// the executor's own tasks could never return, so it throws std::system_error.
  void wait_idle();

  /// Returns a snapshot of the executor's counts and times. They are read while it runs, so they
  /// agree exactly only when it is idle.
  [[nodiscard]] executor_stats stats() const {
    executor_stats counts;
    read_stats([&](const detail::stats_view& read) { counts = read.copy(); });
    return counts;
  }

 private:
  friend class work_stealing_pool;
  friend class fifo_executor;
  friend class blocking_executor;
  friend struct detail::executor_access;

  executor(executor_kind kind, const detail::options_view& options);
  explicit executor(const detail::pool_handle& viewed);
  bool await_termination_within(std::chrono::nanoseconds timeout);
  void read_stats(const detail::receiver<detail::stats_view>& receive) const;

  executor_kind kind_;
  std::unique_ptr<const executor_options> options_;  // As given, for the registry to build on.
  std::shared_ptr<detail::scheduler> scheduler_;
};

/// The executor that owns the calling thread, or null if none does.
TINE_API executor* current_executor() noexcept;

}  // namespace tine
