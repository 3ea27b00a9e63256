#pragma once

// Futures of several futures. Each function consumes its inputs and uses no thread to wait.
// Cancelling its future cancels the inputs. An untagged `then` runs on the first input's executor.
// An input that is not valid throws std::future_error.

#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

#include <tine/detail/gathering.hpp>
#include <tine/future.hpp>

namespace tine {

/// What when_any gives back: all of its inputs, and which one was ready first.
template <class Futures>
struct when_any_result {
  std::size_t index = 0;
  Futures futures;
};

/// A future of the inputs' values, in their order: future<std::vector<T>>, or future<void>.
///
/// It is ready when every input has ended, whether or not one failed. It then throws the exception
/// of the first input that has one, and the others go to the exception handler.
template <class T>
auto when_all(std::vector<future<T>> inputs) {
  return detail::gather_all(std::move(inputs));
}

/// The same with a std::tuple, in which std::monostate stands for void. If every input is void, so
/// is the result.
template <class... Ts>
auto when_all(future<Ts>... inputs) {
  return detail::gather_all(std::tuple<future<Ts>...>(std::move(inputs)...));
}

/// Ready as soon as one input has ended, with a value or an exception. The other inputs go on, and
/// can be waited for, cancelled or passed in again. Throws std::invalid_argument if there is none.
template <class T>
future<when_any_result<std::vector<future<T>>>> when_any(std::vector<future<T>> inputs) {
  return detail::gather_any(std::move(inputs));
}

template <class T, class... Ts>
future<when_any_result<std::tuple<future<T>, future<Ts>...>>> when_any(future<T> input,
                                                                       future<Ts>... others) {
  return detail::gather_any(
      std::tuple<future<T>, future<Ts>...>(std::move(input), std::move(others)...));
}

}  // namespace tine
