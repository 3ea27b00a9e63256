#pragma once

/// @file
/// tine::sleep_for and tine::sleep_until, which wait for a time without holding a thread.

#include <chrono>

#include <tine/detail/compiler.hpp>
#include <tine/detail/timeout.hpp>
#include <tine/future.hpp>
#include <tine/timer_clock.hpp>

namespace tine {
namespace detail {

TINE_API future<void> start_sleep(clock::time_point due);

}  // namespace detail

/// Returns a future that is ready once `delay` has passed. No thread is held meanwhile.
///
/// The timer belongs to the caller's executor, or to `compute` if the caller has none, and a `then`
/// without a target runs there. Cancelling the future removes the timer. A shutdown of that
/// executor does too, and the future then throws task_cancelled; executor_registry::drain first
/// waits for a sleep that accepted work is waiting for.
///
/// Throws rejected_execution if the executor has shut down, and std::system_error if the timer
/// thread cannot start.
///
///   co_await tine::sleep_for(50ms);
template <class Rep, class Period>
[[nodiscard]] future<void> sleep_for(std::chrono::duration<Rep, Period> delay) {
  return detail::start_sleep(detail::timer_now() + detail::clamp_timeout(delay));
}

/// Returns a future that is ready at the time `due`. No thread is held meanwhile.
///
/// A later change to a clock that can be set, such as std::chrono::system_clock, does not move that
/// moment. The timer belongs to the caller's executor, or to `compute` if the caller has none, and
/// a `then` without a target runs there. Cancelling the future removes the timer. A shutdown of
/// that executor does too, and the future then throws task_cancelled; executor_registry::drain
/// first waits for a sleep that accepted work is waiting for.
///
/// Throws rejected_execution if the executor has shut down, and std::system_error if the timer
/// thread cannot start.
template <class Clock, class Duration>
[[nodiscard]] future<void> sleep_until(std::chrono::time_point<Clock, Duration> due) {
  return detail::start_sleep(detail::due_time(due));
}

}  // namespace tine
