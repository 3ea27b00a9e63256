#pragma once

#include <chrono>
#include <functional>

#include <tine/compat/ScheduledExecutorService.hpp>
#include <tine/compat/ThreadPoolExecutor.hpp>

namespace tine::compat {

/// A ThreadPoolExecutor of a fixed size that is a ScheduledExecutorService. tine's timers keep the
/// tasks that are not yet due, so getQueue() has only those that are. A
/// periodic task that has fallen behind waits for the tasks that came due during its last run.
///
/// Its destructor waits for delayed tasks, as close() does. But if its threads are daemons, which
/// Java would not wait for, the destructor cancels the tasks that are not yet due.
class TINE_API ScheduledThreadPoolExecutor : public ThreadPoolExecutor,
                                             public ScheduledExecutorService {
 public:
  explicit ScheduledThreadPoolExecutor(int corePoolSize);
  ScheduledThreadPoolExecutor(int corePoolSize, Ref<ThreadFactory> threadFactory);
  ScheduledThreadPoolExecutor(int corePoolSize, Ref<RejectedExecutionHandler> handler);
  ScheduledThreadPoolExecutor(int corePoolSize, Ref<ThreadFactory> threadFactory,
                              Ref<RejectedExecutionHandler> handler);
  ~ScheduledThreadPoolExecutor() override;

  /// As in Java, an exception from `command` is kept in a future that nobody has.
  void execute(Runnable command) override;
  using Executor::execute;

  void setExecuteExistingDelayedTasksAfterShutdownPolicy(bool value);

  /// It changes nothing: a cancelled task that is not yet due is always removed at once.
  void setRemoveOnCancelPolicy(bool /*value*/) noexcept {}

 protected:
  /// As in Java, calling one of the Runnables only cancels its task.
  void shutdownNowInto(const std::function<void(Runnable)>& unstarted) override;

 private:
  void execute_adapter(detail::adapter& task) final;
  detail::delay_list& list_of_delays() noexcept final;
  void execute_when_due(detail::adapter& task, detail::delay_kind kind,
                        std::chrono::steady_clock::time_point due) final;
};

}  // namespace tine::compat
