#pragma once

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

/// What work_stealing_pool, fifo_executor and blocking_executor have in common. Give it tasks with
/// post, submit and async. It starts no thread until then. Every member is thread-safe.
class TINE_API executor {
 public:
  executor(const executor&) = delete;
  executor& operator=(const executor&) = delete;

  /// Shuts down, and waits for every accepted task and then for the threads. Called from one of
  /// the executor's own tasks it does not wait; the tasks still run and the threads still end.
  virtual ~executor();

  /// Refuses new tasks, except from the executor's own, and lets accepted ones run. Does not wait.
  void shutdown();

  /// Refuses every new task and cancels the queued ones, whose futures throw task_cancelled.
  /// Running tasks and their forks finish, and their cancel_tokens are set. Does not wait. Returns
  /// how many tasks it cancelled.
  std::size_t shutdown_now();

  /// Waits until a shutdown is complete: no task is left and every on_thread_exit has returned.
  /// False if `timeout` passed first; stats() then tells what is left. On one of its own threads
  /// this could only time out, so it throws std::system_error unless `timeout` is zero.
  template <class Rep, class Period>
  bool await_termination(std::chrono::duration<Rep, Period> timeout) {
    return await_termination_within(detail::clamp_timeout(timeout));
  }

  /// Waits until no task is queued or running. The executor stays usable. From one of its own
  /// tasks this could never return, so it throws std::system_error.
  void wait_idle();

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
