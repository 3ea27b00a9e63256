#pragma once

#include <atomic>
#include <thread>

/// Holds each of two tasks until the other has come, so that they run on different threads. It is
/// relaxed, so whatever ordering a sanitizer sees between them comes from tine.
class meeting {
 public:
  void attend() noexcept {
    arrived_.fetch_add(1, std::memory_order_relaxed);
    while (arrived_.load(std::memory_order_relaxed) < 2) {
      std::this_thread::yield();
    }
  }

 private:
  std::atomic<int> arrived_{0};
};
