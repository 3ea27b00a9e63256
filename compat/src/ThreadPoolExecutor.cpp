#include <algorithm>
#include <memory>
#include <new>
#include <string>
#include <utility>

#include <tine/compat/Executors.hpp>
#include <tine/compat/ThreadPoolExecutor.hpp>
#include <tine/detail/process_generation.hpp>

#include "thread_pool.hpp"
#include "waiting_room.hpp"

namespace tine::compat {

using detail::thread_pool_settings;

ThreadPoolExecutor::ThreadPoolExecutor(int corePoolSize, int maximumPoolSize,
                                       std::int64_t keepAliveTime, TimeUnit unit,
                                       detail::work_queue workQueue)
    : ThreadPoolExecutor(corePoolSize, maximumPoolSize, keepAliveTime, unit, std::move(workQueue),
                         Executors::defaultThreadFactory()) {}

ThreadPoolExecutor::ThreadPoolExecutor(int corePoolSize, int maximumPoolSize,
                                       std::int64_t keepAliveTime, TimeUnit unit,
                                       detail::work_queue workQueue,
                                       Ref<ThreadFactory> threadFactory)
    : ThreadPoolExecutor(corePoolSize, maximumPoolSize, keepAliveTime, unit, std::move(workQueue),
                         std::move(threadFactory), make<AbortPolicy>()) {}

ThreadPoolExecutor::ThreadPoolExecutor(int corePoolSize, int maximumPoolSize,
                                       std::int64_t keepAliveTime, TimeUnit unit,
                                       detail::work_queue workQueue,
                                       Ref<RejectedExecutionHandler> handler)
    : ThreadPoolExecutor(corePoolSize, maximumPoolSize, keepAliveTime, unit, std::move(workQueue),
                         Executors::defaultThreadFactory(), std::move(handler)) {}

ThreadPoolExecutor::ThreadPoolExecutor(int corePoolSize, int maximumPoolSize,
                                       std::int64_t keepAliveTime, TimeUnit unit,
                                       detail::work_queue workQueue,
                                       Ref<ThreadFactory> threadFactory,
                                       Ref<RejectedExecutionHandler> handler)
    : pool_(std::make_shared<detail::thread_pool>(
          *this, std::move(workQueue.queue),
          thread_pool_settings{.core_size = corePoolSize,
                               .maximum_size = maximumPoolSize,
                               .keep_alive = unit.toDuration(keepAliveTime),
                               .factory = std::move(threadFactory),
                               .handler = std::move(handler)})) {}

ThreadPoolExecutor::~ThreadPoolExecutor() { detail::before_destruction(this); }

void detail::before_destruction(ThreadPoolExecutor* doomed) noexcept {
  try {
    if (doomed->pool_->makes_daemons()) {
      doomed->pool_->delays().keep_when_closed(false);
      if (core::is_process_ending()) {
        doomed->pool_->stop([](const Runnable& /*abandoned*/) {});
      }
    }
    doomed->ThreadPoolExecutor::close();
  } catch (...) {
    core::report_lost_exception(std::current_exception());
  }
  access::cut_link(*doomed);
  doomed->pool_->outlive_facade();
}

void ThreadPoolExecutor::execute(Runnable command) {
  if (!command) {
    detail::throw_null("the runnable");
  }
  if (!pool_->try_execute(command)) {
    reject_task(std::move(command));
  }
}

void ThreadPoolExecutor::reject_task(Runnable task) {
  if (pool_->is_left_in_parent()) {
    throw RejectedExecutionException(
        "tine: " + pool_->name() + " refused a task: its threads stayed in the parent of a fork()");
  }
  getRejectedExecutionHandler()->rejectedExecution(std::move(task), *this);
}

void ThreadPoolExecutor::shutdown() { pool_->shut_down(); }

void ThreadPoolExecutor::shutdownNowInto(const std::function<void(Runnable)>& unstarted) {
  pool_->stop(unstarted);
}

void ThreadPoolExecutor::close() {
  !pool_->is_left_in_parent() && pool_->is_on_own_thread() ? shutdown() : ExecutorService::close();
}

bool ThreadPoolExecutor::isShutdown() const { return pool_->is_shut_down(); }

bool ThreadPoolExecutor::isTerminated() const { return pool_->is_terminated(); }

bool ThreadPoolExecutor::awaitTermination(Duration timeout) {
  return pool_->await_termination(detail::deadline_after(timeout));
}

int ThreadPoolExecutor::getCorePoolSize() const { return pool_->settings().core_size; }

void ThreadPoolExecutor::setCorePoolSize(int corePoolSize) {
  pool_->change_settings([&](thread_pool_settings& next) { next.core_size = corePoolSize; });
  for (int queued = getQueue().size(); queued > 0 && prestartCoreThread();) {
    --queued;
  }
}

int ThreadPoolExecutor::getMaximumPoolSize() const { return pool_->settings().maximum_size; }

void ThreadPoolExecutor::setMaximumPoolSize(int maximumPoolSize) {
  pool_->change_settings([&](thread_pool_settings& next) { next.maximum_size = maximumPoolSize; });
}

std::int64_t ThreadPoolExecutor::getKeepAliveTime(TimeUnit unit) const {
  return unit.convert(pool_->settings().keep_alive.count(), TimeUnit::NANOSECONDS);
}

void ThreadPoolExecutor::setKeepAliveTime(std::int64_t time, TimeUnit unit) {
  pool_->change_settings(
      [&](thread_pool_settings& next) { next.keep_alive = unit.toDuration(time); });
}

bool ThreadPoolExecutor::allowsCoreThreadTimeOut() const {
  return pool_->settings().core_may_time_out;
}

void ThreadPoolExecutor::allowCoreThreadTimeOut(bool value) {
  pool_->change_settings([&](thread_pool_settings& next) { next.core_may_time_out = value; });
}

Ref<ThreadFactory> ThreadPoolExecutor::getThreadFactory() const {
  return pool_->settings().factory;
}

void ThreadPoolExecutor::setThreadFactory(Ref<ThreadFactory> threadFactory) {
  pool_->change_settings([&](thread_pool_settings& next) { next.factory = threadFactory; });
}

Ref<RejectedExecutionHandler> ThreadPoolExecutor::getRejectedExecutionHandler() const {
  return pool_->settings().handler;
}

void ThreadPoolExecutor::setRejectedExecutionHandler(Ref<RejectedExecutionHandler> handler) {
  pool_->change_settings([&](thread_pool_settings& next) { next.handler = handler; });
}

bool ThreadPoolExecutor::prestartCoreThread() { return pool_->start_core_worker(false); }

int ThreadPoolExecutor::prestartAllCoreThreads() {
  int started = 0;
  while (prestartCoreThread()) {
    ++started;
  }
  return started;
}

BlockingQueue<Runnable>& ThreadPoolExecutor::getQueue() const { return pool_->queue(); }

bool ThreadPoolExecutor::remove_task(Object& task,
                                     const std::function<bool(const Runnable&)>& holds_it) {
  if (auto* delayed = dynamic_cast<detail::adapter*>(&task);
      delayed != nullptr && pool_->delays().remove(*delayed)) {
    return true;
  }
  bool is_found = false;
  return getQueue().removeIf([&](const Runnable& queued) {
    return (holds_it(queued) || detail::task_behind(queued) == &task) &&
           !std::exchange(is_found, true);
  });
}

void ThreadPoolExecutor::purge() {
  getQueue().removeIf([](const Runnable& queued) {
    ForkJoinTask<>* task = detail::task_behind(queued);
    return task != nullptr && task->isCancelled();
  });
}

int ThreadPoolExecutor::getPoolSize() const { return pool_->counts().size; }

int ThreadPoolExecutor::getLargestPoolSize() const { return pool_->counts().largest_size; }

int ThreadPoolExecutor::getActiveCount() const { return pool_->counts().active; }

std::int64_t ThreadPoolExecutor::getTaskCount() const {
  const detail::thread_pool_counts now = pool_->counts();
  return now.completed + now.active + getQueue().size() + pool_->delays().size().value_or(0);
}

std::int64_t ThreadPoolExecutor::getCompletedTaskCount() const { return pool_->counts().completed; }

std::string ThreadPoolExecutor::toString() const {
  const char* stage = isTerminated() ? "Terminated" : isShutdown() ? "Shutting down" : "Running";
  const detail::thread_pool_counts now = pool_->counts();
  return pool_->name() + "[" + stage + ", pool size = " + std::to_string(now.size) +
         ", active threads = " + std::to_string(now.active) +
         ", queued tasks = " + std::to_string(getQueue().size()) +
         ", completed tasks = " + std::to_string(now.completed) + "]";
}

}  // namespace tine::compat
