#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <utility>

#include <tine/compat/all.hpp>

namespace tine::compat::detail {

using any_task = ForkJoinTask<>;
using task_ref = Ref<any_task>;
using core::clock;

/// The most threads that an executor can have.
inline constexpr int most_threads = 32767;

/// What this library may do with the public classes, and users may not.
struct access {
  /// Returns the bits that were set before.
  static status::word set_status(Object& object, status::word bits) noexcept {
    return object.word_.fetch_or(bits);
  }
  static void clear_status(any_task& task, status::word bits) noexcept {
    task.word_.fetch_and(~bits);
  }
  static bool has_status(const Object& object, status::word bits) noexcept {
    return object.has(bits);
  }
  static bool has_one_reference(const Object& object) noexcept {
    return object.read_status() < status::reference;
  }
  static bool is_from_make(const Object& object) noexcept {
    return object.was_created_with_tine_compat_make();
  }

  /// Takes over a reference that has been counted. `object` may be null.
  template <class T>
  static Ref<T> adopt_reference(T* object) noexcept {
    Ref<T> adopted;
    adopted.object_ = object;
    return adopted;
  }

  /// Empties `ref` and leaves its reference counted.
  template <class T>
  static T* leak_reference(Ref<T>& ref) noexcept {
    return std::exchange(ref.object_, nullptr);
  }

  /// Null if the object's last reference has gone.
  static Ref<Object> try_retain(Object& object) noexcept {
    for (status::word seen = object.word_.load(); seen >= 0;) {
      if (object.word_.compare_exchange_strong(seen, seen + status::reference)) {
        return adopt_reference(&object);
      }
    }
    return nullptr;
  }

  static void execute(any_task& task) { task.execute(); }
  static void push(any_task& task) { any_task::push(task); }
  static bool try_fail(any_task& task, const Throwable& error) noexcept {
    return task.try_fail(error);
  }
  static bool try_cancel(any_task& task) noexcept {
    return task.try_end_abnormally(status::cancelled, nullptr);
  }
  template <class Exec>
  static bool try_exec(any_task& task, Exec exec) {
    return task.try_exec(exec);
  }
  static stage* as_async_stage(any_task& task) noexcept { return task.as_async_stage(); }
  static bool is_recursive_task(const any_task& task) noexcept { return task.is_recursive_task(); }
  static bool is_interruptible(const any_task& task) noexcept { return task.is_interruptible(); }
  static CountedCompleter<>* as_completer(any_task& task) noexcept { return task.as_completer(); }

  static core::compat_fork* as_job(any_task& task) noexcept { return &task; }

  /// Takes over the reference of a dequeued entry, which may be null.
  static task_ref adopt(core::compat_fork* dequeued) noexcept {
    return adopt_reference(static_cast<any_task*>(dequeued));
  }

  /// Marks a task as kept. False if it was already.
  static bool mark_kept(any_task& task) noexcept {
    return !task.has(status::kept) && (set_status(task, status::kept) & status::kept) == 0;
  }

  /// Destroys a kept object, which has no references and so holds none to `keeper`.
  template <class T>
  static void destroy_kept(Object& object, Ref<T>& keeper) noexcept {
    keeper.object_ = nullptr;
    object.word_.fetch_and(~status::kept);
    object.destroy_unreferenced();
  }

  static std::atomic<clock::time_point>& due_of(Delayed& task) noexcept { return task.due_; }

  static std::atomic<const void*>& waiting_for(Thread& thread) noexcept {
    return thread.waiting_for_;
  }
  static void clear_interrupt(Thread& thread) noexcept { thread.interrupted_.store(false); }

  static void mark_started(Thread& thread) { thread.mark_started(); }
  static void mark_alive(Thread& thread) noexcept { thread.life_ = Thread::life::started; }
  static void mark_ended(Thread& thread) noexcept { thread.mark_ended(); }
  static void run_and_report(Thread& thread) { thread.run_and_report(); }

  static ForkJoinWorkerThread* as_worker_thread(Thread& thread) noexcept {
    return thread.as_worker_thread();
  }
  static std::atomic<int>& index_of(ForkJoinWorkerThread& thread) noexcept { return thread.index_; }
  static std::shared_ptr<pool_state> pool_of(const ForkJoinWorkerThread& thread) noexcept {
    return thread.pool_.lock();
  }

  static Ref<Executor> lasting_ref(Executor& executor) { return executor.lasting_ref(); }
  static bool waits_when_destroyed(const Executor& executor) noexcept {
    return executor.waits_when_destroyed();
  }
  static void cut_link(Executor& executor) noexcept { executor.cut_link(); }
  static void execute_async_stage(Executor& executor, stage& due) {
    executor.execute_async_stage(due);
  }

  static void call_before_execute(ThreadPoolExecutor& pool, Thread& thread, const Runnable& task) {
    pool.beforeExecute(thread, task);
  }
  static void call_after_execute(ThreadPoolExecutor& pool, const Runnable& task,
                                 const Throwable& thrown) {
    pool.afterExecute(task, thrown);
  }
  static void call_terminated(ThreadPoolExecutor& pool) { pool.terminated(); }

  static pool_state& state_of(ForkJoinPool& pool) noexcept { return pool.state_; }
  static std::unique_ptr<ForkJoinPool> make_view(pool_state& state) {
    return std::unique_ptr<ForkJoinPool>(new ForkJoinPool(state));
  }
};

}  // namespace tine::compat::detail
