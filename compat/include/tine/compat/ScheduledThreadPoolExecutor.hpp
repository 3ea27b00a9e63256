#pragma once

/// @file
/// tine::compat::ScheduledThreadPoolExecutor, a thread pool that runs tasks later or repeatedly.

#include <chrono>
#include <functional>

#include <tine/compat/ScheduledExecutorService.hpp>
#include <tine/compat/ThreadPoolExecutor.hpp>

namespace tine::compat {

/// A ThreadPoolExecutor of a fixed size that can also run tasks after a delay, or periodically.
///
/// Unlike in Java, getQueue() holds only the tasks that are due, because tine's timers keep the
/// others. A periodic task that has fallen behind waits for the tasks that came due during its last
/// run.
class TINE_API ScheduledThreadPoolExecutor : public ThreadPoolExecutor,
                                             public ScheduledExecutorService {
 public:
  /// Creates a pool of `corePoolSize` threads. Throws IllegalArgumentException if `corePoolSize` is
  /// negative.
  explicit ScheduledThreadPoolExecutor(int corePoolSize);

  /// Creates a pool of `corePoolSize` threads that come from `threadFactory`. Throws
  /// IllegalArgumentException if `corePoolSize` is negative, and NullPointerException for a null
  /// factory.
  ScheduledThreadPoolExecutor(int corePoolSize, Ref<ThreadFactory> threadFactory);

  /// Creates a pool of `corePoolSize` threads that passes refused tasks to `handler`. Throws
  /// IllegalArgumentException if `corePoolSize` is negative, and NullPointerException for a null
  /// handler.
  ScheduledThreadPoolExecutor(int corePoolSize, Ref<RejectedExecutionHandler> handler);

  /// Creates a pool of `corePoolSize` threads that come from `threadFactory`, and that passes
  /// refused tasks to `handler`. Throws IllegalArgumentException if `corePoolSize` is negative, and
  /// NullPointerException for a null factory or handler.
  ScheduledThreadPoolExecutor(int corePoolSize, Ref<ThreadFactory> threadFactory,
                              Ref<RejectedExecutionHandler> handler);

  /// Closes the pool, and so waits for its delayed tasks too. If its threads are daemons, which
  /// Java would not wait for, it cancels the tasks that are not yet due.
  ~ScheduledThreadPoolExecutor() override;

  /// Schedules `command` with no delay. As in Java, an exception from it is kept in a future that
  /// nobody has, so use submit() if you need to see it.
  void execute(Runnable command) override;
  using Executor::execute;

  /// Chooses whether delayed tasks that are not yet due still run after shutdown(), as they do by
  /// default, or are cancelled. Periodic tasks are cancelled either way.
  void setExecuteExistingDelayedTasksAfterShutdownPolicy(bool value);

  /// Does nothing, and exists so that ported code compiles. A cancelled task that is not yet due is
  /// always removed at once.
  void setRemoveOnCancelPolicy(bool /*value*/) noexcept {}

 protected:
  /// Does the work of shutdownNow(), and calls `unstarted` with each queued or delayed task. As in
  /// Java, calling one of those Runnables only cancels its task.
  void shutdownNowInto(const std::function<void(Runnable)>& unstarted) override;

 private:
  void execute_adapter(detail::adapter& task) final;
  detail::delay_list& list_of_delays() noexcept final;
  void execute_when_due(detail::adapter& task, detail::delay_kind kind,
                        std::chrono::steady_clock::time_point due) final;
};

}  // namespace tine::compat
