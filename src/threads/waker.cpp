#include "threads/waker.hpp"

#include <tine/detail/call.hpp>

#include "threads/thread_set.hpp"

namespace tine::detail {

void waker::respond(thread_lock& held) noexcept {
  headcount::reading now = set_.count.read();
  if (TINE_UNLIKELY(now.has(headcount::flag::listener))) {
    set_.count.clear(headcount::flag::listener);
    set_.host.on_change();
  }
  const work_queues& queues = set_.queues;
  if (now.searching() > 0 || set_.lifecycle.is_terminated(held) || set_.config().is_simulated ||
      !queues.has_work()) {
    return;
  }
  if (now.has(headcount::flag::kept_places)) {
    set_.places.free_kept_places();
    now = set_.count.read();
  }
  const bool is_for_tasks =
      now.guests() > 0 && (queues.polling.is_unattended || queues.has_queued_tasks());
  const int room = is_for_tasks ? set_.count.room_for_tasks(now) : -now.surplus();
  if (room <= 0 || (room == 1 && set_.polling.recall_waiter(held))) {
    if (set_.monitor.watches_queued_work()) {
      set_.monitor.rouse(held);
    }
  } else if (add_runner(held, {}) != dispatch::sent) {
    set_.polling.recall_waiter(held);
    set_.count.set(headcount::flag::saturated);
    set_.monitor.rouse(held);
  }
}

void waker::announce() noexcept {
  // Often nobody is blocked by now, and then a full pool has no need of the mutex.
  if (!set_.places.free_kept_places() || set_.count.calls_for_waking(set_.count.read())) {
    thread_lock held(set_);
    respond(held);
  }
}

dispatch waker::add_runner(thread_lock& held, call_assignment assignment) noexcept {
  if (worker* chosen = set_.idle.take_newest(held)) {
    set_.places.activate(held, *chosen, assignment);
    held.unpark_later(chosen->parking);
    set_.monitor.watch_for_stalls(held);
    return dispatch::sent;
  }
  const int threads = set_.launcher.threads(held);
  const settings& config = set_.config();
  if (threads >= config.max_threads &&
      (!assignment || threads >= config.max_threads_for_untagged_calls ||
       !(assignment.awaited != nullptr ? assignment.awaited->kind == task_kind::untagged_call
                                       : set_.queues.calls.has_waiting_untagged_call()))) {
    ++set_.events.troubles.uncompensated;
    set_.monitor.rouse(held);
    return dispatch::at_max_threads;
  }
  return set_.launcher.try_start(held, assignment) ? dispatch::sent : dispatch::refused;
}

bool waker::add_extra_runner() noexcept {
  thread_lock held(set_);
  return !set_.lifecycle.is_terminated(held) && add_runner(held, {}) == dispatch::sent &&
         held.release();
}

void waker::retry() noexcept {
  thread_lock held(set_);
  if (!set_.lifecycle.is_terminated(held) &&
      (set_.count.clear(headcount::flag::saturated) || set_.count.read().guests() > 0)) {
    const std::uint64_t already_counted = set_.events.troubles.uncompensated;
    respond(held);
    set_.events.troubles.uncompensated = already_counted;
  }
}

bool waker::try_start_searching() noexcept {
  const headcount::reading now = set_.count.read();
  if (2 * now.searching() >= now.surplus() + set_.count.parallelism()) {
    return false;
  }
  set_.count.add(headcount::searcher);
  return true;
}

void waker::stop_searching() noexcept {
  // Producers that saw this searcher woke nobody, and it is taking only one piece of their work.
  if (set_.count.add(-headcount::searcher).wants_announcements() && set_.queues.has_work()) {
    announce();
  }
}

}  // namespace tine::detail
