#include <algorithm>
#include <array>
#include <chrono>
#include <limits>
#include <string>
#include <utility>

#include <tine/prometheus.hpp>
#include <tine/registry.hpp>

namespace tine {
namespace {

using ::prometheus::ClientMetric;
using ::prometheus::MetricFamily;
using ::prometheus::MetricType;

double in_seconds(std::chrono::duration<double> duration) { return duration.count(); }

template <auto Member>
double count_of(const executor_stats& stats) {
  return static_cast<double>(stats.*Member);
}

template <auto Member>
double time_of(const executor_stats& stats) {
  return in_seconds(stats.time.*Member);
}

double longest_running(const executor_stats& stats) {
  std::chrono::nanoseconds longest{};
  for (const worker_stats& worker : stats.workers) {
    longest = std::max(longest, worker.running_for);
  }
  return in_seconds(longest);
}

/// A counter if its name ends in _total, and otherwise a gauge.
struct scalar {
  const char* name;
  const char* help;
  double (*read)(const executor_stats&);
};

using of = executor_stats;
constexpr auto scalars = std::to_array<scalar>({
    {"parallelism", "Tasks that it aims to run at once.", count_of<&of::parallelism>},
    {"max_threads", "The thread cap.", count_of<&of::max_threads>},
    {"threads", "Threads that run tasks.", count_of<&of::threads>},
    {"peak_threads", "The most threads that it has had.", count_of<&of::peak_threads>},
    {"idle_threads", "Threads parked for want of work.", count_of<&of::idle_threads>},
    {"blocked_threads", "Threads blocked or found asleep.", count_of<&of::blocked_threads>},
    {"rescued_threads", "Threads found asleep in a task.", count_of<&of::rescued_threads>},
    {"compensating_threads", "Threads running for blocked ones.",
     count_of<&of::compensating_threads>},
    {"queued_tasks", "Tasks waiting to start.", count_of<&of::queued>},
    {"queued_forks", "Forks that nobody has started.", count_of<&of::queued_forks>},
    {"running_tasks", "Tasks started and not ended.", count_of<&of::running>},
    {"delayed_tasks", "Tasks not yet due.", count_of<&of::delayed>},
    {"longest_running_task_seconds", "The age of the oldest running task.", longest_running},
    {"submitted_tasks_total", "Tasks accepted.", count_of<&of::submitted>},
    {"completed_tasks_total", "Tasks that returned or threw.", count_of<&of::completed>},
    {"cancelled_tasks_total", "Tasks accepted and never started.", count_of<&of::cancelled>},
    {"expired_tasks_total", "Cancelled tasks whose deadline passed.", count_of<&of::expired>},
    {"refused_tasks_total", "Submissions that threw.", count_of<&of::refused>},
    {"forks_total", "Joins and children of groups, partly estimated.", count_of<&of::forks>},
    {"steals_total", "Times a thread took another's work.", count_of<&of::steals>},
    {"steal_attempts_total", "Times a thread looked for it.", count_of<&of::steal_attempts>},
    {"started_threads_total", "Threads ever started.", count_of<&of::started_threads>},
    {"refused_threads_total", "Threads that the system refused.", count_of<&of::refused_threads>},
    {"rescues_total", "Times a worker was found asleep in a task.", count_of<&of::rescues>},
    {"lock_waits_total", "Times one was found asleep on a mutex.", count_of<&of::lock_waits>},
    {"uncompensated_total", "Times max_threads forbade a spare.", count_of<&of::uncompensated>},
    {"busy_seconds_total", "Threads' time in tasks.", time_of<&thread_times::busy>},
    {"searching_seconds_total", "Threads' time spinning for work.",
     time_of<&thread_times::searching>},
    {"parked_seconds_total", "Threads' time without work.", time_of<&thread_times::parked>},
    {"blocked_seconds_total", "Threads' time in announced waits.", time_of<&thread_times::blocked>},
    {"asleep_seconds_total", "The part of busy time spent asleep.", time_of<&thread_times::asleep>},
    {"guest_seconds_total", "Outside threads' time working in joins.",
     [](const executor_stats& stats) { return in_seconds(stats.guest_time); }},
    {"overload_seconds_total", "Time in which tasks kept arriving faster than they started.",
     [](const executor_stats& stats) { return in_seconds(stats.overload.time); }},
    {"task_queue_overload_seconds_total", "Time in which its task queues kept falling behind.",
     [](const executor_stats& stats) { return in_seconds(stats.task_queue_overload.time); }},
});

ClientMetric::Histogram as_cumulative(const duration_histogram& recorded) {
  ClientMetric::Histogram histogram;
  for (std::size_t bucket = 0; bucket < duration_histogram::buckets; ++bucket) {
    histogram.sample_count += recorded.counts[bucket];
    histogram.bucket.push_back(
        {histogram.sample_count, in_seconds(duration_histogram::upper_bound(bucket))});
  }
  histogram.bucket.back().upper_bound = std::numeric_limits<double>::infinity();
  histogram.sample_sum = recorded.sum.count();
  return histogram;
}

}  // namespace

std::vector<MetricFamily> prometheus_collector::Collect() const {
  // By tag and not by name, which two executors may share and which may hold any bytes.
  std::vector<std::pair<std::string, executor_stats>> executors;
  for (const tag& name : registry().tags()) {
    executors.emplace_back(name.name(), registry().get(name).stats());
  }
  std::vector<MetricFamily> families;
  const auto add = [&](const std::string& name, const char* help, MetricType type, auto fill) {
    families.push_back({"tine_" + name, help, type, {}});
    for (const auto& [tag_name, stats] : executors) {
      ClientMetric& metric = families.back().metric.emplace_back();
      metric.label = {{"executor", tag_name}};
      fill(metric, stats);
    }
  };
  for (const scalar& each : scalars) {
    const bool is_counter = std::string_view(each.name).ends_with("_total");
    add(each.name, each.help, is_counter ? MetricType::Counter : MetricType::Gauge,
        [&](ClientMetric& metric, const executor_stats& stats) {
          (is_counter ? metric.counter.value : metric.gauge.value) = each.read(stats);
        });
  }
  add("task_duration_seconds", "How long tasks ran. Sampled.", MetricType::Histogram,
      [](ClientMetric& metric, const executor_stats& stats) {
        metric.histogram = as_cumulative(stats.task_duration);
      });
  add("queue_delay_seconds", "How long tasks waited to start. Sampled.", MetricType::Histogram,
      [](ClientMetric& metric, const executor_stats& stats) {
        metric.histogram = as_cumulative(stats.queue_delay);
      });
  return families;
}

}  // namespace tine
