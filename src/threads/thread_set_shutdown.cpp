// Admitting tasks, quiescence and termination.

#include <algorithm>
#include <utility>

#include <tine/detail/timeout.hpp>

#include "threads/thread_set.hpp"

namespace tine::detail {

bool thread_set::admit(task& work, phase latest) {
  lock held(*this);
  if (phase_ > latest || terminated_) {
    return false;
  }
  if (threads_ == 0) {
    start_thread(held, {});
    set_saturated(held, false);
  }
  queues_.submissions.push_past_gate(work);
  if (phase_ == phase::open) {
    queues_.submissions.open_gate();
  }
  return true;
}

void thread_set::advance_to(phase next) noexcept {
  const lock held(*this);
  queues_.submissions.shut_gate();
  phase_ = std::max(phase_.load(), next);
  check_quiescence(held);
}

void thread_set::begin_keep_alive() noexcept {
  const lock held(*this);
  ++keep_alive_guards_;
}

void thread_set::end_keep_alive() noexcept {
  lock held(*this);
  --keep_alive_guards_;
  respond(held);
  check_quiescence(held);
}

void thread_set::allow_termination() noexcept {
  if (--termination_delays_ == 0 && phase_ >= phase::closed) {
    const lock held(*this);
    check_quiescence(held);
  }
}

int thread_set::idle_threads(const lock& held) const noexcept {
  return static_cast<int>(idle_.size()) + (has_idle_waiter(held) ? 1 : 0);
}

bool thread_set::is_quiescent(const lock& held) const noexcept {
  // Only guests can have forks by now, and a guest runs its own if nobody else does.
  return idle_threads(held) == threads_ && keep_alive_guards_ == 0 && !queues_.has_queued_tasks();
}

void thread_set::check_quiescence(const lock& held) noexcept {
  if (!is_quiescent(held)) {
    return;
  }
  const bool is_over = phase_ >= phase::closed && termination_delays_ == 0;
  if (is_over) {
    close_poller(held);  // Only now, because a task may have been waiting for I/O.
  }
  // A waiter that this recalled checks again when it parks.
  if (is_over && queues_.polling.waiter == nullptr && !std::exchange(terminated_, true)) {
    set_saturated(held, true);  // For good, so that guests' forks announce nothing.
    for (worker* sleeper : idle_) {
      sleeper->must_leave = true;
      sleeper->parking.unpark();
    }
    idle_.clear();
    threads_to_leave_ += std::exchange(threads_, 0);
    monitor_parking_.unpark();
  }
  announce_change(held);
}

void thread_set::announce_change(const lock& /*held*/) noexcept {
  changed_.notify_all();
  host_.on_change();
}

void thread_set::wait_idle() {
  lock held(*this);
  changed_.wait(held.guard, [&] { return is_quiescent(held); });
}

bool thread_set::await_termination(clock::time_point deadline) {
  lock held(*this);
  return changed_.wait_until(held.guard, within_reach(deadline),
                             [&] { return terminated_ && threads_to_leave_ == 0; });
}

void thread_set::join_threads() noexcept {
  platform::thread monitor;  // Joined after the mutex is released. It joins the last worker.
  const lock held(*this);
  monitor = std::move(monitor_ ? monitor_ : last_to_leave_);
}

bool thread_set::await_counts(absl::FunctionRef<bool(const std::deque<worker>&)> satisfied,
                              clock::time_point deadline) {
  lock held(*this);
  ++count_waiters_;
  const bool in_time =
      changed_.wait_until(held.guard, within_reach(deadline), [&] { return satisfied(records_); });
  --count_waiters_;
  return in_time;
}

}  // namespace tine::detail
