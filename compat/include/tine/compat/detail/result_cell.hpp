#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>

#include <tine/compat/detail/callables.hpp>
#include <tine/detail/adaptive_mutex.hpp>

namespace tine::compat::detail {

/// What stands for a null result.
template <class V>
V null_result() {
  if constexpr (std::is_default_constructible_v<V>) {
    return V();
  } else {
    throw_null("the task's result");
  }
}

/// A task's result. complete() may overwrite it while another thread reads it.
template <class V, bool IsOneWord = std::is_scalar_v<V> && sizeof(V) <= sizeof(void*)>
class result_cell {
 public:
  void set(V value) {
    std::optional<V> replaced;  // Destroyed after the lock is released.
    const std::lock_guard lock(mutex_);
    if (value_) {
      replaced.emplace(std::move(*value_));
    }
    value_.emplace(std::move(value));
  }

  V get() {
    const std::lock_guard lock(mutex_);
    if (!value_) {
      return null_result<V>();
    }
    if constexpr (is_copyable<V>) {
      return *value_;
    } else {
      return std::move(*value_);
    }
  }

 private:
  core::adaptive_mutex mutex_;
  std::optional<V> value_;
};

template <class V>
class result_cell<V, true> {
 public:
  // Release and acquire, with each other: the value may point to what its writer prepared.
  void set(V value) noexcept { value_.store(value, std::memory_order_release); }
  V get() noexcept { return value_.load(std::memory_order_acquire); }

 private:
  std::atomic<V> value_{V()};
};

template <>
class result_cell<Void> {
 public:
  static void set(Void /*value*/) noexcept {}
  static Void get() noexcept { return nullptr; }
};

}  // namespace tine::compat::detail
