#pragma once

/// @file
/// tine::compat::FutureTask, a task that is its own future.

#include <optional>
#include <type_traits>
#include <utility>

#include <tine/compat/ForkJoinTask.hpp>
#include <tine/detail/unwinding.hpp>

namespace tine::compat {
namespace detail {

/// Wakes the threads that wait for an ended task, ahead of a hook that may be slow.
TINE_API void wake_joiners(ForkJoinTask<>& ended) noexcept;

}  // namespace detail

/// A callable together with the future for its result. Its Ref is a Runnable, so a Thread or any
/// executor can run it:
///
///     auto task = make<FutureTask<int>>([] { return 42; });
///     make<Thread>(task)->start();
///     int answer = task->get();
///
/// Only the first call of `run()` does anything, and the callable is destroyed when the task ends.
/// Unlike Java's, it is also a ForkJoinTask, from which it has `get()`, `isDone()` and the other
/// members of a future. `cancel(true)` interrupts the thread that is running it, and only the call
/// that cancels it returns true.
template <class V>
class FutureTask : public detail::adapted<V> {
 public:
  /// Creates a task that calls `callable` when it is run. Throws NullPointerException if `callable`
  /// is null.
  template <class Fn, class = detail::result_of<Fn>>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): it takes only callables
  explicit FutureTask(Fn&& callable)
      : detail::adapted<V>(detail::adapter_kind::future_task,
                           {detail::to_function<V>(std::forward<Fn>(callable)), true}) {}

  /// Creates a task that calls `action` when it is run, and then has `result` as its result. Throws
  /// NullPointerException if `action` is null.
  template <class Fn, class = detail::result_of<Fn>>
  FutureTask(Fn&& action, V result)
      : detail::adapted<V>(detail::adapter_kind::future_task,
                           detail::body_of(std::forward<Fn>(action), std::move(result))) {
    this->watch_for_end();
  }

 protected:
  /// Creates the task behind ExecutorService::submit(). It is for tine's own use: such a task calls
  /// none of done(), set() and setException().
  FutureTask(detail::adapter_kind kind, detail::task_body<V> body)
      : detail::adapted<V>(kind, std::move(body)), may_have_hooks_(false) {}

  /// A hook that is called by the thread that ends the task, whether by a result, an exception or a
  /// cancellation. Unlike in Java, an exception from it goes to the handler of
  /// tine::set_exception_handler().
  virtual void done() {}

  /// Ends the task with `value` as its result, unless it has ended already. `run()` calls it with
  /// what the callable returned.
  virtual void set(V value) {
    const Ref<FutureTask> alive(this);
    this->complete(std::move(value));
  }

  /// Ends the task with the exception `error`, unless it has ended already. `run()` calls it with
  /// what the callable threw.
  virtual void setException(Throwable error) {
    const Ref<FutureTask> alive(this);
    this->completeExceptionally(std::move(error));
  }

  /// Calls the callable, discards its result and leaves the task unfinished, so that it can run
  /// again. Returns false if the callable did not run or threw, or if the task has been cancelled.
  bool runAndReset() { return this->run_and_reset(); }

 private:
  using run_purpose = detail::adapter::run_purpose;

  void keep_result(V& value) final {
    if (may_have_hooks_) {
      computed_.emplace(std::move(value));
    } else {
      detail::adapted<V>::keep_result(value);
    }
  }

  // With hooks, a run for the result returns false, so that only they end the task.
  bool try_run(run_purpose purpose) final {
    if (!may_have_hooks_) {
      return detail::adapter::try_run(purpose);
    }
    bool has_run = false;
    detail::held_error failure;
    TINE_TRY { has_run = detail::adapter::try_run(purpose); }
    TINE_CATCH_ALL {
      detail::core::rethrow_if_thread_is_ending();
      failure.value = detail::core::caught_exception();
    }
    if (failure.value) {  // Outside the handler, so that a held_error lets go last.
      setException(failure.value);
    } else if (has_run && purpose == run_purpose::for_result && computed_) {
      V value = std::move(*computed_);
      computed_.reset();
      set(std::move(value));
    }
    return has_run && purpose == run_purpose::one_of_many;
  }

  void on_end() noexcept final {
    detail::adapter::on_end();
    if (may_have_hooks_) {
      detail::wake_joiners(*this);
      TINE_TRY { done(); }
      TINE_CATCH_ALL { detail::core::report_caught_exception(); }
    }
  }

  const bool may_have_hooks_ = true;
  std::optional<V> computed_;  // On its way from the body to set(), on the thread that runs it.
};

}  // namespace tine::compat
