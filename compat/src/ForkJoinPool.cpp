// A pool's construction, settings, counts and shutdown. bulk_calls.cpp and scheduling.cpp have the
// members that their names say.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>

#include <tine/compat/ForkJoinPool.hpp>

#include "blocking.hpp"
#include "current_thread.hpp"
#include "local_queue.hpp"
#include "pool_state.hpp"
#include "stage_tasks.hpp"
#include "task_watcher.hpp"
#include "waiting_room.hpp"

namespace tine::compat {
namespace {

using detail::most_threads;
constexpr std::chrono::seconds default_keep_alive{60};

void check_parallelism(int parallelism) {
  if (parallelism < 1 || parallelism > most_threads) {
    throw IllegalArgumentException("tine: parallelism is " + std::to_string(parallelism) +
                                   ", but must be from 1 to " + std::to_string(most_threads));
  }
}

executor_options options_for(int parallelism, ForkJoinWorkerThreadFactory* factory, bool is_async,
                             int maximum_size, Duration keep_alive) {
  static constinit std::atomic<int> pools_made{0};
  check_parallelism(parallelism);
  if (maximum_size < parallelism) {
    throw IllegalArgumentException("tine: maximumPoolSize is " + std::to_string(maximum_size) +
                                   ", which is less than parallelism, " +
                                   std::to_string(parallelism));
  }
  if (keep_alive.length().count() == 0) {
    throw IllegalArgumentException("tine: keepAliveTime must be above 0");
  }
  detail::non_null(factory, "the thread factory");
  executor_options options;
  options.name = "ForkJoinPool-" + std::to_string(++pools_made);
  options.threads = parallelism;
  options.min_threads = 0;
  options.max_threads = std::min(maximum_size, most_threads);
  options.keep_alive = keep_alive.length();
  options.local_order = is_async ? local_order::oldest_first : local_order::newest_first;
  options.rescue_blocked = false;
  return options;
}

detail::pool_state& attach_state(const executor& pool, detail::pool_rules rules) {
  const tine::detail::pool_handle handle(pool);
  return static_cast<detail::pool_state&>(
      handle.attach(std::make_unique<detail::pool_state>(handle, std::move(rules))));
}

/// Nobody holds the task that execute() makes from a callable, so its failure goes to a handler.
class failure_reporter final : public detail::task_watcher {
  void on_end(detail::adapter& task) noexcept override {
    if (task.state() == Future<>::State::FAILED) {
      detail::report_uncaught(task.getException());
    }
  }
};

}  // namespace

// An executor that is never used starts nothing.
ForkJoinPool::ForkJoinPool() : ForkJoinPool(work_stealing_pool().stats().parallelism) {}

ForkJoinPool::ForkJoinPool(int parallelism)
    : ForkJoinPool(parallelism, defaultForkJoinWorkerThreadFactory, nullptr, false) {}

ForkJoinPool::ForkJoinPool(int parallelism, Ref<ForkJoinWorkerThreadFactory> factory,
                           Thread::UncaughtExceptionHandler handler, bool asyncMode)
    : ForkJoinPool(parallelism, std::move(factory), std::move(handler), asyncMode, 0, most_threads,
                   1, nullptr, default_keep_alive) {}

ForkJoinPool::ForkJoinPool(int parallelism, Ref<ForkJoinWorkerThreadFactory> factory,
                           Thread::UncaughtExceptionHandler handler, bool asyncMode,
                           int corePoolSize, int maximumPoolSize, int minimumRunnable,
                           std::function<bool(ForkJoinPool&)> saturate, std::int64_t keepAliveTime,
                           TimeUnit unit)
    : ForkJoinPool(parallelism, std::move(factory), std::move(handler), asyncMode, corePoolSize,
                   maximumPoolSize, minimumRunnable, std::move(saturate),
                   unit.toDuration(keepAliveTime)) {}

ForkJoinPool::ForkJoinPool(int parallelism, Ref<ForkJoinWorkerThreadFactory> factory,
                           Thread::UncaughtExceptionHandler handler, bool asyncMode,
                           int /*corePoolSize*/, int maximumPoolSize, int minimumRunnable,
                           std::function<bool(ForkJoinPool&)> saturate, Duration keepAliveTime)
    : work_stealing_pool(
          options_for(parallelism, factory, asyncMode, maximumPoolSize, keepAliveTime)),
      state_(attach_state(*this, {.is_jdk_pool = true,
                                  .factory = std::move(factory),
                                  .handler = std::move(handler),
                                  .minimum_runnable = minimumRunnable,
                                  .saturate = std::move(saturate)})) {
  state_.set_facade(this);
}

ForkJoinPool::ForkJoinPool(detail::pool_state& state)
    : work_stealing_pool(state.handle), state_(state), is_view_(true) {}

ForkJoinPool::~ForkJoinPool() {
  if (is_view_) {
    return;
  }
  try {
    close();
  } catch (const std::bad_alloc&) {  // An interruptible wait needs an object for this thread.
    await_termination(std::chrono::nanoseconds::max());
  }
  detail::access::cut_link(*this);
  state_.set_facade(nullptr);
}

ForkJoinPool& ForkJoinPool::commonPool() { return detail::pool_state::common().facade(); }

void ForkJoinPool::accept(ForkJoinTask<>* task) {
  if (state_.has_this_worker()) {
    detail::access::push(*detail::non_null(task, "the task"));
  } else {
    accept_as_submission(task);
  }
}

void ForkJoinPool::accept_as_submission(ForkJoinTask<>* task) {
  if (state_.rules.is_common) {
    detail::note_use_of_common_pool();
  }
  state_.submit(*detail::non_null(task, "the task"));
}

void ForkJoinPool::execute(Runnable command) { execute<Runnable>(std::move(command)); }

void ForkJoinPool::execute_async_stage(detail::stage& due) { accept(detail::task_for(due).raw()); }

void ForkJoinPool::accept_unobserved(detail::adapter& task) {
  task.set_watcher(std::make_shared<failure_reporter>());
  accept(&task);
}

void ForkJoinPool::run_to_end(ForkJoinTask<>* task) {
  if (ForkJoinTask<>::inForkJoinPool()) {
    accept(task);
    return;
  }
  // An outsider's join would run a common pool's task, but each of its forks would then take a
  // lock. So that is left for when no worker is free.
  const bool may_run_it =
      state_.rules.is_common && state_.active_workers(state_.stats()) >= getParallelism();
  accept(task);
  if (!tine::detail::pool_handle::help_until(nullptr, [task] { return task->isDone(); }) &&
      !may_run_it) {
    detail::block_until_done(*task, detail::on_interrupt::carry_on, detail::no_deadline);
  }
}

Ref<ForkJoinTask<>> ForkJoinPool::pollSubmission() { return state_.submissions.take_oldest(); }

Ref<ForkJoinTask<>> ForkJoinPool::take_any() { return state_.take_any(); }

int ForkJoinPool::setParallelism(int size) {
  check_parallelism(size);
  try {
    return state_.handle.is_left_in_parent() ? getParallelism()
                                             : state_.handle.set_parallelism(size);
  } catch (const std::logic_error& fixed) {
    throw UnsupportedOperationException(fixed.what());
  }
}

int ForkJoinPool::getParallelism() const { return state_.handle.parallelism(); }

bool ForkJoinPool::getAsyncMode() const {
  return state_.handle.order() == local_order::oldest_first;
}

Ref<ForkJoinWorkerThreadFactory> ForkJoinPool::getFactory() const { return state_.rules.factory; }

Thread::UncaughtExceptionHandler ForkJoinPool::getUncaughtExceptionHandler() const {
  return state_.rules.handler;
}

int ForkJoinPool::getPoolSize() const { return stats().threads; }

int ForkJoinPool::getActiveThreadCount() const { return state_.active_workers(stats()); }

int ForkJoinPool::getRunningThreadCount() const { return getActiveThreadCount(); }

bool ForkJoinPool::isQuiescent() const { return state_.is_quiescent(); }

std::int64_t ForkJoinPool::getStealCount() const {
  return static_cast<std::int64_t>(stats().steals) + state_.submissions.redeemed();
}

std::int64_t ForkJoinPool::getQueuedTaskCount() const { return state_.handle.count_compat_forks(); }

int ForkJoinPool::getQueuedSubmissionCount() const { return state_.submissions.size(); }

std::int64_t ForkJoinPool::getDelayedTaskCount() const { return state_.delays.size().value_or(0); }

std::string ForkJoinPool::toString() const {
  const char* stage = isTerminated()    ? "Terminated"
                      : isTerminating() ? "Terminating"
                      : isShutdown()    ? "Shutting down"
                                        : "Running";
  const std::optional<std::int64_t> delayed = state_.delays.size();
  const auto field = [](const char* name, std::int64_t value) {
    return ", " + std::string(name) + " = " + std::to_string(value);
  };
  return state_.name + "[" + stage + field("parallelism", getParallelism()) +
         field("size", getPoolSize()) + field("active", getActiveThreadCount()) +
         field("running", getRunningThreadCount()) + field("steals", getStealCount()) +
         field("tasks", getQueuedTaskCount()) + field("submissions", getQueuedSubmissionCount()) +
         (delayed ? field("delayed", *delayed) : "") + "]";
}

void ForkJoinPool::shutdown() {
  if (!state_.rules.is_common && !state_.handle.is_left_in_parent()) {
    state_.share()->shut_down();  // A cancelled task may have owned this pool.
  }
}

void ForkJoinPool::stop() {
  if (!state_.rules.is_common && !state_.handle.is_left_in_parent()) {
    state_.share()->native().shutdown_now();
  }
}

void ForkJoinPool::close() {
  if (state_.rules.is_common || state_.handle.is_left_in_parent()) {
    return;
  }
  shutdown();
  if (!state_.handle.prepare_to_be_awaited() || state_.delays.fires_on_this_thread()) {
    return;
  }
  bool was_interrupted = false;
  while (!state_.await_termination(detail::no_deadline)) {
    was_interrupted = Thread::interrupted();
    stop();
  }
  if (was_interrupted) {
    detail::current_thread().interrupt();
  }
}

bool ForkJoinPool::isShutdown() const {
  return state_.handle.is_left_in_parent() || state_.handle.is_shut_down() ||
         state_.submissions.is_closed();
}

bool ForkJoinPool::isTerminating() const {
  return state_.handle.is_cancelling() && !isTerminated();
}

bool ForkJoinPool::isTerminated() const { return state_.is_terminated(); }

bool ForkJoinPool::awaitTermination(Duration timeout) {
  const detail::clock::time_point deadline = detail::deadline_after(timeout);
  if (state_.rules.is_common) {
    state_.help_quiesce(deadline, true);
  } else if (state_.await_termination(deadline)) {
    return true;
  }
  detail::throw_if_interrupted();
  return false;
}

bool ForkJoinPool::awaitQuiescence(Duration timeout) {
  return state_.help_quiesce(detail::deadline_after(timeout), false);
}

}  // namespace tine::compat
