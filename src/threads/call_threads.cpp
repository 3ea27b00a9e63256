#include "threads/call_threads.hpp"

#include <utility>

#include <tine/detail/call.hpp>
#include <tine/detail/task_ref.hpp>

#include "threads/thread_set.hpp"

namespace tine::detail {

dispatch call_threads::send(call_assignment assignment) noexcept {
  thread_lock held(set_);
  if (set_.lifecycle.is_terminated(held)) {
    return dispatch::at_max_threads;
  }
  const bool is_nested = this_worker != nullptr && set_.records.includes(*this_worker);
  // One that runs the rest is enough until the monitor has looked.
  assignment.drains = assignment.drains || (!is_nested && draining_ == 0);
  const dispatch outcome = set_.waker.add_runner(held, assignment);
  nested_ += is_nested && outcome == dispatch::sent ? 1 : 0;
  return held.release() ? outcome : dispatch::refused;
}

dispatch call_threads::ensure_a_thread() noexcept {
  if (set_.count.read().searching() > 0) {
    return dispatch::sent;
  }
  if (const thread_lock held(set_); draining_ > 0) {
    return dispatch::sent;
  }
  return send({.drains = true});
}

void call_threads::assign(const thread_lock& /*held*/, worker& chosen,
                          call_assignment assignment) noexcept {
  chosen.assignment = assignment;
  chosen.is_draining = assignment.drains;
  if (assignment.awaited != nullptr) {
    assignment.awaited->retain();
  }
  if (assignment) {
    ++on_their_way_;
  }
  draining_ += assignment.drains ? 1 : 0;
}

void call_threads::unassign(const thread_lock& /*held*/, worker& self) noexcept {
  if (self.assignment) {
    const task_ref undone(take_assignment(self).awaited);
  }
  draining_ -= std::exchange(self.is_draining, false) ? 1 : 0;
}

call_assignment call_threads::take_assignment(worker& self) noexcept {
  --on_their_way_;
  return std::exchange(self.assignment, {});
}

void call_threads::return_place(worker& self, worker& lender, const call* finished) noexcept {
  set_.check_in(self);
  activity expected = activity::running;
  if (self.doing.compare_exchange_strong(expected, activity::extra) &&
      (finished == nullptr ||
       !lender.has_lent_place_for.compare_exchange_strong(finished, nullptr))) {
    set_.places.give_up(self);
  }
}

void call_threads::reclaim_place(worker& self) noexcept {
  if (self.has_lent_place_for.exchange(nullptr) == nullptr) {
    set_.places.give_up(self);  // It took another as its wait ended.
  }
}

void call_threads::leave_to_its_call(worker& busy) noexcept {
  activity expected = activity::running;
  if (busy.doing != expected) {
    return;
  }
  thread_lock held(set_);
  // Only a thread can be in a call. A guest may take any other record, and takes no lock to arrive.
  if (busy.thread && busy.doing.compare_exchange_strong(expected, activity::extra)) {
    set_.count.add(-headcount::runner);
    set_.waker.respond(held);
  }
}

call_threads::traffic call_threads::read_traffic() const noexcept {
  const thread_lock held(set_);
  return {on_their_way_, nested_};
}

}  // namespace tine::detail
