#pragma once

#include <atomic>
#include <cstdint>

#include <tine/detail/compiler.hpp>
#include <tine/detail/observable_atomic.hpp>

namespace tine::detail {

/// A four-byte mutex for sections of a few instructions. It spins briefly before it sleeps, where
/// std::mutex would make two system calls for each collision.
class TINE_API adaptive_mutex {
 public:
  /// Acquire: pairs with the release in unlock().
  bool try_lock() noexcept {
    std::uint32_t expected = unlocked;
    return word_.compare_exchange_strong(expected, locked, std::memory_order_acquire,
                                         std::memory_order_relaxed);
  }

  void lock() noexcept {
    if (!try_lock()) {
      lock_contended();
    }
  }

  /// Release: pairs with try_lock() and lock_contended().
  void unlock() noexcept {
    if (word_.exchange(unlocked, std::memory_order_release) == contended) {
      wake_waiter();
    }
  }

 private:
  static constexpr std::uint32_t unlocked = 0;
  static constexpr std::uint32_t locked = 1;
  static constexpr std::uint32_t contended = 2;

  void lock_contended() noexcept;
  void wake_waiter() noexcept;

  observable_atomic<std::uint32_t> word_{unlocked};
};

}  // namespace tine::detail
