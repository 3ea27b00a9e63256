#pragma once

// Cancelling work when its time is up, and keeping cancellations away from it. The work is a task,
// a future or a shared_future, and is treated as <tine/when_succeed.hpp> describes.

#include <chrono>
#include <utility>

#include <tine/detail/awaitable_input.hpp>
#include <tine/detail/contest.hpp>
#include <tine/detail/timeout.hpp>
#include <tine/errors.hpp>

namespace tine {

/// A future of the result of `work`. If that has not ended after `timeout`, it is cancelled, and
/// the future throws timed_out: at once for a future, and once it has unwound for a task. If a task
/// ends with a value or an error of its own all the same, that is the result.
///
///   Row row = co_await tine::with_timeout(200ms, fetch(id));
template <class Rep, class Period, class Work>
future<detail::value_of_input<Work>> with_timeout(std::chrono::duration<Rep, Period> timeout,
                                                  Work work) {
  detail::contest_rules rules;
  rules.timeout = detail::clamp_timeout(timeout);
  return detail::hold_contest_of_one(rules, std::move(work));
}

/// A future of the result of `work`, which no cancellation passes through. So `work` runs to its
/// end even in a coroutine that has been cancelled, and a timeout around it waits for it.
///
///   co_await tine::uncancellable(roll_back());
template <class Work>
future<detail::value_of_input<Work>> uncancellable(Work work) {
  detail::contest_rules rules;
  rules.can_be_cancelled = false;
  return detail::hold_contest_of_one(rules, std::move(work));
}

}  // namespace tine
