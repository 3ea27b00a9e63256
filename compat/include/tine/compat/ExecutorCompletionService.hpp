#pragma once

#include <cstdint>
#include <utility>

#include <tine/compat/Executor.hpp>
#include <tine/compat/FutureTask.hpp>
#include <tine/compat/LinkedBlockingQueue.hpp>

namespace tine::compat {

/// Runs tasks on an Executor, and hands their futures back in the order in which they end. It is an
/// ordinary object or one from make(), and it may go before its tasks do.
template <class V>
class TINE_BY_CONTAINER_MODE ExecutorCompletionService : public detail::shareable {
 public:
  using queue_type = BlockingQueue<Ref<Future<V>>>;

  explicit ExecutorCompletionService(
      Ref<Executor> executor,
      Ref<queue_type> completionQueue = make<LinkedBlockingQueue<Ref<Future<V>>>>())
      : executor_(std::move(executor)), ended_(std::move(completionQueue)) {
    detail::non_null(executor_.raw(), "the executor");
    detail::non_null(ended_.raw(), "the queue");
  }

  template <class Fn>
  Ref<Future<V>> submit(Fn&& callable) {
    return start(make<FutureTask<V>>(std::forward<Fn>(callable)));
  }
  template <class Fn>
  Ref<Future<V>> submit(Fn&& runnable, V result) {
    return start(make<FutureTask<V>>(std::forward<Fn>(runnable), std::move(result)));
  }

  Ref<Future<V>> take() { return ended_->take(); }

  /// Null if no task has ended, or none ends in time.
  Ref<Future<V>> poll() { return ended_->poll().value_or(nullptr); }
  Ref<Future<V>> poll(Duration timeout) { return ended_->poll(timeout).value_or(nullptr); }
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

/// Java's interface, of which this is the one implementation.
template <class V>
using CompletionService = ExecutorCompletionService<V>;

}  // namespace tine::compat
