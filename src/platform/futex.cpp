#include "platform/futex.hpp"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <ctime>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <absl/time/time.h>

namespace tine::detail::platform {

static_assert(sizeof(timespec::tv_sec) == sizeof(long), "SYS_futex takes its seconds as a long");

bool futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
                clock::time_point deadline) noexcept {
  // FUTEX_WAIT_BITSET takes an absolute time on CLOCK_MONOTONIC, which is steady_clock's. It
  // calls a negative one invalid, not past.
  const timespec until = absl::ToTimespec(
      absl::FromChrono(std::max(deadline.time_since_epoch(), clock::duration::zero())));
  const int callers_errno = errno;
  const bool timed_out =
      syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, expected,
              deadline == no_deadline ? nullptr : &until, nullptr, FUTEX_BITSET_MATCH_ANY) != 0 &&
      errno == ETIMEDOUT;
  errno = callers_errno;
  return !timed_out;
}

void futex_wake_one(const std::atomic<std::uint32_t>* word) noexcept {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}

void futex_wake_all(const std::atomic<std::uint32_t>* word) noexcept {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

}  // namespace tine::detail::platform
