#pragma once

/// @file
/// tine::timer_clock, the clock that follows a simulation's virtual time.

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
  /// The clock's type for lengths of time, which is that of std::chrono::steady_clock.
  using duration = std::chrono::steady_clock::duration;

  /// The arithmetic type in which the clock counts its ticks.
  using rep = duration::rep;

  /// The length of one tick of the clock in seconds, as a std::ratio.
  using period = duration::period;

  /// The type of a reading of this clock.
  using time_point = std::chrono::time_point<timer_clock>;

  /// True, since setting the system's time does not move this clock.
  static constexpr bool is_steady = true;

  /// Returns the present time: the virtual time in a simulation, and otherwise that of
  /// std::chrono::steady_clock. When a simulation ends, the clock goes back to the real time.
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
