#pragma once

/// @file
/// tine::promise, which gives a tine::future its result by hand.

#include <exception>
#include <future>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <tine/detail/promised.hpp>
#include <tine/detail/unwinding.hpp>
#include <tine/future.hpp>

namespace tine {

/// Gives a tine::future its result by hand, as from a callback. It is move-only.
///
/// The first result wins, so several threads may race to set one. If a promise is destroyed or
/// assigned to without a result, its future throws std::future_error (`broken_promise`). Using a
/// promise that was moved from throws std::future_error. A `then` without a target on its future
/// runs on `compute`.
template <class T>
class promise {
 public:
  /// Makes a promise that has no result yet. Call get_future() for its future.
  promise()
      : unretrieved_(new detail::promised_state<T>(detail::executor_id::none)),
        state_(unretrieved_.get()) {}

  /// Returns the future that gets this promise's result. Throws std::future_error if it is called a
  /// second time, or if the promise was moved from.
  [[nodiscard]] future<T> get_future() {
    if (unretrieved_ == nullptr) {
      detail::throw_future_error(state_ != nullptr ? std::future_errc::future_already_retrieved
                                                   : std::future_errc::no_state);
    }
    return future<T>(std::move(unretrieved_));
  }

  /// Makes the future ready with `value`, and returns true.
  ///
  /// It returns false, and changes nothing, if the future has been cancelled or already has a
  /// result. Several threads may race to set one. Throws std::future_error if the promise was moved
  /// from. If copying or converting `value` throws, the future gets that exception.
  template <class Value = detail::value_of<T>,
            class = std::enable_if_t<std::is_convertible_v<Value, T>>>
  bool set_value(Value&& value) {
    static_assert(!std::is_lvalue_reference_v<T> || std::is_lvalue_reference_v<Value>,
                  "the future would refer to a temporary");
    return set(
        [&](auto& result) { result.capture([&]() -> T { return std::forward<Value>(value); }); });
  }

  /// Makes the future of a `promise<void>` ready, and returns true.
  ///
  /// It returns false, and changes nothing, if the future has been cancelled or already has a
  /// result. Several threads may race to set one. Throws std::future_error if the promise was moved
  /// from.
  template <class Result = T, class = std::enable_if_t<std::is_void_v<Result>>>
  bool set_value() {
    return set([](auto& result) { result.capture([] {}); });
  }

  /// Makes the future ready with the exception `error`, and returns true.
  ///
  /// It returns false, and changes nothing, if the future has been cancelled or already has a
  /// result. Several threads may race to set one. Throws std::future_error if the promise was moved
  /// from. Throws std::invalid_argument if `error` is null.
  bool set_exception(std::exception_ptr error) {
    if (error == nullptr) {
      detail::throw_invalid_argument("tine: promise::set_exception needs an exception");
    }
    return set([&](auto& result) { result.fail(std::move(error)); });
  }

  /// Returns whether the future was cancelled before it had a result. Throws std::future_error if
  /// the promise was moved from.
  [[nodiscard]] bool is_cancelled() const { return checked_state().was_cancelled(); }

 private:
  struct breaker {
    void operator()(detail::future_state<T>* held) const noexcept {
      if (held->state.try_claim()) {
        held->set_cancelled(detail::broken_promise_error());
        detail::settle(*held);
      }
      held->release();
    }
  };

  [[nodiscard]] detail::future_state<T>& checked_state() const {
    if (state_ == nullptr) {
      detail::throw_future_error(std::future_errc::no_state);
    }
    return *state_;
  }

  template <class Fill>
  bool set(Fill fill) {
    detail::future_state<T>& target = checked_state();
    if (!target.state.try_claim()) {
      return false;
    }
    fill(target.result());
    target.retain();  // A waiter that wakes may destroy this promise at once.
    detail::end_promised(target);
    return true;
  }

  detail::future_handle<T> unretrieved_;
  std::unique_ptr<detail::future_state<T>, breaker> state_;
};

}  // namespace tine
