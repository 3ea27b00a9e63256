// Letting idle threads go at the end of the process.

#include <utility>

#include "platform/process.hpp"
#include "threads/thread_set.hpp"

namespace tine::detail {

void thread_set::await_idle_threads(
    absl::FunctionRef<std::uint64_t(const std::deque<worker>&)> busy,
    clock::time_point deadline) noexcept {
  lock held(*this);
  ++count_waiters_;
  changed_.wait_until(held.guard, deadline, [&] {
    return static_cast<std::uint64_t>(threads_ - idle_threads(held)) <= busy(records_);
  });
  --count_waiters_;
}

void thread_set::dismiss_idle_threads() noexcept {
  lock held(*this);
  dismiss_idle_threads(held, 0);
  if (!platform::idle_threads_may_stay) {
    held.unpark_last = &monitor_parking_;
  }
}

void thread_set::await_dismissed_threads(clock::time_point deadline) noexcept {
  platform::thread last;  // Joined after the mutex is released. It has no user code left to run.
  lock held(*this);
  changed_.wait_until(held.guard, deadline, [&] {
    return threads_to_leave_ == 0 && (!monitor_ || terminated_ || is_monitor_needed(held));
  });
  if (threads_to_leave_ == 0 && !is_monitor_needed(held)) {
    last = std::move(monitor_ && terminated_ ? monitor_ : last_to_leave_);
  }
}

}  // namespace tine::detail
