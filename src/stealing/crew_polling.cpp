// Who is inside the poller.
//
// A poller that nobody waits in may have completions, so it counts as queued work. The crew's
// invariant then covers it: a thread is on its way there, or the pool is full and its workers poll
// between tasks. Whoever empties the seat calls respond(), as one who queues work does.
//
// The waiter is idle, but the poller may call a handler on it at any time, and gives no notice. So
// the last free place among the running threads is the waiter's, and respond() recalls it to that
// place as a running worker and never as a searcher: if it is in a handler, it is like any other
// worker in a task.

#include <stdexcept>
#include <utility>

#include <tine/errors.hpp>

#include "diagnostics/formatted.hpp"
#include "diagnostics/log.hpp"
#include "stealing/crew.hpp"

namespace tine::detail {

void crew::attach_poller(poller& source) {
  mark_used();
  lock held(*this);
  poller_seat& seat = queues_.seat;
  if (phase_ != phase::open) {
    throw rejected_execution(formatted("tine: executor %s refused a poller: it has been shut down",
                                       in_quotes(config_.name)));
  }
  if (seat.source != nullptr) {
    throw std::logic_error(
        formatted("tine: executor %s already has a poller", in_quotes(config_.name)));
  }
  if (threads_ == 0) {
    start_thread(held, {});
    set_saturated(held, false);
  }
  seat.source = &source;
  seat.is_open = true;
  seat.is_unattended = true;
  respond(held);
}

void crew::detach_poller() noexcept {
  lock held(*this);
  close_poller(held);
  changed_.wait(held.guard, [&] { return queues_.seat.users == 0; });
  queues_.seat.source = nullptr;
}

void crew::close_poller(const lock& held) noexcept {
  queues_.seat.is_open = false;
  queues_.seat.is_unattended = false;
  recall_waiter(held);
}

poller* crew::begin_polling() noexcept {
  const lock held(*this);
  poller_seat& seat = queues_.seat;
  if (!seat.is_unattended) {
    return nullptr;
  }
  ++seat.users;
  return seat.source;
}

poller* crew::begin_waiting(worker& self, bool searching) noexcept {
  lock held(*this);
  poller_seat& seat = queues_.seat;
  if (!seat.is_unattended || is_overfull() || queues_.has_queued_work()) {
    return nullptr;
  }
  ++seat.users;
  seat.waiter = &self;
  seat.is_unattended = false;
  self.is_in_poller_seat = true;
  deactivate(held, self, searching);
  self.doing = activity::polling;
  self.wake_signal = &must_check_in;  // So that a handler's first fork gives up the seat.
  set_saturated(held, false);
  respond(held);  // The re-check, as in park().
  check_quiescence(held);
  return seat.source;
}

bool crew::has_idle_waiter(const lock& /*held*/) const noexcept {
  return queues_.seat.waiter != nullptr && !queues_.seat.is_recalled;
}

bool crew::recall_waiter(const lock& held) noexcept {
  if (!has_idle_waiter(held)) {
    return false;
  }
  poller_seat& seat = queues_.seat;
  seat.is_recalled = true;
  seat.source->interrupt();
  seat.waiter->doing = activity::running;
  headcount_.add(headcount::runner);
  if (config_.stealing) {
    queues_.victims.add(*seat.waiter);  // That is where the monitor looks.
  }
  return true;
}

void crew::leave_poller_seat(worker& self) noexcept {
  self.meter.work();
  lock held(*this);
  watch_for_stalls(held);
  poller_seat& seat = queues_.seat;
  if (has_idle_waiter(held)) {
    headcount_.add(headcount::runner);
    self.doing = activity::running;
  }
  restore(held, self);
  self.is_in_poller_seat = false;
  seat.waiter = nullptr;
  seat.is_recalled = false;
  seat.is_unattended = seat.is_open;
  respond(held);
}

void crew::end_polling(bool is_exhausted) noexcept {
  const lock held(*this);
  if (is_exhausted) {
    close_poller(held);
  }
  if (--queues_.seat.users == 0 && !queues_.seat.is_open) {
    changed_.notify_all();
  }
}

}  // namespace tine::detail
