#pragma once

/// @file
/// tine::compat::ThreadPoolExecutor, a pool of threads that take their tasks from one queue.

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

/// A pool of threads that take Runnables from a BlockingQueue.
///
///     ThreadPoolExecutor pool(2, 8, 60, TimeUnit::SECONDS,
///                             make<ArrayBlockingQueue<Runnable>>(100),
///                             make<ThreadPoolExecutor::CallerRunsPolicy>());
///
/// It follows Java's rules. A new task starts a thread while the pool is below its core size, and
/// otherwise goes into the queue. If the queue is full, it starts a thread up to the maximum size,
/// and beyond that it goes to the RejectedExecutionHandler. The threads come from a
/// blocking_executor of the pool's own, and there are at most 32,767.
///
/// It may be an ordinary object, such as a local variable, or come from make(). Its destructor
/// closes it. An ordinary object of a subclass must call close() in its own destructor, since the
/// workers call its hooks.
class TINE_API ThreadPoolExecutor : public virtual ExecutorService {
 public:
  /// The default rejection policy, which throws RejectedExecutionException to the submitter.
  class TINE_API AbortPolicy : public RejectedExecutionHandler {
   public:
    /// Throws a RejectedExecutionException that describes `executor`, and drops `task`.
    void rejectedExecution(Runnable task, ThreadPoolExecutor& executor) override;
  };

  /// A rejection policy that runs the task on the submitting thread, which slows the submitter
  /// down.
  class TINE_API CallerRunsPolicy : public RejectedExecutionHandler {
   public:
    /// Calls `task` on this thread, or drops it if `executor` has been shut down.
    void rejectedExecution(Runnable task, ThreadPoolExecutor& executor) override;
  };

  /// A rejection policy that silently drops the task. The task's future, if it has one, never ends.
  class TINE_API DiscardPolicy : public RejectedExecutionHandler {
   public:
    /// Does nothing, so `task` never runs.
    void rejectedExecution(Runnable task, ThreadPoolExecutor& executor) override;
  };

  /// A rejection policy that drops the oldest queued task to make room for the new one.
  class TINE_API DiscardOldestPolicy : public RejectedExecutionHandler {
   public:
    /// Drops the oldest task in the queue of `executor`, and submits `task` again. It drops `task`
    /// itself if the pool has been shut down, or if the queue has no capacity, where Java overflows
    /// the stack.
    void rejectedExecution(Runnable task, ThreadPoolExecutor& executor) override;
  };

  /// Creates a pool of `corePoolSize` to `maximumPoolSize` threads that queues tasks in
  /// `workQueue`. It has the default thread factory and an AbortPolicy.
  ///
  /// Threads beyond the core size exit after `keepAliveTime` (counted in `unit`) without work.
  /// `workQueue` is a Ref to a `BlockingQueue<Runnable>`, or an ordinary queue that outlives the
  /// pool. Throws IllegalArgumentException for a negative size or time, or a maximum below 1 or
  /// below the core size, and NullPointerException for a null argument.
  ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, std::int64_t keepAliveTime,
                     TimeUnit unit, detail::work_queue workQueue);

  /// Creates a pool of `corePoolSize` to `maximumPoolSize` threads that queues tasks in
  /// `workQueue`. Its threads come from `threadFactory`, and it has an AbortPolicy.
  ///
  /// Threads beyond the core size exit after `keepAliveTime` (counted in `unit`) without work.
  /// `workQueue` is a Ref to a `BlockingQueue<Runnable>`, or an ordinary queue that outlives the
  /// pool. Throws IllegalArgumentException for a negative size or time, or a maximum below 1 or
  /// below the core size, and NullPointerException for a null argument.
  ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, std::int64_t keepAliveTime,
                     TimeUnit unit, detail::work_queue workQueue, Ref<ThreadFactory> threadFactory);

  /// Creates a pool of `corePoolSize` to `maximumPoolSize` threads that queues tasks in
  /// `workQueue`. It has the default thread factory, and passes refused tasks to `handler`.
  ///
  /// Threads beyond the core size exit after `keepAliveTime` (counted in `unit`) without work.
  /// `workQueue` is a Ref to a `BlockingQueue<Runnable>`, or an ordinary queue that outlives the
  /// pool. Throws IllegalArgumentException for a negative size or time, or a maximum below 1 or
  /// below the core size, and NullPointerException for a null argument.
  ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, std::int64_t keepAliveTime,
                     TimeUnit unit, detail::work_queue workQueue,
                     Ref<RejectedExecutionHandler> handler);

  /// Creates a pool of `corePoolSize` to `maximumPoolSize` threads that queues tasks in
  /// `workQueue`. Its threads come from `threadFactory`, and it passes refused tasks to `handler`.
  ///
  /// Threads beyond the core size exit after `keepAliveTime` (counted in `unit`) without work.
  /// `workQueue` is a Ref to a `BlockingQueue<Runnable>`, or an ordinary queue that outlives the
  /// pool. Throws IllegalArgumentException for a negative size or time, or a maximum below 1 or
  /// below the core size, and NullPointerException for a null argument.
  ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, std::int64_t keepAliveTime,
                     TimeUnit unit, detail::work_queue workQueue, Ref<ThreadFactory> threadFactory,
                     Ref<RejectedExecutionHandler> handler);

  /// Creates a pool of `corePoolSize` to `maximumPoolSize` threads that queues tasks in
  /// `workQueue`. Threads beyond the core size exit after the std::chrono::duration `keepAliveTime`
  /// without work.
  ///
  /// `rest` may be a ThreadFactory, a RejectedExecutionHandler, or both in that order. Throws
  /// IllegalArgumentException for a negative size, or a maximum below 1 or below the core size, and
  /// NullPointerException for a null argument.
  template <class... Rest>
  ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, Duration keepAliveTime,
                     detail::work_queue workQueue, Rest&&... rest)
      : ThreadPoolExecutor(corePoolSize, maximumPoolSize, keepAliveTime.length().count(),
                           TimeUnit::NANOSECONDS, std::move(workQueue),
                           std::forward<Rest>(rest)...) {}

  /// Closes the pool, and so waits for its tasks. If its threads are daemons and the process is
  /// exiting, it first drops the queued tasks and interrupts the threads, because Java would not
  /// wait for them.
  ~ThreadPoolExecutor() override;

  using Executor::execute;

  /// Has a thread of the pool call `command`, or passes it to the rejection handler if the pool is
  /// full or shut down. An exception from `command` goes to that thread's uncaught-exception
  /// handler, and the thread is replaced. Throws NullPointerException if `command` is empty.
  void execute(Runnable command) override;

  // Shutdown.

  /// Makes the pool refuse new tasks, and returns without waiting. The tasks in its queue still
  /// run.
  void shutdown() override;

  /// Shuts the pool down and waits for its tasks to end. An interrupt during the wait calls
  /// shutdownNow(), and stays set. On one of the pool's own threads it does not wait.
  void close() override;

  /// Returns whether the pool has been shut down, even if tasks are still running.
  [[nodiscard]] bool isShutdown() const override;

  /// Returns whether the pool has been shut down but has not yet terminated.
  [[nodiscard]] bool isTerminating() const { return isShutdown() && !isTerminated(); }

  /// Returns whether the pool has been shut down, its workers have finished, and terminated() has
  /// returned.
  [[nodiscard]] bool isTerminated() const override;
  using ExecutorService::awaitTermination;

  /// Waits up to `timeout` for the pool to terminate, and returns whether it has. It does not shut
  /// the pool down. Throws InterruptedException if the calling thread is interrupted.
  bool awaitTermination(Duration timeout) override;

  // Settings.

  /// Returns how many threads the pool starts before it begins to queue tasks.
  [[nodiscard]] int getCorePoolSize() const;

  /// Changes the core size, and starts threads for tasks that are already queued if it has grown.
  /// Throws IllegalArgumentException if `corePoolSize` is negative or above the maximum size.
  void setCorePoolSize(int corePoolSize);

  /// Returns how many threads the pool may grow to when its queue is full.
  [[nodiscard]] int getMaximumPoolSize() const;

  /// Changes the maximum size. Threads beyond it exit when they finish their current task. Throws
  /// IllegalArgumentException if `maximumPoolSize` is below 1 or below the core size.
  void setMaximumPoolSize(int maximumPoolSize);

  /// Returns, in `unit`, how long a thread beyond the core size waits for work before it exits.
  [[nodiscard]] std::int64_t getKeepAliveTime(TimeUnit unit) const;

  /// Changes how long a thread beyond the core size waits for work before it exits. Throws
  /// IllegalArgumentException if `time` is negative, or is zero while core threads may time out.
  void setKeepAliveTime(std::int64_t time, TimeUnit unit);

  /// Returns whether core threads, too, exit after the keep-alive time without work.
  [[nodiscard]] bool allowsCoreThreadTimeOut() const;

  /// Chooses whether core threads, too, exit after the keep-alive time without work. By default
  /// they stay. Throws IllegalArgumentException if `value` is true and that time is zero.
  void allowCoreThreadTimeOut(bool value);

  /// Returns the factory that creates the pool's Thread objects.
  [[nodiscard]] Ref<ThreadFactory> getThreadFactory() const;

  /// Replaces the factory for the threads that start from now on. Throws NullPointerException if it
  /// is null.
  void setThreadFactory(Ref<ThreadFactory> threadFactory);

  /// Returns the handler that receives the tasks that the pool refuses.
  [[nodiscard]] Ref<RejectedExecutionHandler> getRejectedExecutionHandler() const;

  /// Replaces the handler that receives the tasks that the pool refuses. Throws
  /// NullPointerException if it is null.
  void setRejectedExecutionHandler(Ref<RejectedExecutionHandler> handler);

  /// Starts one thread ahead of any task if the pool is below its core size, and returns whether it
  /// did.
  bool prestartCoreThread();

  /// Starts threads ahead of any task until the pool has its core size, and returns how many it
  /// started.
  int prestartAllCoreThreads();

  // The queue.

  /// Returns the queue in which tasks wait for a thread. It is the pool's own queue, not a copy.
  [[nodiscard]] BlockingQueue<Runnable>& getQueue() const;

  /// Takes a task that has not started out of the pool, and returns whether it was there. `task` is
  /// a future from submit() or schedule(), or a Ref that was passed to execute(). The task is not
  /// cancelled.
  template <class T>
  bool remove(const Ref<T>& task) {
    return task && remove_task(*task, [&](const auto& queued) {
             // Generic, since libc++ has no target() under -fno-rtti.
             const Ref<T>* shared = queued.template target<Ref<T>>();
             return shared != nullptr && *shared == task;
           });
  }

  /// Takes out of the queue the tasks from submit() whose futures have been cancelled, which would
  /// otherwise stay until a thread reached them.
  void purge();

  // Counts.

  /// Returns how many threads the pool has now, busy or idle.
  [[nodiscard]] int getPoolSize() const;

  /// Returns the most threads that the pool has had at one time.
  [[nodiscard]] int getLargestPoolSize() const;

  /// Returns how many threads are running a task now.
  [[nodiscard]] int getActiveCount() const;

  /// Returns how many tasks have finished, are running or are waiting, in total. It is an estimate
  /// while tasks are moving.
  [[nodiscard]] std::int64_t getTaskCount() const;

  /// Returns how many tasks the pool's threads have finished, counting those that threw.
  [[nodiscard]] std::int64_t getCompletedTaskCount() const;

  /// Returns one line for a log, with the pool's name, state and counts.
  [[nodiscard]] std::string toString() const;

 protected:
  /// A hook that runs on a worker just before each task, and receives the worker's Thread and the
  /// task. By default it does nothing.
  virtual void beforeExecute(Thread& /*thread*/, const Runnable& /*task*/) {}

  /// A hook that runs on a worker just after each task, and receives the task and what it threw, or
  /// null. A task from submit() keeps its exception in its future, so the hook sees null. By
  /// default it does nothing.
  virtual void afterExecute(const Runnable& /*task*/, Throwable /*thrown*/) {}

  /// A hook that runs once, when the pool has been shut down and its last worker has finished. By
  /// default it does nothing.
  virtual void terminated() {}

  /// Does the work of shutdownNow(): it stops the pool, interrupts its threads, and calls
  /// `unstarted` with each task that was still queued.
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
