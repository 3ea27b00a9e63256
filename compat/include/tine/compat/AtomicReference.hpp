#pragma once

/// @file
/// tine::compat::AtomicReference, a Ref that threads can read and replace at once.

#include <atomic>
#include <cstddef>
#include <mutex>
#include <utility>

#include <tine/compat/Ref.hpp>
#include <tine/detail/adaptive_mutex.hpp>

/// A Ref that several threads may read and assign at once, for a field that is `volatile` in Java.
/// Every operation takes a short lock, so it is sequentially consistent whatever order is asked
/// for.
template <class T>
class std::atomic<tine::compat::Ref<T>> {
 public:
  /// The type of the Ref that is held.
  using value_type = tine::compat::Ref<T>;

  /// False, because every operation takes a lock.
  static constexpr bool is_always_lock_free = false;

  // NOLINTBEGIN(google-explicit-constructor): every std::atomic converts so
  /// Starts with a null Ref.
  constexpr atomic() noexcept = default;

  /// Starts with a null Ref, so that a field can be initialised with `nullptr`.
  constexpr atomic(std::nullptr_t /*null*/) noexcept {}

  /// Starts with the Ref `initial`.
  atomic(value_type initial) noexcept : value_(std::move(initial)) {}

  /// Returns a copy of the Ref that is held, as load() does.
  operator value_type() const noexcept { return load(); }
  // NOLINTEND(google-explicit-constructor)

  /// An atomic cannot be copied. Copy the result of load() instead.
  atomic(const atomic&) = delete;

  /// One atomic cannot be assigned to another. Assign the result of load() instead.
  atomic& operator=(const atomic&) = delete;

  /// Replaces the Ref that is held with `desired`, as store() does.
  void operator=(value_type desired) noexcept { store(std::move(desired)); }

  /// Replaces the Ref that is held with null.
  void operator=(std::nullptr_t /*null*/) noexcept { store(nullptr); }

  /// Returns false, because every operation takes a lock.
  [[nodiscard]] bool is_lock_free() const noexcept { return false; }

  /// Returns a copy of the Ref that is held. The memory order is ignored.
  value_type load(memory_order /*order*/ = memory_order_seq_cst) const noexcept {
    const std::lock_guard lock(mutex_);
    return value_;
  }

  /// Replaces the Ref that is held with `desired`. The memory order is ignored.
  void store(value_type desired, memory_order /*order*/ = memory_order_seq_cst) noexcept {
    exchange(std::move(desired));
  }

  /// Replaces the Ref that is held with `desired`, and returns the old one. The memory order is
  /// ignored.
  value_type exchange(value_type desired, memory_order /*order*/ = memory_order_seq_cst) noexcept {
    const std::lock_guard lock(mutex_);
    return std::exchange(value_, std::move(desired));
  }

  /// Stores `desired` and returns true if the Ref that is held refers to the same object as
  /// `expected`. Otherwise it copies the held Ref into `expected` and returns false.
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

  /// Stores `desired` and returns true if the held Ref equals `expected`, and otherwise copies the
  /// held Ref into `expected` and returns false. It never fails spuriously.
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

/// A Ref that several threads may read and update at once: `std::atomic<Ref<T>>` under Java's
/// names. Declare it as a plain field or variable; it does not come from make().
template <class T>
class AtomicReference {
 public:
  /// Starts with a null Ref.
  AtomicReference() noexcept = default;

  /// Starts with the Ref `initialValue`.
  explicit AtomicReference(Ref<T> initialValue) noexcept : value_(std::move(initialValue)) {}

  /// Returns a copy of the Ref that is held, which may be null.
  [[nodiscard]] Ref<T> get() const noexcept { return value_.load(); }

  /// Replaces the Ref that is held with `newValue`.
  void set(Ref<T> newValue) noexcept { value_.store(std::move(newValue)); }

  /// Replaces the Ref that is held with `newValue`, and returns the old one.
  Ref<T> getAndSet(Ref<T> newValue) noexcept { return value_.exchange(std::move(newValue)); }

  /// Stores `newValue` only if the held Ref refers to the same object as `expectedValue`, and
  /// returns whether it did.
  bool compareAndSet(Ref<T> expectedValue, Ref<T> newValue) noexcept {
    return value_.compare_exchange_strong(expectedValue, std::move(newValue));
  }

  /// Replaces the held Ref with `update(held)`, and returns the old Ref. If another thread changes
  /// the value meanwhile, `update` is called again.
  template <class Fn>
  Ref<T> getAndUpdate(Fn update) {
    return replace(update).first;
  }

  /// Replaces the held Ref with `update(held)`, and returns the new Ref. If another thread changes
  /// the value meanwhile, `update` is called again.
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
