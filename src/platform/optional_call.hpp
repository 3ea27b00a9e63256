#pragma once

#include <atomic>

#include <sys/prctl.h>

namespace tine::detail::platform {

/// A system call that tine can do without, and that a seccomp filter may answer by killing the
/// process, as systemd's SystemCallFilter=~@resources does. Nothing tells what a filter allows.
class optional_call {
 public:
  /// True if this thread has no filter, or if an option has asked for the call under one. A thread
  /// that such an option changed may start others, which then need the call to undo the change.
  /// Relaxed: that thread's start orders the store before their loads.
  bool may_be_made(bool is_asked_for) noexcept {
    if (prctl(PR_GET_SECCOMP, 0UL, 0UL, 0UL, 0UL) == 0) {
      return true;
    }
    if (is_asked_for) {
      is_vouched_for_.store(true, std::memory_order_relaxed);
    }
    return is_vouched_for_.load(std::memory_order_relaxed);
  }

 private:
  std::atomic<bool> is_vouched_for_{false};
};

}  // namespace tine::detail::platform
