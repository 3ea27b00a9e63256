#pragma once

// An Asio operation as a tine future: what as_future is made of.

#include <exception>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>  // Before Asio, because Boost 1.74 uses it without including it.

#include <boost/asio/error.hpp>
#include <boost/system/error_code.hpp>
#include <boost/system/system_error.hpp>

#include <tine/detail/promised.hpp>
#include <tine/detail/unwinding.hpp>
#include <tine/errors.hpp>
#include <tine/future.hpp>

namespace tine::detail {

template <class... Values>
struct packed_values {
  using type = std::tuple<Values...>;
};
template <class Value>
struct packed_values<Value> {
  using type = Value;
};
template <>
struct packed_values<> {
  using type = void;
};

/// What a handler with these parameters gives its future.
template <class... Parameters>
struct operation_value : packed_values<Parameters...> {};
template <class... Values>
struct operation_value<boost::system::error_code, Values...> : packed_values<Values...> {};
template <class... Values>
struct operation_value<std::exception_ptr, Values...> : packed_values<Values...> {};

/// The producer of an operation's future. That ends when this is destroyed, and so only once no
/// thread can touch the operation's executor on its behalf.
template <class T>
class operation_result {
 public:
  /// Takes over the producer's reference to a relay.
  explicit operation_result(future_state<T>& relay) noexcept : relay_(relay) {}
  operation_result(const operation_result&) = delete;
  operation_result& operator=(const operation_result&) = delete;

  ~operation_result() {
    if (!is_set_) {
      relay_.set_cancelled(broken_promise_error());
    }
    end_promised(relay_);
  }

  [[nodiscard]] bool is_set() const noexcept { return is_set_; }
  [[nodiscard]] future_base& relay() const noexcept { return relay_; }

  template <class... Values>
  void set(boost::system::error_code error, Values... values) {
    error ? fail(std::make_exception_ptr(boost::system::system_error(error)))
          : succeed(std::move(values)...);
  }

  template <class... Values>
  void set(std::exception_ptr error, Values... values) {
    error != nullptr ? fail(std::move(error)) : succeed(std::move(values)...);
  }

  template <class... Values>
  void set(Values... values) {
    succeed(std::move(values)...);
  }

 private:
  template <class... Values>
  void succeed(Values&&... values) {
    is_set_ = true;
    relay_.result().capture([&] { return T(std::forward<Values>(values)...); });
  }

  void fail(std::exception_ptr error) {
    is_set_ = true;
    if (relay_.state.has_any(completion::stop_requested) && is_abort(error)) {
      relay_.set_cancelled(
          std::make_exception_ptr(task_cancelled("tine: the Asio operation was cancelled")));
    } else {
      relay_.result().fail(std::move(error));
    }
  }

  static bool is_abort([[maybe_unused]] const std::exception_ptr& error) noexcept {
#ifdef __cpp_exceptions
    try {
      std::rethrow_exception(error);
    } catch (const boost::system::system_error& thrown) {
      return thrown.code() == boost::asio::error::operation_aborted;
    } catch (...) {
      return false;
    }
#else
    return true;
#endif
  }

  future_state<T>& relay_;
  bool is_set_ = false;
};

/// The operation borrows its buffers, so its future is awaited even after a cancellation.
template <class T>
future_handle<T> make_operation_relay() {
  future_handle<T> made(new promised_state<T>());
  made->state.set_unshared(completion::claimed | completion::must_be_awaited);
  return made;
}

/// The handler of an operation. `Operation` has a `result`.
template <class Operation>
class operation_handler {
 public:
  explicit operation_handler(std::shared_ptr<Operation> of) noexcept : operation_(std::move(of)) {}
  operation_handler(operation_handler&&) noexcept = default;
  operation_handler& operator=(operation_handler&&) noexcept = default;
  ~operation_handler() = default;

  template <class... Args>
  void operator()(Args&&... args) {
    std::exchange(operation_, nullptr)->result.set(std::forward<Args>(args)...);
  }

 private:
  std::shared_ptr<Operation> operation_;
};

/// An operation that no cancellation can reach.
template <class T>
struct plain_operation {
  explicit plain_operation(future_state<T>& relay) noexcept : result(relay) {
    relay.retain_unshared();
  }

  operation_result<T> result;
};

}  // namespace tine::detail
