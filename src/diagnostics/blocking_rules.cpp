// The rule of diagnose() for threads that sleep while work waits.

#include <algorithm>
#include <optional>

#include "diagnostics/rules.hpp"
#include "text/formatted.hpp"

namespace tine::detail::diagnosis {
namespace {

// Guesses that the workloads in perf/diagnosis bear out.
constexpr double rescue_delay = 0.016;  // Two of the monitor's longest ticks.
constexpr double fewest_lock_waits = 8;

/// Summed over all the work that waited, whether or not it has started.
double time_spent_queued(const interval& seen) {
  const auto depth = [](const executor_stats& stats) {
    return static_cast<double>(stats.queued + stats.queued_forks);
  };
  // Forks' waits are not timed, but they are there while a full pool lives on steals.
  const bool is_full_of_forks =
      seen.spent(&thread_times::busy) + seen.guests > (1 - notable_share) * seen.capacity &&
      seen.rise(&executor_stats::steals) > seen.rise(&executor_stats::completed);
  return in_seconds(seen.delays.sum) + (depth(seen.before) + depth(seen.after)) / 2 * seen.length +
         (is_full_of_forks ? seen.capacity : 0);
}

/// Sleep can have cost no more than the sleep itself, the idle CPUs, or the waiting of other work.
bool does_sleep_idle_the_cpus(const interval& seen) {
  // A pool that rescues replaces whoever sleeps for long, such as a service loop.
  const double replaced = seen.after.rescues == 0
                              ? 0
                              : 2 * time_in_ended_coarse_tasks(seen) +
                                    time_in_running_coarse_tasks(seen, worker_state::rescued);
  return std::min({seen.asleep - replaced, seen.capacity - seen.computing - seen.guests,
                   time_spent_queued(seen)}) >= notable_share * seen.capacity;
}

/// The monitor looks for sleepers only while work waits, so each that it finds held some up.
bool does_the_monitor_keep_finding_sleepers(const interval& seen) {
  const double found =
      std::max(seen.rise(&executor_stats::rescues), seen.rise(&executor_stats::lock_waits));
  const double held_up = std::min(found * rescue_delay, time_spent_queued(seen));
  // One service loop is found again after each task that it posts.
  const bool are_several_asleep = seen.asleep > (1 + notable_share) * seen.length;
  return found >= 2 && are_several_asleep &&
         (seen.asleep > (1 + notable_share) * seen.capacity ||
          held_up >= notable_share * seen.length);
}

std::optional<finding> find_blocking_at_the_cap(const interval& seen) {
  const double stopped = seen.asleep + seen.spent(&thread_times::blocked);
  const double share = std::min(ratio(stopped, seen.length * seen.after.max_threads), 1.0);
  if (share < 2 * notable_share || seen.after.peak_threads < seen.after.max_threads ||
      time_spent_queued(seen) < notable_share * seen.length) {
    return std::nullopt;
  }
  return finding{
      .kind = finding_kind::blocked_workers,
      .executor = seen.after.name,
      .severity = share,
      .figures = {{"blocked_share", share},
                  {"max_threads", static_cast<double>(seen.after.max_threads)}},
      .summary = formatted(
          "Tasks waited while the %d threads that max_threads allows were blocked for %.0f%% of "
          "the time.",
          seen.after.max_threads, 100 * share),
      .remedy = seen.after.kind == executor_kind::blocking
                    ? "Raise max_threads."
                    : "Raise max_threads, or send the blocking calls to tine::io."};
}

}  // namespace

std::optional<finding> find_blocked_workers(const interval& seen) {
  const double rescues = seen.rise(&executor_stats::rescues);
  const double lock_waits = seen.rise(&executor_stats::lock_waits);
  const bool is_convoy = lock_waits >= fewest_lock_waits && 2 * lock_waits > rescues;
  if (std::optional<finding> capped = is_convoy ? std::nullopt : find_blocking_at_the_cap(seen)) {
    return capped;
  }
  // Beyond the capacity, threads that seem to compute are waiting for a CPU.
  const double computing = std::min(seen.computing, seen.capacity);
  const double share = ratio(seen.asleep, std::max(seen.capacity, seen.asleep + computing));
  if (share < notable_share || seen.after.kind == executor_kind::blocking ||
      !(does_sleep_idle_the_cpus(seen) || does_the_monitor_keep_finding_sleepers(seen))) {
    return std::nullopt;
  }
  const double sleepers = seen.asleep / seen.length;
  return finding{
      .kind = finding_kind::blocked_workers,
      .executor = seen.after.name,
      .severity = share,
      .figures = {{"blocked_share", share},
                  {"sleeping_threads", sleepers},
                  {"rescues", rescues},
                  {"lock_waits", lock_waits}},
      .summary = formatted(
          "Workers %s for %.0f%% of their time while other work was queued. On average %.1f "
          "threads were asleep, in an executor meant to run %d.",
          is_convoy ? "queued for a mutex" : "slept inside tasks, unannounced,", 100 * share,
          sleepers, seen.after.parallelism),
      .remedy = is_convoy
                    ? "Hold the mutex for less time, and never across a blocking call, or split "
                      "what it guards. More threads cannot help."
                    : "Send the blocking calls to tine::io, or wrap them in tine::managed_block. "
                      "If tasks wait for each other's lock, hold it for less time."};
}

}  // namespace tine::detail::diagnosis
