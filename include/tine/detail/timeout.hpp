#pragma once

#include <algorithm>
#include <chrono>

#include <tine/detail/compiler.hpp>

namespace tine::detail {

using clock = std::chrono::steady_clock;
inline constexpr clock::time_point no_deadline = clock::time_point::max();

/// Longer than any process lives, and short enough to add to a clock reading without overflow.
inline constexpr std::chrono::hours longest_timeout{24 * 365 * 100};

/// Rounds `timeout` up to nanoseconds, within [0, longest_timeout].
template <class Rep, class Period>
constexpr std::chrono::nanoseconds clamp_timeout(std::chrono::duration<Rep, Period> timeout) {
  const std::chrono::duration<double> seconds = timeout;
  if (seconds >= longest_timeout) {
    return longest_timeout;
  }
  if (seconds.count() > 0) {
    return std::chrono::ceil<std::chrono::nanoseconds>(timeout);
  }
  return std::chrono::nanoseconds::zero();
}

/// A deadline for a condition variable. A libstdc++ that was built for glibc before 2.30 moves it
/// to the system clock, where no_deadline would overflow into the past, and the wait would spin.
inline clock::time_point within_reach(clock::time_point deadline) noexcept {
  return std::min<clock::time_point>(deadline, clock::now() + longest_timeout);
}

}  // namespace tine::detail
