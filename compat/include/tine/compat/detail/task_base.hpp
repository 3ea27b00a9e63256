// ForkJoinTask<>: all of a task that does not depend on the type of its result.

#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

#include <tine/compat/Future.hpp>
#include <tine/compat/detail/callables.hpp>
#include <tine/compat/detail/held_error.hpp>
#include <tine/compat/detail/posix_fork.hpp>
#include <tine/detail/compat_fork.hpp>
#include <tine/detail/fork_context.hpp>
#include <tine/detail/unwinding.hpp>

namespace tine::compat {

class ForkJoinPool;
template <class V>
class RunnableFuture;
template <class V>
class RecursiveTask;
class RecursiveAction;

namespace detail {

template <class Handle, class = void>
inline constexpr bool is_task = std::is_null_pointer_v<Handle>;
template <class Handle>
inline constexpr bool is_task<Handle, if_points_to<Handle, ForkJoinTask<>>> = true;

template <class Handle>
ForkJoinTask<>* task_in(const Handle& handle) noexcept {
  if constexpr (std::is_null_pointer_v<Handle>) {
    return nullptr;
  } else {
    return detail::pointer_in(handle);
  }
}

}  // namespace detail

/// Java's `ForkJoinTask<?>`, written `ForkJoinTask<>`: the static members of a fork/join task, and
/// those that do not depend on the type of its result. It is a base of every `ForkJoinTask<V>`.
///
/// A queue holds a reference to each task in it, so you may drop your Ref to a forked task at once.
///
/// A task can outlive the call that forked it: when a sibling throws, when it is cancelled while
/// running, or when nobody joins it. The data that it reads must then outlive that call too.
template <>
class TINE_API ForkJoinTask<Wildcard> : private detail::core::compat_fork, public virtual Future<> {
 public:
  /// Queues this task to run in parallel, and returns without waiting. On a worker of any
  /// work-stealing pool, native ones included, it goes to that pool, and otherwise to the common
  /// pool. In a class template, write `this->fork()`.
  TINE_ALWAYS_INLINE Forked<ForkJoinTask> fork() {
    push(*this);
    return Forked<ForkJoinTask>(this);
  }

  /// Waits for the task to end, and discards its result. A worker runs the task itself if it is
  /// still in that worker's queue. Rethrows the task's own exception, or throws
  /// CancellationException if it was cancelled.
  void join() {
    join_with(*this, [this] { return exec(); });
  }

  /// Runs the task on the calling thread, waits until it is done, and discards its result. Rethrows
  /// the task's own exception, or throws CancellationException if it was cancelled.
  void invoke() {
    quietlyInvoke();
    throw_if_abnormal();
  }

  /// Waits for the task to end, and does not throw its exception. Check the outcome afterwards with
  /// state() or getException().
  void quietlyJoin() {
    if (!try_run_own_fork(*this, [this] { return exec(); })) {
      await_done();
    }
  }

  /// Runs the task on the calling thread, waits until it is done, and does not throw its exception.
  /// Check the outcome afterwards with state() or getException().
  void quietlyInvoke() {
    execute();
    if (!isDone()) {
      await_done();
    }
  }

  /// Waits up to `timeout` for the task to end in any way, and returns whether it has. Unlike
  /// Java's, it runs no task meanwhile, unless it is on a worker that its pool cannot replace.
  /// Throws InterruptedException if the calling thread is interrupted.
  bool quietlyJoin(Duration timeout);

  /// Waits up to `timeout` (counted in `unit`) for the task to end in any way, and returns whether
  /// it has. Unlike Java's, it runs no task meanwhile, unless it is on a worker that its pool
  /// cannot replace. Throws InterruptedException if the calling thread is interrupted.
  bool quietlyJoin(std::int64_t timeout, TimeUnit unit) {
    return quietlyJoin(unit.toDuration(timeout));
  }

  /// Waits up to `timeout` for the task to end in any way, and returns whether it has. An interrupt
  /// does not end the wait, and stays set.
  bool quietlyJoinUninterruptibly(Duration timeout);

  /// Waits up to `timeout` (counted in `unit`) for the task to end in any way, and returns whether
  /// it has. An interrupt does not end the wait, and stays set.
  bool quietlyJoinUninterruptibly(std::int64_t timeout, TimeUnit unit) {
    return quietlyJoinUninterruptibly(unit.toDuration(timeout));
  }

  /// Runs any number of tasks, each a Ref or a pointer, in parallel, and waits for them. If one
  /// fails, it cancels the later ones and rethrows the exception, without waiting for those that
  /// are already running.
  template <class... Tasks, class = std::enable_if_t<(detail::is_task<Tasks> && ...)>>
  static void invokeAll(const Tasks&... tasks) {
    const std::array<ForkJoinTask*, sizeof...(Tasks)> all{detail::task_in(tasks)...};
    if constexpr (sizeof...(Tasks) == 2) {
      detail::non_null(all[0], "a task");
    }
    invoke_each(all.data(), all.size());
  }

  /// Runs a range of tasks in parallel, waits for them, and returns the range. If one fails, it
  /// cancels the later ones and rethrows the exception, without waiting for those that are already
  /// running.
  template <class Tasks, class = decltype(std::begin(std::declval<Tasks&>()))>
  static Tasks invokeAll(Tasks&& tasks) {
    std::vector<ForkJoinTask*> all;
    std::transform(std::begin(tasks), std::end(tasks), std::back_inserter(all),
                   [](const auto& task) { return detail::task_in(task); });
    invoke_each(all.data(), all.size());
    return std::forward<Tasks>(tasks);
  }

  /// Marks the task as cancelled unless it has ended, and returns whether it is now cancelled. A
  /// task that has not started never runs, but one that is running carries on.
  /// `mayInterruptIfRunning` affects only a FutureTask, a task from adaptInterruptible(), and some
  /// that a pool makes from a callable.
  bool cancel(bool mayInterruptIfRunning) override;

  /// Returns whether the task has ended, with a result, an exception or a cancellation.
  bool isDone() final { return has(detail::status::done); }

  /// Returns whether the task ended by being cancelled.
  bool isCancelled() final { return has(detail::status::cancelled); }

  /// Returns whether the task has failed or was cancelled.
  bool isCompletedAbnormally() { return has(detail::status::abnormal); }

  /// Returns whether the task has ended with neither an exception nor a cancellation.
  bool isCompletedNormally() {
    return (read_status() & detail::status::outcome) == detail::status::done;
  }

  /// Returns, without waiting, whether the task is unfinished, has succeeded, has failed or was
  /// cancelled.
  State state() override;

  /// Returns the exception of a task that has failed, without waiting. Throws IllegalStateException
  /// unless state() is `FAILED`.
  Throwable exceptionNow() override;

  /// Returns the exception of a task that has failed, a CancellationException for one that was
  /// cancelled, and null otherwise. Unlike in Java, every thread gets the original exception.
  Throwable getException();

  /// Makes the task fail with `ex` unless it has ended, so that join() throws `ex`. A null `ex`
  /// counts as a RuntimeException.
  virtual void completeExceptionally(Throwable ex);

  /// Marks the task as done and wakes its joiners, without storing a result. A task that has ended
  /// keeps its outcome.
  void quietlyComplete() noexcept {
    // Release: hands the result to read_status(). Acquire: pairs with whoever set `watched`.
    announce_end(word_.fetch_or(detail::status::done, std::memory_order_acq_rel));
  }

  /// Clears the outcome and the tag of a task that has ended, so that it can be forked again.
  /// Throws IllegalStateException for a task that a pool made from a callable and that has
  /// destroyed it; one from adapt() keeps its callable.
  virtual void reinitialize();

  /// Takes this task back out of the calling thread's queue if it is the newest there, and returns
  /// whether it did. The caller can then run the task directly.
  virtual bool tryUnfork();

  /// Returns the task's tag: a 16-bit number for your own use, such as marking a visited node. It
  /// starts at 0.
  std::int16_t getForkJoinTaskTag() { return static_cast<std::int16_t>(read_status()); }

  /// Replaces the task's 16-bit tag with `newValue` in one atomic step, and returns the old tag.
  std::int16_t setForkJoinTaskTag(std::int16_t newValue);

  /// Changes the task's 16-bit tag to `update` only if it is `expect`, and returns whether it did.
  bool compareAndSetForkJoinTaskTag(std::int16_t expect, std::int16_t update);

  /// Returns the pool of which the calling thread is a worker, or null on any other thread. A
  /// native work_stealing_pool is presented as a ForkJoinPool too.
  static ForkJoinPool* getPool();

  /// Returns whether the calling thread is a worker of a ForkJoinPool or of a native
  /// work_stealing_pool.
  static bool inForkJoinPool() noexcept { return detail::core::this_compat_lane != nullptr; }

  /// Runs queued tasks on the calling thread until its pool has no work left. Outside a pool, it
  /// does so for the common pool.
  static void helpQuiesce();

  /// Returns how many tasks the calling thread has forked that still wait in its queue. Native
  /// tasks are not seen.
  static int getQueuedTaskCount();

  /// Returns how many more forked tasks the calling worker has queued than idle workers are likely
  /// to steal, or 0 outside a pool. A task can stop splitting while this is above a small number.
  static int getSurplusQueuedTaskCount();

  /// Wraps `callable`, which may be move-only, in a task that can be forked. If it returns nothing,
  /// the task's result is Void. The task keeps its callable, so reinitialize() can make it run
  /// again.
  template <class Fn>
  static Ref<RunnableFuture<detail::result_of<Fn>>> adapt(Fn&& callable);

  /// Wraps `runnable` in a task that can be forked, and whose result is `result`. The task keeps
  /// its callable, so reinitialize() can make it run again.
  template <class Fn, class T>
  static Ref<RunnableFuture<T>> adapt(Fn&& runnable, T result);

  /// Wraps `callable` in a task that can be forked, and whose `cancel(true)` interrupts the thread
  /// that is running it.
  template <class Fn>
  static Ref<RunnableFuture<detail::result_of<Fn>>> adaptInterruptible(Fn&& callable);

  /// Wraps `runnable` in a task that can be forked, whose result is `result`, and whose
  /// `cancel(true)` interrupts the thread that is running it.
  template <class Fn, class T>
  static Ref<RunnableFuture<T>> adaptInterruptible(Fn&& runnable, T result);

 protected:
  /// Constructs the base of a task that has not yet run.
  ForkJoinTask() noexcept = default;

  /// Override it with the work of a new kind of task. Return true to have the task marked as done,
  /// or false if something else will complete it. An exception from it makes the task fail.
  virtual bool exec() = 0;

  /// Returns the task that the calling thread would run next from its own queue, and leaves it
  /// there. It is null if there is none. Native tasks are not seen.
  static Ref<ForkJoinTask> peekNextLocalTask();

  /// Takes the next task out of the calling worker's own queue without running it. It is null if
  /// there is none, or outside a pool. Native tasks are not seen.
  static Ref<ForkJoinTask> pollNextLocalTask();

  /// Takes a task without running it: from the calling worker's own queue, or else from anywhere in
  /// its pool. It is null if there is none, or outside a pool. Native tasks are not seen.
  static Ref<ForkJoinTask> pollTask();

  /// Takes the oldest task that was submitted from outside to the calling worker's pool, without
  /// running it. It is null if there is none, or outside a pool. Native tasks are not seen.
  static Ref<ForkJoinTask> pollSubmission();

 private:
  template <class V>
  friend class ForkJoinTask;
  template <class V>
  friend class RecursiveTask;
  friend class RecursiveAction;
  template <class T>
  friend class detail::made;
  friend class CountedCompleter<>;
  friend struct detail::access;

  // The fast paths take the task as its most derived known type, from which each virtual base is
  // one look-up away, and `exec` as a callable, so that a final override needs no virtual call.

  template <class Task>
  TINE_ALWAYS_INLINE static void push(Task& task) {
    detail::core::compat_lane* lane = detail::core::this_compat_lane;
    ForkJoinTask& job = task;
    Object& object = task;
    if (TINE_UNLIKELY(lane == nullptr || !lane->compat_forks.has_room())) {
      job.push_slowly();
      return;
    }
    object.retain();
    lane->compat_forks.push_into_room(&job);
    detail::core::this_fork_context->signal_work();
  }

  /// Runs the task if it is this worker's newest fork. True only if that has completed it normally.
  template <class Task, class Exec>
  TINE_ALWAYS_INLINE static bool try_run_own_fork(Task& task, Exec exec) {
    detail::core::compat_lane* lane = detail::core::this_compat_lane;
    ForkJoinTask& job = task;
    Object& object = task;
    if (TINE_UNLIKELY(lane == nullptr || object.has(detail::status::done) ||
                      !lane->compat_forks.pop_if_newest(&job))) {
      return false;
    }
    const bool is_complete = job.try_exec_dequeued(exec);
    // Nearly always the task is held by its joiner and the queue, and has no flag or tag. Release:
    // as in quietlyComplete() and drop_reference().
    detail::status::word usual = detail::status::reference;
    if (TINE_LIKELY(is_complete && object.word_.compare_exchange_strong(
                                       usual, detail::status::done, std::memory_order_release,
                                       std::memory_order_relaxed))) {
      return true;
    }
    job.end_run(is_complete);
    return false;
  }

  template <class Task, class Exec>
  TINE_ALWAYS_INLINE static void join_with(Task& task, Exec exec) {
    if (TINE_UNLIKELY(!try_run_own_fork(task, exec))) {
      static_cast<ForkJoinTask&>(task).await_normal_end();
    }
  }

  /// True if the task is to be marked done. Throws nothing. If `exec` ends the thread, the task
  /// fails, and `let_go` is called before the unwinding goes on.
  template <class Exec, class LetGo>
  TINE_ALWAYS_INLINE bool try_exec(Exec exec, LetGo let_go) {
    TINE_TRY { return exec(); }
    TINE_CATCH_ALL {
      note_current_exception();
      if (detail::core::is_thread_ending()) {
        fail_with_noted_exception();
        let_go();
        TINE_RETHROW;
      }
    }
    fail_with_noted_exception();  // Outside the handler, so that a held_error lets go last.
    return false;
  }

  template <class Exec>
  TINE_ALWAYS_INLINE bool try_exec(Exec exec) {
    return try_exec(exec, [] {});
  }

  /// For a caller that holds a queue's reference, and will not get to drop it if the thread ends.
  template <class Exec>
  TINE_ALWAYS_INLINE bool try_exec_dequeued(Exec exec) {
    return try_exec(exec, [this] { end_run(false); });
  }

  void execute() {
    if (TINE_LIKELY(!isDone()) && try_exec([this] { return exec(); })) {
      quietlyComplete();
    }
  }

  void announce_end(detail::status::word before) noexcept {
    constexpr auto bits = detail::status::watched | detail::status::done;
    if (TINE_UNLIKELY((before & bits) == detail::status::watched)) {
      tell_watchers();
    }
  }

  // Each drops the queue's reference.
  void end_run(bool is_complete) noexcept;
  void run_scheduled() override;
  void cancel_compat_fork() noexcept final;

  [[nodiscard]] bool holds_error() const noexcept { return error_.value != nullptr; }

  void throw_if_abnormal() {
    if (TINE_UNLIKELY(isCompletedAbnormally())) {
      throw_outcome();
    }
  }

  static void invoke_each(ForkJoinTask* const* tasks, std::size_t count);
  void push_slowly();
  void await_done();
  void await_normal_end();
  void await_result();
  void await_result(Duration timeout);
  TINE_COLD void throw_outcome();
  TINE_COLD static void note_current_exception() noexcept;
  TINE_COLD void fail_with_noted_exception() noexcept;
  TINE_COLD void tell_watchers() noexcept;
  bool try_fail(const Throwable& error) noexcept;
  bool try_end_abnormally(detail::status::word how, const Throwable& error) noexcept;

  /// Called once, by whoever ends a task that is `watched`.
  virtual void on_end() noexcept {}
  /// Called once, by whoever makes the task fail.
  virtual void on_failure(const Throwable& /*error*/) {}
  virtual CountedCompleter<>* as_completer() noexcept { return nullptr; }
  virtual detail::stage* as_async_stage() noexcept { return nullptr; }
  [[nodiscard]] virtual bool is_recursive_task() const noexcept { return false; }
  [[nodiscard]] virtual bool is_interruptible() const noexcept { return false; }

  detail::held_error error_;  // Guarded by the mutex of the task's waiting room.
};

}  // namespace tine::compat
