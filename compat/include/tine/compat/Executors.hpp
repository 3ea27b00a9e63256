#pragma once

#include <utility>

#include <tine/compat/ForkJoinPool.hpp>
#include <tine/compat/ScheduledThreadPoolExecutor.hpp>

namespace tine::compat {

/// Makes the usual pools. A pool is closed when its last Ref goes, which waits for its tasks.
class TINE_API Executors {
 public:
  Executors() = delete;

  static Ref<ExecutorService> newFixedThreadPool(
      int nThreads, Ref<ThreadFactory> threadFactory = defaultThreadFactory());
  /// Unlike Java's, a single-thread executor is the pool itself, and can be cast to its class.
  static Ref<ExecutorService> newSingleThreadExecutor(
      Ref<ThreadFactory> threadFactory = defaultThreadFactory());
  static Ref<ExecutorService> newCachedThreadPool(
      Ref<ThreadFactory> threadFactory = defaultThreadFactory());

  static Ref<ScheduledExecutorService> newScheduledThreadPool(
      int corePoolSize, Ref<ThreadFactory> threadFactory = defaultThreadFactory());
  static Ref<ScheduledExecutorService> newSingleThreadScheduledExecutor(
      Ref<ThreadFactory> threadFactory = defaultThreadFactory());

  /// A ForkJoinPool in asyncMode.
  static Ref<ExecutorService> newWorkStealingPool();
  static Ref<ExecutorService> newWorkStealingPool(int parallelism);

  /// Its threads are named pool-N-thread-M.
  static Ref<ThreadFactory> defaultThreadFactory();

  template <class Fn>
  static Callable<Void> callable(Fn&& task) {
    return callable(std::forward<Fn>(task), nullptr);
  }
  template <class Fn, class T>
  static Callable<T> callable(Fn&& task, T result) {
    return detail::body_of(std::forward<Fn>(task), std::move(result)).call;
  }
};

}  // namespace tine::compat
