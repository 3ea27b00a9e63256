#pragma once

#include <cstdint>
#include <utility>

#include <tine/compat/Future.hpp>
#include <tine/compat/detail/task_base.hpp>

namespace tine::compat {

/// A fork/join task with a result of type `V`. Most of its members are inherited from
/// `ForkJoinTask<>`. To write a task, derive from RecursiveTask, RecursiveAction or
/// CountedCompleter.
template <class V>
class ForkJoinTask : public Future<V>, public virtual ForkJoinTask<> {
 public:
  /// Queues this task to run in parallel, and returns without waiting. On a worker of any
  /// work-stealing pool, native ones included, it goes to that pool, and otherwise to the common
  /// pool. In a class template, write `this->fork()`.
  TINE_ALWAYS_INLINE Forked<ForkJoinTask> fork() {
    push(*this);
    return Forked<ForkJoinTask>(this);
  }

  /// Waits for the task to end, and returns its result. A worker runs the task itself if it is
  /// still in that worker's queue. Rethrows the task's own exception, or throws
  /// CancellationException if it was cancelled.
  V join() {
    join_with(*this, [this] { return exec(); });
    return getRawResult();
  }

  /// Runs the task on the calling thread, waits until it is done, and returns its result. Rethrows
  /// the task's own exception, or throws CancellationException if it was cancelled.
  V invoke() {
    ForkJoinTask<>::invoke();
    return getRawResult();
  }

  /// Waits for the task to end, and returns its result. Throws ExecutionException around a failure,
  /// CancellationException after a cancellation, or InterruptedException.
  V get() final {
    await_result();
    return getRawResult();
  }

  /// Waits up to `timeout` (counted in `unit`) for the task to end, and returns its result. Unlike
  /// Java's, it runs no task meanwhile, unless it is on a worker that its pool cannot replace.
  /// Throws TimeoutException when the time is up, ExecutionException around a failure,
  /// CancellationException after a cancellation, or InterruptedException.
  V get(std::int64_t timeout, TimeUnit unit) final { return get(unit.toDuration(timeout)); }

  /// Waits up to `timeout` for the task to end, and returns its result. Unlike Java's, it runs no
  /// task meanwhile, unless it is on a worker that its pool cannot replace. Throws TimeoutException
  /// when the time is up, ExecutionException around a failure, CancellationException after a
  /// cancellation, or InterruptedException.
  V get(Duration timeout) {
    await_result(timeout);
    return getRawResult();
  }

  /// Returns the result of a task that has succeeded, without waiting. Throws IllegalStateException
  /// unless state() is `SUCCESS`.
  V resultNow() override {
    require_state(State::SUCCESS);
    return getRawResult();
  }

  /// Stores `value` with setRawResult() and marks the task as done, so that join() returns it. A
  /// task that has failed or was cancelled keeps that outcome.
  virtual void complete(V value) {
    if (try_exec([&] { return setRawResult(std::move(value)), true; })) {
      quietlyComplete();
    }
  }

  /// Returns the stored result without waiting, and without checking how the task ended. A new kind
  /// of task overrides it to give join() its result.
  virtual V getRawResult() = 0;

 protected:
  /// Stores `value` as the result, without marking the task as done. A new kind of task overrides
  /// it, and complete() calls it.
  virtual void setRawResult(V value) = 0;
};

/// A fork/join task that can also be run directly, so that its Ref is a Runnable.
/// `ForkJoinTask<>::adapt` returns one.
template <class V>
class RunnableFuture : public ForkJoinTask<V> {
 public:
  /// Runs the task on the calling thread, and stores its outcome for get() and join().
  virtual void run() = 0;
};

}  // namespace tine::compat
