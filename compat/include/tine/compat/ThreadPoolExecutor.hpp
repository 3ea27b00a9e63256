#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include <tine/compat/BlockingQueue.hpp>
#include <tine/compat/ExecutorService.hpp>
#include <tine/compat/RejectedExecutionHandler.hpp>
#include <tine/compat/ThreadFactory.hpp>

namespace tine::compat {
namespace detail {

class thread_pool;

/// Closes the pool while a subclass's hooks still have their object.
TINE_API void before_destruction(ThreadPoolExecutor* doomed) noexcept;

/// The queue of a pool: one from make(), or an ordinary object that outlives the pool.
struct work_queue {
  // NOLINTBEGIN(google-explicit-constructor): it exists to be converted to
  work_queue(BlockingQueue<Runnable>& ordinary) noexcept : queue(&ordinary) {}
  template <class Handle, class = if_points_to<Handle, BlockingQueue<Runnable>>>
  work_queue(const Handle& shared) noexcept : queue(shared) {}
  work_queue(std::nullptr_t /*null*/) noexcept {}
  // NOLINTEND(google-explicit-constructor)

  Ref<BlockingQueue<Runnable>> queue;
};

}  // namespace detail

/// A pool of threads that take Runnables from a BlockingQueue, with the JDK's rules for when it
/// starts a thread and when it rejects a task. The threads come from a blocking_executor of its
/// own.
///
///   ThreadPoolExecutor pool(2, 8, 60, TimeUnit::SECONDS, make<ArrayBlockingQueue<Runnable>>(100),
///                           make<ThreadPoolExecutor::CallerRunsPolicy>());
///
/// It is an ordinary object or one from make(), and its destructor closes it. An ordinary object of
/// a subclass must call close() in its own destructor, since the workers call its hooks.
/// A pool of daemon threads that is destroyed at exit gets shutdownNow() first.
class TINE_API ThreadPoolExecutor : public virtual ExecutorService {
 public:
  /// Throws RejectedExecutionException. It is the default.
  class TINE_API AbortPolicy : public RejectedExecutionHandler {
   public:
    void rejectedExecution(Runnable task, ThreadPoolExecutor& executor) override;
  };
  /// Runs the task on the submitting thread, unless the pool has been shut down.
  class TINE_API CallerRunsPolicy : public RejectedExecutionHandler {
   public:
    void rejectedExecution(Runnable task, ThreadPoolExecutor& executor) override;
  };
  /// Drops the task. Its future, if it has one, never ends.
  class TINE_API DiscardPolicy : public RejectedExecutionHandler {
   public:
    void rejectedExecution(Runnable task, ThreadPoolExecutor& executor) override;
  };
  /// Drops the oldest queued task and tries again, unless the pool has been shut down.
  class TINE_API DiscardOldestPolicy : public RejectedExecutionHandler {
   public:
    void rejectedExecution(Runnable task, ThreadPoolExecutor& executor) override;
  };

  /// A ThreadFactory, a RejectedExecutionHandler or both, in that order, may follow the queue.
  ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, std::int64_t keepAliveTime,
                     TimeUnit unit, detail::work_queue workQueue);
  ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, std::int64_t keepAliveTime,
                     TimeUnit unit, detail::work_queue workQueue, Ref<ThreadFactory> threadFactory);
  ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, std::int64_t keepAliveTime,
                     TimeUnit unit, detail::work_queue workQueue,
                     Ref<RejectedExecutionHandler> handler);
  ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, std::int64_t keepAliveTime,
                     TimeUnit unit, detail::work_queue workQueue, Ref<ThreadFactory> threadFactory,
                     Ref<RejectedExecutionHandler> handler);
  template <class... Rest>
  ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, Duration keepAliveTime,
                     detail::work_queue workQueue, Rest&&... rest)
      : ThreadPoolExecutor(corePoolSize, maximumPoolSize, keepAliveTime.length().count(),
                           TimeUnit::NANOSECONDS, std::move(workQueue),
                           std::forward<Rest>(rest)...) {}
  ~ThreadPoolExecutor() override;

  using Executor::execute;
  void execute(Runnable command) override;

  // Shutdown.

  void shutdown() override;
  void close() override;
  [[nodiscard]] bool isShutdown() const override;
  [[nodiscard]] bool isTerminating() const { return isShutdown() && !isTerminated(); }
  [[nodiscard]] bool isTerminated() const override;
  using ExecutorService::awaitTermination;
  bool awaitTermination(Duration timeout) override;

  // Settings.

  [[nodiscard]] int getCorePoolSize() const;
  void setCorePoolSize(int corePoolSize);
  [[nodiscard]] int getMaximumPoolSize() const;
  void setMaximumPoolSize(int maximumPoolSize);
  [[nodiscard]] std::int64_t getKeepAliveTime(TimeUnit unit) const;
  void setKeepAliveTime(std::int64_t time, TimeUnit unit);
  [[nodiscard]] bool allowsCoreThreadTimeOut() const;
  void allowCoreThreadTimeOut(bool value);
  [[nodiscard]] Ref<ThreadFactory> getThreadFactory() const;
  void setThreadFactory(Ref<ThreadFactory> threadFactory);
  [[nodiscard]] Ref<RejectedExecutionHandler> getRejectedExecutionHandler() const;
  void setRejectedExecutionHandler(Ref<RejectedExecutionHandler> handler);

  bool prestartCoreThread();
  int prestartAllCoreThreads();

  // The queue.

  [[nodiscard]] BlockingQueue<Runnable>& getQueue() const;

  /// Takes the waiting task behind a future that submit() or schedule() gave, or one that was
  /// passed as this Ref.
  template <class T>
  bool remove(const Ref<T>& task) {
    return task && remove_task(*task, [&](const Runnable& queued) {
             const Ref<T>* shared = queued.target<Ref<T>>();
             return shared != nullptr && *shared == task;
           });
  }

  /// Takes the queued tasks whose futures, from submit(), have been cancelled.
  void purge();

  // Counts.

  [[nodiscard]] int getPoolSize() const;
  [[nodiscard]] int getLargestPoolSize() const;
  [[nodiscard]] int getActiveCount() const;
  [[nodiscard]] std::int64_t getTaskCount() const;
  [[nodiscard]] std::int64_t getCompletedTaskCount() const;
  [[nodiscard]] std::string toString() const;

 protected:
  virtual void beforeExecute(Thread& /*thread*/, const Runnable& /*task*/) {}
  virtual void afterExecute(const Runnable& /*task*/, Throwable /*thrown*/) {}
  virtual void terminated() {}

  void shutdownNowInto(const std::function<void(Runnable)>& unstarted) override;

 private:
  friend class ScheduledThreadPoolExecutor;
  friend struct detail::access;
  friend void detail::before_destruction(ThreadPoolExecutor* doomed) noexcept;

  void reject_task(Runnable task);
  bool remove_task(Object& task, const std::function<bool(const Runnable&)>& holds_it);

  const std::shared_ptr<detail::thread_pool> pool_;
};

}  // namespace tine::compat
