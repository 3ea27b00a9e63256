#pragma once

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

class TINE_API ForkJoinWorkerThread : public Thread {
 public:
  /// Null once the pool has been destroyed.
  [[nodiscard]] ForkJoinPool* getPool() const noexcept;

  /// From onStart() to onTermination(), below maximumPoolSize and unlike any other worker's.
  [[nodiscard]] int getPoolIndex() const noexcept { return index_.load(); }

  [[nodiscard]] int getQueuedTaskCount() const;

  /// The pool calls it on the new thread. Any other call throws IllegalStateException.
  void run() override;

 protected:
  explicit ForkJoinWorkerThread(ForkJoinPool& pool);

  virtual void onStart() {}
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

/// While a pool has no thread, a submitter calls newThread(), and receives what it throws.
/// Otherwise the new thread calls it, and an exception goes to the pool's handler.
class TINE_API ForkJoinWorkerThreadFactory : public Object {
 public:
  /// A factory from a lambda.
  static Ref<ForkJoinWorkerThreadFactory> of(
      std::function<Ref<ForkJoinWorkerThread>(ForkJoinPool&)> newThread);

  virtual Ref<ForkJoinWorkerThread> newThread(ForkJoinPool& pool) = 0;
};

}  // namespace tine::compat
