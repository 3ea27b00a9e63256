// Pairs of snapshots as text, one pair a line. perf/diagnosis writes them with --record.

#pragma once

#include <chrono>
#include <cstdint>
#include <istream>
#include <ostream>
#include <string>
#include <type_traits>

#include <tine/executor_stats.hpp>

namespace tine::test {

/// Calls `visit` with each number that diagnose() reads, in the order of the text.
template <class Visit>
void visit_numbers(executor_stats& stats, Visit visit) {
  const auto each = [&](auto&... numbers) { (visit(numbers), ...); };
  auto taken_at = stats.taken_at.time_since_epoch();
  std::size_t workers = stats.workers.size();
  each(taken_at, workers, stats.kind, stats.local_order, stats.parallelism, stats.max_threads,
       stats.peak_threads, stats.submitted, stats.queued, stats.completed, stats.steals,
       stats.steal_attempts, stats.rescues, stats.lock_waits, stats.time.busy, stats.time.searching,
       stats.time.blocked, stats.time.asleep, stats.guest_time, stats.queued_forks, stats.forks);
  for (overload_totals* totals : {&stats.overload, &stats.task_queue_overload}) {
    each(totals->time, totals->arrived, totals->started, totals->dropped);
  }
  stats.taken_at = std::chrono::steady_clock::time_point(taken_at);
  stats.workers.resize(workers);
  for (duration_histogram* histogram : {&stats.task_duration, &stats.queue_delay}) {
    visit(histogram->sum);
    for (std::uint64_t& count : histogram->counts) {
      visit(count);
    }
  }
  for (worker_stats& worker : stats.workers) {
    each(worker.state, worker.running_for, worker.submitted);
  }
}

template <class Number>
concept is_duration = requires {
  typename Number::period;
};

struct recorded_run {
  std::string workload;
  std::string fault;  ///< The one that the workload was built to have, or "none".
  executor_stats before;
  executor_stats after;
};

inline void write(std::ostream& out, recorded_run written) {
  out << written.workload << ' ' << written.fault;
  for (executor_stats* stats : {&written.before, &written.after}) {
    visit_numbers(*stats, [&]<class Number>(Number number) {
      if constexpr (is_duration<Number>) {
        out << ' ' << number.count();
      } else {
        out << ' ' << static_cast<std::int64_t>(number);
      }
    });
  }
  out << '\n';
}

inline bool read(std::istream& in, recorded_run& into) {
  in >> into.workload >> into.fault;
  for (executor_stats* stats : {&into.before, &into.after}) {
    stats->name = into.workload;
    visit_numbers(*stats, [&]<class Number>(Number& number) {
      std::conditional_t<is_duration<Number>, double, std::int64_t> value = 0;
      in >> value;
      if constexpr (is_duration<Number>) {
        number = Number(static_cast<typename Number::rep>(value));
      } else {
        number = static_cast<Number>(value);
      }
    });
  }
  return !in.fail();
}

}  // namespace tine::test
