#pragma once

#include <atomic>
#include <chrono>
#include <memory>

#include <tine/compat/all.hpp>

namespace tine::compat::detail {

using any_task = ForkJoinTask<>;
using task_ref = Ref<any_task>;
using core::clock;

/// What this library may do with the public classes, and users may not.
struct access {
  /// Returns the bits that were set before.
  static status::word set_status(any_task& task, status::word bits) noexcept {
    return task.word_.fetch_or(bits);
  }
  static void clear_status(any_task& task, status::word bits) noexcept {
    task.word_.fetch_and(~bits);
  }
  static bool has_status(const any_task& task, status::word bits) noexcept {
    return task.has(bits);
  }

  static void execute(any_task& task) { task.execute(); }
  static void push(any_task& task) { any_task::push(task); }
  static bool try_fail(any_task& task, const Throwable& error) noexcept {
    return task.try_fail(error);
  }
  static bool is_interruptible(const any_task& task) noexcept { return task.is_interruptible(); }
  static CountedCompleter<>* as_completer(any_task& task) noexcept { return task.as_completer(); }

  static core::compat_fork* as_job(any_task& task) noexcept { return &task; }

  /// Takes over the reference of a dequeued entry, which may be null.
  static task_ref adopt(core::compat_fork* dequeued) noexcept {
    task_ref adopted;
    adopted.object_ = static_cast<any_task*>(dequeued);
    return adopted;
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

  static ForkJoinWorkerThread* as_worker_thread(Thread& thread) noexcept {
    return thread.as_worker_thread();
  }
  static std::atomic<int>& index_of(ForkJoinWorkerThread& thread) noexcept { return thread.index_; }
  static std::shared_ptr<pool_state> pool_of(const ForkJoinWorkerThread& thread) noexcept {
    return thread.pool_.lock();
  }

  static pool_state& state_of(ForkJoinPool& pool) noexcept { return pool.state_; }
  static std::unique_ptr<ForkJoinPool> make_view(pool_state& state) {
    return std::unique_ptr<ForkJoinPool>(new ForkJoinPool(state));
  }
};

}  // namespace tine::compat::detail
