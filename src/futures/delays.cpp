// Timers that belong to an executor.

#include "futures/delays.hpp"

#include <exception>
#include <memory>
#include <utility>

#include <tine/timers.hpp>

#include "futures/cancellation.hpp"
#include "futures/follow_up.hpp"
#include "futures/stand_in.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/executor_access.hpp"

namespace tine::detail {
namespace {

/// Keeps a scheduler alive, and from terminating. The timers of one shard share one, and the
/// alignment keeps its use count off the cache lines of the others.
class alignas(cache_line) termination_delay {
 public:
  explicit termination_delay(scheduler& delayed) : delayed_(delayed.shared_from_this()) {
    delayed_->threads.lifecycle.delay_termination();
  }
  termination_delay(const termination_delay&) = delete;
  termination_delay& operator=(const termination_delay&) = delete;
  ~termination_delay() { delayed_->threads.lifecycle.allow_termination(); }

 private:
  std::shared_ptr<scheduler> delayed_;
};

/// Lets the executor terminate before it calls any of the user's code, which may destroy it.
void end_timer(scheduler& target, task_ref work, timer_end how, group_owner delay) noexcept {
  std::exception_ptr refusal;
  if (how == timer_end::due) {
    refusal = failure_of([&] {
      target.submit_due(*work);
      static_cast<void>(work.release());
    });
    if (work == nullptr) {
      return;
    }
    if (target.threads.lifecycle.current_phase() == phase::cancelling) {
      refusal = nullptr;
    }
  }
  delay.reset();  // `target` may be gone now.
  work->cancel(std::move(refusal));
}

}  // namespace

timer_id start_timer(scheduler& target, clock::time_point due, task_ref work) {
  try {
    target.threads.mark_used();  // Or its threads would get the timer thread's signal mask.
    const std::optional<timer_id> added = target.timers.add(
        due,
        [&target, held = work.get()](timer_end how, group_owner delay) noexcept {
          end_timer(target, task_ref(held), how, std::move(delay));
        },
        [&target]() -> group_owner { return std::make_shared<termination_delay>(target); });
    if (!added) {
      target.refuse(scheduler::refusal::shut_down);
    }
    static_cast<void>(work.release());
    return *added;
  } catch (...) {
    work->cancel(nullptr);
    throw;
  }
}

void enqueue_after(executor& target, std::chrono::nanoseconds delay, future_base* work,
                   const cancel_token& token) {
  scheduler& scheduler = executor_access::scheduler_of(target);
  work->scheduler_id = scheduler.id;
  work->set_mode(platform::read_fp_mode());
  work->generation = process_generation;
  unstarted_future unstarted(work);
  auto plan = std::make_unique<cancel_plan>(token);
  plan->timer = start_timer(scheduler, clock::now() + delay, make_stand_in(std::move(unstarted)));
  attach_plan(*work, {.plan = std::move(plan)});
}

}  // namespace tine::detail
