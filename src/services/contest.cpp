// A contest ends its result once nothing can come back to it: every input that it still watches,
// its own start, and any thread that is deciding it each count as one in `unheard_`.
//
// Every atomic here is sequentially consistent. The last to count down sees what all the others
// did.

#include <algorithm>
#include <atomic>
#include <exception>
#include <stdexcept>
#include <utility>

#include <tine/detail/contest.hpp>
#include <tine/detail/shallow_call.hpp>
#include <tine/errors.hpp>
#include <tine/timer_clock.hpp>

#include "diagnostics/error_from.hpp"
#include "futures/cancellation.hpp"
#include "futures/settling.hpp"
#include "io/timers.hpp"

namespace tine::detail {
namespace {

using goal = contest_rules::goal;

/// It is a future only so that its result's cancellation reaches it, and so that the timer can keep
/// its memory.
class contest final : public unqueued<future_base>, private watcher, public pooled<contest> {
 public:
  contest(const contest_rules& rules, std::unique_ptr<contestants> inputs,
          future_base& result) noexcept
      : unqueued(block_kind_of<contest>),
        until_(rules.until),
        sources_(inputs->sources()),
        inputs_(inputs.release()),
        result_(result),
        unheard_(sources_.size() + 1) {
    generation = process_generation;
    // Its inputs may have started, so cancel() must not claim to have kept the work from starting.
    state.set_unshared(completion::suspended);
  }

  void start(const contest_rules& rules) noexcept {
    inputs_->start();
    describe_result(rules);
    result_.state.set_unshared(completion::claimed | completion::must_be_awaited);
    begin_promised(result_,
                   sources_.size() != 0 ? (*sources_.begin())->scheduler_id : executor_id::none);
    if (rules.can_be_cancelled) {
      depend_on(result_, *this);
    }
    for (future_base* source : sources_) {
      if (!try_watch(*source, *this)) {
        notify(*source);
      }
    }
    if (rules.timeout && unheard_.load() > 1) {
      start_timer(*rules.timeout);
    }
    stop_inputs_if_second();
    count_down();
  }

  void cancel(std::exception_ptr reason) noexcept override {
    interrupt(verdict::cancelled, std::move(reason));
  }

 private:
  enum class verdict : std::uint8_t { none, by_an_input, timed_out, cancelled };

  void describe_result(const contest_rules& rules) noexcept {
    if (sources_.size() <= 1) {
      result_.describe(rules.timeout ? wait_subject::timeout : wait_subject::future,
                       static_cast<watcher*>(this));
    } else if (until_ == goal::all_succeed) {
      result_.describe(wait_subject::several_futures, static_cast<watcher*>(this));
    } else {
      result_.describe(wait_subject::any_future);
    }
  }

  void start_timer(std::chrono::nanoseconds timeout) noexcept {
    std::exception_ptr refusal = failure_of([&] {
      timer_ = add_timer(timer_now() + timeout, [this, reference = share(*this)](
                                                    timer_end how, const group_owner&) noexcept {
        if (how == timer_end::due) {
          interrupt(verdict::timed_out,
                    error_from([] { return timed_out("tine: the time of with_timeout is up"); }));
        }
      });
    });
    if (refusal != nullptr) {
      interrupt(verdict::timed_out, std::move(refusal));  // No timeout could be kept.
    }
  }

  /// May come at any time, even after the end.
  void interrupt(verdict cause, std::exception_ptr reason) noexcept {
    std::size_t seen = unheard_.load();
    while (seen != 0 && !unheard_.compare_exchange_strong(seen, seen + 1)) {
    }
    if (seen == 0) {
      return;
    }
    if (decide(cause)) {
      interruption_ = std::move(reason);
    }
    reason = nullptr;  // So that whoever receives an exception is the one that destroys it.
    count_down();
  }

  void notify(future_base& source) noexcept override {
    const bool has_failed = source.error_slot() != nullptr;
    if (has_failed == (until_ == goal::all_succeed)) {
      keep_first(decisive_, source);
      decide(verdict::by_an_input);
    } else if (has_failed) {
      keep_first(first_failure_, source);
    } else {
      ++successes_;
    }
    count_down();
  }

  static void keep_first(std::atomic<future_base*>& first, future_base& source) noexcept {
    future_base* none = nullptr;
    first.compare_exchange_strong(none, &source);
  }

  bool decide(verdict reached) noexcept {
    verdict none = verdict::none;
    const bool is_first = verdict_.compare_exchange_strong(none, reached);
    if (is_first) {
      stop_inputs_if_second();
    }
    return is_first;
  }

  /// The inputs can be stopped once all are watched and there is a verdict, in either order. An
  /// input may be a contest too, and so on to any depth.
  void stop_inputs_if_second() noexcept {
    if (half_decided_.exchange(true)) {
      unheard_.fetch_add(1);
      call_shallowly([](void* self) noexcept { static_cast<contest*>(self)->stop_inputs(); }, this);
    }
  }

  void stop_inputs() noexcept {
    const future_base* decisive = decisive_.load();
    for (future_base* source : sources_) {
      // First, so that work which returns because it is cancelled is not taken to have succeeded.
      if (!source->state.has_any(completion::must_be_awaited) && try_unwatch(*source)) {
        unheard_.fetch_sub(1);
      }
      if (source != decisive) {
        detail::cancel(*source);
      }
    }
    count_down();
  }

  void count_down() noexcept {
    if (unheard_.fetch_sub(1) != 1) {
      return;
    }
    cancel_timer(timer_);
    deliver();
    interruption_ = nullptr;
    if (until_ == goal::one_succeeds) {
      silence_losers();
    }
    delete inputs_;
    future_base& result = result_;
    release();
    end_promised(result);
  }

  /// Keeps their failures from the exception handler. The winner's future has gone.
  void silence_losers() noexcept {
    for (future_base* source : sources_) {
      if (source != decisive_) {
        source->state.word.fetch_or(completion::cancelled);
      }
    }
  }

  /// An input's own result stands even after an interruption: it may be an item or a permit.
  void deliver() noexcept {
    future_base* decisive = decisive_.load();
    if (until_ == goal::one_succeeds ? decisive != nullptr : successes_ == sources_.size()) {
      const auto winner = std::ranges::find(sources_, decisive) - sources_.begin();
      inputs_->deliver(result_, decisive != nullptr ? static_cast<std::size_t>(winner) : 0);
    } else if (verdict_ == verdict::none) {
      pass_failure_of(*first_failure_.load());
    } else if (verdict_ == verdict::by_an_input ||
               (decisive != nullptr && !has_obeyed(*decisive))) {
      pass_failure_of(*decisive);
    } else if (verdict_ == verdict::cancelled) {
      result_.cancel(std::move(interruption_));
    } else {
      *result_.error_slot() = std::move(interruption_);
    }
  }

  static bool has_obeyed(future_base& failed) noexcept {
    return failed.was_cancelled() || obeys_cancellation(failed, *failed.error_slot());
  }

  void pass_failure_of(future_base& failed) noexcept {
    std::exception_ptr error = std::exchange(*failed.error_slot(), nullptr);
    if (failed.was_cancelled()) {
      result_.cancel(std::move(error));
    } else {
      *result_.error_slot() = std::move(error);
    }
  }

  const goal until_;
  std::atomic<verdict> verdict_{verdict::none};
  observable_atomic<bool> half_decided_{false};
  const array_view<future_base*> sources_;
  contestants* const inputs_;  // Owned until the end.
  future_base& result_;
  observable_atomic<std::size_t> unheard_;
  std::atomic<std::size_t> successes_{0};
  std::atomic<future_base*> decisive_{nullptr};  // The first to fail, or to succeed if one is to.
  std::atomic<future_base*> first_failure_{nullptr};  // If one is to succeed.
  std::exception_ptr interruption_;                   // Null by the time the last reference goes.
  timer_id timer_;
};

}  // namespace

void start_contest(const contest_rules& rules, std::unique_ptr<contestants> inputs,
                   future_base& result) {
  if (rules.until == goal::one_succeeds && inputs->sources().size() == 0) {
    throw std::invalid_argument("tine: when_any_succeeds needs at least one input");
  }
  (new contest(rules, std::move(inputs), result))->start(rules);
}

}  // namespace tine::detail
