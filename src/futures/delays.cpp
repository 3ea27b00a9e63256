// Timers that belong to an executor.

#include "futures/delays.hpp"

#include <exception>
#include <memory>
#include <utility>

#include <tine/timers.hpp>

#include "executors/executor_access.hpp"
#include "futures/cancellation.hpp"
#include "futures/follow_up.hpp"
#include "futures/stand_in.hpp"
#include "platform/fp_mode.hpp"

namespace tine::detail {
namespace {

/// Lets the executor terminate before it calls any of the user's code, which may destroy it.
void end_timer(scheduler& target, task_ref work, timer_end how) noexcept {
  if (how == timer_end::removed) {
    target.threads.allow_termination();
    work->cancel(nullptr);
    return;
  }
  std::exception_ptr refusal = failure_of([&] {
    target.submit_due(*work);
    static_cast<void>(work.release());
  });
  target.threads.allow_termination();
  if (work != nullptr) {
    const bool was_stopped = target.threads.current_phase() == phase::cancelling;
    work->cancel(was_stopped ? nullptr : std::move(refusal));
  }
}

}  // namespace

timer_id start_timer(scheduler& target, clock::time_point due, task_ref work) {
  bool delays_termination = false;
  try {
    if (target.is_left_in_parent()) {
      target.refuse(scheduler::refusal::left_in_parent);
    }
    target.threads.mark_used();  // Or its threads would get the timer thread's signal mask.
    target.threads.delay_termination();
    delays_termination = true;
    const std::optional<timer_id> added =
        add_timer(due, &target.timers,
                  [owner = target.shared_from_this(), held = work.get()](timer_end how) noexcept {
                    end_timer(*owner, task_ref(held), how);
                  });
    if (!added) {
      target.refuse(scheduler::refusal::shut_down);
    }
    static_cast<void>(work.release());
    return *added;
  } catch (...) {
    if (delays_termination) {
      target.threads.allow_termination();
    }
    work->cancel(nullptr);
    throw;
  }
}

void enqueue_after(executor& target, std::chrono::nanoseconds delay, future_base* work,
                   const cancel_token& token) {
  scheduler& engine = executor_access::scheduler_of(target);
  work->owner = engine.id;
  work->set_mode(platform::read_fp_mode());
  work->generation = process_generation;
  unstarted_future unstarted(work);
  auto plan = std::make_unique<cancel_plan>(token);
  plan->timer = start_timer(engine, clock::now() + delay, make_stand_in(std::move(unstarted)));
  attach_plan(*work, std::move(plan));
}

}  // namespace tine::detail
