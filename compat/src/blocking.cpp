// Waiting for a task, and for a ManagedBlocker.

#include "blocking.hpp"

#include <climits>
#include <mutex>
#include <string>

#include <absl/cleanup/cleanup.h>

#include <tine/detail/shallow_call.hpp>

#include "current_thread.hpp"
#include "local_queue.hpp"
#include "pool_state.hpp"
#include "posix_fork.hpp"
#include "waiting_room.hpp"

namespace tine::compat {
namespace detail {

compensation::compensation(at_thread_limit reaction) {
  core::make_postponed_calls();
  pool_state* pool = pool_state::of_this_worker();
  const bool has_limits =
      pool != nullptr && pool->rules.is_jdk_pool && !pool->handle.is_cancelling();
  if (has_limits && try_within_limits(*pool)) {
    return;
  }
  if (has_limits && reaction == at_thread_limit::ask_saturate &&
      !(pool->rules.saturate && pool->rules.saturate(pool->facade()))) {
    throw RejectedExecutionException(
        "tine: " + pool->name +
        " cannot replace a worker that would block: it is at its maximumPoolSize of " +
        std::to_string(pool->stats().max_threads));
  }
  announced_.emplace();
}

compensation::~compensation() {
  if (unannounced_in_ != nullptr) {
    --unannounced_in_->blocked_unannounced_;
  }
}

/// False if the worker needs a replacement, and the pool may have no more threads.
bool compensation::try_within_limits(pool_state& pool) {
  const std::lock_guard lock(pool.blocking_mutex_);
  const executor_stats now = pool.stats();
  const int active = pool.active_workers(now);
  const bool has_idle_replacement = now.idle_threads > 0 && active <= now.parallelism;
  const bool leaves_enough = active > pool.rules.minimum_runnable && now.threads >= now.parallelism;
  if (!has_idle_replacement && !leaves_enough) {
    if (now.threads >= now.max_threads) {
      return false;
    }
    pool.handle.add_spare();
  } else if (!has_idle_replacement && pool.rules.minimum_runnable <= 0) {
    // The pool is not told, since it would start a thread for queued work.
    ++pool.blocked_unannounced_;
    unannounced_in_ = &pool;
    pool.tell_helpers();
    return true;
  }
  announced_.emplace();
  return true;
}

bool is_irreplaceable_worker() {
  const pool_state* pool = pool_state::of_this_worker();
  if (pool == nullptr) {
    return false;
  }
  const executor_stats now = pool->stats();
  return now.idle_threads == 0 &&
         (now.threads >= now.max_threads ||
          (pool->rules.minimum_runnable <= 0 && now.threads >= now.parallelism));
}

bool help_with(any_task& task, clock::time_point deadline) {
  const auto is_over = [&] { return task.isDone() || has_passed(deadline); };
  if (deadline != no_deadline && (is_over() || !is_irreplaceable_worker())) {
    return task.isDone();
  }
  if (const task_ref queued = task.isDone() ? nullptr : take_for_joiner(task)) {
    access::execute(task);
  }
  CountedCompleter<>* completer = access::as_completer(task);
  const core::compat_lane* lane = completer != nullptr ? core::this_compat_lane : nullptr;
  while (!is_over()) {
    if (completer != nullptr) {
      completer->helpComplete(INT_MAX);
    }
    // A completer's stolen descendants fork into this worker's queue, and do not join.
    const auto end = lane != nullptr ? lane->compat_forks.end() : 0;
    if (!core::pool_handle::help_until(access::as_job(task), [&] {
          return is_over() || (lane != nullptr && lane->compat_forks.end() > end);
        })) {
      return false;
    }
  }
  return task.isDone();
}

bool block_until_done(any_task& task, on_interrupt reaction, clock::time_point deadline) {
  if (task.isDone() || has_passed(deadline)) {
    return task.isDone();
  }
  // The delay is for a program that meant that call, and completes the task through a plain
  // pointer.
  if (deadline == no_deadline && was_posix_fork_called_for(task) &&
      !block_until_done(task, reaction, deadline_after(std::chrono::seconds(1))) &&
      was_posix_fork_called_for(task)) {
    report_mistaken_posix_fork();
  }
  const compensation blocked;
  bool owes_interrupt = false;
  const absl::Cleanup restore_flag = [&] {
    if (owes_interrupt) {
      current_thread().interrupt();
    }
  };
  access::set_status(task, status::watched);
  const auto is_done = [&] { return task.isDone(); };
  while (sleep_in_room(&task, is_done, deadline) && !is_done()) {
    Thread::interrupted();
    const bool is_stopping = is_worker_of_stopping_pool();
    if (!is_stopping && reaction == on_interrupt::throw_exception) {
      throw_interrupted();
    }
    owes_interrupt = true;
    if (is_stopping) {
      task.cancel(true);
    }
  }
  return is_done();
}

bool await_interruptibly(any_task& task, clock::time_point deadline) {
  if (task.isDone()) {
    return true;
  }
  throw_if_interrupted();
  return help_with(task, deadline) ||
         block_until_done(task, on_interrupt::throw_exception, deadline);
}

}  // namespace detail

void ForkJoinPool::managedBlock(ManagedBlocker& blocker) {
  while (!blocker.isReleasable()) {
    if (detail::is_worker_of_stopping_pool()) {
      detail::throw_interrupted();
    }
    const detail::compensation blocked;
    if (blocker.block()) {
      return;
    }
  }
}

}  // namespace tine::compat
