#pragma once

#include <atomic>

#include <absl/functional/function_ref.h>

#include <tine/detail/compiler.hpp>

#include "threads/thread_lock.hpp"

namespace tine::detail {

/// Lets a thread wait for a condition on the counts of tasks and of idle threads.
class progress_waits {
 public:
  explicit progress_waits(thread_set& set) noexcept : set_(set) {}

  /// False if the deadline passes first.
  bool await(absl::FunctionRef<bool(const thread_lock&)> satisfied, clock::time_point deadline) {
    thread_lock held(set_);
    ++waiters_;
    const bool in_time = held.wait_until(deadline, [&] { return satisfied(held); });
    --waiters_;
    return in_time;
  }

  /// Call after counting a task's end. Sequentially consistent, against await().
  void signal_task_ended() noexcept {
    if (TINE_UNLIKELY(waiters_.load() > 0)) {
      signal(thread_lock(set_));
    }
  }

  void signal(const thread_lock& held) const noexcept {
    if (waiters_ > 0) {
      held.notify_waiters();
    }
  }

 private:
  thread_set& set_;
  std::atomic<int> waiters_{0};
};

}  // namespace tine::detail
