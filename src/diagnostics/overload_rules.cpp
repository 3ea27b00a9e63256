// The rule of diagnose() for an executor that is given more than it can do. The spells of overload
// are found as they happen, in metrics/overload_meter.hpp. This decides whether they mattered.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "diagnostics/rules.hpp"
#include "text/formatted.hpp"

namespace tine::detail::diagnosis {
namespace {

// Guesses that the workloads in perf/diagnosis bear out.
constexpr double least_overloaded_occupancy = 0.5;
constexpr double most_occupancy_with_room = 0.75;

/// The spells of overload that were counted during an interval.
struct spells {
  spells(const interval& seen, overload_totals executor_stats::*totals)
      : before(seen.before.*totals),
        after(seen.after.*totals),
        interval_length(seen.length),
        completed_in_interval(seen.rise(&executor_stats::completed)) {}

  [[nodiscard]] double rise(std::uint64_t overload_totals::*count) const {
    return static_cast<double>(after.*count - std::min(before.*count, after.*count));
  }

  /// The share of the interval that the spells filled, with the working off of their backlog.
  [[nodiscard]] double share() const {
    const double served = std::min(arrived - dropped, completed_in_interval);
    const double time_to_serve = time * ratio(served, started);
    return std::min(std::max(time, time_to_serve) / interval_length, 1.0);
  }

  const overload_totals& before;
  const overload_totals& after;
  const double interval_length;
  const double completed_in_interval;
  const double time = in_seconds(after.time - before.time);
  const double arrived = rise(&overload_totals::arrived);
  const double started = rise(&overload_totals::started);
  const double dropped = rise(&overload_totals::dropped);
};

/// How much of the executor its tasks would have filled, had they all run during the spells.
double occupancy_during(const spells& behind, const interval& seen) {
  const double occupied =
      seen.spent(&thread_times::busy) + seen.spent(&thread_times::blocked) + seen.guests;
  return ratio(occupied, behind.share() * seen.capacity);
}

std::string remedy_for_full_executor(const interval& seen, const spells& behind,
                                     const char* bound) {
  const char* more = seen.after.kind == executor_kind::blocking
                         ? "raise max_threads"
                         : "raise threads if the machine and the CPU quota have CPUs to spare";
  return formatted("Send less work, make the tasks cheaper, or %s. ", more) +
         (behind.dropped > 0
              ? "A longer queue would only make tasks wait longer."
              : formatted("To keep waits short meanwhile, set %s or give tasks a deadline.",
                          bound));
}

finding describe_overload(const interval& seen, const spells& behind, const char* where,
                          std::string remedy) {
  const double arrival_rate = ratio(behind.arrived, behind.time);
  const double service_rate = ratio(behind.started, behind.time);
  const double dropped_share = ratio(behind.dropped, behind.arrived);
  const std::string outcome =
      behind.dropped > 0 ? formatted("%.0f%% were refused or expired.", 100 * dropped_share)
                         : formatted("The backlog grew by %.0f.", behind.arrived - behind.started);
  return finding{
      .kind = finding_kind::overloaded,
      .executor = seen.after.name,
      .severity = std::max(1 - ratio(behind.started, behind.arrived), 0.0) * behind.share(),
      .figures = {{"arrivals_per_second", arrival_rate},
                  {"starts_per_second", service_rate},
                  {"dropped_share", dropped_share},
                  {"overload_seconds", behind.time}},
      .summary = formatted("For %s, tasks arrived%s at %.1f a second and started at %.1f. %s",
                           as_text(behind.time), where, arrival_rate, service_rate, outcome),
      .remedy = std::move(remedy)};
}

}  // namespace

std::optional<finding> find_overload(const interval& seen) {
  // Bursts can overflow a short queue again and again, in an executor that is mostly idle.
  if (const spells own(seen, &executor_stats::overload);
      own.share() >= notable_share && occupancy_during(own, seen) >= least_overloaded_occupancy) {
    return describe_overload(seen, own, "", remedy_for_full_executor(seen, own, "queue_capacity"));
  }
  const spells in_front(seen, &executor_stats::task_queue_overload);
  if (in_front.share() < notable_share) {
    return std::nullopt;
  }
  const bool has_room = occupancy_during(in_front, seen) <= most_occupancy_with_room;
  return describe_overload(
      seen, in_front, " in its task queues",
      has_room ? "The executor had threads to spare. Raise the limit of the task_queue whose "
                 "waiting() is high, or spread a keyed_queue's work over more keys. If the limit "
                 "must stay, send less work or make the tasks shorter."
               : remedy_for_full_executor(seen, in_front, "the task_queue's capacity"));
}

}  // namespace tine::detail::diagnosis
