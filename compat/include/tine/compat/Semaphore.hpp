#pragma once

#include <cstdint>

#include <tine/compat/detail/wait_lock.hpp>

namespace tine::compat {

/// Counts permits, which any thread may take and any may give. It is an ordinary object, or one
/// from make(). Its waits are interruptible, and a worker that waits is replaced.
class TINE_API Semaphore : public detail::shareable {
 public:
  explicit Semaphore(int permits, bool fair = false) noexcept : permits_(permits), is_fair_(fair) {}

  void acquire(int permits = 1) { take(permits, detail::patience::endless(), is_fair_); }
  void acquireUninterruptibly(int permits = 1) {
    take(permits, detail::patience::uninterruptible(), is_fair_);
  }

  /// With no timeout it takes free permits ahead of waiting threads, even from a fair semaphore.
  bool tryAcquire(int permits = 1) { return take(permits, detail::patience::none(), false); }
  bool tryAcquire(int permits, Duration timeout) {
    return take(permits, detail::patience::of(timeout), is_fair_);
  }
  bool tryAcquire(int permits, std::int64_t timeout, TimeUnit unit) {
    return tryAcquire(permits, unit.toDuration(timeout));
  }
  bool tryAcquire(Duration timeout) { return tryAcquire(1, timeout); }
  bool tryAcquire(std::int64_t timeout, TimeUnit unit) { return tryAcquire(1, timeout, unit); }

  /// Throws std::overflow_error if the count would not fit in an int.
  void release(int permits = 1);
  int drainPermits();

  [[nodiscard]] int availablePermits() const;
  [[nodiscard]] bool isFair() const noexcept { return is_fair_; }
  [[nodiscard]] int getQueueLength() const;
  [[nodiscard]] bool hasQueuedThreads() const { return getQueueLength() > 0; }

 protected:
  void reducePermits(int reduction);

 private:
  bool take(int permits, detail::patience allowed, bool is_fair);
  void add(int change);

  mutable detail::wait_lock lock_;
  int permits_;
  const bool is_fair_;
};

}  // namespace tine::compat
