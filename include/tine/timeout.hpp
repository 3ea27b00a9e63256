#pragma once

/// @file
/// tine::with_timeout, which cancels work when its time is up, and tine::uncancellable, which
/// shields work from cancellation.

#include <chrono>
#include <utility>

#include <tine/detail/awaitable_input.hpp>
#include <tine/detail/contest.hpp>
#include <tine/detail/timeout.hpp>
#include <tine/errors.hpp>

namespace tine {

/// Returns a future of the result of `work`, which throws timed_out if `work` has not ended after
/// `timeout`.
///
/// When the time is up, `work` is cancelled. The result waits for a tine::task to unwind, and if
/// that ends with a value or an error of its own all the same, that is the result. The future of
/// submit, spawn or `then` is let go at once, so its work may still be running.
///
/// `work` is a tine::task, a future or a shared_future, and is consumed. A task is started on the
/// caller's executor, or on `compute` if the caller has none. Throws std::future_error if `work` is
/// not valid.
///
///   Row row = co_await tine::with_timeout(200ms, fetch(id));
template <class Rep, class Period, class Work>
future<detail::value_of_input<Work>> with_timeout(std::chrono::duration<Rep, Period> timeout,
                                                  Work work) {
  detail::contest_rules rules;
  rules.timeout = detail::clamp_timeout(timeout);
  return detail::hold_contest_of_one(rules, std::move(work));
}

/// Returns a future of the result of `work`, through which no cancellation passes.
///
/// So `work` runs to its end even in a coroutine that has been cancelled, and a timeout around it
/// waits for it. `work` is a tine::task, a future or a shared_future, and is consumed. A task is
/// started on the caller's executor, or on `compute` if the caller has none. Throws
/// std::future_error if `work` is not valid.
///
///   co_await tine::uncancellable(roll_back());
template <class Work>
future<detail::value_of_input<Work>> uncancellable(Work work) {
  detail::contest_rules rules;
  rules.can_be_cancelled = false;
  return detail::hold_contest_of_one(rules, std::move(work));
}

}  // namespace tine
