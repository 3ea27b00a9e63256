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

/// A queue holds a reference to each task in it, so a forked task may be dropped at once.
///
/// A task can outlive the call that forked it: when a sibling throws, when it is cancelled while
/// running, or when nobody joins it. What it reads must then outlive that call too.
template <>
class TINE_API ForkJoinTask<Wildcard> : private detail::core::compat_fork, public virtual Future<> {
 public:
  /// On a worker of any stealing pool, native ones included, the task goes to that pool.
  TINE_ALWAYS_INLINE Forked<ForkJoinTask> fork() {
    push(*this);
    return Forked<ForkJoinTask>(this);
  }

  /// These throw the exception that the task threw, on any thread.
  void join() {
    join_with(*this, [this] { return exec(); });
  }
  void invoke() {
    quietlyInvoke();
    throw_if_abnormal();
  }

  void quietlyJoin() {
    if (!try_run_own_fork(*this, [this] { return exec(); })) {
      await_done();
    }
  }
  void quietlyInvoke() {
    execute();
    if (!isDone()) {
      await_done();
    }
  }

  /// A timed wait returns on time. It runs no task, not even this one, unless it is on a worker
  /// that its pool cannot replace.
  bool quietlyJoin(Duration timeout);
  bool quietlyJoin(std::int64_t timeout, TimeUnit unit) {
    return quietlyJoin(unit.toDuration(timeout));
  }
  bool quietlyJoinUninterruptibly(Duration timeout);
  bool quietlyJoinUninterruptibly(std::int64_t timeout, TimeUnit unit) {
    return quietlyJoinUninterruptibly(unit.toDuration(timeout));
  }

  /// Takes any number of tasks, each a Ref or a pointer.
  template <class... Tasks, class = std::enable_if_t<(detail::is_task<Tasks> && ...)>>
  static void invokeAll(const Tasks&... tasks) {
    const std::array<ForkJoinTask*, sizeof...(Tasks)> all{detail::task_in(tasks)...};
    if constexpr (sizeof...(Tasks) == 2) {
      detail::non_null(all[0], "a task");
    }
    invoke_each(all.data(), all.size());
  }

  /// Takes any range of tasks, and returns it.
  template <class Tasks, class = decltype(std::begin(std::declval<Tasks&>()))>
  static Tasks invokeAll(Tasks&& tasks) {
    std::vector<ForkJoinTask*> all;
    std::transform(std::begin(tasks), std::end(tasks), std::back_inserter(all),
                   [](const auto& task) { return detail::task_in(task); });
    invoke_each(all.data(), all.size());
    return std::forward<Tasks>(tasks);
  }

  bool cancel(bool mayInterruptIfRunning) override;
  bool isDone() final { return has(detail::status::done); }
  bool isCancelled() final { return has(detail::status::cancelled); }
  bool isCompletedAbnormally() { return has(detail::status::abnormal); }
  bool isCompletedNormally() {
    return (read_status() & detail::status::outcome) == detail::status::done;
  }
  State state() override;
  Throwable exceptionNow() override;
  Throwable getException();

  virtual void completeExceptionally(Throwable ex);
  void quietlyComplete() noexcept {
    // Release: hands the result to read_status(). Acquire: pairs with whoever set `watched`.
    announce_end(word_.fetch_or(detail::status::done, std::memory_order_acq_rel));
  }

  /// Throws IllegalStateException for a task that a pool made from a callable and that has dropped
  /// it. One from adapt() keeps its callable.
  virtual void reinitialize();
  virtual bool tryUnfork();

  std::int16_t getForkJoinTaskTag() { return static_cast<std::int16_t>(read_status()); }
  std::int16_t setForkJoinTaskTag(std::int16_t newValue);
  bool compareAndSetForkJoinTaskTag(std::int16_t expect, std::int16_t update);

  static ForkJoinPool* getPool();
  static bool inForkJoinPool() noexcept { return detail::core::this_compat_lane != nullptr; }
  static void helpQuiesce();
  static int getQueuedTaskCount();
  static int getSurplusQueuedTaskCount();

  /// A callable that returns nothing is a Runnable, and any other a Callable. It may be move-only.
  template <class Fn>
  static Ref<RunnableFuture<detail::result_of<Fn>>> adapt(Fn&& callable);
  template <class Fn, class T>
  static Ref<RunnableFuture<T>> adapt(Fn&& runnable, T result);
  template <class Fn>
  static Ref<RunnableFuture<detail::result_of<Fn>>> adaptInterruptible(Fn&& callable);
  template <class Fn, class T>
  static Ref<RunnableFuture<T>> adaptInterruptible(Fn&& runnable, T result);

 protected:
  ForkJoinTask() noexcept = default;

  virtual bool exec() = 0;

  /// These see only tasks of this namespace, never tine's native ones.
  static Ref<ForkJoinTask> peekNextLocalTask();
  static Ref<ForkJoinTask> pollNextLocalTask();
  static Ref<ForkJoinTask> pollTask();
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
