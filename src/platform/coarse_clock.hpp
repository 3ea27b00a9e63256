#pragma once

#include <chrono>
#include <ctime>

#include <tine/detail/timeout.hpp>

namespace tine::detail::platform {

/// The time at the kernel's last tick, up to 10 ms ago. It is cheaper than clock::now(). A short
/// stretch measures as nothing or as a whole tick, which is right on average.
inline clock::time_point coarse_now() noexcept {
  timespec now;  // NOLINT(*-member-init): this clock cannot fail
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return clock::time_point(std::chrono::seconds(now.tv_sec) +
                           std::chrono::nanoseconds(now.tv_nsec));
}

}  // namespace tine::detail::platform
