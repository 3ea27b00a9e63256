#pragma once

/// @file
/// tine::executor_options, the settings of an executor.

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <tine/detail/boundary.hpp>

namespace tine {

/// What a submission does when executor_options::queue_capacity tasks are already waiting.
enum class when_full {
  refuse,         ///< The submission throws rejected_execution.
  block,          ///< The submission waits for room; the executor's own threads are refused.
  run_in_caller,  ///< The task runs on the submitting thread, before the submission returns.
};

/// In which order a worker of a work_stealing_pool starts the tasks that it has posted or submitted
/// itself.
///
/// The forks of a join or a task_group are not affected, and another worker that steals a task
/// always takes the oldest.
enum class local_order {
  /// A worker starts its newest task first, which is best for work that divides recursively.
  newest_first,

  /// A worker starts its oldest task first, which is best for events and messages that nobody waits
  /// for.
  oldest_first,
};

/// How an executor is set up. What is left unset takes the executor's default, and a value out of
/// range throws std::invalid_argument. docs/configuration.md lists the defaults and the limits.
struct TINE_BY_CONTAINER_MODE executor_options {
  /// The executor's name in thread names, messages and stats. In the registry it defaults to the
  /// tag.
  std::string name;

  /// How many tasks a work_stealing_pool or a fifo_executor runs at once, not counting blocked
  /// ones. For a blocking_executor, how many threads it keeps when idle.
  std::optional<int> threads;

  /// The most threads that run tasks, blocked ones and spares included.
  std::optional<int> max_threads;

  /// How many threads the executor keeps when it is idle, from 0 to `threads`. The default is
  /// `threads`.
  std::optional<int> min_threads;

  /// How long a thread stays idle before it ends, while the executor has more than `min_threads`.
  std::optional<std::chrono::nanoseconds> keep_alive;

  /// The size of each thread's stack, in bytes. The default is that of a std::thread.
  std::optional<std::size_t> stack_size;

  /// The most tasks that may wait to start. There is no bound by default.
  ///
  /// It counts the tasks of post, submit, spawn and of an async that names a target. Forks,
  /// continuations and timers that come due are never refused for it.
  std::optional<std::size_t> queue_capacity;

  /// What a submission does when `queue_capacity` tasks are already waiting. By default it throws
  /// rejected_execution.
  std::optional<tine::when_full> when_full;

  /// In which order a worker starts the tasks that it has submitted itself; the default is newest
  /// first. Only a work_stealing_pool uses it.
  std::optional<tine::local_order> local_order;

  /// Whether a work_stealing_pool brings in a spare thread for a worker that blocks without calling
  /// managed_block. By default it does.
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
  /// limit does not apply to tine::async calls, except on a fifo_executor.
  std::optional<std::chrono::nanoseconds> stall_after;

  /// Called on each of the executor's threads before its first task. It must not end the thread. An
  /// exception from it goes to the exception handler (see set_exception_handler).
  std::function<void()> on_thread_start;

  /// Called on each of the executor's threads after its last task. It must not end the thread. An
  /// exception from it goes to the exception handler (see set_exception_handler).
  std::function<void()> on_thread_exit;
};

}  // namespace tine
