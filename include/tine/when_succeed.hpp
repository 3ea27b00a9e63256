#pragma once

// Futures of several pieces of work, which stop the rest once the outcome is known.
//
// An input is a task, a future or a shared_future, and is consumed. A task is started on the
// caller's executor, or on `compute`, and the result is not ready until it has ended: so it may
// borrow the caller's locals. A future is cancelled and let go, so its work may outlast the result.
// Cancelling the result cancels the inputs. One that is not valid throws std::future_error.

#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <tine/detail/awaitable_input.hpp>
#include <tine/detail/contest.hpp>

namespace tine {

/// A future of the inputs' values, in their order: future<std::vector<T>>, or future<void>. The
/// first input to fail cancels the others, and its exception is the result. A later failure goes to
/// the exception handler, unless it is the cancellation.
template <class Input, class = detail::value_of_input<Input>>
auto when_all_succeed(std::vector<Input> inputs) {
  return detail::hold_contest({}, std::move(inputs), detail::deliver_all());
}

/// A future of a std::tuple of the inputs' values, in which std::monostate stands for void. If
/// every input is void, so is the result. The first input to fail cancels the others.
///
///   auto [user, cart] = co_await tine::when_all_succeed(load_user(), load_cart());
template <class... Inputs, class = std::void_t<detail::value_of_input<Inputs>...>>
auto when_all_succeed(Inputs... inputs) {
  return detail::hold_contest({}, std::tuple<Inputs...>(std::move(inputs)...),
                              detail::deliver_all());
}

/// A future of the value of the first input to succeed, which cancels the others. If all fail, it
/// throws the exception that came first. No other failure is reported. Throws std::invalid_argument
/// if there is no input.
template <class Input>
future<detail::value_of_input<Input>> when_any_succeeds(std::vector<Input> inputs) {
  return detail::hold_contest({detail::contest_rules::goal::one_succeeds}, std::move(inputs),
                              detail::deliver_winner());
}

/// A future of the value of the first input to succeed, which cancels the others. All must give the
/// same type. If all fail, it throws the exception that came first.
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
