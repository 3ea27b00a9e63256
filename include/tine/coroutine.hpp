#pragma once

/// @file
/// tine::task, the coroutine type, and the ways to start and to await one. Below C++20 this header
/// is empty.

#include <tine/detail/compiler.hpp>

#if defined(__cpp_impl_coroutine)

#include <coroutine>
#include <utility>

#include <tine/detail/coroutine_promise.hpp>
#include <tine/future.hpp>
#include <tine/submit.hpp>

namespace tine {

/// The return type of a coroutine whose result is a `T`. It is move-only.
///
/// The coroutine starts only when the task is awaited, or passed to spawn or sync_wait, each of
/// which consumes it. Dropping a task that has not started destroys the coroutine's parameters.
template <class T = void>
class [[nodiscard]] task {
 public:
  /// The promise type that the compiler looks up to build the coroutine. Do not use it directly.
  using promise_type = detail::coroutine_promise<T>;

  /// Makes a task that holds no coroutine, and so is not valid.
  task() noexcept = default;

  /// Takes the coroutine of `other`, which is then not valid.
  task(task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}

  /// Destroys the unstarted coroutine that this task holds, if any, and takes that of `other`.
  task& operator=(task&& other) noexcept {
    task replaced(std::move(other));
    std::swap(frame_, replaced.frame_);
    return *this;
  }

  /// Destroys the coroutine and its parameters without running it, unless the task has been
  /// consumed.
  ~task() {
    if (frame_) {
      detail::destroy_frame(frame_);
    }
  }

  /// Returns whether this task holds a coroutine. It holds none once it has been consumed or moved
  /// from, and using it then throws std::future_error.
  [[nodiscard]] bool valid() const noexcept { return static_cast<bool>(frame_); }

  /// Consumes this task, runs its coroutine on the awaiting thread, and gives its result or throws
  /// its exception.
  ///
  /// The awaiting coroutine goes on wherever this one ends, which may be on another executor.
  /// Throws std::future_error if the task is not valid.
  detail::coroutine_awaiter<T> operator co_await() {
    return detail::coroutine_awaiter<T>(std::move(*this));
  }

 private:
  friend promise_type;

  explicit task(std::coroutine_handle<promise_type> frame) noexcept : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

/// Suspends the coroutine until the future `awaited` is ready, and then gives its value or throws
/// what future::get would. It consumes the future, although that is not an rvalue.
///
/// The coroutine resumes on the executor that it was running on; if it was on none, it resumes
/// where a `then` without a target would run. If that executor has shut down or is gone, it resumes
/// on the thread that finds this out, and the `co_await` throws rejected_execution.
template <class T>
detail::future_awaiter<T> operator co_await(future<T>& awaited) noexcept {
  return detail::future_awaiter<T>(std::move(awaited));
}

/// Suspends the coroutine until the future `awaited` is ready, and then gives its value or throws
/// what future::get would. It consumes the future.
///
/// The coroutine resumes on the executor that it was running on; if it was on none, it resumes
/// where a `then` without a target would run. If that executor has shut down or is gone, it resumes
/// on the thread that finds this out, and the `co_await` throws rejected_execution.
template <class T>
detail::future_awaiter<T> operator co_await(future<T>&& awaited) noexcept {
  return detail::future_awaiter<T>(std::move(awaited));
}

/// Suspends the coroutine until the shared_future `awaited` is ready, and then gives a copy of its
/// value or throws its exception. `awaited` stays valid.
///
/// The coroutine resumes on the executor that it was running on; if it was on none, it resumes
/// where a `then` without a target would run. If that executor has shut down or is gone, it resumes
/// on the thread that finds this out, and the `co_await` throws rejected_execution.
template <class T>
detail::future_awaiter<T> operator co_await(const shared_future<T>& awaited) {
  return detail::future_awaiter<T>(awaited.to_future());
}

/// Moves the awaiting coroutine to `target`, as in `co_await tine::resume_on(tine::io)`.
///
/// `target` is a tag, an executor or a task_queue. The rest of the coroutine is queued there even
/// if the queue is full. The `co_await` throws rejected_execution if the executor has shut down. If
/// executor::shutdown_now finds the coroutine queued, it throws task_cancelled, on the thread that
/// made that call.
///
/// On a task_queue, the coroutine waits for its turn, and then counts against the queue's limit
/// until it ends or calls resume_on again. The coroutines that it awaits do not count again, and
/// one that awaits it goes on outside the queue.
template <class Target, class = detail::if_target<Target>>
[[nodiscard]] auto resume_on(Target&& target) {
  return detail::awaiter_for(detail::resolve(target));
}

/// `co_await tine::this_cancel_token` gives the cancel_token of the running coroutine, and does not
/// suspend. Cancelling the coroutine's future sets it, and so does shutdown_now().
inline constexpr detail::this_cancel_token_t this_cancel_token{};

/// Queues the coroutine `work` to start on `target`, and returns a future of its result.
///
/// `target` is a tag, an executor or a task_queue. Cancelling the future keeps the coroutine from
/// starting; once it has started, that cancels each future that it waits for.
///
/// Throws rejected_execution if the executor has shut down, is full or was inherited through
/// `fork()`, std::system_error if it has no thread and cannot start one, and std::invalid_argument
/// for an unknown tag or a bad `TINE_` variable. Throws std::future_error if `work` is not valid.
template <class Target, class T, class = detail::if_target<Target>>
future<T> spawn(Target&& target, task<T> work) {
  return detail::coroutine_promise<T>::start(std::move(work), detail::resolve(target));
}

/// Queues the coroutine `work` to start on `compute`, and returns a future of its result.
///
/// Cancelling the future keeps the coroutine from starting; once it has started, that cancels each
/// future that it waits for.
///
/// Throws rejected_execution if the executor has shut down, is full or was inherited through
/// `fork()`, std::system_error if it has no thread and cannot start one, and std::invalid_argument
/// for an unknown tag or a bad `TINE_` variable. Throws std::future_error if `work` is not valid.
template <class T>
future<T> spawn(task<T> work) {
  return tine::spawn(compute, std::move(work));
}

/// Runs the coroutine `work` on this thread until it first suspends, and then blocks until it has
/// ended.
///
/// It returns the coroutine's result, or throws its exception. The wait is that of future::get, so
/// on an executor a spare thread may stand in for this one. Throws std::future_error if `work` is
/// not valid.
template <class T>
T sync_wait(task<T> work) {
  const detail::context_snapshot callers;
  const detail::context_scope restored_afterwards(callers);
  return detail::coroutine_promise<T>::start(std::move(work), {}).get();
}

}  // namespace tine

#endif
