#pragma once

#include <atomic>
#include <functional>

#include <tine/detail/compiler.hpp>
#include <tine/detail/sanitizer.hpp>

namespace tine::detail {

/// A std::atomic that hands the program's data from one thread to another, and so shows its
/// orderings to the program's ThreadSanitizer. The scheduler's own atomics stay unseen: each
/// ordering that the sanitizer learns of can hide a real race between two tasks.
template <class T>
class observable_atomic {
  using order = std::memory_order;
  static constexpr order strongest = std::memory_order_seq_cst;

 public:
  constexpr explicit observable_atomic(T initial) noexcept : value_(initial) {}

  [[nodiscard]] TINE_ALWAYS_INLINE T load(order how = strongest) const noexcept {
    return acquired(value_.load(how), how);
  }
  TINE_ALWAYS_INLINE void store(T wanted, order how = strongest) noexcept {
    releasing(how).store(wanted, how);
  }
  TINE_ALWAYS_INLINE T exchange(T wanted, order how = strongest) noexcept {
    if (sanitizer::is_blind_to_atomics() && is_two_way(how)) {
      return sanitizer::update(
          value_, [](T /*old*/, T next) { return next; }, wanted);
    }
    return acquired(releasing(how).exchange(wanted, how), how);
  }
  TINE_ALWAYS_INLINE T fetch_add(T amount, order how = strongest) noexcept {
    if (sanitizer::is_blind_to_atomics() && is_two_way(how)) {
      return sanitizer::update(value_, std::plus<>(), amount);
    }
    return acquired(releasing(how).fetch_add(amount, how), how);
  }
  TINE_ALWAYS_INLINE T fetch_sub(T amount, order how = strongest) noexcept {
    if (sanitizer::is_blind_to_atomics() && is_two_way(how)) {
      return sanitizer::update(value_, std::minus<>(), amount);
    }
    return acquired(releasing(how).fetch_sub(amount, how), how);
  }
  TINE_ALWAYS_INLINE T fetch_or(T bits, order how = strongest) noexcept {
    if (sanitizer::is_blind_to_atomics() && is_two_way(how)) {
      return sanitizer::update(value_, std::bit_or<>(), bits);
    }
    return acquired(releasing(how).fetch_or(bits, how), how);
  }
  TINE_ALWAYS_INLINE T fetch_and(T bits, order how = strongest) noexcept {
    if (sanitizer::is_blind_to_atomics() && is_two_way(how)) {
      return sanitizer::update(value_, std::bit_and<>(), bits);
    }
    return acquired(releasing(how).fetch_and(bits, how), how);
  }
  TINE_ALWAYS_INLINE bool compare_exchange_strong(T& expected, T wanted, order how = strongest,
                                                  order on_failure = strongest) noexcept {
    if (sanitizer::is_blind_to_atomics() && is_two_way(how)) {
      return sanitizer::compare_exchange(value_, expected, wanted, on_failure);
    }
    const bool is_done = releasing(how).compare_exchange_strong(expected, wanted, how, on_failure);
    return acquired(is_done, is_done ? how : on_failure);
  }

  /// For a futex.
  [[nodiscard]] const std::atomic<T>& raw() const noexcept { return value_; }

 private:
  /// Such a change may let another thread free this object, as when it drops a reference. It is
  /// then too late to tell the sanitizer of the acquire.
  static constexpr bool is_two_way(order how) noexcept {
    return how == std::memory_order_acq_rel || how == strongest;
  }

  TINE_ALWAYS_INLINE std::atomic<T>& releasing(order how) noexcept {
    if (how != std::memory_order_relaxed && how != std::memory_order_acquire) {
      sanitizer::release(&value_);
    }
    return value_;
  }

  template <class Result>
  TINE_ALWAYS_INLINE Result acquired(Result result, order how) const noexcept {
    if (how != std::memory_order_relaxed && how != std::memory_order_release) {
      sanitizer::acquire(&value_);
    }
    return result;
  }

  std::atomic<T> value_;
};

}  // namespace tine::detail
