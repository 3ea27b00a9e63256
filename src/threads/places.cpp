#include "threads/places.hpp"

#include <utility>

#include "threads/thread_set.hpp"

namespace tine::detail {
namespace {

std::int64_t weight_of(const worker& thread) noexcept {
  return headcount::runner + (thread.is_guest() ? headcount::guest : 0);
}

}  // namespace

void places::activate(const thread_lock& held, worker& chosen,
                      call_assignment assignment) noexcept {
  unlist_stopped_workers(held);
  set_.calls.assign(held, chosen, assignment);
  const bool has_place = !assignment || assignment.lender != nullptr;
  chosen.doing = has_place ? activity::running : activity::extra;
  enlist(held, chosen);
  set_.count.add((has_place ? headcount::runner : 0) + (assignment ? 0 : headcount::searcher));
}

void places::deactivate(const thread_lock& held, worker& self, bool searching) noexcept {
  set_.calls.unassign(held, self);
  const bool was_counted = self.doing.exchange(activity::idle) == activity::running;
  set_.count.add(-(was_counted ? headcount::runner : 0) - (searching ? headcount::searcher : 0));
  if (self.has_work()) {
    note_stranded_work(self);
  } else {
    set_.queues.victims.remove(self);
  }
  unlist_stopped_workers(held);
}

void places::begin_block(worker& self) noexcept {
  set_.polling.resume(self);
  activity before = self.doing;
  while (before == activity::rescued ||
         !self.doing.compare_exchange_strong(before, activity::blocked)) {
    restore(self);
    before = self.doing;
  }
  self.before_block = before;
  note_stranded_work(self);
  if (before == activity::running && !try_keep(self)) {
    give_up(self);
  }
}

bool places::try_keep(worker& self) noexcept {
  using enum headcount::flag;
  if (!set_.config().stealing || self.is_guest() ||
      (!set_.count.read().has(kept_places) && set_.queues.has_work())) {
    return false;
  }
  // This comes before the readings below. free_kept_places() and unlist_stopped_workers() write
  // what those read, and then read this.
  self.keeps_place = true;
  const headcount::reading now = set_.count.read();
  if (now.has(listener) || now.has(saturated) || self.wake_signal != set_.count.word()) {
    return !self.keeps_place.exchange(false);
  }
  if (!now.has(kept_places) && set_.count.set(kept_places) && set_.queues.has_work()) {
    set_.waker.announce();  // The re-check, as in idle_stack::park().
  }
  return true;
}

bool places::free_kept_places() noexcept {
  if (!set_.count.clear(headcount::flag::kept_places)) {
    return false;
  }
  for (worker& listed : set_.queues.victims.read()) {
    if (listed.keeps_place && listed.keeps_place.exchange(false)) {
      set_.count.add(-headcount::runner);
    }
  }
  return true;
}

void places::end_block(worker& self) noexcept {
  if (self.before_block == activity::running &&
      !(self.keeps_place && self.keeps_place.exchange(false))) {
    set_.count.add(weight_of(self));
  }
  self.doing = self.before_block;
  set_.check_in(self);
}

void places::give_up(const worker& self) noexcept {
  const headcount::reading now = set_.count.add(-weight_of(self));
  if (now.has(headcount::flag::listener) ||
      (now.searching() == 0 && set_.count.room_for_tasks(now) > 0 && set_.queues.has_work())) {
    thread_lock held(set_);
    set_.waker.respond(held);
  }
}

bool places::rescue(worker& sleeper) noexcept {
  thread_lock held(set_);
  activity expected = activity::running;
  if (!sleeper.doing.compare_exchange_strong(expected, activity::rescued)) {
    return false;
  }
  sleeper.wake_signal = &must_check_in;
  ++set_.events.rescues;
  note_stranded_work(sleeper);
  set_.count.add(-weight_of(sleeper));
  set_.waker.respond(held);
  return true;
}

void places::reinstate(worker& woken) noexcept {
  const thread_lock held(set_);
  if (woken.doing == activity::rescued) {
    restore(held, woken);
  }
}

void places::restore(worker& self) noexcept {
  set_.polling.resume(self);
  const thread_lock held(set_);
  restore(held, self);
}

void places::restore(const thread_lock& held, worker& self) noexcept {
  if (self.doing == activity::rescued) {
    set_.count.add(weight_of(self));
    self.doing = activity::running;
  }
  enlist(held, self);
}

void places::enlist(const thread_lock& /*held*/, worker& listed) noexcept {
  if (set_.config().stealing) {
    set_.queues.victims.add(listed);
  }
  listed.wake_signal = set_.count.word();
}

void places::unlist_stopped_workers(const thread_lock& /*held*/) noexcept {
  const victim_list::view listed = set_.queues.victims.read();
  if (std::ssize(listed) <= set_.count.read().surplus() + set_.count.parallelism()) {
    return;
  }
  const auto has_stopped = [](const worker& candidate) {
    return candidate.doing != activity::running && !candidate.keeps_place && !candidate.has_work();
  };
  for (worker& candidate : listed) {
    if (!has_stopped(candidate)) {
      continue;
    }
    // The worker resumes or pushes, and then reads its signal. This writes the signal, and then
    // looks again. So either it stays listed, or it checks in and is listed anew.
    const auto* signal = candidate.wake_signal.exchange(&must_check_in);
    if (has_stopped(candidate)) {
      set_.queues.victims.remove(candidate);
    } else {
      candidate.wake_signal = signal;
    }
  }
}

void places::note_stranded_work(const worker& stopped) noexcept {
  if (stopped.has_work()) {
    set_.queues.has_stranded_work.store(true, std::memory_order_relaxed);
  }
}

}  // namespace tine::detail
