// The threads that tine::async calls are owed.
//
// A worker that waits for a call which has not started lends its place to a thread that runs that
// call, and gets it back afterwards. No place is free meanwhile, so no other worker starts on the
// call's siblings, and a recursion goes depth first.

#include <utility>

#include "threads/thread_set.hpp"

namespace tine::detail {

thread_set::dispatch thread_set::send_for_calls(call_assignment assignment) noexcept {
  lock held(*this);
  if (terminated_) {
    return dispatch::at_max_threads;
  }
  const bool is_nested = this_worker != nullptr && &this_worker->scheduler == &scheduler_;
  // One that runs the rest is enough until the monitor has looked.
  assignment.drains = assignment.drains || (!is_nested && draining_threads_ == 0);
  const dispatch outcome = add_runner(held, assignment);
  nested_dispatches_ += is_nested && outcome == dispatch::sent ? 1 : 0;
  return outcome;
}

call_assignment thread_set::take_assignment(worker& self) noexcept {
  --threads_on_their_way_;
  return std::exchange(self.assignment, {});
}

void thread_set::return_place(worker& self, worker& lender, const call* finished) noexcept {
  check_in(self);
  activity expected = activity::running;
  if (self.doing.compare_exchange_strong(expected, activity::extra) &&
      (finished == nullptr ||
       !lender.has_lent_place_for.compare_exchange_strong(finished, nullptr))) {
    give_up_place(self);
  }
}

void thread_set::reclaim_place(worker& self) noexcept {
  if (self.has_lent_place_for.exchange(nullptr) == nullptr) {
    give_up_place(self);  // It took another as its wait ended.
  }
}

void thread_set::leave_to_its_call(worker& busy) noexcept {
  activity expected = activity::running;
  if (busy.doing != expected) {
    return;
  }
  lock held(*this);
  if (!busy.is_guest() && busy.doing.compare_exchange_strong(expected, activity::extra)) {
    free_place(busy);
    respond(held);
  }
}

thread_set::call_traffic thread_set::read_call_traffic() const noexcept {
  const lock held(*this);
  return {threads_on_their_way_, nested_dispatches_};
}

}  // namespace tine::detail
