#pragma once

// Coroutines. Below C++20 this header is empty.

#include <tine/detail/compiler.hpp>

#if defined(__cpp_impl_coroutine)

#include <coroutine>
#include <utility>

#include <tine/detail/coroutine_promise.hpp>
#include <tine/future.hpp>
#include <tine/submit.hpp>

namespace tine {

/// A coroutine that returns T. It starts when it is awaited, or passed to spawn or sync_wait, each
/// of which consumes it. Awaiting it runs it on the same thread, and the awaiter goes on wherever
/// it ends. Dropping one that has not started destroys its parameters.
template <class T = void>
class [[nodiscard]] task {
 public:
  using promise_type = detail::coroutine_promise<T>;

  task() noexcept = default;
  task(task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  task& operator=(task&& other) noexcept {
    task replaced(std::move(other));
    std::swap(frame_, replaced.frame_);
    return *this;
  }
  ~task() {
    if (frame_) {
      detail::destroy_frame(frame_);
    }
  }

  /// False once it has been consumed or moved from. Using it then throws std::future_error.
  [[nodiscard]] bool valid() const noexcept { return static_cast<bool>(frame_); }

  detail::coroutine_awaiter<T> operator co_await() {
    return detail::coroutine_awaiter<T>(std::move(*this));
  }

 private:
  friend promise_type;

  explicit task(std::coroutine_handle<promise_type> frame) noexcept : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

/// Consumes a future, as get() does, but suspends instead of blocking.
///
/// The coroutine resumes on the executor it was running on; if on none, where an untagged `then`
/// would run. If that executor has shut down, it resumes on the thread that learns so, and throws.
template <class T>
detail::future_awaiter<T> operator co_await(future<T>& awaited) noexcept {
  return detail::future_awaiter<T>(std::move(awaited));
}

template <class T>
detail::future_awaiter<T> operator co_await(future<T>&& awaited) noexcept {
  return detail::future_awaiter<T>(std::move(awaited));
}

/// Waits for a copy of a shared_future's result, and leaves it valid.
template <class T>
detail::future_awaiter<T> operator co_await(const shared_future<T>& awaited) {
  return detail::future_awaiter<T>(awaited.to_future());
}

/// `co_await tine::resume_on(tine::io)` queues the rest of the coroutine on a tag or an executor,
/// past any queue_capacity. It throws rejected_execution if the executor has shut down, and
/// task_cancelled, on the thread that calls shutdown_now, if that finds it queued.
///
/// With a task_queue it waits for a place there, and keeps that until it ends or calls this again.
/// The coroutines that it awaits share the place, and one that awaits it does not.
template <class Target, class = detail::if_target<Target>>
[[nodiscard]] auto resume_on(Target&& target) {
  return detail::awaiter_for(detail::resolve(target));
}

/// `co_await tine::this_cancel_token` gives the cancel_token of the running coroutine, and does not
/// suspend. Cancelling the coroutine's future sets it, and so does shutdown_now().
inline constexpr detail::this_cancel_token_t this_cancel_token{};

/// Starts a coroutine on `target`, and returns its future. It is queued and refused as by
/// tine::submit. Cancelling the future keeps it from starting; once it has, that cancels each
/// future that it waits for.
template <class Target, class T, class = detail::if_target<Target>>
future<T> spawn(Target&& target, task<T> work) {
  return detail::coroutine_promise<T>::start(std::move(work), detail::resolve(target));
}

/// Starts a coroutine on `compute`.
template <class T>
future<T> spawn(task<T> work) {
  return tine::spawn(compute, std::move(work));
}

/// Runs a coroutine on this thread until it first suspends, then waits for it as future::get does.
template <class T>
T sync_wait(task<T> work) {
  const detail::context_snapshot callers;
  const detail::context_scope restored_afterwards(callers);
  return detail::coroutine_promise<T>::start(std::move(work), {}).get();
}

}  // namespace tine

#endif
