#pragma once

#include <atomic>
#include <cstdint>

#include <tine/compat/detail/wait_lock.hpp>

namespace tine::compat {

/// Lets threads wait until a count has reached zero. It is an ordinary object, or one from make().
/// Its waits are interruptible, and a worker that waits is replaced.
class TINE_API CountDownLatch : public detail::shareable {
 public:
  explicit CountDownLatch(int count);

  void countDown();
  [[nodiscard]] std::int64_t getCount() const;

  void await() { await_with(detail::patience::endless()); }
  bool await(Duration timeout) { return await_with(detail::patience::of(timeout)); }
  bool await(std::int64_t timeout, TimeUnit unit) { return await(unit.toDuration(timeout)); }

 private:
  bool await_with(detail::patience allowed);

  mutable detail::wait_lock lock_;
  // Sequentially consistent. It reaches zero only under the lock, since a waiter may then destroy
  // it.
  std::atomic<int> count_;
};

}  // namespace tine::compat
