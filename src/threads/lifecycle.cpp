#include "threads/lifecycle.hpp"

#include <algorithm>
#include <utility>

#include <tine/detail/simulating.hpp>

#include "platform/process.hpp"
#include "threads/thread_set.hpp"

namespace tine::detail {

bool lifecycle::admit(task& work, phase latest) {
  thread_lock held(set_);
  if (phase_ > latest || is_terminated_) {
    return false;
  }
  if (set_.config().is_simulated) {  // Its gate stays shut, so that another thread is found out.
    if (is_simulating()) {
      set_.queues.submissions.push_past_gate(work);
    }
    return is_simulating();
  }
  set_.launcher.ensure_a_thread(held);
  set_.queues.submissions.push_past_gate(work);
  if (phase_ == phase::open) {
    set_.queues.submissions.open_gate();
  }
  return true;
}

void lifecycle::advance_to(phase next) noexcept {
  thread_lock held(set_);
  set_.queues.submissions.shut_gate();
  phase_ = std::max(phase_.load(), next);
  check_quiescence(held);
}

void lifecycle::begin_keep_alive() noexcept {
  const thread_lock held(set_);
  ++keep_alive_guards_;
}

void lifecycle::end_keep_alive() noexcept {
  thread_lock held(set_);
  --keep_alive_guards_;
  set_.waker.respond(held);
  check_quiescence(held);
}

void lifecycle::allow_termination() noexcept {
  if (--termination_delays_ == 0 && phase_ >= phase::closed) {
    thread_lock held(set_);
    check_quiescence(held);
  }
}

bool lifecycle::is_quiescent(const thread_lock& held) const noexcept {
  // Only guests can have forks by now, and a guest runs its own if nobody else does.
  return set_.idle.count(held) == set_.launcher.threads(held) && keep_alive_guards_ == 0 &&
         !set_.queues.has_queued_tasks();
}

void lifecycle::check_quiescence(thread_lock& held) noexcept {
  if (!is_quiescent(held)) {
    return;
  }
  const bool is_over = phase_ >= phase::closed && termination_delays_ == 0;
  if (is_over) {
    set_.polling.close(held);  // Only now, because a task may have been waiting for I/O.
  }
  // A waiter that this recalled checks again when it parks.
  if (is_over && set_.queues.polling.waiter == nullptr && !std::exchange(is_terminated_, true)) {
    set_.count.set(headcount::flag::saturated);  // For good: guests' forks announce nothing.
    set_.idle.dismiss(held, 0);
    set_.monitor.poke(held);
  }
  announce_change(held);
}

void lifecycle::announce_change(const thread_lock& held) noexcept {
  held.notify_waiters();
  set_.host.on_change();
}

void lifecycle::wait_idle() {
  thread_lock held(set_);
  held.wait_until(no_deadline, [&] { return is_quiescent(held); });
}

bool lifecycle::await_termination(clock::time_point deadline) {
  thread_lock held(set_);
  return held.wait_until(deadline,
                         [&] { return is_terminated_ && set_.launcher.leaving(held) == 0; });
}

void lifecycle::dismiss_idle_threads() noexcept {
  thread_lock held(set_);
  set_.idle.dismiss(held, 0);
  if (!platform::idle_threads_may_stay) {
    set_.monitor.poke(held);
  }
}

}  // namespace tine::detail
