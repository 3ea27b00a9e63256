#pragma once

/// @file
/// Delayed and periodic tasks.
///
/// One thread keeps the time for all executors, and only queues the tasks. Any shutdown cancels the
/// tasks that are not yet due, but tine::executor_registry::drain waits for all except the periodic
/// ones.

#include <chrono>
#include <memory>
#include <type_traits>
#include <utility>

#include <tine/detail/bound_call.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/misuse.hpp>
#include <tine/detail/timeout.hpp>
#include <tine/detail/timer_function.hpp>
#include <tine/submit.hpp>

namespace tine {
namespace detail {

class timer_state;

enum class spacing { skip_missed, catch_up, after_each_run };

}  // namespace detail

/// The schedule of a periodic task, for post_every. Make one from a duration, or with fixed_rate or
/// fixed_delay.
class cadence {
 public:
  /// Makes a schedule with one run due at each multiple of `period`. The runs that come due while
  /// an earlier one is still queued or running are skipped.
  template <class Rep, class Period>
  constexpr cadence(std::chrono::duration<Rep, Period> period)  // NOLINT(*-explicit-constructor)
      : cadence(detail::spacing::skip_missed, detail::clamp_timeout(period)) {}

  /// Returns a copy of this schedule whose first run is due after `delay`, instead of after one
  /// period.
  template <class Rep, class Period>
  [[nodiscard]] constexpr cadence starting_after(std::chrono::duration<Rep, Period> delay) const {
    cadence changed = *this;
    changed.first_delay_ = detail::clamp_timeout(delay);
    return changed;
  }

 private:
  friend class detail::timer_state;
  template <class Rep, class Period>
  friend constexpr cadence fixed_rate(std::chrono::duration<Rep, Period> period);
  template <class Rep, class Period>
  friend constexpr cadence fixed_delay(std::chrono::duration<Rep, Period> pause);

  constexpr cadence(detail::spacing rule, std::chrono::nanoseconds period)
      : rule_(rule), period_(period), first_delay_(period) {}

  detail::spacing rule_;
  std::chrono::nanoseconds period_;
  std::chrono::nanoseconds first_delay_;
};

/// Returns a schedule for post_every with one run for every `period`. Missed runs are made up:
/// after a delay, runs follow each other until they have caught up.
template <class Rep, class Period>
constexpr cadence fixed_rate(std::chrono::duration<Rep, Period> period) {
  return {detail::spacing::catch_up, detail::clamp_timeout(period)};
}

/// Returns a schedule for post_every in which each run is due `pause` after the one before it has
/// ended.
template <class Rep, class Period>
constexpr cadence fixed_delay(std::chrono::duration<Rep, Period> pause) {
  return {detail::spacing::after_each_run, detail::clamp_timeout(pause)};
}

/// A handle with which to cancel a task of post_after or post_every. Copies refer to the same task,
/// and dropping them all does not cancel it.
class TINE_API timer {
 public:
  /// Makes a handle that refers to no task, so its cancel() returns false.
  timer() noexcept = default;

  /// Cancels the task, and returns whether there was a run left to prevent.
  ///
  /// No run starts after this returns. The callable is destroyed at once, or at the end of a run in
  /// progress, which this does not wait for. Any thread may call it, and so may the task itself.
  bool cancel() const noexcept;  // NOLINT(modernize-use-nodiscard): the answer is optional

 private:
  friend class detail::timer_state;

  explicit timer(std::shared_ptr<detail::timer_state> state) noexcept : state_(std::move(state)) {}

  std::shared_ptr<detail::timer_state> state_;
};

namespace detail {

TINE_API timer post_once(destination target, std::chrono::nanoseconds delay,
                         std::unique_ptr<timer_function> call);
TINE_API timer post_repeatedly(destination target, cadence when,
                               std::unique_ptr<timer_function> call);

/// As enqueue(), for a promised task that is to be queued after `delay`.
TINE_API void enqueue_after(destination target, std::chrono::nanoseconds delay, future_base* work,
                            const cancel_token& token);

}  // namespace detail

/// Queues `fn(args...)` on `target` once `delay` has passed, and returns a future of its result.
///
/// `target` is a tag, an executor or a task_queue. `fn` and `args` are copied or moved on the
/// calling thread, as by std::async; pass a reference with std::ref. `fn` may take a cancel_token
/// or a std::stop_token before its other arguments. Cancelling the future removes the timer. A task
/// that is due is queued even if the queue is full, and a shutdown cancels one that is not yet due.
///
/// Throws rejected_execution if the executor has shut down, std::system_error if the timer thread
/// cannot start, and std::invalid_argument for an unknown tag.
template <class Target, class Rep, class Period, class Fn, class... Args,
          class = detail::if_target<Target>>
future<detail::cancellable_result<Fn, Args...>> submit_after(
    Target&& target, std::chrono::duration<Rep, Period> delay, Fn&& fn, Args&&... args) {
  detail::check_kept<Fn, Args...>();
  if constexpr (detail::can_keep<Fn, Args...>) {
    const detail::destination chosen = detail::resolve(target);
    const cancel_token token = detail::token_for<Fn, Args...>();
    auto work = detail::make_submitted(detail::task_kind::promised, token, std::forward<Fn>(fn),
                                       std::forward<Args>(args)...);
    detail::enqueue_after(chosen, detail::clamp_timeout(delay), work.get(), token);
    return future<detail::cancellable_result<Fn, Args...>>(std::move(work));
  } else {
    return {};
  }
}

/// Queues `fn(args...)` on `target` once `delay` has passed, and returns a timer that can cancel
/// it.
///
/// `target` is a tag, an executor or a task_queue. `fn` and `args` are copied or moved on the
/// calling thread, as by std::async; pass a reference with std::ref. A result is dropped, and an
/// exception goes to the exception handler (see set_exception_handler). A task that is due is
/// queued even if the queue is full, and a shutdown cancels one that is not yet due.
///
/// Throws rejected_execution if the executor has shut down, std::system_error if the timer thread
/// cannot start, and std::invalid_argument for an unknown tag.
template <class Target, class Rep, class Period, class Fn, class... Args,
          class = detail::if_target<Target>, class = detail::call_result<Fn, Args...>>
timer post_after(Target&& target, std::chrono::duration<Rep, Period> delay, Fn&& fn,
                 Args&&... args) {
  detail::check_kept<Fn, Args...>();
  if constexpr (detail::can_keep<Fn, Args...>) {
    const detail::destination chosen = detail::resolve(target);
    return detail::post_once(
        chosen, detail::clamp_timeout(delay),
        detail::make_timer_function(std::forward<Fn>(fn), std::forward<Args>(args)...));
  } else {
    return {};
  }
}

/// Runs `fn(args...)` on `target` on the schedule `when`, until the returned timer is cancelled or
/// the executor shuts down.
///
/// `target` is a tag, an executor or a task_queue. Runs never overlap, and each sees what the last
/// one wrote. All use the same copies of `fn` and `args`. An exception goes to the exception
/// handler (see set_exception_handler), and the runs go on. A full queue refuses no run.
///
/// Throws std::invalid_argument unless the period is positive. Throws rejected_execution if the
/// executor has shut down, std::system_error if the timer thread cannot start, and
/// std::invalid_argument for an unknown tag.
///
///   tine::timer flusher = tine::post_every(tine::io, 5s, flush_logs);
template <class Target, class Fn, class... Args, class = detail::if_target<Target>,
          class = std::invoke_result_t<std::decay_t<Fn>&, std::decay_t<Args>&...>>
timer post_every(Target&& target, cadence when, Fn&& fn, Args&&... args) {
  detail::check_kept<Fn, Args...>();
  if constexpr (detail::can_keep<Fn, Args...>) {
    const detail::destination chosen = detail::resolve(target);
    return detail::post_repeatedly(
        chosen, when,
        detail::make_timer_function(detail::invoke_as_lvalues{}, std::forward<Fn>(fn),
                                    std::forward<Args>(args)...));
  } else {
    return {};
  }
}

/// @private
/// Not for calling. It catches a call that fits no other overload, so that the compiler prints one
/// message that says what to change.
template <class Later = void>
detail::any_result submit_after(TINE_ANY_OTHER_CALL) {
  detail::explain_task_call<Later>();
  return {};
}

/// @private
/// Not for calling. It catches a call that fits no other overload, so that the compiler prints one
/// message that says what to change.
template <class Later = void>
detail::any_result post_after(TINE_ANY_OTHER_CALL) {
  detail::explain_task_call<Later>();
  return {};
}

/// @private
/// Not for calling. It catches a call that fits no other overload, so that the compiler prints one
/// message that says what to change.
template <class Later = void>
detail::any_result post_every(TINE_ANY_OTHER_CALL) {
  static_assert(detail::is_never<Later>,
                "tine: post_every takes a tag or an executor, a period, and a callable that can be "
                "called with lvalue copies of these arguments.");
  return {};
}

}  // namespace tine
