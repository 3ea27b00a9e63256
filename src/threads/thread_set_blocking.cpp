// Threads that stop running without parking: blocked, rescued and guest ones.

#include <utility>

#include "sync/completion_wait.hpp"
#include "threads/thread_set.hpp"

namespace tine::detail {

void thread_set::take_place(const worker& taker) noexcept {
  headcount_.add(headcount::runner);
  if (taker.is_guest()) {
    headcount_.add_guests(1);
  }
}

headcount::reading thread_set::free_place(const worker& leaver) noexcept {
  const headcount::reading now = headcount_.add(-headcount::runner);
  if (leaver.is_guest()) {
    headcount_.add_guests(-1);
  }
  return now;
}

void thread_set::give_up_place(const worker& self) noexcept {
  const headcount::reading now = free_place(self);
  if (now.has_listener() ||
      (now.searching() == 0 && now.surplus() < guests_beyond_half() && queues_.has_work())) {
    lock held(*this);
    respond(held);
  }
}

void thread_set::begin_block(worker& self) noexcept {
  resume_from_poller(self);
  activity before = self.doing;
  while (before == activity::rescued ||
         !self.doing.compare_exchange_strong(before, activity::blocked)) {
    const lock held(*this);
    restore(held, self);
    before = self.doing;
  }
  self.before_block = before;
  note_stranded_work(self);
  if (before == activity::running) {
    give_up_place(self);
  }
}

void thread_set::end_block(worker& self) noexcept {
  if (self.before_block == activity::running) {
    take_place(self);
  }
  self.doing = self.before_block;
  check_in(self);
}

bool thread_set::rescue(worker& sleeper) noexcept {
  lock held(*this);
  activity expected = activity::running;
  if (!sleeper.doing.compare_exchange_strong(expected, activity::rescued)) {
    return false;
  }
  sleeper.wake_signal = &must_check_in;
  ++rescues_;
  note_stranded_work(sleeper);
  free_place(sleeper);
  respond(held);
  return true;
}

void thread_set::reinstate(worker& woken) noexcept {
  const lock held(*this);
  if (woken.doing == activity::rescued) {
    restore(held, woken);
  }
}

void thread_set::count_lock_wait() noexcept {
  const lock held(*this);
  ++lock_waits_;
}

void thread_set::restore(const lock& held, worker& self) noexcept {
  if (self.doing == activity::rescued) {
    take_place(self);
    self.doing = activity::running;
  }
  enlist(held, self);
}

void thread_set::enlist(const lock& /*held*/, worker& listed) noexcept {
  if (config_.stealing) {
    queues_.victims.add(listed);
  }
  listed.wake_signal = headcount_.word();
}

void thread_set::unlist_stopped_workers(const lock& /*held*/) noexcept {
  const victim_list::view listed = queues_.victims.read();
  if (std::ssize(listed) <= count().surplus() + parallelism()) {
    return;
  }
  const auto has_stopped = [](const worker& candidate) {
    return candidate.doing != activity::running && !candidate.has_work();
  };
  for (worker& candidate : listed) {
    if (!has_stopped(candidate)) {
      continue;
    }
    // The worker resumes or pushes, and then reads its signal. This writes the signal, and then
    // looks again. So either it stays listed, or it checks in and is listed anew.
    const auto* signal = candidate.wake_signal.exchange(&must_check_in);
    if (has_stopped(candidate)) {
      queues_.victims.remove(candidate);
    } else {
      candidate.wake_signal = signal;
    }
  }
}

void thread_set::note_stranded_work(const worker& stopped) noexcept {
  if (stopped.has_work()) {
    queues_.has_stranded_work.store(true, std::memory_order_relaxed);
  }
}

bool thread_set::await_own_task(worker& self, task& awaited) noexcept {
  {
    const lock held(*this);
    self.awaited = &awaited;
    ++awaiting_own_tasks_;
    break_deadlock(held);
  }
  // A nudge is spent once the task is claimed, whoever claimed it.
  sleep_until(awaited.state, awaited.state.is_claimed() ? completion::done
                                                        : completion::done | completion::nudged);
  const lock held(*this);
  self.awaited = nullptr;
  --awaiting_own_tasks_;
  return awaited.state.is_done();
}

void thread_set::break_deadlock(const lock& /*held*/) noexcept {
  if (awaiting_own_tasks_ < config_.max_threads) {
    return;
  }
  task* unstarted = nullptr;
  for (const worker& record : records_) {
    if (record.awaited == nullptr) {
      continue;
    }
    if (record.awaited->state.is_done()) {
      return;  // That thread is about to move on.
    }
    if (record.awaited->kind == task_kind::submitted && !record.awaited->state.is_claimed()) {
      unstarted = record.awaited;
    }
  }
  if (unstarted != nullptr) {
    nudge(unstarted->state);
  }
}

worker& thread_set::admit_guest() {
  mark_used();
  lock held(*this);
  worker& guest = take_record(held);
  guest.guest_visits.fetch_add(1, std::memory_order_relaxed);  // The mutex publishes it.
  guest.probe.attach_to_this_thread();
  guest.meter.guest_arrived();
  guest.doing = activity::running;
  take_place(guest);
  enlist(held, guest);
  if (!monitor_ && !terminated_) {
    let_monitor_sleep(held);  // So that the first fork tries again to start one.
  }
  return guest;
}

void thread_set::dismiss_guest(worker& guest) noexcept {
  lock held(*this);
  guest.meter.guest_left();
  deactivate(held, guest, false);
  guest.guest_visits.fetch_add(1, std::memory_order_relaxed);
  unused_.push_back(&guest);
  respond(held);
}

}  // namespace tine::detail
