#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include <tine/detail/observable_atomic.hpp>

#include "platform/process.hpp"

namespace tine::detail {

/// One T for each process, made at its first use and never destroyed. The child of a fork() gets a
/// new one and never touches its parent's, whose locks may be taken.
template <class T>
class per_process {
 public:
  /// Null if this process has not made one.
  T* find() noexcept {
    instance* newest = newest_.load();
    return is_ours(newest) ? &newest->value : nullptr;
  }

  T& get() {
    instance* newest = newest_.load();
    if (!is_ours(newest)) {
      auto made = std::make_unique<instance>();
      made->inherited = newest;
      if (newest_.compare_exchange_strong(newest, made.get())) {
        newest = made.release();
      }
    }
    return newest->value;
  }

 private:
  struct instance {
    T value;
    std::uint8_t generation = process_generation;
    const instance* inherited = nullptr;  // Keeps it reachable, for leak checkers.
  };

  static bool is_ours(const instance* candidate) noexcept {
    return candidate != nullptr && candidate->generation == process_generation;
  }

  observable_atomic<instance*> newest_{nullptr};
};

}  // namespace tine::detail
