#pragma once

/// @file
/// tine::when_all_succeed and tine::when_any_succeeds, which cancel the remaining work once the
/// outcome is known.

#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <tine/detail/awaitable_input.hpp>
#include <tine/detail/contest.hpp>

namespace tine {

/// Returns a future of the values of all `inputs`, in their order, or of the first failure. It is a
/// `future<std::vector<T>>`, or a `future<void>` if the inputs give no value.
///
/// The first input to fail cancels the others, and its exception is the result. A later failure
/// goes to the exception handler (see set_exception_handler), unless it is the cancellation.
///
/// Each input is a tine::task, a future or a shared_future, and is consumed. Tasks are started on
/// the caller's executor, or on `compute` if the caller has none. The result waits for a cancelled
/// task to end, so a task may borrow the caller's locals; the work behind a cancelled future may
/// outlast the result. Cancelling the result cancels every input. Throws std::future_error if an
/// input is not valid.
template <class Input, class = detail::value_of_input<Input>>
auto when_all_succeed(std::vector<Input> inputs) {
  return detail::hold_contest({}, std::move(inputs), detail::deliver_all());
}

/// Returns a future of a std::tuple of the values of all `inputs`, or of the first failure. In the
/// tuple std::monostate stands for void, and if every input is void, so is the result.
///
/// The first input to fail cancels the others, and its exception is the result. A later failure
/// goes to the exception handler (see set_exception_handler), unless it is the cancellation.
///
/// Each input is a tine::task, a future or a shared_future, and is consumed. Tasks are started on
/// the caller's executor, or on `compute` if the caller has none. The result waits for a cancelled
/// task to end, so a task may borrow the caller's locals; the work behind a cancelled future may
/// outlast the result. Cancelling the result cancels every input. Throws std::future_error if an
/// input is not valid.
///
///   auto [user, cart] = co_await tine::when_all_succeed(load_user(), load_cart());
template <class... Inputs, class = std::void_t<detail::value_of_input<Inputs>...>>
auto when_all_succeed(Inputs... inputs) {
  return detail::hold_contest({}, std::tuple<Inputs...>(std::move(inputs)...),
                              detail::deliver_all());
}

/// Returns a future of the value of the first of `inputs` to succeed, which cancels the others.
///
/// If all fail, the future throws the exception that came first. No other failure is reported.
///
/// Each input is a tine::task, a future or a shared_future, and is consumed. Tasks are started on
/// the caller's executor, or on `compute` if the caller has none. The result waits for a cancelled
/// task to end, so a task may borrow the caller's locals; the work behind a cancelled future may
/// outlast the result. Cancelling the result cancels every input. Throws std::future_error if an
/// input is not valid. Throws std::invalid_argument if `inputs` is empty.
template <class Input>
future<detail::value_of_input<Input>> when_any_succeeds(std::vector<Input> inputs) {
  return detail::hold_contest({detail::contest_rules::goal::one_succeeds}, std::move(inputs),
                              detail::deliver_winner());
}

/// Returns a future of the value of the first argument to succeed, which cancels the others. All
/// the arguments must give the same type.
///
/// If all fail, the future throws the exception that came first. No other failure is reported.
///
/// Each input is a tine::task, a future or a shared_future, and is consumed. Tasks are started on
/// the caller's executor, or on `compute` if the caller has none. The result waits for a cancelled
/// task to end, so a task may borrow the caller's locals; the work behind a cancelled future may
/// outlast the result. Cancelling the result cancels every input. Throws std::future_error if an
/// input is not valid.
///
///   Row row = co_await tine::when_any_succeeds(ask(primary), ask(replica));
template <class Input, class... Others>
future<detail::value_of_input<Input>> when_any_succeeds(Input input, Others... others) {
  static_assert(
      (std::is_same_v<detail::value_of_input<Input>, detail::value_of_input<Others>> && ...),
      "tine: the inputs of when_any_succeeds must all give the same type.");
  return detail::hold_contest({detail::contest_rules::goal::one_succeeds},
                              std::tuple<Input, Others...>(std::move(input), std::move(others)...),
                              detail::deliver_winner());
}

}  // namespace tine
