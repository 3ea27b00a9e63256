#pragma once

#include <chrono>

#include <tine/detail/compiler.hpp>
#include <tine/detail/timeout.hpp>
#include <tine/future.hpp>
#include <tine/timer_clock.hpp>

namespace tine {
namespace detail {

TINE_API future<void> start_sleep(clock::time_point due);

}  // namespace detail

/// A future that is ready once `delay` has passed. It holds no thread meanwhile.
///
/// Its timer belongs to the caller's executor, or else to `compute`, and an untagged `then` runs
/// there. Cancelling the future removes the timer. So does a shutdown, after which this throws
/// rejected_execution; the registry's drain does so only once nothing accepted waits for it.
///
///   co_await tine::sleep_for(50ms);
template <class Rep, class Period>
[[nodiscard]] future<void> sleep_for(std::chrono::duration<Rep, Period> delay) {
  return detail::start_sleep(detail::timer_now() + detail::clamp_timeout(delay));
}

/// A future that is ready at `due`, as that of sleep_for is after its delay. A later change to a
/// clock that can be set, such as std::chrono::system_clock, does not move it.
template <class Clock, class Duration>
[[nodiscard]] future<void> sleep_until(std::chrono::time_point<Clock, Duration> due) {
  return detail::start_sleep(detail::due_time(due));
}

}  // namespace tine
