// The timer thread ends a sleep's future itself, so only the sleeper's own resumption is queued.

#include <exception>
#include <optional>
#include <utility>

#include <tine/errors.hpp>
#include <tine/sleep.hpp>

#include "admission/held_work.hpp"
#include "diagnostics/error_from.hpp"
#include "futures/delays.hpp"
#include "futures/follow_up.hpp"
#include "scheduler/scheduler.hpp"

namespace tine::detail {
namespace {

class sleeping final : public unqueued_state<void>, public pooled<sleeping> {
 public:
  sleeping() noexcept : unqueued_state(block_kind_of<sleeping>) {
    generation = process_generation;
    describe(wait_subject::timer);
  }

  void start(scheduler& owner, clock::time_point due) {
    scheduler_id = owner.id;
    retain_unshared();
    timer_ = add_timer_of(
        owner, due, [this, reference = task_ref(this)](timer_end how, group_owner delay) noexcept {
          end(how, std::move(delay));
        });
  }

  void cancel(std::exception_ptr reason) noexcept override {
    set_cancelled(std::move(reason));
    cancel_timer(timer_);
  }

 private:
  void end(timer_end how, group_owner delay) noexcept {
    if (!state.try_claim()) {
      return;
    }
    std::optional<one_cut_off> counted_once;
    if (how == timer_end::due) {
      result().capture([] {});
    } else {
      if (const scheduler& owner = scheduler_kept_by(delay);
          is_cut_off(owner) && !state.is_abandoned()) {
        counted_once.emplace();
      }
      set_cancelled(error_from([] {
        return task_cancelled("tine: the sleep's executor was shut down before it was over");
      }));
    }
    finish_timer(how, std::move(delay), [this] { settle(*this); });
  }

  timer_id timer_;  // Only cancel() reads it, which cannot come before start() has returned.
};

}  // namespace

future<void> start_sleep(clock::time_point due) {
  scheduler& owner = nearest_scheduler();
  auto* made = new sleeping;
  future<void> slept{future_handle<void>(made)};
  try {
    made->start(owner, due);
  } catch (const rejected_execution&) {
    count_refused_timer(owner);
    throw;
  }
  return slept;
}

}  // namespace tine::detail
