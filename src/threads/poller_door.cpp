#include "threads/poller_door.hpp"

#include <stdexcept>

#include <tine/errors.hpp>

#include "diagnostics/log.hpp"
#include "text/formatted.hpp"
#include "threads/thread_set.hpp"

namespace tine::detail {

void poller_door::attach(poller& source) {
  set_.mark_used();
  thread_lock held(set_);
  poller_ownership& polling = set_.queues.polling;
  if (set_.lifecycle.current_phase() != phase::open) {
    throw rejected_execution(formatted("tine: executor %s refused a poller: it has been shut down",
                                       in_quotes(set_.config().name)));
  }
  if (polling.source != nullptr) {
    throw std::logic_error(
        formatted("tine: executor %s already has a poller", in_quotes(set_.config().name)));
  }
  set_.launcher.ensure_a_thread(held);
  polling.source = &source;
  polling.is_open = true;
  polling.is_unattended = true;
  set_.waker.respond(held);
}

void poller_door::detach(const poller& source) noexcept {
  thread_lock held(set_);
  if (set_.queues.polling.source != &source) {
    return;  // It was attached before a fork(), to the parent's scheduler.
  }
  close(held);
  held.wait_until(no_deadline, [&] { return set_.queues.polling.users == 0; });
  set_.queues.polling.source = nullptr;
}

void poller_door::close(const thread_lock& held) noexcept {
  set_.queues.polling.is_open = false;
  set_.queues.polling.is_unattended = false;
  recall_waiter(held);
}

poller* poller_door::begin_polling() noexcept {
  const thread_lock held(set_);
  poller_ownership& polling = set_.queues.polling;
  if (!polling.is_unattended) {
    return nullptr;
  }
  ++polling.users;
  return polling.source;
}

poller* poller_door::begin_waiting(worker& self, bool searching) noexcept {
  thread_lock held(set_);
  poller_ownership& polling = set_.queues.polling;
  if (!polling.is_unattended || set_.count.is_overfull() ||
      (set_.count.is_crowded_by_guests() ? set_.queues.has_queued_tasks()
                                         : set_.queues.has_queued_work())) {
    return nullptr;
  }
  ++polling.users;
  polling.waiter = &self;
  polling.is_unattended = false;
  self.owns_poller = true;
  set_.places.deactivate(held, self, searching);
  self.doing = activity::polling;
  self.wake_signal = &must_check_in;  // So that a handler's first fork releases the poller.
  set_.count.clear(headcount::flag::saturated);
  set_.waker.respond(held);  // The re-check, as in idle_stack::park().
  set_.lifecycle.check_quiescence(held);
  return polling.source;
}

bool poller_door::has_idle_waiter(const thread_lock& /*held*/) const noexcept {
  return set_.queues.polling.waiter != nullptr && !set_.queues.polling.is_recalled;
}

bool poller_door::recall_waiter(const thread_lock& held) noexcept {
  if (!has_idle_waiter(held)) {
    return false;
  }
  poller_ownership& polling = set_.queues.polling;
  polling.is_recalled = true;
  polling.source->interrupt();
  polling.waiter->doing = activity::running;
  set_.count.add(headcount::runner);
  if (set_.config().stealing) {
    set_.queues.victims.add(*polling.waiter);  // That is where the monitor looks.
  }
  return true;
}

void poller_door::release(worker& self) noexcept {
  self.meter.work();
  thread_lock held(set_);
  set_.monitor.watch_for_stalls(held);
  poller_ownership& polling = set_.queues.polling;
  if (has_idle_waiter(held)) {
    set_.count.add(headcount::runner);
    self.doing = activity::running;
  }
  set_.places.restore(held, self);
  self.owns_poller = false;
  polling.waiter = nullptr;
  polling.is_recalled = false;
  polling.is_unattended = polling.is_open;
  set_.waker.respond(held);
}

void poller_door::end_polling(bool is_exhausted) noexcept {
  const thread_lock held(set_);
  if (is_exhausted) {
    close(held);
  }
  if (--set_.queues.polling.users == 0 && !set_.queues.polling.is_open) {
    held.notify_waiters();
  }
}

}  // namespace tine::detail
