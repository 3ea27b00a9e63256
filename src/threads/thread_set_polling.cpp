// Who is inside the poller.
//
// A poller that nobody waits in may have completions, so it counts as queued work. The thread set's
// invariant then covers it: a thread is on its way there, or the pool is full and its workers poll
// between tasks. A waiter that leaves calls respond(), as one who queues work does.
//
// The waiter is idle, but the poller may call a handler on it at any time, and gives no notice. So
// the last free place among the running threads is the waiter's, and respond() recalls it to that
// place as a running worker and never as a searcher: if it is in a handler, it is like any other
// worker in a task.

#include <stdexcept>
#include <utility>

#include <tine/errors.hpp>

#include "diagnostics/log.hpp"
#include "text/formatted.hpp"
#include "threads/thread_set.hpp"

namespace tine::detail {

void thread_set::attach_poller(poller& source) {
  mark_used();
  lock held(*this);
  poller_ownership& polling = queues_.polling;
  if (phase_ != phase::open) {
    throw rejected_execution(formatted("tine: executor %s refused a poller: it has been shut down",
                                       in_quotes(config_.name)));
  }
  if (polling.source != nullptr) {
    throw std::logic_error(
        formatted("tine: executor %s already has a poller", in_quotes(config_.name)));
  }
  if (threads_ == 0) {
    start_thread(held, {});
    set_saturated(held, false);
  }
  polling.source = &source;
  polling.is_open = true;
  polling.is_unattended = true;
  respond(held);
}

void thread_set::detach_poller() noexcept {
  lock held(*this);
  close_poller(held);
  changed_.wait(held.guard, [&] { return queues_.polling.users == 0; });
  queues_.polling.source = nullptr;
}

void thread_set::close_poller(const lock& held) noexcept {
  queues_.polling.is_open = false;
  queues_.polling.is_unattended = false;
  recall_waiter(held);
}

poller* thread_set::begin_polling() noexcept {
  const lock held(*this);
  poller_ownership& polling = queues_.polling;
  if (!polling.is_unattended) {
    return nullptr;
  }
  ++polling.users;
  return polling.source;
}

poller* thread_set::begin_waiting(worker& self, bool searching) noexcept {
  lock held(*this);
  poller_ownership& polling = queues_.polling;
  if (!polling.is_unattended || is_overfull() ||
      (is_crowded_by_guests() ? queues_.has_queued_tasks() : queues_.has_queued_work())) {
    return nullptr;
  }
  ++polling.users;
  polling.waiter = &self;
  polling.is_unattended = false;
  self.owns_poller = true;
  deactivate(held, self, searching);
  self.doing = activity::polling;
  self.wake_signal = &must_check_in;  // So that a handler's first fork releases the poller.
  set_saturated(held, false);
  respond(held);  // The re-check, as in park().
  check_quiescence(held);
  return polling.source;
}

bool thread_set::has_idle_waiter(const lock& /*held*/) const noexcept {
  return queues_.polling.waiter != nullptr && !queues_.polling.is_recalled;
}

bool thread_set::recall_waiter(const lock& held) noexcept {
  if (!has_idle_waiter(held)) {
    return false;
  }
  poller_ownership& polling = queues_.polling;
  polling.is_recalled = true;
  polling.source->interrupt();
  polling.waiter->doing = activity::running;
  headcount_.add(headcount::runner);
  if (config_.stealing) {
    queues_.victims.add(*polling.waiter);  // That is where the monitor looks.
  }
  return true;
}

void thread_set::release_poller(worker& self) noexcept {
  self.meter.work();
  lock held(*this);
  watch_for_stalls(held);
  poller_ownership& polling = queues_.polling;
  if (has_idle_waiter(held)) {
    headcount_.add(headcount::runner);
    self.doing = activity::running;
  }
  restore(held, self);
  self.owns_poller = false;
  polling.waiter = nullptr;
  polling.is_recalled = false;
  polling.is_unattended = polling.is_open;
  respond(held);
}

void thread_set::end_polling(bool is_exhausted) noexcept {
  const lock held(*this);
  if (is_exhausted) {
    close_poller(held);
  }
  if (--queues_.polling.users == 0 && !queues_.polling.is_open) {
    changed_.notify_all();
  }
}

}  // namespace tine::detail
