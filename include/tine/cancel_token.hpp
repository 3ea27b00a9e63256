#pragma once

/// @file
/// tine::cancel_token and tine::cancel_source, with which running work is asked to stop.

#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#if __cplusplus >= 202002L && __has_include(<stop_token>)
#include <stop_token>
#endif

#include <tine/detail/compiler.hpp>

namespace tine {
namespace detail {

struct stop_state;
struct token_access;

}  // namespace detail

/// Tells a running task that it has been asked to stop, by a cancel() or by shutdown_now().
///
/// A submitted task or a group's child gets one by taking it, or in C++20 a std::stop_token, as an
/// extra first parameter. Copies share their state, and may outlive the task. A default-constructed
/// token is never cancelled.
///
///   tine::submit([](tine::cancel_token token) { while (!token.is_cancelled()) step(); });
class TINE_API cancel_token {
 public:
  /// Returns whether the work has been asked to stop. Any thread may call it.
  [[nodiscard]] bool is_cancelled() const noexcept;

#if __cplusplus >= 202002L && defined(__cpp_lib_jthread)
  /// Converts to a std::stop_token that is stopped when this token is cancelled. It needs C++20. A
  /// std::stop_callback on the result runs on the thread that cancels.
  operator std::stop_token() const noexcept {  // NOLINT(google-explicit-constructor): a parameter
#ifdef TINE_HAS_THREAD_SANITIZER
    return to_stop_token([](std::stop_source& source) { source.request_stop(); });
#else
    return to_stop_token(nullptr);
#endif
  }
#endif

 private:
  friend struct detail::token_access;
  friend class loop_options;

#if __cplusplus >= 202002L && defined(__cpp_lib_jthread)
  /// `request_stop`, if given, is compiled where the sanitizer sees how it orders the callbacks.
  [[nodiscard]] std::stop_token to_stop_token(
      void (*request_stop)(std::stop_source&)) const noexcept;
#endif

  std::shared_ptr<detail::stop_state> state_;  // Opaque, so that C++17 and C++20 agree on it.
};

/// Makes tokens, and cancels them. Copies share their state, and every member is thread-safe.
///
///   tine::cancel_source stop;  // Another thread may call stop.cancel().
///   tine::parallel_for(rows, check, stop.token());
class TINE_API cancel_source {
 public:
  /// Makes a source whose token has not been cancelled.
  cancel_source();

  /// Returns the token that cancel() cancels. Pass it to a loop, a walk or a task_graph.
  [[nodiscard]] const cancel_token& token() const noexcept { return token_; }

  /// Cancels this source's token and all its copies, for good. It does not wait for the work to
  /// stop, and it runs any stop callbacks on the calling thread.
  void cancel() const noexcept;

 private:
  cancel_token token_;
};

namespace detail {

/// Whether `error` is a task_cancelled.
TINE_API bool is_cancellation(const std::exception_ptr& error) noexcept;

/// A token that can be cancelled.
TINE_API cancel_token make_cancel_token();

/// Whether `fn` needs a token before `args`. One that can do without is given none.
template <class Fn, class... Args>
inline constexpr bool takes_token =
    std::conjunction_v<std::negation<std::is_invocable<std::decay_t<Fn>, std::decay_t<Args>...>>,
                       std::is_invocable<std::decay_t<Fn>, cancel_token, std::decay_t<Args>...>>;

/// As call_result, for a callable that may take a token.
template <class Fn, class... Args>
using cancellable_result = typename std::conditional_t<
    takes_token<Fn, Args...>,
    std::invoke_result<std::decay_t<Fn>, cancel_token, std::decay_t<Args>...>,
    std::invoke_result<std::decay_t<Fn>, std::decay_t<Args>...>>::type;

}  // namespace detail
}  // namespace tine
