// The rules of diagnose() for work that is cut into pieces of the wrong size.

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "diagnostics/rules.hpp"
#include "text/formatted.hpp"

namespace tine::detail::diagnosis {
namespace {

// Guesses that the workloads in perf/diagnosis bear out.
constexpr double fine_task = 1e-6;
constexpr double fine_fork = 0.1e-6;
constexpr double fine_handed_fork = 0.7e-6;  // One that another thread runs.
constexpr double steal_cost = 0.5e-6;
constexpr double least_work_per_steal = 3e-6;
constexpr double ample_work_per_steal = 50e-6;
constexpr double ample_searching = 0.125;
constexpr double least_occupied_share = 0.85;
constexpr double least_coarse_share = 0.4;
constexpr double most_steals_per_coarse_task = 4;
constexpr double least_work_per_coarse_fork = 30e-6;
constexpr double most_tasks_per_coarse_task = 64;

std::optional<finding> find_fine_tasks(const interval& seen) {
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

std::optional<finding> find_fine_forks(const interval& seen) {
  const double forks = seen.rise(&executor_stats::forks);
  const double working = seen.computing + seen.guests;
  const double each = ratio(working, forks);
  // Whatever a worker took up that was no task was a fork, stolen or queued by an outside thread.
  const double handed =
      static_cast<double>(seen.durations.count()) - seen.rise(&executor_stats::completed);
  const double enough =
      std::lerp(fine_fork, fine_handed_fork, std::clamp(ratio(handed, forks), 0.0, 1.0));
  if (forks < fewest_events || each >= enough || working < notable_share * seen.length) {
    return std::nullopt;
  }
  return finding{
      .kind = finding_kind::tasks_too_fine,
      .executor = seen.after.name,
      .severity = (1 - each / enough) * std::min(working / seen.length, 1.0),
      .figures = {{"mean_fork_seconds", each}, {"forks", forks}},
      .summary = formatted("%.0f forks of joins and task groups brought %s of work each, the "
                           "forking included.",
                           forks, as_text(each)),
      .remedy =
          "Give each fork 10 us of work or more: run small parts serially below a cutoff, "
          "fork a group's children in batches, or use tine::parallel_for or "
          "tine::parallel_reduce with no tine::grain."};
}

}  // namespace

std::optional<finding> find_tasks_too_fine(const interval& seen) {
  std::optional<finding> tasks = find_fine_tasks(seen);
  std::optional<finding> forks = find_fine_forks(seen);
  return forks && (!tasks || forks->severity > tasks->severity) ? std::move(forks)
                                                                : std::move(tasks);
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
  // A guest's pieces are not timed. They are taken to be long unless there are many forks.
  const bool is_divided = seen.rise(&executor_stats::forks) * least_work_per_coarse_fork > working;
  const double coarse = time_in_ended_coarse_tasks(seen) +
                        time_in_running_coarse_tasks(seen, worker_state::busy) +
                        (is_divided ? 0 : seen.guests);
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

}  // namespace tine::detail::diagnosis
