#pragma once

#include <atomic>
#include <cstdint>

#include <tine/detail/compiler.hpp>
#include <tine/detail/observable_atomic.hpp>

namespace tine::detail {

/// One step of a busy wait: the CPU's pause instruction.
TINE_API void relax_cpu() noexcept;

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

/// For a lock that a producer and its consumers take for every item. A thread that finds it taken
/// stays away for a few microseconds, in which the holder gets through many items with the data in
/// its own cache. That was measured to double the throughput of a queue.
class TINE_API patient_mutex {
 public:
  bool try_lock() noexcept { return inner_.try_lock(); }

  void lock() noexcept {
    if (!try_lock()) {
      lock_contended();
    }
  }

  void unlock() noexcept { inner_.unlock(); }

  /// Spins for that long, and touches no memory.
  static void stay_away() noexcept;

 private:
  void lock_contended() noexcept;

  adaptive_mutex inner_;
};

}  // namespace tine::detail
