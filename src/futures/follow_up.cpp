// Getting continuations onto executors.

#include "futures/follow_up.hpp"

#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/promised.hpp>
#include <tine/errors.hpp>
#include <tine/registry.hpp>

#include "admission/held_work.hpp"
#include "admission/queue_tree.hpp"
#include "diagnostics/error_from.hpp"
#include "futures/stand_in.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/scheduler_index.hpp"

namespace tine::detail {

namespace {

void submit_follow_up(scheduler& target, queue_node* queue, bool is_accepted, task& work) {
  // A shutdown closes the timers, and a drain does not.
  const bool is_awaited = is_accepted && !target.timers.is_closed();
  if (queue != nullptr) {
    queue->tree.admit(*queue, work, is_awaited ? entering::as_accepted : entering::as_follow_up);
  } else if (is_awaited && target.own_worker() == nullptr) {
    target.submit_due(work);
  } else {
    target.submit(work, capacity_rule::ignored);
  }
}

}  // namespace

void queue_follow_up(executor_id where, queue_node* queue, const work_ticket& ticket,
                     task_ref& work) try {
  if (worker* self = own_worker_of(where)) {
    submit_follow_up(self->scheduler, queue, static_cast<bool>(ticket), *work);
  } else if (const std::shared_ptr<scheduler> target = find_scheduler(where)) {
    submit_follow_up(*target, queue, static_cast<bool>(ticket), *work);
  } else {
    throw rejected_execution(
        "tine: a continuation was refused: its executor has been destroyed, or stayed in the "
        "parent of a fork()");
  }
  static_cast<void>(work.release());
} catch (const rejected_execution&) {
  if (ticket) {
    count_cut_off();
  }
  throw;
}

void enqueue_or_report(destination target, task* work) try {
  work->set_mode(platform::read_fp_mode());
  absl::Cleanup drop = [work] { drop_refused(*work); };
  scheduler& runs_on = scheduler_of(target);
  runs_on.threads.mark_used();
  // Relaxed: the registry's mutex orders setting it before any drain.
  submit_follow_up(runs_on, target.queue, runs_on.is_registered.load(std::memory_order_relaxed),
                   *work);
  std::move(drop).Cancel();
} catch (const rejected_execution&) {
  report_lost_exception(std::current_exception());
}

executor_id place_continuation(destination target, executor_id home) {
  if (!target && home != executor_id::none) {
    // The source may be from the other side of a simulation's start or end.
    const bool is_foreign = is_simulating() || TINE_UNLIKELY(original_of(home) != home);
    const std::shared_ptr<scheduler> real =
        is_foreign ? find_scheduler(original_of(home)) : nullptr;
    if (real == nullptr) {
      return home;
    }
    scheduler& present = real->for_this_thread();
    present.threads.mark_used();
    return present.id;
  }
  scheduler& scheduler = scheduler_of(target ? target : registry().get(compute));
  scheduler.threads.mark_used();  // Or its threads might get the timer thread's signal mask.
  return scheduler.id;
}

scheduler& nearest_scheduler() {
  return this_worker != nullptr ? this_worker->scheduler : scheduler_of(registry().get(compute));
}

void queue_promised(future_base& work, queue_node* queue, const work_ticket& ticket) noexcept {
  unstarted_future unstarted(&work);
  task_ref entry;
  std::exception_ptr refusal = failure_of([&] {
    const executor_id where = work.scheduler_id;
    entry = make_stand_in(std::move(unstarted));
    queue_follow_up(where, queue, ticket, entry);
  });
  if (entry != nullptr) {
    entry->cancel(std::move(refusal));
  } else if (refusal != nullptr) {
    fail_unstarted(std::move(unstarted), std::move(refusal));
  }
}

}  // namespace tine::detail
