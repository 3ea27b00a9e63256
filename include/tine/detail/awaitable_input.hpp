#pragma once

// What the combinators take: a future, a shared_future or a task.

#include <type_traits>
#include <utility>

#include <tine/future.hpp>

namespace tine::detail {

/// An input is taken in two steps, so that no task is running if any input turns out to be bad:
/// `prepare` gives its future, and may throw; `start` sets it going.
template <class Input>
struct awaitable_input {};

template <class T>
struct awaitable_input<future<T>> {
  using value_type = T;

  static future<T> prepare(future<T>& input) {
    future_access::watchable_state(input);
    return std::move(input);
  }
  static void start(future<T>& /*input*/) noexcept {}
};

template <class T>
struct awaitable_input<shared_future<T>> {
  using value_type = T;

  static future<T> prepare(const shared_future<T>& input) { return input.to_future(); }
  static void start(const shared_future<T>& /*input*/) noexcept {}
};

/// Ill-formed for anything else.
template <class Input>
using value_of_input = typename awaitable_input<Input>::value_type;

template <class Input, class = void>
inline constexpr bool is_awaitable_input = false;

template <class Input>
inline constexpr bool is_awaitable_input<Input, std::void_t<value_of_input<Input>>> = true;

}  // namespace tine::detail
