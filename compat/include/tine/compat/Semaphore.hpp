#pragma once

/// @file
/// tine::compat::Semaphore, which hands out a limited number of permits.

#include <cstdint>

#include <tine/compat/detail/wait_lock.hpp>

namespace tine::compat {

/// Counts permits, which any thread may take and any thread may give back. It may be an ordinary
/// object, such as a local variable, or come from make(). When a fork/join worker waits here, its
/// pool may start another thread in its place.
class TINE_API Semaphore : public detail::shareable {
 public:
  /// Creates a semaphore that starts with `permits` permits, which may be a negative number. If it
  /// is `fair`, waiting threads are served in their order of arrival.
  explicit Semaphore(int permits, bool fair = false) noexcept : permits_(permits), is_fair_(fair) {}

  /// Takes `permits` permits, waiting until that many are free. Throws InterruptedException if the
  /// calling thread is interrupted, and IllegalArgumentException if `permits` is negative.
  void acquire(int permits = 1) { take(permits, detail::patience::endless(), is_fair_); }

  /// Takes `permits` permits, waiting until that many are free. An interrupt does not end the wait,
  /// and stays set. Throws IllegalArgumentException if `permits` is negative.
  void acquireUninterruptibly(int permits = 1) {
    take(permits, detail::patience::uninterruptible(), is_fair_);
  }

  /// Takes `permits` permits if that many are free now, and returns whether it did. It goes ahead
  /// of waiting threads, even on a fair semaphore. Throws IllegalArgumentException if `permits` is
  /// negative.
  bool tryAcquire(int permits = 1) { return take(permits, detail::patience::none(), false); }

  /// Takes `permits` permits, waiting up to `timeout` for them, and returns whether it did. Throws
  /// InterruptedException if the calling thread is interrupted, and IllegalArgumentException if
  /// `permits` is negative.
  bool tryAcquire(int permits, Duration timeout) {
    return take(permits, detail::patience::of(timeout), is_fair_);
  }

  /// Takes `permits` permits, waiting up to `timeout` (counted in `unit`) for them, and returns
  /// whether it did. Throws InterruptedException if the calling thread is interrupted, and
  /// IllegalArgumentException if `permits` is negative.
  bool tryAcquire(int permits, std::int64_t timeout, TimeUnit unit) {
    return tryAcquire(permits, unit.toDuration(timeout));
  }

  /// Takes one permit, waiting up to `timeout` for it, and returns whether it did. Throws
  /// InterruptedException if the calling thread is interrupted.
  bool tryAcquire(Duration timeout) { return tryAcquire(1, timeout); }

  /// Takes one permit, waiting up to `timeout` (counted in `unit`) for it, and returns whether it
  /// did. Throws InterruptedException if the calling thread is interrupted.
  bool tryAcquire(std::int64_t timeout, TimeUnit unit) { return tryAcquire(1, timeout, unit); }

  /// Adds `permits` permits, which the caller need not have taken. Throws std::overflow_error,
  /// where Java throws `Error`, if the count would not fit in an `int`, and
  /// IllegalArgumentException if `permits` is negative.
  void release(int permits = 1);

  /// Sets the count of permits to zero, and returns what it was.
  int drainPermits();

  /// Returns how many permits are free now, which may be a negative number.
  [[nodiscard]] int availablePermits() const;

  /// Returns whether waiting threads are served in their order of arrival.
  [[nodiscard]] bool isFair() const noexcept { return is_fair_; }

  /// Returns about how many threads are waiting for permits now.
  [[nodiscard]] int getQueueLength() const;

  /// Returns whether any thread is waiting for permits now.
  [[nodiscard]] bool hasQueuedThreads() const { return getQueueLength() > 0; }

 protected:
  /// Lowers the count of permits by `reduction` without waiting, even below zero. Throws
  /// IllegalArgumentException if `reduction` is negative, and std::overflow_error if the count
  /// would not fit in an `int`.
  void reducePermits(int reduction);

 private:
  bool take(int permits, detail::patience allowed, bool is_fair);
  void add(int change);

  mutable detail::wait_lock lock_;
  int permits_;
  const bool is_fair_;
};

}  // namespace tine::compat
