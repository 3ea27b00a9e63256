#pragma once

/// @file
/// tine::compat::ForkJoinPool, the work-stealing pool that runs ForkJoinTasks.

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <tine/compat/ForkJoinTask.hpp>
#include <tine/compat/ForkJoinWorkerThread.hpp>
#include <tine/compat/ScheduledExecutorService.hpp>
#include <tine/work_stealing_pool.hpp>

namespace tine::compat {
namespace detail {

template <class Fn>
using timeout_action = std::function<void(const Ref<ForkJoinTask<result_of<Fn>>>&)>;

/// Well-formed for a callable that is not a task as well.
template <class Fn>
using plain_result_of = std::enable_if_t<!is_task<std::decay_t<Fn>>, result_of<Fn>>;

}  // namespace detail

/// Describes a wait to ForkJoinPool::managedBlock(), so that the pool can start another thread
/// while a worker blocks. It is passed by reference, so it may be a local variable.
class ManagedBlocker {
 public:
  /// Destroys the blocker. The pool never owns one.
  virtual ~ManagedBlocker() = default;

  /// Override it with the wait itself. Return true if the wait is over, or false to have
  /// managedBlock() check isReleasable() and call this again.
  virtual bool block() = 0;

  /// Override it to return true, without waiting, if block() need not be called.
  virtual bool isReleasable() = 0;
};

/// A pool for fork/join tasks: a tine::work_stealing_pool with Java's interface and thread limits.
/// It also takes native tasks, and can be added to the registry. It may be an ordinary object, such
/// as a local variable, or come from make(). Its destructor closes it.
///
/// Where Java takes a task, pass a Ref or a pointer. Where it takes a Runnable or a Callable, pass
/// any callable. A task that comes from a thread outside the pool is called a submission.
class TINE_API ForkJoinPool : public work_stealing_pool, public ScheduledExecutorService {
 public:
  /// The interface that creates a pool's worker threads, under the nested name that Java gives it.
  using ForkJoinWorkerThreadFactory = compat::ForkJoinWorkerThreadFactory;

  /// The interface that managedBlock() takes, under the nested name that Java gives it.
  using ManagedBlocker = compat::ManagedBlocker;

  /// The factory that a pool uses unless it is given another. It creates plain ForkJoinWorkerThread
  /// objects, and is never destroyed.
  static ForkJoinWorkerThreadFactory* const defaultForkJoinWorkerThreadFactory;

  /// Creates a pool with the default parallelism of a work_stealing_pool. Threads start when there
  /// is work.
  ForkJoinPool();

  /// Creates a pool that runs up to `parallelism` tasks at once. Throws IllegalArgumentException
  /// unless `parallelism` is from 1 to 32,767.
  explicit ForkJoinPool(int parallelism);

  /// Creates a pool of the given `parallelism` whose threads come from `factory`. `handler`, which
  /// may be null, receives the exceptions that no task holds. With `asyncMode`, a worker runs its
  /// own tasks oldest first.
  ///
  /// Throws IllegalArgumentException unless `parallelism` is from 1 to 32,767, and
  /// NullPointerException for a null `factory`.
  ForkJoinPool(int parallelism, Ref<ForkJoinWorkerThreadFactory> factory,
               Thread::UncaughtExceptionHandler handler, bool asyncMode);

  /// Creates a pool with its own thread limits, whose idle threads exit after `keepAliveTime`
  /// (counted in `unit`).
  ///
  /// `corePoolSize` is ignored. The pool has at most `maximumPoolSize` threads, and tries to keep
  /// `minimumRunnable` of them unblocked. If it cannot replace a worker that is about to block,
  /// that wait throws RejectedExecutionException, unless `saturate` is given and returns true.
  ///
  /// Throws IllegalArgumentException unless `parallelism` is from 1 to 32,767, `maximumPoolSize` is
  /// at least that, and `keepAliveTime` is above zero. Throws NullPointerException for a null
  /// `factory`.
  ForkJoinPool(int parallelism, Ref<ForkJoinWorkerThreadFactory> factory,
               Thread::UncaughtExceptionHandler handler, bool asyncMode, int corePoolSize,
               int maximumPoolSize, int minimumRunnable,
               std::function<bool(ForkJoinPool&)> saturate, std::int64_t keepAliveTime,
               TimeUnit unit);

  /// Creates a pool with its own thread limits, whose idle threads exit after the
  /// std::chrono::duration `keepAliveTime`.
  ///
  /// `corePoolSize` is ignored. The pool has at most `maximumPoolSize` threads, and tries to keep
  /// `minimumRunnable` of them unblocked. If it cannot replace a worker that is about to block,
  /// that wait throws RejectedExecutionException, unless `saturate` is given and returns true.
  ///
  /// Throws IllegalArgumentException unless `parallelism` is from 1 to 32,767, `maximumPoolSize` is
  /// at least that, and `keepAliveTime` is above zero. Throws NullPointerException for a null
  /// `factory`.
  ForkJoinPool(int parallelism, Ref<ForkJoinWorkerThreadFactory> factory,
               Thread::UncaughtExceptionHandler handler, bool asyncMode, int corePoolSize,
               int maximumPoolSize, int minimumRunnable,
               std::function<bool(ForkJoinPool&)> saturate, Duration keepAliveTime);

  /// Calls close(), and so waits for the pool's tasks to end.
  ~ForkJoinPool() override;

  /// Returns the pool that the whole process shares, which is the registry's tine::compute and has
  /// its size and settings. It ignores shutdown(), shutdownNow() and close(). Throws
  /// std::invalid_argument if the environment variables that configure it are bad.
  static ForkJoinPool& commonPool();

  /// Returns how many tasks the common pool aims to run at once.
  static int getCommonPoolParallelism() { return commonPool().getParallelism(); }

  // Tasks.

  /// Runs `task` in this pool, waits for it, and returns its result. Rethrows the task's own
  /// exception, or throws CancellationException if it was cancelled.
  template <class Task, class = detail::if_points_to<Task, ForkJoinTask<>>>
  auto invoke(const Task& task) {
    return invoke_held(Ref<detail::pointee<Task>>(task));
  }

  /// Queues a ForkJoinTask in this pool without waiting for it. Throws NullPointerException for a
  /// null task, and RejectedExecutionException if the pool refuses it.
  template <class Task, class = detail::if_points_to<Task, ForkJoinTask<>>>
  void execute(const Task& task) {
    accept(detail::pointer_in(task));
  }

  /// Queues a ForkJoinTask in this pool, and returns a Ref to it for joining. Throws
  /// NullPointerException for a null task, and RejectedExecutionException if the pool refuses it.
  template <class Task, class = detail::if_points_to<Task, ForkJoinTask<>>>
  Ref<detail::pointee<Task>> submit(const Task& task) {
    Ref<detail::pointee<Task>> held(task);
    accept(held.raw());
    return held;
  }

  /// Queues a ForkJoinTask among the submissions from outside, even when a worker of this pool
  /// calls, and returns a Ref to it. Throws RejectedExecutionException once the pool has been shut
  /// down.
  template <class Task, class = detail::if_points_to<Task, ForkJoinTask<>>>
  Ref<detail::pointee<Task>> externalSubmit(const Task& task) {
    Ref<detail::pointee<Task>> held(task);
    accept_as_submission(held.raw());
    return held;
  }

  /// Queues a ForkJoinTask and returns a Ref to it, exactly as submit() does. Java may leave such a
  /// task without a thread to run it, and tine never does.
  template <class Task, class = detail::if_points_to<Task, ForkJoinTask<>>>
  Ref<detail::pointee<Task>> lazySubmit(const Task& task) {
    return submit(task);
  }

  // Callables.

  /// Has a worker call `command`. An exception from it goes to the worker's uncaught-exception
  /// handler. Throws RejectedExecutionException if the pool refuses the task.
  void execute(Runnable command) override;

  /// Has a worker call any callable, even a move-only one, and discards its result. An exception
  /// from it goes to the worker's uncaught-exception handler. Throws RejectedExecutionException if
  /// the pool refuses the task.
  template <class Fn, class = detail::plain_result_of<Fn>>
  void execute(Fn&& runnable) {
    accept_unobserved(*detail::make_adapter(detail::adapter_kind::interruptible,
                                            detail::body_of(std::forward<Fn>(runnable))));
  }

  /// Has a worker call `callable`, and returns a task that holds its result or its exception.
  /// Throws RejectedExecutionException if the pool refuses the task.
  template <class Fn>
  Ref<ForkJoinTask<detail::plain_result_of<Fn>>> submit(Fn&& callable) {
    return submit(newTaskFor(std::forward<Fn>(callable)));
  }

  /// Has a worker call `runnable`, and returns a task that holds `result` once the call has
  /// returned. Throws RejectedExecutionException if the pool refuses the task.
  template <class Fn, class T>
  Ref<ForkJoinTask<T>> submit(Fn&& runnable, T result) {
    return submit(newTaskFor(std::forward<Fn>(runnable), std::move(result)));
  }

  /// Runs every callable of a range, waits for all of them, and returns their futures in the same
  /// order. An interrupt does not end the wait.
  template <class Callables, class V = detail::result_in<Callables>>
  std::vector<Ref<Future<V>>> invokeAllUninterruptibly(Callables&& callables) {
    const detail::batch<V> tasks(detail::adapter_kind::plain, std::forward<Callables>(callables));
    run_all_uninterruptibly(tasks.untyped());
    return tasks.futures();
  }

  // Scheduling, beyond that of ScheduledExecutorService.

  /// Has a worker call `callable`, and returns its task. If the task has not ended after `timeout`,
  /// the pool calls `timeoutAction` with the task, for example to complete it with a fallback, and
  /// then interrupts the thread that runs it. With a null action, it cancels the task instead.
  template <class Fn>
  Ref<ForkJoinTask<detail::result_of<Fn>>> submitWithTimeout(
      Fn&& callable, Duration timeout, detail::timeout_action<Fn> timeoutAction) {
    auto task = detail::make_adapter(detail::adapter_kind::time_limited,
                                     detail::body_of(std::forward<Fn>(callable)));
    Runnable on_timeout;
    if (timeoutAction) {
      on_timeout = [action = std::move(timeoutAction), task] { action(task); };
    }
    run_within(*task, timeout, std::move(on_timeout));
    return task;
  }

  /// Has a worker call `callable`, and returns its task. If the task has not ended after `timeout`
  /// (counted in `unit`), the pool calls `timeoutAction` with the task, for example to complete it
  /// with a fallback, and then interrupts the thread that runs it. With a null action, it cancels
  /// the task instead.
  template <class Fn>
  auto submitWithTimeout(Fn&& callable, std::int64_t timeout, TimeUnit unit,
                         detail::timeout_action<Fn> timeoutAction) {
    return submitWithTimeout(std::forward<Fn>(callable), unit.toDuration(timeout),
                             std::move(timeoutAction));
  }

  /// Makes shutdown() cancel the scheduled tasks that are not yet due, which it would otherwise let
  /// run. If the pool has been shut down already, they are cancelled now.
  void cancelDelayedTasksOnShutdown();

  // Settings and counts.

  /// Changes how many tasks the pool aims to run at once, and returns the old number. Unlike in
  /// Java, `maximumPoolSize` does not move with it. Throws IllegalArgumentException unless `size`
  /// is from 1 to 32,767, and UnsupportedOperationException if an environment variable has set the
  /// pool's threads.
  int setParallelism(int size);

  /// Returns how many tasks the pool aims to run at once.
  [[nodiscard]] int getParallelism() const;

  /// Returns true if each worker runs its own tasks oldest first, and false if newest first.
  [[nodiscard]] bool getAsyncMode() const;

  /// Returns the factory that creates this pool's worker threads.
  [[nodiscard]] Ref<ForkJoinWorkerThreadFactory> getFactory() const;

  /// Returns the handler that the pool was constructed with, which is empty if it was given none.
  [[nodiscard]] Thread::UncaughtExceptionHandler getUncaughtExceptionHandler() const;

  /// Returns how many worker threads exist now, whether they are busy, blocked or idle.
  [[nodiscard]] int getPoolSize() const;

  /// Returns how many workers are neither idle nor known to be blocked. The number may be out of
  /// date at once.
  [[nodiscard]] int getActiveThreadCount() const;

  /// Returns how many workers are neither idle nor known to be blocked. In tine it always equals
  /// getActiveThreadCount().
  [[nodiscard]] int getRunningThreadCount() const;

  /// Returns whether every worker is idle and no task of tine::compat is queued.
  [[nodiscard]] bool isQuiescent() const;

  /// Returns how many tasks workers have so far taken from each other's queues or from the
  /// submissions.
  [[nodiscard]] std::int64_t getStealCount() const;

  /// Returns how many forked tasks wait in the workers' queues. It leaves out submissions from
  /// outside, and native tasks, which stats() counts.
  [[nodiscard]] std::int64_t getQueuedTaskCount() const;

  /// Returns how many tasks from threads outside the pool have not yet started. It leaves out
  /// native tasks, which stats() counts.
  [[nodiscard]] int getQueuedSubmissionCount() const;

  /// Returns how many scheduled tasks and timeouts are not yet due.
  [[nodiscard]] std::int64_t getDelayedTaskCount() const;

  /// Returns whether a task from a thread outside the pool is waiting to start. Native tasks are
  /// not seen.
  [[nodiscard]] bool hasQueuedSubmissions() const { return getQueuedSubmissionCount() > 0; }

  /// Returns one line for a log, with the pool's name, state, parallelism and counts.
  [[nodiscard]] std::string toString() const;

  // Shutdown and waiting.

  /// Makes the pool refuse new submissions, and returns without waiting. Accepted tasks still run
  /// and may fork, but periodic ones are cancelled. The common pool ignores the call.
  void shutdown() override;

  /// Shuts the pool down and waits for its tasks to end. An interrupt during the wait cancels them,
  /// and stays set. On one of the pool's own threads it does not wait. The common pool ignores the
  /// call.
  void close() override;

  /// Returns whether the pool has been shut down, even if tasks are still running.
  [[nodiscard]] bool isShutdown() const override;

  /// Returns whether the pool is cancelling its tasks, as after shutdownNow(), and has not yet
  /// terminated.
  [[nodiscard]] bool isTerminating() const;

  /// Returns whether the pool has been shut down and all of its tasks have ended.
  [[nodiscard]] bool isTerminated() const override;

  using ExecutorService::awaitTermination;

  /// Waits up to `timeout` for the pool to terminate, and returns whether it has. On the common
  /// pool it acts as awaitQuiescence() does, and returns false. Throws InterruptedException if the
  /// calling thread is interrupted.
  bool awaitTermination(Duration timeout) override;

  /// Runs the pool's queued tasks on the calling thread until the pool is idle or `timeout` has
  /// passed, and returns whether it is idle. An interrupt does not end the wait.
  bool awaitQuiescence(Duration timeout);

  /// Runs the pool's queued tasks on the calling thread until the pool is idle or `timeout`
  /// (counted in `unit`) has passed, and returns whether it is idle. An interrupt does not end the
  /// wait.
  bool awaitQuiescence(std::int64_t timeout, TimeUnit unit) {
    return awaitQuiescence(unit.toDuration(timeout));
  }

  /// Calls `blocker.block()` until that or `blocker.isReleasable()` returns true. On a worker, the
  /// pool may start another thread meanwhile, so that queued tasks keep running.
  ///
  /// Throws RejectedExecutionException if the pool needs such a thread but is at its
  /// `maximumPoolSize`, unless its `saturate` returns true. Throws InterruptedException on a worker
  /// of a pool that shutdownNow() has stopped.
  static void managedBlock(ManagedBlocker& blocker);

  /// Calls `blocker->block()` until that or `blocker->isReleasable()` returns true, and lets a
  /// worker's pool start another thread meanwhile. Throws NullPointerException if `blocker` is
  /// null.
  static void managedBlock(ManagedBlocker* blocker) {
    managedBlock(*detail::non_null(blocker, "the blocker"));
  }

 protected:
  /// Takes the oldest submission out of the pool without running it, or returns null if there is
  /// none.
  Ref<ForkJoinTask<>> pollSubmission();

  /// Takes every queued submission and forked task out of the pool without running it, appends it
  /// to `tasks`, and returns how many there were. Native tasks stay in the pool.
  int drainTasksTo(std::vector<Ref<ForkJoinTask<>>>& tasks) {
    for (int drained = 0;; ++drained) {
      Ref<ForkJoinTask<>>& room = tasks.emplace_back();  // First, so that bad_alloc loses no task.
      room = take_any();
      if (!room) {
        tasks.pop_back();
        return drained;
      }
    }
  }

  /// Wraps `callable` in a task as submit() would, and does not queue it. Unlike Java's, it is not
  /// virtual.
  template <class Fn>
  Ref<RunnableFuture<detail::result_of<Fn>>> newTaskFor(Fn&& callable) {
    return detail::make_adapter(kind_of_submitted_task(),
                                detail::body_of(std::forward<Fn>(callable)));
  }

  /// Wraps `runnable` in a task whose result is `value`, as submit() would, and does not queue it.
  /// Unlike Java's, it is not virtual.
  template <class Fn, class T>
  Ref<RunnableFuture<T>> newTaskFor(Fn&& runnable, T value) {
    return detail::make_adapter(kind_of_submitted_task(),
                                detail::body_of(std::forward<Fn>(runnable), std::move(value)));
  }

  /// Does the work of shutdownNow(): it cancels the queued tasks and interrupts the workers. It
  /// hands no task back, so shutdownNow() returns an empty vector.
  void shutdownNowInto(const std::function<void(Runnable)>& /*unstarted*/) override { stop(); }

 private:
  friend struct detail::access;

  /// The face of a native pool, which `state` belongs to.
  explicit ForkJoinPool(detail::pool_state& state);

  [[nodiscard]] detail::adapter_kind kind_of_submitted_task() const noexcept final {
    return ForkJoinTask<>::inForkJoinPool() ? detail::adapter_kind::plain
                                            : detail::adapter_kind::interruptible;
  }
  [[nodiscard]] detail::adapter_kind kind_of_awaited_task() const noexcept final {
    return detail::adapter_kind::interruptible;
  }
  void execute_adapter(detail::adapter& task) final { accept(&task); }
  void execute_async_stage(detail::stage& due) final;
  detail::delay_list& list_of_delays() noexcept final;
  void execute_when_due(detail::adapter& task, detail::delay_kind kind,
                        std::chrono::steady_clock::time_point due) final;

  template <class Task>
  auto invoke_held(const Ref<Task>& task) {
    run_to_end(task.raw());
    return task->join();
  }

  void stop();
  Ref<ForkJoinTask<>> take_any();
  void accept(ForkJoinTask<>* task);
  void accept_as_submission(ForkJoinTask<>* task);
  void accept_unobserved(detail::adapter& task);
  void run_to_end(ForkJoinTask<>* task);
  void run_all_uninterruptibly(const detail::adapters& tasks);
  void run_within(detail::adapter& task, Duration timeout, Runnable on_timeout);

  detail::pool_state& state_;  // The scheduler owns it.
  const bool is_view_ = false;
};

}  // namespace tine::compat
