#pragma once

/// @file
/// tine::compat::CountDownLatch, which lets threads wait for a count to reach zero.

#include <atomic>
#include <cstdint>

#include <tine/compat/detail/wait_lock.hpp>

namespace tine::compat {

/// Lets threads wait until a count has reached zero. It may be an ordinary object, such as a local
/// variable, or come from make(). When a fork/join worker waits here, its pool may start another
/// thread in its place.
class TINE_API CountDownLatch : public detail::shareable {
 public:
  /// Creates a latch that opens after `count` calls of countDown(). Throws IllegalArgumentException
  /// if `count` is negative.
  explicit CountDownLatch(int count);

  /// Lowers the count by one, and wakes every waiting thread when it reaches zero. At zero it does
  /// nothing.
  void countDown();

  /// Returns how many more calls of countDown() it takes to open the latch.
  [[nodiscard]] std::int64_t getCount() const;

  /// Waits until the count is zero. Throws InterruptedException if the calling thread is
  /// interrupted.
  void await() { await_with(detail::patience::endless()); }

  /// Waits up to `timeout` for the count to be zero, and returns whether it is. Throws
  /// InterruptedException if the calling thread is interrupted.
  bool await(Duration timeout) { return await_with(detail::patience::of(timeout)); }

  /// Waits up to `timeout` (counted in `unit`) for the count to be zero, and returns whether it is.
  /// Throws InterruptedException if the calling thread is interrupted.
  bool await(std::int64_t timeout, TimeUnit unit) { return await(unit.toDuration(timeout)); }

 private:
  bool await_with(detail::patience allowed);

  mutable detail::wait_lock lock_;
  // Sequentially consistent. It reaches zero only under the lock, since a waiter may then destroy
  // it.
  std::atomic<int> count_;
};

}  // namespace tine::compat
