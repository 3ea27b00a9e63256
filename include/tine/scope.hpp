#pragma once

/// @file
/// tine::scope, which owns the tasks and coroutines that it starts.

#include <cstddef>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include <tine/coroutine.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/scope_child.hpp>
#include <tine/future.hpp>
#include <tine/submit.hpp>

namespace tine {
namespace detail {

/// `announce` is given the task before it can start.
template <class Announce, class... Parts>
auto submit_child(destination target, Announce announce, Parts&&... parts) {
  check_kept<Parts...>();
  const cancel_token token = token_for<Parts...>();
  auto work = make_submitted(target.kind_of_submission(), token, std::forward<Parts>(parts)...);
  announce(*work);
  enqueue_guarded(target, work.get(), token);
  return work;
}

/// How a scope starts a callable that returns `Result`.
template <class Result>
struct scope_start {
  using value_type = Result;

  template <class Announce, class... Parts>
  static future<Result> on(destination target, Announce announce, Parts&&... parts) {
    return future<Result>(submit_child(target, announce, std::forward<Parts>(parts)...));
  }
};

template <class T>
struct scope_start<future<T>> {
  using value_type = T;

  template <class Announce, class... Parts>
  static future<T> on(destination target, Announce announce, Parts&&... parts) {
    // The call ends before the child does, and its address must not go to another task meanwhile.
    const auto announce_and_keep = [&announce](future_base& call) { announce(call, share(call)); };
    return flattened<future<T>>::from(
        [&] { return submit_child(target, announce_and_keep, std::forward<Parts>(parts)...); });
  }
};

#if defined(__cpp_impl_coroutine)
TINE_BEGIN_GENERIC_COROUTINE
template <class T>
struct scope_start<tine::task<T>> {
  using value_type = T;

  template <class Announce, class... Parts>
  static future<T> on(destination target, Announce announce, Parts&&... parts) {
    return coroutine_promise<T>::start(
        keep_and_await<std::decay_t<Parts>...>(std::forward<Parts>(parts)...), target, announce);
  }

 private:
  /// A coroutine that is a lambda refers to its captures, so this keeps them until it ends.
  template <class Fn, class... Args>
  static tine::task<T> keep_and_await(Fn fn, Args... args) {
    if constexpr (takes_token<Fn, Args...>) {
      cancel_token token = co_await this_cancel_token;
      co_return co_await std::invoke(std::move(fn), std::move(token), std::move(args)...);
    } else {
      co_return co_await std::invoke(std::move(fn), std::move(args)...);
    }
  }
};
TINE_END_GENERIC_COROUTINE
#endif

template <class Fn, class... Args>
using scope_start_for = scope_start<cancellable_result<Fn, Args...>>;

}  // namespace detail

/// Owns the work that it spawns, its children, so that none of them outlives the scope or fails
/// unseen. Every member is thread-safe, and a child may spawn more.
///
///   tine::scope requests;
///   requests.spawn(tine::compute, serve(request));
///   requests.join().get();
class TINE_API scope {
 public:
  /// Makes a scope with no children.
  scope();

  /// A scope cannot be copied or moved.
  scope(const scope&) = delete;

  /// A scope cannot be assigned to.
  scope& operator=(const scope&) = delete;

  /// Cancels the children, and blocks until they have ended; in a coroutine, await
  /// join_or_cancel() first. A child that destroys its own scope waits only for the others. A
  /// failure that nobody has taken goes to the exception handler.
  ~scope();

  /// Queues `fn(args...)` on `target` as a child of this scope, and returns a future of its result.
  ///
  /// `target` is a tag, an executor or a task_queue. `fn` and `args` are copied or moved on the
  /// calling thread, as by std::async; pass a reference with std::ref. `fn` may take a cancel_token
  /// or a std::stop_token before its other arguments. If `fn` returns a tine::task, the child is
  /// that coroutine, and `fn` is kept until it ends. If it returns a tine::future, the child lasts
  /// until that is ready. After cancel() nothing starts, and the future throws task_cancelled.
  ///
  /// Throws rejected_execution if the executor has shut down, is full or was inherited through
  /// `fork()`, std::system_error if it has no thread and cannot start one, and
  /// std::invalid_argument for an unknown tag or a bad `TINE_` variable.
  template <class Target, class Fn, class... Args, class = detail::if_target<Target>,
            class Start = detail::scope_start_for<Fn, Args...>>
  future<typename Start::value_type> spawn(Target&& target, Fn&& fn, Args&&... args) {
    return detail::scope_child<typename Start::value_type>::start(state_, [&](auto announce) {
      return Start::on(detail::resolve(target), announce, std::forward<Fn>(fn),
                       std::forward<Args>(args)...);
    });
  }

  /// Queues `fn(args...)` on `compute` as a child of this scope, and returns a future of its
  /// result.
  ///
  /// `fn` and `args` are copied or moved on the calling thread, as by std::async; pass a reference
  /// with std::ref. `fn` may take a cancel_token or a std::stop_token before its other arguments.
  /// If `fn` returns a tine::task, the child is that coroutine, and `fn` is kept until it ends. If
  /// it returns a tine::future, the child lasts until that is ready. After cancel() nothing starts,
  /// and the future throws task_cancelled.
  ///
  /// Throws rejected_execution if the executor has shut down, is full or was inherited through
  /// `fork()`, std::system_error if it has no thread and cannot start one, and
  /// std::invalid_argument for an unknown tag or a bad `TINE_` variable.
  template <class Fn, class... Args, class Start = detail::scope_start_for<Fn, Args...>>
  future<typename Start::value_type> spawn(Fn&& fn, Args&&... args) {
    return spawn(compute, std::forward<Fn>(fn), std::forward<Args>(args)...);
  }

#if defined(__cpp_impl_coroutine)
  /// Queues the coroutine `work` to start on `target` as a child of this scope, and returns a
  /// future of its result.
  ///
  /// `target` is a tag, an executor or a task_queue. After cancel() nothing starts, and the future
  /// throws task_cancelled.
  ///
  /// Throws rejected_execution if the executor has shut down, is full or was inherited through
  /// `fork()`, std::system_error if it has no thread and cannot start one, and
  /// std::invalid_argument for an unknown tag or a bad `TINE_` variable.
  template <class Target, class T, class = detail::if_target<Target>>
  future<T> spawn(Target&& target, task<T> work) {
    return detail::scope_child<T>::start(state_, [&](auto announce) {
      return detail::coroutine_promise<T>::start(std::move(work), detail::resolve(target),
                                                 announce);
    });
  }

  /// Queues the coroutine `work` to start on `compute` as a child of this scope, and returns a
  /// future of its result.
  ///
  /// After cancel() nothing starts, and the future throws task_cancelled.
  ///
  /// Throws rejected_execution if the executor has shut down, is full or was inherited through
  /// `fork()`, std::system_error if it has no thread and cannot start one, and
  /// std::invalid_argument for an unknown tag or a bad `TINE_` variable.
  template <class T>
  future<T> spawn(task<T> work) {
    return spawn(compute, std::move(work));
  }
#endif

  /// Cancels every child, as future::cancel does, and all that are spawned later. Does not wait.
  void cancel() noexcept;

  /// Whether cancel() has been called.
  [[nodiscard]] bool is_cancelled() const noexcept;

  /// Returns a future that is ready when no child is left. The call itself does not wait, and the
  /// scope stays usable.
  ///
  /// The future throws the first failure that nobody has taken from a child's future by then. A
  /// cancellation that was asked for is no failure, and a failure cancels no sibling. Cancelling
  /// this future ends only the wait. For a child the future could never be ready, so a call from
  /// one throws std::system_error.
  [[nodiscard]] future<void> join();

  /// Returns a future that is ready when no child is left, and whose cancellation cancels the whole
  /// scope.
  ///
  /// The future throws the first failure that nobody has taken from a child's future. After a
  /// cancellation it is still not ready until no child is left, and then throws task_cancelled
  /// unless a child has failed. A call from a child throws std::system_error.
  [[nodiscard]] future<void> join_or_cancel();

  /// How many children have not ended, at this moment.
  [[nodiscard]] std::size_t size() const noexcept;

 private:
  std::shared_ptr<detail::scope_state> state_;
};

}  // namespace tine
