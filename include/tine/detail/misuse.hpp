#pragma once

// Turns the common mistakes in a call into one sentence, in place of pages of failed candidates.

#include <type_traits>

#include <tine/detail/compiler.hpp>

/// The parameters of an overload of last resort, which holds a static_assert. They take anything,
/// by conversions that lose to any other function's.
#define TINE_ANY_OTHER_CALL                                                         \
  ::tine::detail::callable_that_does_not_fit /*first*/,                             \
      ::tine::detail::any = {}, ::tine::detail::any = {}, ::tine::detail::any = {}, \
      ::tine::detail::any = {}, ::tine::detail::any = {}, ::tine::detail::any = {}, \
      ::tine::detail::any = {}, ::tine::detail::any = {}

namespace tine::detail {

// NOLINTBEGIN(google-explicit-constructor,bugprone-forwarding-reference-overload): they take all

struct any {
  any() = default;
  template <class T>
  any(T&& /*ignored*/) noexcept {}
};

/// The constructor is private, so that std::is_invocable and a requires-expression still say no.
class callable_that_does_not_fit {
  template <class T>
  callable_that_does_not_fit(T&& /*ignored*/) noexcept {}
};

/// What a last resort returns, so that the usual uses of its result add no errors.
struct any_result {
  template <class T>
  operator T() const;
  any_result get() const;
  void wait() const;
};

// NOLINTEND(google-explicit-constructor,bugprone-forwarding-reference-overload)

template <class Later>
inline constexpr bool is_never = false;

/// The body of the last resort for a function that starts a task.
template <class Later>
struct explain_task_call {
  static_assert(is_never<Later>,
                "tine: the callable cannot be called with these arguments. They are copied and "
                "passed as rvalues, as by std::thread, so wrap one for a reference parameter in "
                "std::ref. A tag or an executor comes before the callable.");
};

template <bool CanKeep>
struct explain_keeping {
  static_assert(CanKeep,
                "tine: the task keeps its own copy of the callable and of each argument, and one "
                "of them cannot be copied. Pass it with std::move, or with std::ref if it outlives "
                "the task.");
};

/// Whether a task can keep its callable and arguments. The answer does not come from the class that
/// asserts, because Clang takes every member of a class whose assertion has failed for true.
template <class... Parts>
inline constexpr bool can_keep = (std::is_constructible_v<std::decay_t<Parts>, Parts> && ...);

/// Explains, at compile time, a callable or an argument that a task cannot keep.
template <class... Parts>
using check_kept = explain_keeping<can_keep<Parts...>>;

}  // namespace tine::detail
