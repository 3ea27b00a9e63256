#pragma once

/// @file
/// tine::compat::ForkJoinWorkerThread, a worker of a ForkJoinPool.

#include <atomic>
#include <functional>
#include <memory>

#include <tine/compat/Ref.hpp>
#include <tine/compat/Thread.hpp>

namespace tine::compat {

class ForkJoinPool;

namespace detail {
class pool_state;
}

/// The Thread object of one of a ForkJoinPool's workers. To run code when a worker starts or exits,
/// derive from it, and create your class in a ForkJoinWorkerThreadFactory.
class TINE_API ForkJoinWorkerThread : public Thread {
 public:
  /// Returns the pool that this worker belongs to, or null once that pool has been destroyed.
  [[nodiscard]] ForkJoinPool* getPool() const noexcept;

  /// Returns a number that suits an index into an array of per-worker data. From onStart() to
  /// onTermination() it is below the pool's `maximumPoolSize`, and no other worker of the pool has
  /// it.
  [[nodiscard]] int getPoolIndex() const noexcept { return index_.load(); }

  /// Returns how many forked tasks wait in this worker's own queue. Native tasks are not counted.
  [[nodiscard]] int getQueuedTaskCount() const;

  /// Calls onStart(), runs the pool's tasks until the worker exits, and calls onTermination(). The
  /// pool calls it on the new thread, and any other call throws IllegalStateException.
  void run() override;

 protected:
  /// Constructs the object for a worker of `pool`. It is a daemon, and has the pool's
  /// uncaught-exception handler.
  explicit ForkJoinWorkerThread(ForkJoinPool& pool);

  /// A hook that runs on the new thread before its first task. By default it does nothing.
  virtual void onStart() {}

  /// A hook that runs on the thread just before it exits. The argument is the exception that ended
  /// the worker, or null. By default it does nothing.
  virtual void onTermination(Throwable /*exception*/) {}

 private:
  friend struct detail::access;
  template <class T>
  friend class detail::made;

  explicit ForkJoinWorkerThread(detail::pool_state& pool);

  ForkJoinWorkerThread* as_worker_thread() noexcept final { return this; }

  const std::weak_ptr<detail::pool_state> pool_;
  std::atomic<int> index_{0};
};

/// Creates the ForkJoinWorkerThread objects of a ForkJoinPool. Derive from it and create the object
/// with make(), or pass a lambda to of().
class TINE_API ForkJoinWorkerThreadFactory : public Object {
 public:
  /// Returns a factory that calls the lambda `newThread`, or null if that function is empty.
  static Ref<ForkJoinWorkerThreadFactory> of(
      std::function<Ref<ForkJoinWorkerThread>(ForkJoinPool&)> newThread);

  /// Override it to return a worker object for `pool`, or null to refuse a thread. While the pool
  /// has no thread, a submitter calls it and receives what it throws. Otherwise the new thread
  /// calls it, unlike in Java, and an exception goes to the pool's handler.
  virtual Ref<ForkJoinWorkerThread> newThread(ForkJoinPool& pool) = 0;
};

}  // namespace tine::compat
