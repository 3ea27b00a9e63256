// Adds up what the workers and the submitters have counted, for stats() and for waits on counts.

#include <algorithm>
#include <deque>
#include <vector>

#include "platform/coarse_clock.hpp"
#include "scheduler/scheduler.hpp"

namespace tine::detail {
namespace {

void add_to_totals(const worker_stats& one, executor_stats& all) noexcept {
  all.time.busy += one.time.busy;
  all.time.searching += one.time.searching;
  all.time.parked += one.time.parked;
  all.time.blocked += one.time.blocked;
  all.time.asleep += one.time.asleep;
  all.queued_forks += one.queued_forks;
  all.forks += one.forks;
  all.steals += one.steals;
  all.steal_attempts += one.steal_attempts;
  all.task_duration += one.task_duration;
  all.queue_delay += one.queue_delay;
}

std::uint64_t depth_of(const auto& deque) noexcept {
  return static_cast<std::uint64_t>(deque.size());
}

}  // namespace

std::uint64_t scheduler::sum_stage(const thread_lock& held, task_counts::stage task_counts::*stage,
                                   task_filter filter) const noexcept {
  std::uint64_t sum = (outsiders_.*stage).read(filter);
  if (stage == &task_counts::submitted) {
    for (const entrance& way_in : entrances_) {
      sum += way_in.submitted.read(filter);
    }
  }
  for (const worker& record : threads.records.all(held)) {
    sum += (record.counts.*stage).read(filter);
  }
  return sum;
}

scheduler::progress scheduler::sum_progress(const thread_lock& held,
                                            task_filter filter) const noexcept {
  const std::uint64_t ended = sum_stage(held, &task_counts::completed, filter) +
                              sum_stage(held, &task_counts::cancelled, filter);
  std::uint64_t settling = outsiders_.settling.read();
  for (const worker& record : threads.records.all(held)) {
    settling += record.counts.settling.read();
  }
  return {ended, settling, sum_stage(held, &task_counts::submitted, filter)};
}

scheduler::progress scheduler::read_progress(task_filter filter) const noexcept {
  return sum_progress(thread_lock(threads), filter);
}

bool scheduler::has_waiting_tasks() const noexcept {
  const thread_lock held(threads);
  const auto total = [&](task_counts::stage task_counts::*stage) {
    return sum_stage(held, stage, task_filter::without_calls);
  };
  const std::uint64_t submitted = total(&task_counts::submitted);
  return submitted > total(&task_counts::started) + total(&task_counts::cancelled) ||
         queues.victims.read().has_any(
             [](const worker& victim) { return !victim.compat_forks.empty(); });
}

bool scheduler::await_tasks(task_filter filter, std::uint64_t allowed, clock::time_point deadline) {
  return threads.progress.await(
      [&](const thread_lock& held) {
        const progress seen = sum_progress(held, filter);
        return seen.submitted - seen.ended <= allowed && seen.settling == 0;
      },
      deadline);
}

void scheduler::await_idle_threads(clock::time_point deadline) noexcept {
  threads.progress.await(
      [&](const thread_lock& held) {
        const progress seen = sum_progress(held, task_filter::all);
        const int busy = threads.launcher.threads(held) - threads.idle.count(held);
        return static_cast<std::uint64_t>(busy) <= seen.submitted - seen.ended;
      },
      deadline);
}

void scheduler::look_at_load() noexcept {
  if (!is_caller_a_source_of_load() || !overload_.claim_look(platform::coarse_now())) {
    return;
  }
  thread_lock held(threads);
  const auto total = [&](task_counts::stage task_counts::*stage) {
    return static_cast<std::int64_t>(sum_stage(held, stage, task_filter::all));
  };
  const std::int64_t completed = total(&task_counts::completed);
  const std::int64_t started = total(&task_counts::started);
  const std::int64_t cancelled = total(&task_counts::cancelled);
  const std::int64_t waiting = total(&task_counts::submitted) - started - cancelled;
  held.release();
  overload_.record({.when = clock::now(),
                    .waiting = waiting,
                    .started = started,
                    .dropped = static_cast<std::int64_t>(refused_.read() + expired_.read()),
                    .was_idle = started == completed && waiting <= 1});  // The caller's own task.
}

executor_stats scheduler::counts() const {
  const thread_lock held(threads);
  executor_stats stats = read_thread_stats(threads, held);
  const auto total = [&](task_counts::stage task_counts::*stage) {
    return sum_stage(held, stage, task_filter::all);
  };
  // In this order `queued` is never overstated, so it is never seen above the capacity.
  stats.completed = total(&task_counts::completed);
  const std::uint64_t submitted = total(&task_counts::submitted);
  const std::uint64_t started = total(&task_counts::started);
  stats.cancelled = total(&task_counts::cancelled);
  stats.submitted = std::max(submitted, started + stats.cancelled);
  stats.queued = stats.submitted - started - stats.cancelled;
  stats.running = started - stats.completed;
  stats.expired = expired_.read();
  stats.delayed = timers.pending();
  stats.refused = refused_.read();
  return stats;
}

executor_stats scheduler::stats() const {
  executor_stats all = counts();
  all.steals = 0;  // Summed again below, so that it matches the workers' own.
  // Not under the thread set's mutex, since reading a meter may ask the kernel.
  const std::vector<worker*> records = threads.records.list();
  const double host_ratio = host_.read(clock::now());
  all.workers.reserve(records.size());
  for (const worker* record : records) {
    worker_stats& one = all.workers.emplace_back();
    one.number = record->number;
    all.guest_time += record->meter.read(one, host_ratio);
    if (one.state == worker_state::busy && record->doing == activity::rescued) {
      one.state = worker_state::rescued;
    }
    one.queued = depth_of(record->tasks) + record->inbox.size();
    one.queued_forks = depth_of(record->forks) + depth_of(record->compat_forks);
    one.submitted = record->counts.submitted.read();
    one.completed = record->counts.completed.read();
    one.forks += record->forks_made.load(std::memory_order_relaxed);  // See count_fork().
    add_to_totals(one, all);
  }
  for (const entrance& way_in : entrances_) {
    all.forks += way_in.forks.read();
  }
  all.overload = overload_.read();
  all.task_queue_overload = task_queue_overload.read();
  return all;
}

}  // namespace tine::detail
