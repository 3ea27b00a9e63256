#pragma once

/// @file
/// tine::compat::ExecutorCompletionService, which returns futures in the order in which their tasks
/// end.

#include <cstdint>
#include <utility>

#include <tine/compat/Executor.hpp>
#include <tine/compat/FutureTask.hpp>
#include <tine/compat/LinkedBlockingQueue.hpp>

namespace tine::compat {

/// Runs tasks on an Executor, and hands their futures back in the order in which the tasks end. It
/// may be an ordinary object, such as a local variable, or come from make(). It may be destroyed
/// before its tasks end.
template <class V>
class TINE_BY_CONTAINER_MODE ExecutorCompletionService : public detail::shareable {
 public:
  /// The type of the queue that holds the futures of the tasks that have ended.
  using queue_type = BlockingQueue<Ref<Future<V>>>;

  /// Creates a service that runs tasks on `executor` and puts their futures in `completionQueue`,
  /// which is unbounded by default. Throws NullPointerException if either is null.
  explicit ExecutorCompletionService(
      Ref<Executor> executor,
      Ref<queue_type> completionQueue = make<LinkedBlockingQueue<Ref<Future<V>>>>())
      : executor_(std::move(executor)), ended_(std::move(completionQueue)) {
    detail::non_null(executor_.raw(), "the executor");
    detail::non_null(ended_.raw(), "the queue");
  }

  /// Has the executor call `callable`, and returns a future for its result. take() or poll() hands
  /// that future back once the task has ended. Throws RejectedExecutionException if the executor
  /// refuses the task.
  template <class Fn>
  Ref<Future<V>> submit(Fn&& callable) {
    return start(make<FutureTask<V>>(std::forward<Fn>(callable)));
  }

  /// Has the executor call `runnable`, and returns a future that then holds `result`. take() or
  /// poll() hands that future back once the task has ended. Throws RejectedExecutionException if
  /// the executor refuses the task.
  template <class Fn>
  Ref<Future<V>> submit(Fn&& runnable, V result) {
    return start(make<FutureTask<V>>(std::forward<Fn>(runnable), std::move(result)));
  }

  /// Waits until a task has ended, and hands back its future. Each future is handed back once.
  /// Throws InterruptedException if the calling thread is interrupted.
  Ref<Future<V>> take() { return ended_->take(); }

  /// Hands back the future of a task that has ended, or null if there is none now.
  Ref<Future<V>> poll() { return ended_->poll().value_or(nullptr); }

  /// Waits up to `timeout` for a task to end, and hands back its future, or null if none ends in
  /// time. Throws InterruptedException if the calling thread is interrupted.
  Ref<Future<V>> poll(Duration timeout) { return ended_->poll(timeout).value_or(nullptr); }

  /// Waits up to `timeout` (counted in `unit`) for a task to end, and hands back its future, or
  /// null if none ends in time. Throws InterruptedException if the calling thread is interrupted.
  Ref<Future<V>> poll(std::int64_t timeout, TimeUnit unit) {
    return poll(unit.toDuration(timeout));
  }

 private:
  Ref<Future<V>> start(const Ref<FutureTask<V>>& task) {
    executor_->execute([task, ended = ended_] {
      task->run();
      ended->add(task);
    });
    return task;
  }

  const Ref<Executor> executor_;
  const Ref<queue_type> ended_;
};

/// Another name for ExecutorCompletionService. In Java it is an interface, of which that class is
/// the one implementation.
template <class V>
using CompletionService = ExecutorCompletionService<V>;

}  // namespace tine::compat
