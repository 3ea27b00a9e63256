#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>

#include <tine/detail/compiler.hpp>

#include "sync/simulator.hpp"

namespace tine::detail {

/// Counts the waiting tasks of an executor that has a queue_capacity.
///
/// Sequentially consistent: a waiter counts itself and then tries for a slot, and give_back() frees
/// a slot and then looks for a waiter, so one of them sees the other.
class alignas(cache_line) queue_slots {
 public:
  bool try_take(std::size_t capacity) noexcept {
    std::size_t taken = taken_.load();
    while (taken < capacity) {
      if (taken_.compare_exchange_weak(taken, taken + 1)) {
        return true;
      }
    }
    return false;
  }

  /// Waits for a slot. False if close() comes first.
  bool take(std::size_t capacity) {
    if (is_simulating()) {
      this_simulator->wait_until(no_deadline, if_stuck::throws,
                                 [&] { return closed_ || taken_.load() < capacity; });
    }
    std::unique_lock lock(mutex_);
    ++waiters_;
    freed_.wait(lock, [&] { return closed_ || try_take(capacity); });
    --waiters_;
    return !closed_;
  }

  void give_back() noexcept {
    --taken_;
    if (waiters_.load() > 0) {
      const std::lock_guard lock(mutex_);
      freed_.notify_one();
    }
  }

  void close() noexcept {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    freed_.notify_all();
  }

 private:
  std::atomic<std::size_t> taken_{0};
  std::atomic<int> waiters_{0};
  std::mutex mutex_;
  std::condition_variable freed_;
  bool closed_ = false;
};

}  // namespace tine::detail
