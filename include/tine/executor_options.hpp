#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <tine/detail/boundary.hpp>

namespace tine {

/// What a submission does when `queue_capacity` tasks are already waiting.
enum class when_full {
  refuse,         ///< Throw rejected_execution.
  block,          ///< Wait for room. The executor's own threads are refused instead.
  run_in_caller,  ///< Run the task on the submitting thread, before the submission returns.
};

/// Which of the tasks that a stealing pool's worker has queued it starts next. A join's side and a
/// group's children are not affected, and thieves always take the oldest.
enum class local_order {
  newest_first,  ///< Best for work that divides.
  oldest_first,  ///< Best for events and messages that nobody waits for.
};

/// How an executor is set up. What is left unset takes the executor's default, and a value out of
/// range throws std::invalid_argument. docs/configuration.md lists the defaults and the limits.
struct TINE_BY_CONTAINER_MODE executor_options {
  /// Appears in thread names, messages and stats. In the registry it defaults to the tag.
  std::string name;

  /// How many tasks a stealing pool or a FIFO executor runs at once, not counting blocked ones.
  /// For a blocking executor, how many threads it keeps when idle.
  std::optional<int> threads;

  /// The most threads that run tasks, blocked ones and spares included.
  std::optional<int> max_threads;

  /// How many threads stay when idle, if fewer than `threads` should.
  std::optional<int> min_threads;

  /// How long a thread beyond those stays idle before it ends.
  std::optional<std::chrono::nanoseconds> keep_alive;

  /// In bytes, for each thread.
  std::optional<std::size_t> stack_size;

  /// The most tasks from post, submit and tagged async that may wait to start.
  std::optional<std::size_t> queue_capacity;

  std::optional<tine::when_full> when_full;

  /// For a stealing pool.
  std::optional<tine::local_order> local_order;

  /// Whether a stealing pool replaces a worker that blocks without managed_block.
  std::optional<bool> rescue_blocked;

  /// Whether threads block every asynchronous signal. If not, they have the signal mask of the
  /// thread that first used the executor.
  std::optional<bool> block_signals;

  /// The CPUs that threads may run on, by number. If unset, those of the main thread.
  std::optional<std::vector<int>> cpus;

  /// The threads' nice value. If unset, the main thread's. Going below that needs privilege.
  std::optional<int> nice;

  /// The time slice that threads ask the kernel for, or zero for its default. A thread with a
  /// shorter slice gets a busy CPU sooner, but no larger share of it. Needs Linux 6.12.
  std::optional<std::chrono::nanoseconds> time_slice;

  /// How long a task may run before it is logged as stalled, or zero for no limit. The default
  /// does not apply to tine::async calls, except on a FIFO executor.
  std::optional<std::chrono::nanoseconds> stall_after;

  /// Called on each thread before its first task, and after its last. An exception from either
  /// goes to the exception handler.
  std::function<void()> on_thread_start;
  std::function<void()> on_thread_exit;
};

}  // namespace tine
