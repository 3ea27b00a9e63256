// Timers that belong to an executor.

#include "futures/delays.hpp"

#include <exception>
#include <memory>
#include <optional>
#include <utility>

#include <tine/timer_clock.hpp>
#include <tine/timers.hpp>

#include "admission/held_work.hpp"
#include "admission/queue_tree.hpp"
#include "diagnostics/error_from.hpp"
#include "futures/cancellation.hpp"
#include "futures/stand_in.hpp"
#include "platform/fp_mode.hpp"
#include "scheduler/keep_alive_guard.hpp"
#include "sync/stop_state.hpp"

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

  [[nodiscard]] scheduler& delayed() const noexcept { return *delayed_; }

 private:
  std::shared_ptr<scheduler> delayed_;
};

/// A timer's callback. It is small enough to need no memory of its own.
struct delayed_task {
  void operator()(timer_end how, group_owner delay, queue_node* queue = nullptr) noexcept {
    const work_ticket counted = std::move(ticket);
    scheduler& target = scheduler_kept_by(delay);
    const lifecycle& life = target.threads.lifecycle;
    std::exception_ptr refusal;
    if (how == timer_end::due && (use == timer_use::once || life.current_phase() == phase::open)) {
      refusal = failure_of([&] {
        queue != nullptr
            ? static_cast<void>(queue->tree.admit(*queue, *work, entering::as_accepted))
            : target.submit_due(*work);
      });
      if (refusal == nullptr) {
        return;
      }
      if (life.current_phase() == phase::cancelling) {
        refusal = nullptr;
      }
    }
    std::optional<one_cut_off> counted_once;
    if (counted && is_cut_off(target)) {
      counted_once.emplace();
    }
    finish_timer(how, std::move(delay), [&] { task_ref(work)->cancel(std::move(refusal)); });
  }

  task* work;
  work_ticket ticket;
  timer_use use;
};

}  // namespace

scheduler& scheduler_kept_by(const group_owner& owner) noexcept {
  return static_cast<const termination_delay*>(owner.get())->delayed();
}

void finish_timer(timer_end how, group_owner delay, absl::FunctionRef<void()> finish) noexcept {
  std::optional<keep_alive_guard> until_finished;
  if (how == timer_end::due) {
    scheduler& owner = scheduler_kept_by(delay);
    until_finished.emplace(owner, std::move(delay));
  } else {
    delay.reset();
  }
  finish();
}

bool is_cut_off(const scheduler& owner) noexcept {
  return owner.timers.is_closed() && owner.threads.lifecycle.current_phase() == phase::draining;
}

timer_id add_timer_of(scheduler& owner, clock::time_point due, timer_callback callback) {
  owner.threads.mark_used();  // Or its threads would get the timer thread's signal mask.
  const std::optional<timer_id> added = owner.timers.add(
      due, std::move(callback),
      [&owner]() -> group_owner { return std::make_shared<termination_delay>(owner); });
  if (!added) {
    owner.refuse(scheduler::refusal::shut_down);
  }
  return *added;
}

void count_refused_timer(const scheduler& owner) noexcept {
  if (is_cut_off(owner) && keep_alive_guard::may_submit_to(owner)) {
    count_cut_off();
  }
}

timer_id start_timer(scheduler& target, queue_node* queue, timer_use use, clock::time_point due,
                     task_ref work) {
  try {
    const bool is_once = use == timer_use::once;
    delayed_task delayed{work.get(),
                         is_once ? work_ticket(held_work::follow_up, target) : work_ticket(), use};
    if (!keep_alive_guard::may_submit_to(target)) {
      target.refuse(scheduler::refusal::shut_down);
    }
    timer_callback callback;
    if (queue == nullptr) {
      callback = std::move(delayed);
    } else {
      callback = [direct = std::move(delayed), kept = queue_ref(queue)](
                     timer_end how, group_owner delay) mutable noexcept {
        direct(how, std::move(delay), kept.get());
      };
    }
    const timer_id added = add_timer_of(target, due, std::move(callback));
    static_cast<void>(work.release());
    return added;
  } catch (...) {
    if (use == timer_use::once) {
      count_refused_timer(target);
    }
    work->cancel(nullptr);
    throw;
  }
}

void enqueue_after(destination target, std::chrono::nanoseconds delay, future_base* work,
                   const cancel_token& token) {
  unstarted_future unstarted(work);
  work->set_mode(platform::read_fp_mode());
  work->generation = process_generation;
  work->describe(wait_subject::delayed_task);
  scheduler& scheduler = scheduler_of(target);
  work->scheduler_id = scheduler.id;
  auto plan = std::make_unique<cancel_plan>(token);
  token_access::tie(token, scheduler.id);
  plan->timer = start_timer(scheduler, target.queue, timer_use::once, timer_now() + delay,
                            make_stand_in(std::move(unstarted)));
  attach_plan(*work, {.plan = std::move(plan)});
}

}  // namespace tine::detail
