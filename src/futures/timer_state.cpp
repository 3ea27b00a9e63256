// post_after and post_every. The next run's timer starts when a run ends, so runs cannot overlap.

#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <utility>

#include <absl/cleanup/cleanup.h>

#include <tine/timer_clock.hpp>
#include <tine/timers.hpp>

#include "admission/queue_tree.hpp"
#include "futures/delays.hpp"
#include "platform/fp_mode.hpp"

namespace tine {
namespace detail {

class timer_state : public std::enable_shared_from_this<timer_state> {
 public:
  timer_state(std::unique_ptr<timer_function> call, std::optional<cadence> repeats,
              queue_node* queue) noexcept
      : repeats_(repeats), queue_(queue), call_(std::move(call)) {}

  static timer start(destination target, std::chrono::nanoseconds delay,
                     std::optional<cadence> repeats, std::unique_ptr<timer_function> call) {
    auto state = std::make_shared<timer_state>(std::move(call), repeats, target.queue);
    state->arm(scheduler_of(target), timer_now() + delay);
    return timer(std::move(state));
  }

  static timer start(destination target, cadence when, std::unique_ptr<timer_function> call) {
    if (when.period_.count() <= 0) {
      throw std::invalid_argument("tine: the period of post_every must be above zero");
    }
    return start(target, when.first_delay_, when, std::move(call));
  }

  bool stop() noexcept {
    if (generation_ != process_generation) {
      return false;
    }
    std::unique_lock lock(mutex_);
    const bool had_runs_left = std::exchange(has_runs_left_, false);
    const std::unique_ptr<timer_function> unwanted = std::move(call_);
    const timer_id pending = timer_;
    lock.unlock();
    cancel_timer(pending);
    return had_runs_left;
  }

 private:
  /// One run, from the start of its timer.
  class firing final : public task, public pooled<firing> {
   public:
    firing(std::shared_ptr<timer_state> of, scheduler& target, clock::time_point due) noexcept
        : task(task_kind::posted, block_kind_of<firing>),
          parent_(std::move(of)),
          target_(target),
          due_(due) {
      set_mode(parent_->mode_);
    }

    void run_scheduled() override { std::exchange(parent_, nullptr)->run(target_, due_); }

    void cancel(std::exception_ptr refusal) noexcept override {
      if (std::exchange(parent_, nullptr)->stop() && refusal != nullptr) {
        report_lost_exception(refusal);
      }
    }

   private:
    std::shared_ptr<timer_state> parent_;
    scheduler& target_;
    clock::time_point due_;
  };

  void arm(scheduler& target, clock::time_point due) {
    const timer_id started =
        start_timer(target, queue_.get(), repeats_ ? timer_use::periodic : timer_use::once, due,
                    task_ref(new firing(shared_from_this(), target, due)));
    std::unique_lock lock(mutex_);
    if (started.due > timer_.due) {  // If not, it has fired and its run has armed the next.
      timer_ = started;
    }
    if (!has_runs_left_ && repeats_) {
      lock.unlock();
      cancel_timer(started);
    }
  }

  void run(scheduler& target, clock::time_point due) {
    std::unique_lock lock(mutex_);
    std::unique_ptr<timer_function> call = std::move(call_);
    has_runs_left_ = has_runs_left_ && repeats_;
    lock.unlock();
    if (call == nullptr) {
      return;
    }
    const absl::Cleanup go_on = [&] { repeat(target, due, call); };
    try {
      call->invoke();
    } catch (...) {
      report_caught_exception();
    }
  }

  void repeat(scheduler& target, clock::time_point due,
              std::unique_ptr<timer_function>& call) noexcept {
    if (!repeats_ || target.is_left_in_parent() || !keep_for_next_run(call)) {
      return;
    }
    try {
      arm(target, next_due(*repeats_, due));
    } catch (const rejected_execution&) {
      return;  // Shutdown ends the series, and the refused firing has stopped it.
    } catch (const std::exception&) {
      stop();
      report_lost_exception(std::current_exception());
    }
  }

  bool keep_for_next_run(std::unique_ptr<timer_function>& call) noexcept {
    const std::lock_guard lock(mutex_);
    if (has_runs_left_) {
      call_ = std::move(call);
    }
    return has_runs_left_;
  }

  static clock::time_point next_due(const cadence& when, clock::time_point last_due) noexcept {
    switch (when.rule_) {
      case spacing::catch_up:
        return last_due + when.period_;
      case spacing::after_each_run:
        return timer_now() + when.period_;
      case spacing::skip_missed:
        break;
    }
    return last_due + ((timer_now() - last_due) / when.period_ + 1) * when.period_;
  }

  const std::optional<cadence> repeats_;
  const queue_ref queue_;
  const fp_mode mode_ = platform::read_fp_mode();
  const std::uint8_t generation_ = process_generation;

  std::mutex mutex_;                      // Never held while the user's code runs.
  std::unique_ptr<timer_function> call_;  // Null during a run, and after the last.
  bool has_runs_left_ = true;
  timer_id timer_;
};

timer post_once(destination target, std::chrono::nanoseconds delay,
                std::unique_ptr<timer_function> call) {
  return timer_state::start(target, delay, std::nullopt, std::move(call));
}

timer post_repeatedly(destination target, cadence when, std::unique_ptr<timer_function> call) {
  return timer_state::start(target, when, std::move(call));
}

}  // namespace detail

bool timer::cancel() const noexcept {
  const std::shared_ptr<detail::timer_state> state = state_;  // The callable may own this handle.
  return state != nullptr && state->stop();
}

}  // namespace tine
