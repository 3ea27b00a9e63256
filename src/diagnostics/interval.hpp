#pragma once

// What the rules of diagnose() read. Their durations are in seconds.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include <tine/executor_stats.hpp>

#include "text/formatted.hpp"

namespace tine::detail::diagnosis {

// Guesses that the workloads in perf/diagnosis bear out.
inline constexpr double notable_share = 0.25;
inline constexpr double coarse_task = 0.016;
inline constexpr double fewest_events = 200;

inline double in_seconds(std::chrono::duration<double> duration) { return duration.count(); }

inline double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

inline std::string as_text(double seconds) {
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
inline double time_in_ended_coarse_tasks(const interval& seen) {
  double total = 0;
  for (std::size_t bucket = 1; bucket < duration_histogram::buckets; ++bucket) {
    const double least = in_seconds(duration_histogram::upper_bound(bucket - 1));
    total += least >= coarse_task ? least * static_cast<double>(seen.durations.counts[bucket]) : 0;
  }
  return total;
}

inline double time_in_running_coarse_tasks(const interval& seen, worker_state state) {
  double total = 0;
  for (const worker_stats& worker : seen.after.workers) {
    const double age = in_seconds(worker.running_for);
    total += worker.state == state && age >= coarse_task ? std::min(age, seen.length) : 0;
  }
  return total;
}

}  // namespace tine::detail::diagnosis
