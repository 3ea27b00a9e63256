// Getting continuations onto executors.

#include "futures/follow_up.hpp"

#include <utility>

#include <tine/detail/promised.hpp>
#include <tine/errors.hpp>
#include <tine/registry.hpp>

#include "futures/stand_in.hpp"
#include "scheduler/executor_access.hpp"
#include "scheduler/scheduler_index.hpp"

namespace tine::detail {

void queue_follow_up(executor_id where, task_ref& work) {
  if (worker* self = own_worker_of(where)) {
    self->scheduler.submit(*work, capacity_rule::ignored);
  } else if (const std::shared_ptr<scheduler> target = find_scheduler(where)) {
    target->submit(*work, capacity_rule::ignored);
  } else {
    throw rejected_execution(
        "tine: a continuation was refused: its executor has been destroyed, or stayed in the "
        "parent of a fork()");
  }
  static_cast<void>(work.release());
}

executor_id place_continuation(executor* target, const future_base& source) {
  if (target == nullptr && source.scheduler_id != executor_id::none) {
    return source.scheduler_id;
  }
  scheduler& scheduler =
      executor_access::scheduler_of(target != nullptr ? *target : registry().get(compute));
  scheduler.threads.mark_used();  // Or its threads might get the timer thread's signal mask.
  return scheduler.id;
}

void queue_promised(future_base& work) noexcept {
  unstarted_future unstarted(&work);
  task_ref entry;
  std::exception_ptr refusal = failure_of([&] {
    const executor_id where = work.scheduler_id;
    entry = make_stand_in(std::move(unstarted));
    queue_follow_up(where, entry);
  });
  if (entry != nullptr) {
    entry->cancel(std::move(refusal));
  } else if (refusal != nullptr) {
    fail_unstarted(std::move(unstarted), std::move(refusal));
  }
}

}  // namespace tine::detail
