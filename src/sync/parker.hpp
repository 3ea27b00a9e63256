#pragma once

#include <atomic>
#include <cstdint>

#include "platform/futex.hpp"

namespace tine::detail {

/// Where one thread sleeps. An unpark() that comes first is kept for the next park().
class parker {
 public:
  /// False if the deadline passed with no unpark().
  bool park(clock::time_point deadline = no_deadline) noexcept {
    // Acquire, here and below: pairs with unpark(), to see what the waker prepared.
    std::uint32_t expected = empty;
    if (word_.compare_exchange_strong(expected, asleep, std::memory_order_acquire)) {
      // Relaxed: the exchange below acquires.
      while (word_.load(std::memory_order_relaxed) == asleep &&
             platform::futex_wait(word_, asleep, deadline)) {
      }
    }
    return word_.exchange(empty, std::memory_order_acquire) == notified;
  }

  /// Release: pairs with park().
  void unpark() noexcept {
    if (word_.exchange(notified, std::memory_order_release) == asleep) {
      platform::futex_wake_one(&word_);
    }
  }

 private:
  static constexpr std::uint32_t empty = 0;
  static constexpr std::uint32_t asleep = 1;
  static constexpr std::uint32_t notified = 2;

  std::atomic<std::uint32_t> word_{empty};
};

}  // namespace tine::detail
