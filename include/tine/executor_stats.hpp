#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include <tine/detail/boundary.hpp>
#include <tine/duration_histogram.hpp>
#include <tine/executor_options.hpp>

namespace tine {

enum class executor_kind { stealing, fifo, blocking };

/// Where threads' time has gone. The first four add up to their lifetimes, and none ever falls.
struct thread_times {
  std::chrono::nanoseconds busy{};       ///< In tasks, or going straight from one to the next.
  std::chrono::nanoseconds searching{};  ///< Spinning for work, or for a join's other side.
  std::chrono::nanoseconds parked{};     ///< Asleep for want of work.
  std::chrono::nanoseconds blocked{};    ///< In managed_block or one of tine's waits.
  /// The part of `busy` spent asleep in the kernel, unannounced. An estimate, which needs /proc.
  std::chrono::nanoseconds asleep{};
};

/// Sums over the spells in which tasks kept arriving faster than they started. A spell counts once
/// it has lasted 100 ms, so a batch or a short burst adds nothing. None of the sums ever falls.
struct overload_totals {
  std::chrono::nanoseconds time{};  ///< How long the spells lasted.
  std::uint64_t arrived = 0;        ///< Tasks offered during the spells, less those withdrawn.
  std::uint64_t started = 0;        ///< Tasks that started during the spells.
  std::uint64_t dropped = 0;        ///< Tasks refused, or past their deadline, during the spells.
};

enum class worker_state {
  vacant,  ///< It has no thread: its last one ended, or it serves outside threads' joins.
  parked,
  searching,
  busy,
  blocked,
  rescued,  ///< Found asleep in a task, unannounced, and replaced.
};

/// One of an executor's places for a thread. Its counts go on from one thread to the next, and mean
/// what the executor's do.
struct worker_stats {
  int number = 0;  ///< As in its thread's name.
  worker_state state = worker_state::vacant;
  std::string label;  ///< Its task's innermost task_label, if any.
  /// How long it has been in its task. It may be up to 100 ms short for a task that follows a run
  /// of tiny ones; with `stall_after` at zero, such a task counts from the first stats() to see it.
  std::chrono::nanoseconds running_for{};

  std::uint64_t queued = 0;  ///< Tasks in its own queues.
  std::uint64_t queued_forks = 0;
  std::uint64_t submitted = 0;  ///< Tasks that it gave to its own executor.
  std::uint64_t completed = 0;
  std::uint64_t steals = 0;
  std::uint64_t steal_attempts = 0;

  thread_times time{};
  duration_histogram task_duration{};
  duration_histogram queue_delay{};

  std::uint64_t forks = 0;  ///< Joins and task_group children that it made, partly estimated.
};

/// An executor's counts. They are read while it runs, so they agree exactly only when it is idle.
///
/// Tasks are those made by post, submit and async; forks are counted apart. Every submitted task
/// is queued, running, completed or cancelled.
struct TINE_BY_CONTAINER_MODE executor_stats {
  std::string name;
  executor_kind kind = executor_kind::stealing;
  tine::local_order local_order = tine::local_order::newest_first;  ///< For a stealing pool.
  std::chrono::steady_clock::time_point taken_at{};

  int parallelism = 0;           ///< How many tasks it aims to run at once.
  int max_threads = 0;           ///< Its thread cap.
  int threads = 0;               ///< Threads that run tasks. The monitor is not one.
  int peak_threads = 0;          ///< The most that `threads` has been.
  int idle_threads = 0;          ///< Threads parked for want of work.
  int blocked_threads = 0;       ///< Threads in managed_block or a wait, or found asleep in a task.
  int rescued_threads = 0;       ///< Those of the blocked threads that were found asleep.
  int compensating_threads = 0;  ///< Threads that run in place of blocked ones.

  std::uint64_t submitted = 0;     ///< Tasks accepted.
  std::uint64_t queued = 0;        ///< Tasks waiting to start.
  std::uint64_t running = 0;       ///< Tasks started and not ended, blocked ones included.
  std::uint64_t completed = 0;     ///< Tasks that returned or threw.
  std::uint64_t cancelled = 0;     ///< Tasks accepted and never started.
  std::uint64_t expired = 0;       ///< Those of the cancelled tasks whose deadline passed.
  std::uint64_t delayed = 0;       ///< Tasks not yet due. They count as submitted once they are.
  std::uint64_t refused = 0;       ///< Submissions that threw.
  std::uint64_t queued_forks = 0;  ///< Unstarted forks, except those that a busy worker hides.

  std::uint64_t steals = 0;           ///< Times a thread took work from another's queues.
  std::uint64_t steal_attempts = 0;   ///< Times it looked into them.
  std::uint64_t started_threads = 0;  ///< Threads ever started.
  std::uint64_t refused_threads = 0;  ///< Times the system would not start a thread.
  std::uint64_t rescues = 0;          ///< Times a worker was found asleep in a task, unannounced.
  std::uint64_t lock_waits = 0;       ///< Times one was found asleep on a mutex, rescued or not.
  std::uint64_t uncompensated = 0;    ///< Times work needed a spare that max_threads forbade.

  thread_times time{};                    ///< Summed over its threads.
  std::chrono::nanoseconds guest_time{};  ///< That outside threads spent working in its joins.

  // Tasks that come less than 8 microseconds apart are sampled, and the counts scaled to match.
  duration_histogram
      task_duration{};               ///< Of tasks and stolen forks, with all that ran inside them.
  duration_histogram queue_delay{};  ///< From a task's submission to its start.

  std::vector<worker_stats> workers{};  ///< By number.

  /// Joins and task_group children, stolen or not, with those of outside threads and algorithms.
  /// Those that a busy worker hides are estimated.
  std::uint64_t forks = 0;
  overload_totals overload{};  ///< The spells in which the executor fell behind its own queue.
  /// The spells in which the task_queues and keyed_queues that target it fell behind, as a whole.
  overload_totals task_queue_overload{};
};

}  // namespace tine
