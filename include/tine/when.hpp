#pragma once

/// @file
/// tine::when_all and tine::when_any, which make one future of several.

#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

#include <tine/detail/gathering.hpp>
#include <tine/future.hpp>

namespace tine {

/// The value of the future of when_any: all of its inputs, and which one was ready first.
template <class Futures>
struct when_any_result {
  /// The position in `futures` of the input that ended first.
  std::size_t index = 0;

  /// All the inputs, in their original order, as a std::vector or a std::tuple of futures. Those
  /// that have not ended can still be waited for or cancelled.
  Futures futures;
};

/// Returns a future of the values of all `inputs`, in their order: a `future<std::vector<T>>`, or a
/// `future<void>` if `T` is void.
///
/// It is ready when every input has ended, whether or not one failed. It then throws the exception
/// of the first input that has one, and the other exceptions go to the exception handler (see
/// set_exception_handler).
///
/// The inputs are consumed, and no thread is used to wait for them. Cancelling the result cancels
/// the inputs. A `then` without a target runs on the first input's executor. Throws
/// std::future_error if an input is not valid.
template <class T>
auto when_all(std::vector<future<T>> inputs) {
  return detail::gather_all(std::move(inputs));
}

/// Returns a future of a std::tuple of the values of all `inputs`, in which std::monostate stands
/// for void. If every input is void, it returns a `future<void>`.
///
/// It is ready when every input has ended, whether or not one failed. It then throws the exception
/// of the first input that has one, and the other exceptions go to the exception handler (see
/// set_exception_handler).
///
/// The inputs are consumed, and no thread is used to wait for them. Cancelling the result cancels
/// the inputs. A `then` without a target runs on the first input's executor. Throws
/// std::future_error if an input is not valid.
template <class... Ts>
auto when_all(future<Ts>... inputs) {
  return detail::gather_all(std::tuple<future<Ts>...>(std::move(inputs)...));
}

/// Returns a future that is ready as soon as one of a vector of futures has ended, with a value or
/// an exception.
///
/// Its value is a when_any_result, which holds the index of that input and all the futures. The
/// other inputs go on, and can be waited for, cancelled or passed in again.
///
/// The inputs are consumed, and no thread is used to wait for them. Cancelling the result cancels
/// the inputs. A `then` without a target runs on the first input's executor. Throws
/// std::future_error if an input is not valid. Throws std::invalid_argument if `inputs` is empty.
template <class T>
future<when_any_result<std::vector<future<T>>>> when_any(std::vector<future<T>> inputs) {
  return detail::gather_any(std::move(inputs));
}

/// Returns a future that is ready as soon as one of its arguments has ended, with a value or an
/// exception.
///
/// Its value is a when_any_result, which holds the index of that input and all the futures. The
/// other inputs go on, and can be waited for, cancelled or passed in again.
///
/// The inputs are consumed, and no thread is used to wait for them. Cancelling the result cancels
/// the inputs. A `then` without a target runs on the first input's executor. Throws
/// std::future_error if an input is not valid.
template <class T, class... Ts>
future<when_any_result<std::tuple<future<T>, future<Ts>...>>> when_any(future<T> input,
                                                                       future<Ts>... others) {
  return detail::gather_any(
      std::tuple<future<T>, future<Ts>...>(std::move(input), std::move(others)...));
}

}  // namespace tine
