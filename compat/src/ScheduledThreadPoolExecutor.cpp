#include <algorithm>
#include <climits>
#include <utility>

#include <tine/compat/Executors.hpp>
#include <tine/compat/LinkedBlockingQueue.hpp>
#include <tine/compat/ScheduledThreadPoolExecutor.hpp>

#include "task_call.hpp"
#include "thread_pool.hpp"

namespace tine::compat {

ScheduledThreadPoolExecutor::ScheduledThreadPoolExecutor(int corePoolSize)
    : ScheduledThreadPoolExecutor(corePoolSize, Executors::defaultThreadFactory()) {}

ScheduledThreadPoolExecutor::ScheduledThreadPoolExecutor(int corePoolSize,
                                                         Ref<ThreadFactory> threadFactory)
    : ScheduledThreadPoolExecutor(corePoolSize, std::move(threadFactory), make<AbortPolicy>()) {}

ScheduledThreadPoolExecutor::ScheduledThreadPoolExecutor(int corePoolSize,
                                                         Ref<RejectedExecutionHandler> handler)
    : ScheduledThreadPoolExecutor(corePoolSize, Executors::defaultThreadFactory(),
                                  std::move(handler)) {}

// The maximum and the time to keep alive are the JDK's.
ScheduledThreadPoolExecutor::ScheduledThreadPoolExecutor(int corePoolSize,
                                                         Ref<ThreadFactory> threadFactory,
                                                         Ref<RejectedExecutionHandler> handler)
    : ThreadPoolExecutor(corePoolSize, INT_MAX, 10, TimeUnit::MILLISECONDS,
                         make<LinkedBlockingQueue<Runnable>>(), std::move(threadFactory),
                         std::move(handler)) {}

ScheduledThreadPoolExecutor::~ScheduledThreadPoolExecutor() { detail::before_destruction(this); }

void ScheduledThreadPoolExecutor::execute(Runnable command) { submit(std::move(command)); }

void ScheduledThreadPoolExecutor::shutdownNowInto(const std::function<void(Runnable)>& unstarted) {
  ThreadPoolExecutor::shutdownNowInto([&](Runnable task) {
    if (auto* call = task.target<detail::task_call>()) {
      call->only_cancels = true;
    }
    unstarted(std::move(task));
  });
}

void ScheduledThreadPoolExecutor::execute_adapter(detail::adapter& task) {
  execute_when_due(task, detail::delay_kind::once, detail::clock::time_point::min());
}

detail::delay_list& ScheduledThreadPoolExecutor::list_of_delays() noexcept {
  return pool_->delays();
}

void ScheduledThreadPoolExecutor::execute_when_due(detail::adapter& task, detail::delay_kind kind,
                                                   detail::clock::time_point due) {
  const std::shared_ptr<detail::thread_pool> pool = pool_;  // The task may end this object's life.
  const detail::clock::time_point now = detail::clock::now();
  const bool is_immediate = due <= now;
  Runnable call = detail::task_call{&task};
  const auto try_accept = [&] {
    // One that is due goes by way of the timers too, if it would otherwise overtake another.
    if (is_immediate && !pool->delays().has_overdue_task()) {
      return pool->try_execute_in_order(call);
    }
    const bool is_once = kind == detail::delay_kind::once;
    if (!pool->delays().add(task, is_immediate && is_once ? detail::delay_kind::immediate : kind,
                            std::max(due, now))) {
      return false;
    }
    pool->start_core_worker(true);
    return true;
  };
  if (pool->is_shut_down() || !try_accept()) {
    reject_task(std::move(call));
  }
}

void ScheduledThreadPoolExecutor::setExecuteExistingDelayedTasksAfterShutdownPolicy(bool value) {
  pool_->delays().keep_when_closed(value);
}

}  // namespace tine::compat
