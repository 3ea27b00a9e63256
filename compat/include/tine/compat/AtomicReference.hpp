#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <utility>

#include <tine/compat/Ref.hpp>
#include <tine/detail/adaptive_mutex.hpp>

/// A Ref that threads may read and assign at once: Java's `volatile` field. Every operation takes a
/// short lock, so it is sequentially consistent whatever order is asked for.
template <class T>
class std::atomic<tine::compat::Ref<T>> {
 public:
  using value_type = tine::compat::Ref<T>;
  static constexpr bool is_always_lock_free = false;

  // NOLINTBEGIN(google-explicit-constructor): every std::atomic converts so
  constexpr atomic() noexcept = default;
  constexpr atomic(std::nullptr_t /*null*/) noexcept {}
  atomic(value_type initial) noexcept : value_(std::move(initial)) {}
  operator value_type() const noexcept { return load(); }
  // NOLINTEND(google-explicit-constructor)

  atomic(const atomic&) = delete;
  atomic& operator=(const atomic&) = delete;
  void operator=(value_type desired) noexcept { store(std::move(desired)); }
  void operator=(std::nullptr_t /*null*/) noexcept { store(nullptr); }

  [[nodiscard]] bool is_lock_free() const noexcept { return false; }

  value_type load(memory_order /*order*/ = memory_order_seq_cst) const noexcept {
    const std::lock_guard lock(mutex_);
    return value_;
  }
  void store(value_type desired, memory_order /*order*/ = memory_order_seq_cst) noexcept {
    exchange(std::move(desired));
  }
  value_type exchange(value_type desired, memory_order /*order*/ = memory_order_seq_cst) noexcept {
    const std::lock_guard lock(mutex_);
    return std::exchange(value_, std::move(desired));
  }

  bool compare_exchange_strong(value_type& expected, value_type desired,
                               memory_order /*success*/ = memory_order_seq_cst,
                               memory_order /*failure*/ = memory_order_seq_cst) noexcept {
    value_type replaced;  // Dropped after the lock is released.
    const std::lock_guard lock(mutex_);
    const bool is_expected = value_ == expected;
    replaced =
        is_expected ? std::exchange(value_, std::move(desired)) : std::exchange(expected, value_);
    return is_expected;
  }
  bool compare_exchange_weak(value_type& expected, value_type desired,
                             memory_order /*success*/ = memory_order_seq_cst,
                             memory_order /*failure*/ = memory_order_seq_cst) noexcept {
    return compare_exchange_strong(expected, std::move(desired));
  }

 private:
  mutable tine::detail::adaptive_mutex mutex_;
  value_type value_;
};

namespace tine::compat {

/// A std::atomic<Ref<T>> under Java's names. It is an ordinary object.
template <class T>
class AtomicReference {
 public:
  AtomicReference() noexcept = default;
  explicit AtomicReference(Ref<T> initialValue) noexcept : value_(std::move(initialValue)) {}

  [[nodiscard]] Ref<T> get() const noexcept { return value_.load(); }
  void set(Ref<T> newValue) noexcept { value_.store(std::move(newValue)); }
  Ref<T> getAndSet(Ref<T> newValue) noexcept { return value_.exchange(std::move(newValue)); }
  bool compareAndSet(Ref<T> expectedValue, Ref<T> newValue) noexcept {
    return value_.compare_exchange_strong(expectedValue, std::move(newValue));
  }

  /// These call `update` again whenever another thread has changed the value meanwhile.
  template <class Fn>
  Ref<T> getAndUpdate(Fn update) {
    return replace(update).first;
  }
  template <class Fn>
  Ref<T> updateAndGet(Fn update) {
    return replace(update).second;
  }

 private:
  template <class Fn>
  std::pair<Ref<T>, Ref<T>> replace(Fn& update) {
    for (Ref<T> before = get();;) {
      Ref<T> after = update(std::as_const(before));
      if (value_.compare_exchange_strong(before, after)) {
        return {std::move(before), std::move(after)};
      }
    }
  }

  std::atomic<Ref<T>> value_;
};

}  // namespace tine::compat
