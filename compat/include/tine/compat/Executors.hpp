#pragma once

/// @file
/// tine::compat::Executors, the factories of the common thread pools.

#include <utility>

#include <tine/compat/ForkJoinPool.hpp>
#include <tine/compat/ScheduledThreadPoolExecutor.hpp>

namespace tine::compat {

/// Static functions that create the usual kinds of pool. A pool is closed when its last Ref goes,
/// and that waits for its tasks, so keep the Ref for as long as the pool should work.
class TINE_API Executors {
 public:
  /// The class has only static members, and cannot be constructed.
  Executors() = delete;

  /// Creates a ThreadPoolExecutor of `nThreads` threads with an unbounded queue. Throws
  /// IllegalArgumentException unless `nThreads` is above zero.
  static Ref<ExecutorService> newFixedThreadPool(
      int nThreads, Ref<ThreadFactory> threadFactory = defaultThreadFactory());

  /// Creates a ThreadPoolExecutor of one thread, which runs tasks in the order of submission.
  /// Unlike Java's, the result is the pool itself, and can be cast to ThreadPoolExecutor.
  static Ref<ExecutorService> newSingleThreadExecutor(
      Ref<ThreadFactory> threadFactory = defaultThreadFactory());

  /// Creates a ThreadPoolExecutor that queues nothing: a task goes to an idle thread, or to a new
  /// one. A thread exits after a minute without work.
  static Ref<ExecutorService> newCachedThreadPool(
      Ref<ThreadFactory> threadFactory = defaultThreadFactory());

  /// Creates a ScheduledThreadPoolExecutor of `corePoolSize` threads, for delayed and periodic
  /// tasks. Throws IllegalArgumentException if `corePoolSize` is negative.
  static Ref<ScheduledExecutorService> newScheduledThreadPool(
      int corePoolSize, Ref<ThreadFactory> threadFactory = defaultThreadFactory());

  /// Creates a ScheduledThreadPoolExecutor of one thread, so that its tasks never overlap.
  static Ref<ScheduledExecutorService> newSingleThreadScheduledExecutor(
      Ref<ThreadFactory> threadFactory = defaultThreadFactory());

  /// Creates a ForkJoinPool with the default parallelism of a work_stealing_pool. It is in
  /// `asyncMode`, so each worker runs its own tasks oldest first.
  static Ref<ExecutorService> newWorkStealingPool();

  /// Creates a ForkJoinPool of the given `parallelism`. It is in `asyncMode`, so each worker runs
  /// its own tasks oldest first. Throws IllegalArgumentException unless `parallelism` is from 1 to
  /// 32,767.
  static Ref<ExecutorService> newWorkStealingPool(int parallelism);

  /// Returns a new factory of threads that are not daemons. They are named `pool-N-thread-M`, where
  /// N numbers the factory and M the thread.
  static Ref<ThreadFactory> defaultThreadFactory();

  /// Wraps `task` in a Callable that calls it and returns `nullptr`. Throws NullPointerException if
  /// `task` is null.
  template <class Fn>
  static Callable<Void> callable(Fn&& task) {
    return callable(std::forward<Fn>(task), nullptr);
  }

  /// Wraps `task` in a Callable that calls it and returns `result`. Throws NullPointerException if
  /// `task` is null.
  template <class Fn, class T>
  static Callable<T> callable(Fn&& task, T result) {
    return detail::body_of(std::forward<Fn>(task), std::move(result)).call;
  }
};

}  // namespace tine::compat
