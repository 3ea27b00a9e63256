#pragma once

/// @file
/// tine::executor_stats, the counts and times that an executor reports.

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include <tine/detail/boundary.hpp>
#include <tine/duration_histogram.hpp>
#include <tine/executor_options.hpp>

namespace tine {

/// Which of the three classes an executor is.
enum class executor_kind {
  stealing,  ///< A work_stealing_pool.
  fifo,      ///< A fifo_executor.
  blocking   ///< A blocking_executor.
};

/// How threads have spent their time. `busy`, `searching`, `parked` and `blocked` add up to the
/// threads' lifetimes, and none of the four ever decreases.
struct thread_times {
  /// Time spent in tasks, or in going straight from one task to the next.
  std::chrono::nanoseconds busy{};

  /// Time spent spinning, in search of work or in wait for the other side of a join.
  std::chrono::nanoseconds searching{};

  /// Time spent asleep because there was no work.
  std::chrono::nanoseconds parked{};

  /// Time spent in managed_block or in one of tine's own waits.
  std::chrono::nanoseconds blocked{};

  /// The part of `busy` that tasks spent asleep in the kernel without calling managed_block. It is
  /// an estimate, which needs `/proc`.
  std::chrono::nanoseconds asleep{};
};

/// Totals over the periods of overload, in which tasks kept arriving faster than they started.
///
/// A period counts once it has lasted 100 ms, so a batch or a short burst adds nothing. None of the
/// totals ever decreases.
struct overload_totals {
  /// How long the periods of overload lasted in all.
  std::chrono::nanoseconds time{};

  /// How many tasks were offered during overload, less those that were withdrawn.
  std::uint64_t arrived = 0;

  /// How many tasks started during overload.
  std::uint64_t started = 0;

  /// How many tasks were refused, or missed their deadline, during overload.
  std::uint64_t dropped = 0;
};

/// What a worker was doing when the stats were read.
enum class worker_state {
  /// The worker has no thread: its last one has ended, or it serves the joins of threads outside
  /// the executor.
  vacant,

  /// The worker is asleep because there is no work.
  parked,

  /// The worker is spinning, in search of work or in wait for the other side of a join.
  searching,

  /// The worker is running a task.
  busy,

  /// The worker is in managed_block or in one of tine's own waits.
  blocked,

  /// The worker was found asleep in a task that had not called managed_block, and a spare thread
  /// has replaced it.
  rescued,
};

/// The state and the counts of one of an executor's workers.
///
/// A worker outlives its thread: when that ends, the next thread to start may take the worker over,
/// and the counts go on.
struct worker_stats {
  /// The worker's number, which is also in the name of its thread.
  int number = 0;

  /// What the worker was doing when the stats were read.
  worker_state state = worker_state::vacant;

  /// The innermost task_label of the worker's task, or empty if there is none.
  std::string label;

  /// How long the worker has been in its present task.
  ///
  /// It may be up to 100 ms short for a task that follows a run of tiny ones. With `stall_after` at
  /// zero, such a task counts from the first executor::stats call that sees it.
  std::chrono::nanoseconds running_for{};

  /// How many tasks wait in this worker's own queues.
  std::uint64_t queued = 0;

  /// How many of this worker's forks have not started, without those that it has not yet made
  /// visible to other workers.
  std::uint64_t queued_forks = 0;

  /// How many tasks this worker has given to its own executor.
  std::uint64_t submitted = 0;

  /// How many tasks have returned or thrown on this worker.
  std::uint64_t completed = 0;

  /// How many times this worker took work from another worker's queues.
  std::uint64_t steals = 0;

  /// How many times this worker looked for work in another worker's queues.
  std::uint64_t steal_attempts = 0;

  /// How this worker's threads have spent their time.
  thread_times time{};

  /// How long this worker's tasks and stolen forks ran, with all that ran inside them. Tasks that
  /// come in quick succession are sampled.
  duration_histogram task_duration{};

  /// How long this worker's tasks waited from their submission to their start. Tasks that come in
  /// quick succession are sampled.
  duration_histogram queue_delay{};

  /// How many joins and task_group children this worker has made. The count is partly estimated.
  std::uint64_t forks = 0;
};

/// A snapshot of an executor's counts and times, as executor::stats returns it.
///
/// The counts are read while the executor runs, so they agree exactly only when it is idle. A task
/// is what post, submit or async makes; the forks of joins, groups and algorithms are counted
/// apart. Every submitted task is queued, running, completed or cancelled.
struct TINE_BY_CONTAINER_MODE executor_stats {
  /// The executor's name, from executor_options::name.
  std::string name;

  /// Which of the three classes the executor is.
  executor_kind kind = executor_kind::stealing;

  /// The executor_options::local_order in force. It matters only for a work_stealing_pool.
  tine::local_order local_order = tine::local_order::newest_first;

  /// When this snapshot was taken.
  std::chrono::steady_clock::time_point taken_at{};

  /// How many tasks the executor aims to run at once.
  int parallelism = 0;

  /// The most threads that the executor may have.
  int max_threads = 0;

  /// How many threads the executor has for running tasks. The monitor thread, which watches them,
  /// is not counted.
  int threads = 0;

  /// The most threads that the executor has had at once.
  int peak_threads = 0;

  /// How many threads are asleep because there is no work.
  int idle_threads = 0;

  /// How many threads are in managed_block or in one of tine's waits, or were found asleep in a
  /// task.
  int blocked_threads = 0;

  /// How many of the `blocked_threads` were found asleep in a task that had not called
  /// managed_block.
  int rescued_threads = 0;

  /// How many spare threads are running in place of blocked ones.
  int compensating_threads = 0;

  /// How many tasks the executor has accepted.
  std::uint64_t submitted = 0;

  /// How many tasks are waiting to start.
  std::uint64_t queued = 0;

  /// How many tasks have started and not ended, blocked ones included.
  std::uint64_t running = 0;

  /// How many tasks have returned or thrown.
  std::uint64_t completed = 0;

  /// How many tasks were accepted and then cancelled before they started.
  std::uint64_t cancelled = 0;

  /// How many of the `cancelled` tasks were cancelled because their deadline passed.
  std::uint64_t expired = 0;

  /// How many delayed or periodic tasks are not yet due. Each counts as `submitted` once it is.
  std::uint64_t delayed = 0;

  /// How many submissions the executor has refused with an exception.
  std::uint64_t refused = 0;

  /// How many forks have not started, without those that a busy worker has not yet made visible to
  /// other workers.
  std::uint64_t queued_forks = 0;

  /// How many times a worker took work from another worker's queues.
  std::uint64_t steals = 0;

  /// How many times a worker looked for work in another worker's queues.
  std::uint64_t steal_attempts = 0;

  /// How many threads the executor has ever started.
  std::uint64_t started_threads = 0;

  /// How many times the operating system would not start a thread.
  std::uint64_t refused_threads = 0;

  /// How many times a worker was found asleep in a task that had not called managed_block, and was
  /// replaced by a spare.
  std::uint64_t rescues = 0;

  /// How many times a worker was found asleep on a mutex, whether or not it was replaced.
  std::uint64_t lock_waits = 0;

  /// How many times work needed a spare thread and got none because of `max_threads`.
  std::uint64_t uncompensated = 0;

  /// How the executor's threads have spent their time, summed over all of them.
  thread_times time{};

  /// The time that threads from outside the executor spent working in its joins.
  std::chrono::nanoseconds guest_time{};

  /// How long tasks and stolen forks ran, with all that ran inside them. Tasks that come less than
  /// 8 microseconds apart are sampled, and the counts are scaled to match.
  duration_histogram task_duration{};

  /// How long tasks waited from their submission to their start. Tasks that come less than 8
  /// microseconds apart are sampled, and the counts are scaled to match.
  duration_histogram queue_delay{};

  /// The state and the counts of each worker, in the order of their numbers.
  std::vector<worker_stats> workers{};

  /// How many joins and task_group children have been made, stolen or not, including those of
  /// algorithms and of threads outside the executor. The forks that a busy worker never made
  /// visible to others are estimated.
  std::uint64_t forks = 0;

  /// Totals over the periods in which tasks reached the executor's own queue faster than they
  /// started.
  overload_totals overload{};

  /// Totals over the periods in which the task_queues and keyed_queues that target this executor
  /// fell behind, taken together.
  overload_totals task_queue_overload{};
};

}  // namespace tine
