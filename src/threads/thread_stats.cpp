#include "threads/thread_stats.hpp"

#include <algorithm>

#include "threads/thread_set.hpp"

namespace tine::detail {

executor_stats read_thread_stats(const thread_set& set, const thread_lock& held) {
  executor_stats stats;
  stats.name = set.config().name;
  stats.kind = set.config().kind;
  stats.local_order = set.config().local_order;
  stats.taken_at = clock::now();
  stats.parallelism = set.count.parallelism();
  stats.max_threads = set.config().max_threads;
  stats.threads = set.launcher.threads(held);
  stats.peak_threads = std::max(set.events.peak_threads, stats.threads);
  stats.idle_threads = set.idle.count(held);
  for (const worker& record : set.records.all(held)) {
    const activity doing = record.thread ? record.doing.load() : activity::idle;
    stats.blocked_threads += doing == activity::blocked || doing == activity::rescued ? 1 : 0;
    stats.rescued_threads += doing == activity::rescued ? 1 : 0;
    stats.steals += record.meter.steals();
  }
  const int occupied = stats.threads - stats.idle_threads;
  stats.compensating_threads =
      std::max(0, std::min(occupied - std::max(stats.parallelism, stats.blocked_threads),
                           stats.blocked_threads));
  stats.started_threads = set.events.started_threads;
  stats.refused_threads = set.events.troubles.refused_threads;
  stats.rescues = set.events.rescues;
  stats.lock_waits = set.events.lock_waits;
  stats.uncompensated = set.events.troubles.uncompensated;
  return stats;
}

thread_troubles read_troubles(thread_set& set) noexcept {
  const thread_lock held(set);
  return set.events.troubles;
}

std::int64_t count_ended_turns(thread_set& set) noexcept {
  const thread_lock held(set);
  std::int64_t ended = 0;
  for (const worker& record : set.records.all(held)) {
    // In this order a call that ends meanwhile does not pass for a task.
    ended += record.meter.heartbeat() / 2;
    ended -= static_cast<std::int64_t>(record.counts.completed.read_calls());
  }
  return ended;
}

int count_threads(thread_set& set) noexcept {
  const thread_lock held(set);
  return set.launcher.threads(held) + set.launcher.leaving(held);
}

}  // namespace tine::detail
