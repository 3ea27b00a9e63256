// The rules of diagnose(). docs/tuning.md states them, and perf/diagnosis measures how often they
// are right.

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <stdexcept>
#include <utility>

#include <tine/diagnose.hpp>

#include "diagnostics/finding_order.hpp"
#include "diagnostics/log.hpp"
#include "text/formatted.hpp"

namespace tine {
namespace {

using detail::formatted;

// Durations here are in seconds. The thresholds are guesses that the workloads in perf/ bear out.
constexpr double shortest_interval = 0.02;
constexpr double notable_share = 0.25;
constexpr double rescue_delay = 0.016;  // Two of the monitor's longest ticks.
constexpr double fewest_lock_waits = 8;
constexpr double fine_task = 1e-6;
constexpr double steal_cost = 0.5e-6;
constexpr double least_work_per_steal = 3e-6;
constexpr double ample_work_per_steal = 50e-6;
constexpr double ample_searching = 0.125;
constexpr double coarse_task = 0.016;
constexpr double least_occupied_share = 0.85;
constexpr double least_coarse_share = 0.4;
constexpr double most_steals_per_coarse_task = 4;
constexpr double most_tasks_per_coarse_task = 64;
constexpr double unfair_delay = 0.004;
constexpr double unfair_ratio = 100;
constexpr double fewest_starved = 16;
constexpr double fewest_events = 200;

double in_seconds(std::chrono::duration<double> duration) { return duration.count(); }

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

std::string as_text(double seconds) {
  for (const auto& [unit, scale] : {std::pair{"ns", 1e9}, {"us", 1e6}, {"ms", 1e3}}) {
    if (seconds * scale < 999.5) {
      return formatted("%.3g %s", seconds * scale, unit);
    }
  }
  return formatted("%.1f s", seconds);
}

/// What happened between two snapshots.
struct interval {
  interval(const executor_stats& first, const executor_stats& last) : before(first), after(last) {
    durations -= before.task_duration;
    delays -= before.queue_delay;
  }

  [[nodiscard]] double rise(std::uint64_t executor_stats::*count) const {
    return static_cast<double>(after.*count - std::min(before.*count, after.*count));
  }
  [[nodiscard]] double spent(std::chrono::nanoseconds thread_times::*state) const {
    return in_seconds(after.time.*state - before.time.*state);
  }

  const executor_stats& before;
  const executor_stats& after;
  const double length = in_seconds(after.taken_at - before.taken_at);
  const double capacity = length * after.parallelism;
  const double asleep = spent(&thread_times::asleep);
  const double computing = std::max(spent(&thread_times::busy) - asleep, 0.0);
  const double searching = spent(&thread_times::searching);
  const double guests = in_seconds(after.guest_time - before.guest_time);
  duration_histogram durations = after.task_duration;
  duration_histogram delays = after.queue_delay;
};

/// The least time that the interval can have spent in coarse tasks that ended. The most is twice
/// it.
double time_in_ended_coarse_tasks(const interval& seen) {
  double total = 0;
  for (std::size_t bucket = 1; bucket < duration_histogram::buckets; ++bucket) {
    const double least = in_seconds(duration_histogram::upper_bound(bucket - 1));
    total += least >= coarse_task ? least * static_cast<double>(seen.durations.counts[bucket]) : 0;
  }
  return total;
}

double time_in_running_coarse_tasks(const interval& seen, worker_state state) {
  double total = 0;
  for (const worker_stats& worker : seen.after.workers) {
    const double age = in_seconds(worker.running_for);
    total += worker.state == state && age >= coarse_task ? std::min(age, seen.length) : 0;
  }
  return total;
}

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

std::optional<finding> find_tasks_too_fine(const interval& seen) {
  const double tasks = seen.rise(&executor_stats::completed);
  const double each = ratio(seen.computing, tasks);
  const double active = seen.computing + seen.searching;
  if (tasks < fewest_events || each >= fine_task || active < notable_share * seen.length ||
      ratio(active, tasks) >= 2 * fine_task) {
    return std::nullopt;
  }
  return finding{
      .kind = finding_kind::tasks_too_fine,
      .executor = seen.after.name,
      .severity = (1 - each / fine_task) * std::min(active / seen.length, 1.0),
      .figures = {{"mean_task_seconds", each}, {"tasks", tasks}},
      .summary =
          formatted("%.0f tasks took %s each, their scheduling included.", tasks, as_text(each)),
      .remedy =
          "Give each task 10 us of work or more: post batches, stop dividing at a cutoff, "
          "or let tine::parallel_for or tine::parallel_reduce choose the pieces."};
}

std::optional<finding> find_steal_contention(const interval& seen) {
  const double steals = seen.rise(&executor_stats::steals);
  const double active = seen.computing + seen.searching;
  const double each = ratio(seen.computing, steals);
  // Thieves that never run dry pay only for the steal itself. Those that do also pass cache lines
  // to and fro, which counts as work: so the more they search, the more a steal has to bring.
  const double enough =
      std::clamp(ample_work_per_steal * ratio(seen.searching, active) / ample_searching,
                 least_work_per_steal, ample_work_per_steal);
  const bool are_steals_poor = each < enough && ratio(active, steals) < 2 * enough;
  const bool do_thieves_mostly_search =
      seen.searching > seen.computing && steals > seen.rise(&executor_stats::completed);
  if (steals < fewest_events || active < notable_share * seen.length ||
      !(are_steals_poor || do_thieves_mostly_search)) {
    return std::nullopt;
  }
  const double attempts = seen.rise(&executor_stats::steal_attempts);
  const double wasted = std::min((seen.searching + steals * steal_cost) / active, 1.0);
  return finding{
      .kind = finding_kind::steal_contention,
      .executor = seen.after.name,
      .severity = wasted * std::min(active / seen.length, 1.0),
      .figures = {{"steals", steals},
                  {"steal_attempts", attempts},
                  {"work_per_steal_seconds", each},
                  {"searching_share", ratio(seen.searching, active)}},
      .summary = formatted("Workers stole %.0f times in %.0f attempts, and did %s of work "
                           "for each steal.",
                           steals, attempts, as_text(each)),
      .remedy =
          "Fork larger pieces: run small loops and joins serially and put tine::parallel_for "
          "around the outer loop, and divide work with tine::join instead of handing it out "
          "from one task. If there is no more to share, lower threads."};
}

std::optional<finding> find_tasks_too_coarse(const interval& seen) {
  const double working = seen.computing + seen.guests;
  const double idle = 1 - ratio(working + seen.asleep, seen.capacity);
  const double coarse = time_in_ended_coarse_tasks(seen) +
                        time_in_running_coarse_tasks(seen, worker_state::busy) + seen.guests;
  // An executor that is often wholly idle lacks work, whatever the size of its tasks.
  if (seen.after.kind != executor_kind::stealing || idle < notable_share ||
      working < least_occupied_share * seen.length || coarse < least_coarse_share * working ||
      seen.rise(&executor_stats::steals) * coarse_task > most_steals_per_coarse_task * working ||
      seen.rise(&executor_stats::completed) * coarse_task > most_tasks_per_coarse_task * working) {
    return std::nullopt;
  }
  const double busy_threads = working / seen.length;
  return finding{
      .kind = finding_kind::tasks_too_coarse,
      .executor = seen.after.name,
      .severity = idle,
      .figures = {{"idle_share", idle}, {"busy_threads", busy_threads}},
      .summary = formatted("A few long tasks kept %.1f of %d threads busy, and the others "
                           "had nothing to steal.",
                           busy_threads, seen.after.parallelism),
      .remedy =
          "Divide the long tasks with tine::join or tine::parallel_for, and lower or drop "
          "any tine::grain."};
}

double submitted_by_workers(const executor_stats& stats) {
  double total = 0;
  for (const worker_stats& worker : stats.workers) {
    total += static_cast<double>(worker.submitted);
  }
  return total;
}

/// How many of the durations are in buckets that lie wholly above `seconds`.
double count_above(const duration_histogram& histogram, double seconds) {
  double count = 0;
  for (std::size_t bucket = 1; bucket < duration_histogram::buckets; ++bucket) {
    if (in_seconds(duration_histogram::upper_bound(bucket - 1)) >= seconds) {
      count += static_cast<double>(histogram.counts[bucket]);
    }
  }
  return count;
}

/// Work that divides has a long tail too, but there short waits far outnumber long ones.
bool are_many_waits_long(const interval& seen, double tail) {
  const double one_task = ratio(seen.computing, seen.rise(&executor_stats::completed));
  const double starved = count_above(seen.delays, tail / 16);
  return starved >= fewest_starved && starved > notable_share * count_above(seen.delays, one_task);
}

std::optional<finding> find_unfair_waits(const interval& seen) {
  const double median = in_seconds(seen.delays.quantile(0.5));
  const double tail = in_seconds(seen.delays.quantile(0.999));
  const double local = submitted_by_workers(seen.after) - submitted_by_workers(seen.before);
  if (seen.after.kind != executor_kind::stealing ||
      seen.after.local_order != local_order::newest_first || local < fewest_events ||
      2 * local < seen.rise(&executor_stats::submitted) || tail < unfair_delay ||
      tail < unfair_ratio * std::max(median, in_seconds(seen.durations.quantile(0.5))) ||
      !are_many_waits_long(seen, tail)) {
    return std::nullopt;
  }
  return finding{
      .kind = finding_kind::unfair_waits,
      .executor = seen.after.name,
      .severity = std::min(tail / seen.length, 1.0),
      .figures = {{"median_delay_seconds", median}, {"p999_delay_seconds", tail}},
      .summary = formatted("Workers ran their newest tasks first: half started within %s, "
                           "but the slowest in a thousand waited about %s.",
                           as_text(median), as_text(tail)),
      .remedy =
          "If the tasks are requests or events, set local_order to oldest_first, or send "
          "them to tine::latency. If they are parts of one job, fork them with tine::join "
          "or tine::task_group."};
}

}  // namespace

std::string_view to_string(finding_kind kind) noexcept {
  switch (kind) {
    case finding_kind::blocked_workers:
      return "blocked_workers";
    case finding_kind::tasks_too_fine:
      return "tasks_too_fine";
    case finding_kind::tasks_too_coarse:
      return "tasks_too_coarse";
    case finding_kind::steal_contention:
      return "steal_contention";
    case finding_kind::unfair_waits:
      break;
  }
  return "unfair_waits";
}

void detail::read_findings(const stats_view& earlier, const stats_view& later,
                           const receiver<finding_view>& receive) {
  const executor_stats before = earlier.copy();
  const executor_stats after = later.copy();
  if (before.name != after.name || before.kind != after.kind) {
    throw std::invalid_argument(
        formatted("tine: diagnose needs two snapshots of one executor, but got %s and %s",
                  detail::in_quotes(before.name), detail::in_quotes(after.name)));
  }
  if (after.taken_at < before.taken_at) {
    throw std::invalid_argument("tine: diagnose needs the earlier snapshot first");
  }
  const interval seen(before, after);
  std::vector<finding> findings;
  for (const auto rule : {find_blocked_workers, find_steal_contention, find_tasks_too_fine,
                          find_tasks_too_coarse, find_unfair_waits}) {
    if (auto found = seen.length >= shortest_interval ? rule(seen) : std::nullopt) {
      detail::insert_by_severity(findings, std::move(*found));
    }
  }
  for (const finding& each : findings) {
    receive({each.kind, each.executor, each.severity, each.figures, each.summary, each.remedy});
  }
}

}  // namespace tine
