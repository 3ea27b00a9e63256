// The rule of diagnose() for old tasks that newer ones overtake.

#include <algorithm>
#include <cstddef>
#include <optional>

#include "diagnostics/rules.hpp"
#include "text/formatted.hpp"

namespace tine::detail::diagnosis {
namespace {

// Guesses that the workloads in perf/diagnosis bear out.
constexpr double unfair_delay = 0.004;
constexpr double unfair_ratio = 100;
constexpr double fewest_starved = 16;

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

}  // namespace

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

}  // namespace tine::detail::diagnosis
