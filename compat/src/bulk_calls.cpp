// An ExecutorService's invokeAll and invokeAny.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <iterator>
#include <memory>
#include <new>

#include <absl/cleanup/cleanup.h>

#include <tine/compat/ForkJoinPool.hpp>

#include "blocking.hpp"
#include "pool_state.hpp"
#include "task_watcher.hpp"
#include "waiting_room.hpp"

namespace tine::compat {
namespace {

detail::clock::time_point deadline_for(std::optional<Duration> timeout) noexcept {
  return timeout ? detail::deadline_after(*timeout) : detail::no_deadline;
}

/// All are cancelled before any is interrupted, or a worker so freed might start the next.
void cancel_unfinished(const detail::adapters& tasks) noexcept {
  for (detail::adapter* task : tasks) {
    if (task != nullptr) {
      task->cancel(false);
    }
  }
  for (detail::adapter* task : tasks) {
    if (task != nullptr && task->isCancelled()) {
      task->interrupt_runner();
    }
  }
}

/// Decides an invokeAny: its verdict completes at the first success, or at the last failure.
class contest final : public detail::task_watcher {
 public:
  explicit contest(std::size_t rivals) : rivals_left_(rivals) {}

  const Ref<ForkJoinTask<Void>> verdict = ForkJoinTask<>::adapt([] {});
  std::atomic<const detail::adapter*> winner{nullptr};

 private:
  bool may_start() noexcept override { return !verdict->isDone(); }

  void on_end(detail::adapter& task) noexcept override try {
    if (detail::is_worker_of_stopping_pool()) {
      verdict->completeExceptionally(
          std::make_exception_ptr(CancellationException("tine: the pool was stopped")));
    } else if (task.isCompletedNormally()) {
      const detail::adapter* none = nullptr;
      winner.compare_exchange_strong(none, &task);
      verdict->quietlyComplete();
    } else if (--rivals_left_ == 0) {
      verdict->completeExceptionally(task.getException());
    }
  } catch (const std::bad_alloc&) {
    verdict->completeExceptionally(std::current_exception());
  }

  std::atomic<std::size_t> rivals_left_;
};

}  // namespace

void ExecutorService::run_all(const detail::adapters& tasks, std::optional<Duration> timeout) {
  const detail::clock::time_point deadline = deadline_for(timeout);
  const absl::Cleanup cancel_rest = [&] { cancel_unfinished(tasks); };
  // As in Java, only a ForkJoinPool is given tasks when the time is up.
  const bool minds_time = kind_of_awaited_task() == detail::adapter_kind::future_task;
  for (detail::adapter* task : tasks) {
    if (minds_time && detail::has_passed(deadline)) {
      return;
    }
    execute_adapter(*detail::non_null(task, "the task"));
  }
  // Newest first, which is where a worker's own are in its queue.
  for (const auto* end = tasks.end();
       end != tasks.begin() && detail::await_interruptibly(*end[-1], deadline);) {
    --end;
  }
}

void ForkJoinPool::run_all_uninterruptibly(const detail::adapters& tasks) {
  const absl::Cleanup cancel_rest = [&] { cancel_unfinished(tasks); };
  for (detail::adapter* task : tasks) {
    accept(task);
  }
  std::for_each(std::reverse_iterator(tasks.end()), std::reverse_iterator(tasks.begin()),
                [](detail::adapter* task) { task->quietlyJoin(); });
}

std::size_t ExecutorService::run_any(const detail::adapters& tasks,
                                     std::optional<Duration> timeout) {
  if (tasks.size() == 0) {
    throw IllegalArgumentException("tine: invokeAny needs at least one task");
  }
  const detail::clock::time_point deadline = deadline_for(timeout);
  const auto judge = std::make_shared<contest>(tasks.size());
  const absl::Cleanup cancel_rest = [&] { cancel_unfinished(tasks); };
  for (detail::adapter* task : tasks) {
    detail::non_null(task, "a task")->set_watcher(judge);
  }
  for (detail::adapter* task : tasks) {
    execute_adapter(*task);
  }
  for (detail::adapter* task : tasks) {
    if (!judge->verdict->isDone() && detail::is_irreplaceable_worker()) {
      detail::help_with(*task, deadline);
    }
  }
  timeout ? judge->verdict->get(deadline - detail::clock::now()) : judge->verdict->get();
  return static_cast<std::size_t>(std::ranges::find(tasks, judge->winner.load()) - tasks.begin());
}

}  // namespace tine::compat
