// Delayed, periodic and time-limited tasks.

#include "scheduling.hpp"

#include <chrono>
#include <memory>
#include <utility>

#include <tine/compat/ForkJoinPool.hpp>

#include "pool_state.hpp"
#include "task_watcher.hpp"
#include "waiting_room.hpp"

namespace tine::compat {
namespace detail {
namespace {

/// Removes a task's delay when the task ends.
class delay_remover : public task_watcher {
 public:
  explicit delay_remover(delay_list& delays) : delays_(delays.share()) {}

 protected:
  /// Null if its pool has gone.
  [[nodiscard]] std::shared_ptr<delay_list> delays() const noexcept { return delays_.lock(); }

 private:
  void on_end(adapter& task) noexcept final {
    if (const auto alive = delays()) {
      alive->remove(task);
    }
  }

  const std::weak_ptr<delay_list> delays_;
};

class repeater final : public delay_remover {
 public:
  repeater(delay_list& list, Delayed& timing, Duration period, measured_from origin)
      : delay_remover(list), due_(access::due_of(timing)), period_(period), origin_(origin) {}

 private:
  [[nodiscard]] bool repeats() const noexcept override { return true; }

  bool may_start() noexcept override {
    const auto alive = delays();
    return alive && !alive->is_closed();
  }

  void schedule_next_run(adapter& task) override {
    due_ = (origin_ == measured_from::end_of_run ? clock::now() : due_.load()) + period_.length();
    if (const auto alive = delays(); !alive || !alive->add(task, delay_kind::periodic, due_)) {
      task.cancel(false);
    }
  }

  std::atomic<clock::time_point>& due_;
  const Duration period_;
  const measured_from origin_;
};

void limit_time(pool_state& pool, adapter& task, Duration timeout, Runnable on_timeout) {
  task.set_watcher(std::make_shared<delay_remover>(pool.delays));
  if (!pool.delays.add(task, delay_kind::timeout, deadline_after(timeout), std::move(on_timeout))) {
    pool.reject();
  }
}

}  // namespace

Ref<Future<>> call_after(Duration delay, Runnable action) {
  // A task that is never queued, and so always runs out of time.
  auto alarm = make_adapter(adapter_kind::plain, body_of([] {}));
  limit_time(pool_state::common(), *alarm, delay, std::move(action));
  return alarm;
}

}  // namespace detail

void ScheduledExecutorService::start_delay(detail::adapter& task, Delayed& timing,
                                           detail::delay_kind kind, Duration delay) {
  const detail::clock::time_point due = detail::deadline_after(delay);
  detail::access::due_of(timing) = due;
  execute_when_due(task, kind, due);
}

void ScheduledExecutorService::run_after(detail::adapter& task, Delayed& timing, Duration delay) {
  task.set_watcher(std::make_shared<detail::delay_remover>(list_of_delays()));
  start_delay(task, timing, detail::delay_kind::once, delay);
}

Ref<ScheduledFuture<Void>> ScheduledExecutorService::repeat(Runnable command,
                                                            Duration initial_delay, Duration period,
                                                            detail::measured_from origin) {
  if (period.length().count() == 0) {
    throw IllegalArgumentException("tine: the period of a repeating task must be above 0");
  }
  auto task = make<detail::adapted<Void, ScheduledFuture<Void>>>(
      kind_of_awaited_task(), detail::body_of(std::move(command)));
  task->set_watcher(std::make_shared<detail::repeater>(list_of_delays(), *task, period, origin));
  start_delay(*task, *task, detail::delay_kind::periodic, initial_delay);
  return task;
}

detail::delay_list& ForkJoinPool::list_of_delays() noexcept { return state_.delays; }

void ForkJoinPool::execute_when_due(detail::adapter& task, detail::delay_kind kind,
                                    detail::clock::time_point due) {
  if (!state_.delays.add(task, kind, due)) {
    state_.reject();
  }
}

void ForkJoinPool::run_within(detail::adapter& task, Duration timeout, Runnable on_timeout) {
  detail::limit_time(state_, task, timeout, std::move(on_timeout));
  try {
    accept(&task);
  } catch (...) {
    task.cancel(false);
    throw;
  }
}

void ForkJoinPool::cancelDelayedTasksOnShutdown() { state_.delays.keep_when_closed(false); }

}  // namespace tine::compat
