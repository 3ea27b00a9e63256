#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <variant>

#include <tine/detail/manual_lifetime.hpp>
#include <tine/detail/unwinding.hpp>

namespace tine::detail {

/// T as something that can be stored: std::monostate stands for void.
template <class T>
using value_of = std::conditional_t<std::is_void_v<T>, std::monostate, std::remove_cv_t<T>>;

template <class Fn>
value_of<std::invoke_result_t<Fn>> invoke_for_value(Fn&& fn) {
  if constexpr (std::is_void_v<std::invoke_result_t<Fn>>) {
    std::invoke(std::forward<Fn>(fn));
    return {};
  } else {
    return std::invoke(std::forward<Fn>(fn));
  }
}

/// The value or the exception that a call ended with. T may be void or a reference.
template <class T>
class outcome {
 public:
  /// Throws nothing. If `fn` ends the thread, the outcome is a broken promise.
  template <class Fn>
  void capture(Fn&& fn) {
    TINE_TRY { state_.template emplace<box>(std::in_place, std::forward<Fn>(fn)); }
    TINE_CATCH_ALL {
      fail(caught_exception());
      rethrow_if_thread_is_ending();
    }
  }

  void fail(std::exception_ptr error) noexcept {
    state_.template emplace<std::exception_ptr>(std::move(error));
  }

  /// For an outcome that has been set.
  [[nodiscard]] bool has_error() const noexcept { return !std::holds_alternative<box>(state_); }

  /// Removes and returns the exception; null if there is none.
  std::exception_ptr take_error() noexcept {
    auto* error = std::get_if<std::exception_ptr>(&state_);
    return error != nullptr ? std::exchange(*error, nullptr) : nullptr;
  }

  /// Where the exception is or would be kept; null if there is a value.
  std::exception_ptr* error_slot() noexcept { return std::get_if<std::exception_ptr>(&state_); }

  /// Null if there is no value, or it has been taken.
  std::remove_reference_t<value_of<T>>* peek() noexcept {
    box* held = std::get_if<box>(&state_);
    return held != nullptr ? std::addressof(held->value) : nullptr;
  }

  /// Returns the value or throws the exception, and leaves neither. Call it once.
  value_of<T> take() {
    if (auto* held = std::get_if<box>(&state_)) {
      const scope_exit leave_empty([this] { fail(nullptr); });
      return std::forward<value_of<T>>(held->value);
    }
    std::rethrow_exception(take_error());
  }

 private:
  struct box {
    template <class Fn>
    box(std::in_place_t /*tag*/, Fn&& fn) : value(invoke_for_value(std::forward<Fn>(fn))) {}
    value_of<T> value;
  };

  std::variant<std::exception_ptr, box> state_;
};

}  // namespace tine::detail
