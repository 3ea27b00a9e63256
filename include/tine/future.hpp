#pragma once

/// @file
/// tine::future, the result of a task, and the functions that make a future that is ready already.

#include <chrono>
#include <exception>
#include <future>
#include <memory>
#include <type_traits>
#include <utility>

#include <tine/detail/continuation.hpp>
#include <tine/detail/future_state.hpp>
#include <tine/detail/misuse.hpp>
#include <tine/detail/timeout.hpp>
#include <tine/detail/unwinding.hpp>
#include <tine/errors.hpp>
#include <tine/registry.hpp>
#include <tine/timer_clock.hpp>

namespace tine {

template <class T>
class shared_future;

/// The result of a task, as tine::submit returns it. It is move-only.
///
/// Destroying a future neither waits nor cancels: the task still runs, and an exception from it
/// goes to the exception handler (see set_exception_handler). An executor's thread may wait for a
/// future, because a spare thread stands in for it meanwhile.
///
/// A future serves one thread at a time, except that cancel() may be called while another thread is
/// in wait(). Every member but valid() throws std::future_error if the future is not valid. A wait
/// from inside the future's own task, continuation or coroutine throws std::system_error
/// (`resource_deadlock_would_occur`), and leaves the future valid.
template <class T>
class future {
 public:
  /// Makes a future that has no task, and so is not valid.
  future() noexcept = default;

  /// For tine's own use: wraps the state of a task. To make a future by hand, use promise or
  /// make_ready_future.
  explicit future(detail::future_handle<T> state) noexcept : state_(std::move(state)) {}

  /// Returns whether this future refers to a result. It does not once get(), then() or share() has
  /// consumed it, after a move, or if it was default-constructed.
  [[nodiscard]] bool valid() const noexcept { return state_ != nullptr; }

  /// Blocks as wait() does, consumes this future, and returns the task's value or throws its
  /// exception. The task's callable and arguments have been destroyed by then.
  ///
  /// If there is no such result, it throws task_cancelled for a cancelled task, deadline_exceeded
  /// for one that missed its deadline, rejected_execution for a continuation that its executor
  /// refused, and std::future_error for a dropped promise or a task that ended its thread.
  ///
  /// Throws std::future_error if this future is not valid, or if the caller is the child of a
  /// `fork()` and the task is the parent's. Throws std::system_error if it is called from the
  /// future's own task.
  T get() {
    wait();
    const auto consumed = std::move(state_);
    return static_cast<T>(consumed->result().take());
  }

  /// Blocks until the task has ended, and leaves this future valid.
  ///
  /// If the caller is a worker of the task's own work_stealing_pool and the task has not started,
  /// the caller may run that task itself. It never runs any other.
  ///
  /// Throws std::future_error if this future is not valid, or if the caller is the child of a
  /// `fork()` and the task is the parent's. Throws std::system_error if it is called from the
  /// future's own task.
  void wait() const {
    if (!is_ready()) {
      detail::wait_for_result(*state_);
    }
  }

  /// Blocks until the task has ended or `timeout` has passed, and returns
  /// `std::future_status::ready` or `std::future_status::timeout`.
  ///
  /// The caller runs no task meanwhile, and a timeout does not cancel the task. Throws
  /// std::future_error if this future is not valid. From the future's own task it throws
  /// std::system_error, unless `timeout` is zero.
  template <class Rep, class Period>
  std::future_status wait_for(std::chrono::duration<Rep, Period> timeout) const {
    const bool ready =
        is_ready() || detail::wait_for_result(*state_, detail::clamp_timeout(timeout));
    return ready ? std::future_status::ready : std::future_status::timeout;
  }

  /// Blocks until the task has ended or `deadline` has come, and returns
  /// `std::future_status::ready` or `std::future_status::timeout`.
  ///
  /// The caller runs no task meanwhile, and a timeout does not cancel the task. Throws
  /// std::future_error if this future is not valid. From the future's own task it throws
  /// std::system_error, unless `deadline` has passed.
  template <class Clock, class Duration>
  std::future_status wait_until(std::chrono::time_point<Clock, Duration> deadline) const {
    if (detail::is_simulating()) {  // `Clock` may not follow the virtual time.
      return wait_for(detail::due_time(deadline) - detail::timer_now());
    }
    // In floating point, so that time_point::max() cannot overflow.
    using seconds = std::chrono::duration<long double>;
    while (!is_ready()) {
      const seconds left =
          seconds(deadline.time_since_epoch()) - seconds(Clock::now().time_since_epoch());
      if (left <= seconds::zero()) {
        return std::future_status::timeout;
      }
      detail::wait_for_result(*state_, detail::clamp_timeout(left));
    }
    return std::future_status::ready;
  }

  /// Returns whether the task has ended, so that get() would not wait. Throws std::future_error if
  /// this future is not valid.
  [[nodiscard]] bool is_ready() const { return checked_state().state.is_done(); }

  /// Asks the task to stop, and returns true if this call kept it from starting. It does not wait.
  ///
  /// If it returns true, the task's callable and arguments have been destroyed, its room in the
  /// queue is free, and get() throws task_cancelled. A running task sees the request through its
  /// cancel_token, and its result stands. The request also goes to the futures that this one was
  /// made from, by then() or when_all for example.
  ///
  /// The destructors and any stop callbacks run on the calling thread. Another thread may be in
  /// wait() meanwhile. Throws std::future_error if this future is not valid.
  bool cancel() { return detail::cancel(checked_state()); }

  /// Consumes this future, and returns a future of `fn`, which is queued on the executor of this
  /// future's task once this future is ready.
  ///
  /// `fn` takes the value, or nothing if `T` is void; an exception then skips `fn` and passes on to
  /// the new future. Or `fn` takes the ready `future<T>`, and always runs. If `fn` returns a
  /// future, the new future has that one's result.
  ///
  /// `fn` never runs inside this call, and a full queue does not refuse it. If its executor refuses
  /// it or is gone, the new future throws rejected_execution. Throws std::future_error if this
  /// future is not valid.
  template <class Fn>
  detail::then_result<Fn, T> then(Fn&& fn) {
    return detail::continue_with({}, *this, std::forward<Fn>(fn));
  }

  /// Consumes this future, and returns a future of `fn`, which is queued on `target` once this
  /// future is ready.
  ///
  /// `target` is a tag, an executor or a task_queue. `fn` takes the value, or nothing if `T` is
  /// void; an exception then skips `fn` and passes on to the new future. Or `fn` takes the ready
  /// `future<T>`, and always runs. If `fn` returns a future, the new future has that one's result.
  ///
  /// `fn` never runs inside this call, and a full queue does not refuse it. If its executor refuses
  /// it or is gone, the new future throws rejected_execution. Throws std::future_error if this
  /// future is not valid. Throws std::invalid_argument for an unknown tag.
  template <class Target, class Fn, class = detail::if_target<Target>>
  detail::then_result<Fn, T> then(Target&& target, Fn&& fn) {
    return detail::continue_with(detail::resolve(target), *this, std::forward<Fn>(fn));
  }

  /// Consumes this future, and returns a shared_future, which can be copied and waited for by
  /// several callers. Include `<tine/shared_future.hpp>` to use it.
  shared_future<T> share() { return shared_future<T>(std::move(*this)); }

  /// @private
  /// Not for calling. It catches a call that fits no other overload, so that the compiler prints
  /// one message that says what to change.
  template <class Later = void>
  detail::any_result then(TINE_ANY_OTHER_CALL) {
    static_assert(detail::is_never<Later>,
                  "tine: the callable of then must take this future's value (nothing for void), or "
                  "else the future itself. A tag or an executor comes before it.");
    return {};
  }

 private:
  friend struct detail::future_access;

  [[nodiscard]] detail::future_state<T>& checked_state() const {
    if (!valid()) {
      detail::throw_future_error(std::future_errc::no_state);
    }
    return *state_;
  }

  detail::future_handle<T> state_;
};

/// Returns a future that is ready already, and holds `value`. A `then` without a target on it runs
/// on `compute`.
template <class T>
future<std::decay_t<T>> make_ready_future(T&& value) {
  using result = std::decay_t<T>;
  return future<result>(
      detail::make_ended<result>([&]() -> result { return std::forward<T>(value); }));
}

/// Returns a `future<void>` that is ready already. A `then` without a target on it runs on
/// `compute`.
inline future<void> make_ready_future() {
  return future<void>(detail::make_ended<void>([] {}));
}

/// Returns a future that is ready already, and whose `get` throws `error`. Throws
/// std::invalid_argument if `error` is null.
template <class T = void>
future<T> make_failed_future(std::exception_ptr error) {
  if (error == nullptr) {
    detail::throw_invalid_argument("tine: make_failed_future needs an exception");
  }
  detail::future_handle<T> made(new detail::promised_state<T>());
  made->result().fail(std::move(error));
  made->end_unshared();
  return future<T>(std::move(made));
}

}  // namespace tine
