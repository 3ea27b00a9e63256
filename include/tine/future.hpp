#pragma once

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

/// The result of tine::submit. It is move-only, and its destructor does not wait: the task still
/// runs, and an exception from it goes to the exception handler.
///
/// Waiting on an executor's thread is safe: a spare takes that thread's place. Every member but
/// valid() throws std::future_error if the future is not valid. A wait from inside the future's own
/// task, continuation or coroutine throws std::system_error (resource_deadlock_would_occur), and
/// leaves the future valid.
template <class T>
class future {
 public:
  future() noexcept = default;
  explicit future(detail::future_handle<T> state) noexcept : state_(std::move(state)) {}

  /// False after get(), after a move, and for a default-constructed future.
  [[nodiscard]] bool valid() const noexcept { return state_ != nullptr; }

  /// Waits as wait() does, then returns the task's value or throws its exception. The task's
  /// callable and arguments have been destroyed by then.
  T get() {
    wait();
    const auto consumed = std::move(state_);
    return static_cast<T>(consumed->result().take());
  }

  /// Returns when the task has ended. A worker of the task's own stealing pool runs the task
  /// itself if it has not started. No other task is ever run.
  void wait() const {
    if (!is_ready()) {
      detail::wait_for_result(*state_);
    }
  }

  /// Waits no longer than `timeout`, and runs nothing meanwhile.
  template <class Rep, class Period>
  std::future_status wait_for(std::chrono::duration<Rep, Period> timeout) const {
    const bool ready =
        is_ready() || detail::wait_for_result(*state_, detail::clamp_timeout(timeout));
    return ready ? std::future_status::ready : std::future_status::timeout;
  }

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

  /// Whether the task has ended, so that get() would not wait.
  [[nodiscard]] bool is_ready() const { return checked_state().state.is_done(); }

  /// True if this call kept the task from starting. Its callable and arguments have then been
  /// destroyed, its place in the queue is free, and get() throws task_cancelled. A running task
  /// sees the request through its cancel_token, and its result stands. The request also goes to the
  /// futures that this one was made from. Does not wait. Another thread may be in wait() meanwhile.
  bool cancel() { return detail::cancel(checked_state()); }

  /// Consumes this future, and returns one for `fn`, which is queued when this one is ready.
  ///
  /// `fn` takes the value, or nothing for void; an exception then skips it and passes on. Or it
  /// takes the ready future<T>, and always runs. If it returns a future, the result is that
  /// future's. It runs on the executor of this future's task, past any queue_capacity, and never
  /// inside this call. If that executor refuses it or is gone, the result is rejected_execution.
  template <class Fn>
  detail::then_result<Fn, T> then(Fn&& fn) {
    return detail::continue_with({}, *this, std::forward<Fn>(fn));
  }

  /// The same, with `fn` queued on `target`: a tag, an executor or a queue.
  template <class Target, class Fn, class = detail::if_target<Target>>
  detail::then_result<Fn, T> then(Target&& target, Fn&& fn) {
    return detail::continue_with(detail::resolve(target), *this, std::forward<Fn>(fn));
  }

  /// Consumes this future, and returns one that can be copied, and awaited by several. It needs
  /// <tine/shared_future.hpp>.
  shared_future<T> share() { return shared_future<T>(std::move(*this)); }

  /// Says what is wrong with a call that fits no other overload.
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

/// A future that has `value` already. An untagged `then` on it runs on `compute`.
template <class T>
future<std::decay_t<T>> make_ready_future(T&& value) {
  using result = std::decay_t<T>;
  return future<result>(
      detail::make_ended<result>([&]() -> result { return std::forward<T>(value); }));
}

/// A future<void> that is ready already.
inline future<void> make_ready_future() {
  return future<void>(detail::make_ended<void>([] {}));
}

/// A future that throws `error`. Throws std::invalid_argument if `error` is null.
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
