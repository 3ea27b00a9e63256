#pragma once

// The loop behind tine::retry, for code that has coroutines. The library runs it for code that has
// not.

#if defined(__cpp_impl_coroutine)

#include <chrono>
#include <exception>
#include <type_traits>
#include <utility>

#include <tine/coroutine.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/unwinding.hpp>
#include <tine/retry_policy.hpp>
#include <tine/sleep.hpp>

namespace tine::detail {

/// Throws std::invalid_argument for a bad field.
TINE_API void check_retry_policy(const retry_policy& policy);

/// With its jitter.
TINE_API std::chrono::nanoseconds pause_after(const retry_policy& policy, int failures);

TINE_BEGIN_GENERIC_COROUTINE
template <class T, class Start>
tine::task<T> keep_trying(retry_policy policy, Start start) {
  for (int attempt = 1;; ++attempt) {
    std::exception_ptr error;
    TINE_TRY { co_return co_await start(); }
    TINE_CATCH_ALL {
      rethrow_if_thread_is_ending();
      error = std::current_exception();
    }
    const cancel_token token = co_await this_cancel_token;
    if (attempt == policy.attempts || token.is_cancelled() ||
        (policy.should_retry && !policy.should_retry(error))) {
      std::rethrow_exception(std::move(error));
    }
    if (const std::chrono::nanoseconds pause = pause_after(policy, attempt); pause.count() > 0) {
      co_await tine::sleep_for(pause);
    }
  }
}
TINE_END_GENERIC_COROUTINE

template <class T, class Start>
future<T> start_retry_loop(retry_policy policy, Start start) {
  check_retry_policy(policy);
  tine::task<T> tries = keep_trying<T>(std::move(policy), std::move(start));
  future<T> ended = coroutine_promise<T>::prepare_child(tries);
  coroutine_promise<T>::start_child(tries);
  return ended;
}

}  // namespace tine::detail

#endif
