#include "threads/monitor_alarm.hpp"

#include <exception>
#include <utility>

#include "threads/thread_set.hpp"

namespace tine::detail {

bool monitor_alarm::rest(clock::time_point deadline) noexcept {
  if (deadline == no_deadline) {
    thread_lock held(set_);
    if (!set_.lifecycle.is_terminated(held) && !is_asleep_) {
      fall_asleep(held);
    }
    const bool is_active = std::exchange(was_active_this_tick_, false) ||
                           set_.launcher.threads(held) > set_.idle.count(held);
    has_stall_tick_ = is_active && wants_slow_tick();
    deadline = has_stall_tick_ ? clock::now() + stall_tick : no_deadline;
  }
  parking_.park(deadline);
  return set_.launcher.tidy_up();
}

bool monitor_alarm::is_roused() const noexcept {
  const thread_lock held(set_);
  return !is_asleep_;
}

void monitor_alarm::rouse(thread_lock& held) noexcept {
  if (!std::exchange(is_asleep_, false)) {
    return;
  }
  set_.count.clear(headcount::flag::unwatched);
  held.unpark_later(parking_);
  try {
    set_.launcher.ensure_a_monitor(held);  // Guests can fill a pool that has no thread.
  } catch (const std::exception&) {
    has_failed_to_start_.store(true, std::memory_order_relaxed);  // No worker could be had either.
  }
}

bool monitor_alarm::watches_queued_work() const noexcept {
  return set_.config().stealing || was_asked_to_watch_;
}

void monitor_alarm::watch_queued_work() noexcept {
  if (!watches_queued_work()) {
    thread_lock held(set_);
    was_asked_to_watch_ = true;
    if (is_asleep_ && !set_.lifecycle.is_terminated(held)) {
      fall_asleep(held);  // Again, so that it is roused by what is queued now or later.
    }
  }
}

void monitor_alarm::fall_asleep(thread_lock& held) noexcept {
  is_asleep_ = true;
  if (watches_queued_work()) {
    set_.count.set(headcount::flag::unwatched);
  }
  set_.count.clear(headcount::flag::saturated);
  set_.waker.respond(held);  // The re-check, as in idle_stack::park().
}

void monitor_alarm::note_departure(thread_lock& held) noexcept {
  has_stall_tick_ = false;
  fall_asleep(held);
}

void monitor_alarm::retry_failed_start() noexcept {
  if (has_failed_to_start_.load(std::memory_order_relaxed)) {
    thread_lock held(set_);
    has_failed_to_start_.store(false, std::memory_order_relaxed);
    if (!set_.lifecycle.is_terminated(held)) {
      fall_asleep(held);
    }
  }
}

bool monitor_alarm::wants_slow_tick() const noexcept {
  return set_.config().stall_after.count() > 0 || set_.config().follows_quota;
}

void monitor_alarm::watch_for_stalls(thread_lock& held) noexcept {
  was_active_this_tick_ = true;
  if (wants_slow_tick() && !std::exchange(has_stall_tick_, true)) {
    poke(held);
  }
}

}  // namespace tine::detail
