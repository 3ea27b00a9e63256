#pragma once

/// @file
/// tine::submit and tine::submit_with_deadline, which start a task and return its future.

#include <chrono>
#include <exception>
#include <type_traits>
#include <utility>

#include <tine/cancel_token.hpp>
#include <tine/detail/block_pool.hpp>
#include <tine/detail/bound_call.hpp>
#include <tine/detail/future_state.hpp>
#include <tine/detail/misuse.hpp>
#include <tine/detail/running_task.hpp>
#include <tine/detail/unwinding.hpp>
#include <tine/future.hpp>
#include <tine/registry.hpp>
#include <tine/timer_clock.hpp>

namespace tine {
namespace detail {

template <class T>
class expiring_state : public future_state<T> {
 public:
  [[nodiscard]] bool is_overdue() const noexcept final { return timer_now() >= deadline; }

  std::chrono::steady_clock::time_point deadline;

 protected:
  expiring_state(task_kind made_as, block_kind block) noexcept : future_state<T>(made_as, block) {
    this->has_deadline = true;
  }
  ~expiring_state() = default;
};

template <class Call, class State>
class submitted_task final : public State, public pooled<submitted_task<Call, State>> {
 public:
  template <class... Parts>
  explicit submitted_task(task_kind made_as, Parts&&... parts)
      : State(made_as, block_kind_of<submitted_task>) {
    call_.construct(std::in_place, std::forward<Parts>(parts)...);
    this->retain_unshared();
  }

  void run_scheduled() override {
    const running_task running(*this);
    const scope_exit destroy([this] { call_.destroy(); });
    this->result().capture(call_.get());
  }

  void cancel(std::exception_ptr reason) noexcept override {
    const running_task running(*this);
    this->set_cancelled(std::move(reason));
    call_.destroy();
  }

 private:
  manual_lifetime<Call> call_;
};

template <class Fn, class... Args>
cancel_token token_for() {
  return takes_token<Fn, Args...> ? make_cancel_token() : cancel_token();
}

/// A task with two references: the handle's, and one to be enqueued.
template <template <class> class State = future_state, class Fn, class... Args>
auto make_submitted(task_kind kind, [[maybe_unused]] const cancel_token& token, Fn&& fn,
                    Args&&... args) {
  using result = cancellable_result<Fn, Args...>;
  if constexpr (takes_token<Fn, Args...>) {
    return future_handle<result>(
        new submitted_task<bound_call_for<Fn, cancel_token, Args...>, State<result>>(
            kind, std::forward<Fn>(fn), token, std::forward<Args>(args)...));
  } else {
    return future_handle<result>(new submitted_task<bound_call_for<Fn, Args...>, State<result>>(
        kind, std::forward<Fn>(fn), std::forward<Args>(args)...));
  }
}

/// As enqueue(), for a task that has a token or a deadline, or goes to a queue.
TINE_API void enqueue_guarded(
    destination target, future_base* work, const cancel_token& token,
    std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max());

template <class Fn, class... Args>
future<cancellable_result<Fn, Args...>> submit_before(destination chosen,
                                                      clock::time_point deadline, Fn&& fn,
                                                      Args&&... args) {
  check_kept<Fn, Args...>();
  if constexpr (can_keep<Fn, Args...>) {
    using result = cancellable_result<Fn, Args...>;
    const cancel_token token = token_for<Fn, Args...>();
    auto work = detail::make_submitted<expiring_state>(
        chosen.kind_of_submission(), token, std::forward<Fn>(fn), std::forward<Args>(args)...);
    static_cast<expiring_state<result>&>(*work).deadline = deadline;
    enqueue_guarded(chosen, work.get(), token, deadline);
    return future<result>(std::move(work));
  } else {
    return {};
  }
}

}  // namespace detail

/// Queues `fn(args...)` to run on `target`, and returns a future of its result.
///
/// `target` is a tag, an executor or a task_queue. `fn` and `args` are copied or moved on the
/// calling thread, as by std::async; pass a reference with std::ref. `fn` may take a cancel_token
/// or a std::stop_token before its other arguments.
///
/// Throws rejected_execution if the executor has shut down, is full or was inherited through
/// `fork()`, std::system_error if it has no thread and cannot start one, and std::invalid_argument
/// for an unknown tag or a bad `TINE_` variable. With a full queue, executor_options::when_full can
/// make the caller wait for room, or run `fn` itself.
///
///   tine::future<Row> row = tine::submit(tine::io, fetch_row, id);
template <class Target, class Fn, class... Args, class = detail::if_target<Target>>
future<detail::cancellable_result<Fn, Args...>> submit(Target&& target, Fn&& fn, Args&&... args) {
  detail::check_kept<Fn, Args...>();
  if constexpr (detail::can_keep<Fn, Args...>) {
    const detail::destination chosen = detail::resolve(target);
    const cancel_token token = detail::token_for<Fn, Args...>();
    auto work = detail::make_submitted(chosen.kind_of_submission(), token, std::forward<Fn>(fn),
                                       std::forward<Args>(args)...);
    if (detail::takes_token<Fn, Args...> || chosen.queue != nullptr) {
      detail::enqueue_guarded(chosen, work.get(), token);
    } else {
      detail::enqueue(*chosen.pool, work.get());
    }
    return future<detail::cancellable_result<Fn, Args...>>(std::move(work));
  } else {
    return {};
  }
}

/// Queues `fn(args...)` to run on `compute`, and returns a future of its result.
///
/// `fn` and `args` are copied or moved on the calling thread, as by std::async; pass a reference
/// with std::ref. `fn` may take a cancel_token or a std::stop_token before its other arguments.
///
/// Throws rejected_execution if the executor has shut down, is full or was inherited through
/// `fork()`, std::system_error if it has no thread and cannot start one, and std::invalid_argument
/// for an unknown tag or a bad `TINE_` variable. With a full queue, executor_options::when_full can
/// make the caller wait for room, or run `fn` itself.
template <class Fn, class... Args>
future<detail::cancellable_result<Fn, Args...>> submit(Fn&& fn, Args&&... args) {
  return tine::submit(compute, std::forward<Fn>(fn), std::forward<Args>(args)...);
}

/// Queues `fn(args...)` to start on `target` before `deadline`, a time of
/// std::chrono::steady_clock, and returns a future of its result.
///
/// A task that has not started by then never runs: it leaves the queue at the deadline, however
/// busy the executor is, and its future throws deadline_exceeded. A task that has started in time
/// is left to finish.
///
/// `target` is a tag, an executor or a task_queue. `fn` and `args` are copied or moved on the
/// calling thread, as by std::async; pass a reference with std::ref. `fn` may take a cancel_token
/// or a std::stop_token before its other arguments.
///
/// Throws rejected_execution if the executor has shut down, is full or was inherited through
/// `fork()`, std::system_error if it has no thread and cannot start one, and std::invalid_argument
/// for an unknown tag or a bad `TINE_` variable. With a full queue, executor_options::when_full can
/// make the caller wait for room, or run `fn` itself.
template <class Target, class Fn, class... Args, class = detail::if_target<Target>>
future<detail::cancellable_result<Fn, Args...>> submit_with_deadline(
    Target&& target, std::chrono::steady_clock::time_point deadline, Fn&& fn, Args&&... args) {
  return detail::submit_before(detail::resolve(target), detail::due_time(deadline),
                               std::forward<Fn>(fn), std::forward<Args>(args)...);
}

/// Queues `fn(args...)` to start on `target` before `deadline`, a time of tine::timer_clock, and
/// returns a future of its result.
///
/// A task that has not started by then never runs: it leaves the queue at the deadline, however
/// busy the executor is, and its future throws deadline_exceeded. A task that has started in time
/// is left to finish.
///
/// `target` is a tag, an executor or a task_queue. `fn` and `args` are copied or moved on the
/// calling thread, as by std::async; pass a reference with std::ref. `fn` may take a cancel_token
/// or a std::stop_token before its other arguments.
///
/// Throws rejected_execution if the executor has shut down, is full or was inherited through
/// `fork()`, std::system_error if it has no thread and cannot start one, and std::invalid_argument
/// for an unknown tag or a bad `TINE_` variable. With a full queue, executor_options::when_full can
/// make the caller wait for room, or run `fn` itself.
template <class Target, class Fn, class... Args, class = detail::if_target<Target>, class Duration>
future<detail::cancellable_result<Fn, Args...>> submit_with_deadline(
    Target&& target, std::chrono::time_point<timer_clock, Duration> deadline, Fn&& fn,
    Args&&... args) {
  return detail::submit_before(detail::resolve(target), detail::due_time(deadline),
                               std::forward<Fn>(fn), std::forward<Args>(args)...);
}

/// @private
/// Not for calling. It catches a call that fits no other overload, so that the compiler prints one
/// message that says what to change.
template <class Later = void>
detail::any_result submit(TINE_ANY_OTHER_CALL) {
  detail::explain_task_call<Later>();
  return {};
}

/// @private
/// Not for calling. It catches a call that fits no other overload, so that the compiler prints one
/// message that says what to change.
template <class Later = void>
detail::any_result submit_with_deadline(TINE_ANY_OTHER_CALL) {
  detail::explain_task_call<Later>();
  return {};
}

}  // namespace tine
