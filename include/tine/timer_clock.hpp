#pragma once

#include <algorithm>
#include <chrono>
#include <type_traits>

#include <tine/detail/compiler.hpp>
#include <tine/detail/simulating.hpp>
#include <tine/detail/timeout.hpp>

namespace tine {

/// The clock that tine's timers, timeouts and deadlines go by. It reads as
/// std::chrono::steady_clock does, except in a tine::simulation, where it gives the virtual time.
///
///   const auto deadline = tine::timer_clock::now() + 5s;
struct TINE_API timer_clock {
  using duration = std::chrono::steady_clock::duration;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = std::chrono::time_point<timer_clock>;
  static constexpr bool is_steady = true;

  /// The present time. When a simulation ends, it goes back to the real one.
  static time_point now() noexcept;
};

namespace detail {

/// A reading of timer_clock, in the type that timers keep.
inline clock::time_point timer_now() noexcept {
  return clock::time_point(timer_clock::now().time_since_epoch());
}

/// When `deadline` comes, as timer_now() counts. It is no_deadline if no process lives so long.
template <class Clock, class Duration>
clock::time_point due_time(std::chrono::time_point<Clock, Duration> deadline) {
  // In floating point, so that time_point::max() cannot overflow.
  using span = std::chrono::duration<long double, std::nano>;
  const span since_epoch = deadline.time_since_epoch();
  if (std::is_same_v<Clock, timer_clock> || (std::is_same_v<Clock, clock> && !is_simulating())) {
    return since_epoch < 2 * longest_timeout ? clock::time_point(std::chrono::ceil<clock::duration>(
                                                   std::max(since_epoch, span())))
                                             : no_deadline;
  }
  std::chrono::nanoseconds left =
      clamp_timeout(since_epoch - span(Clock::now().time_since_epoch()));
  if (is_simulating()) {
    // The moment that has passed since the caller read a real clock must not change the run.
    left = std::chrono::ceil<std::chrono::milliseconds>(left);
  }
  return left < longest_timeout ? timer_now() + left : no_deadline;
}

}  // namespace detail
}  // namespace tine
