// What the monitor and stats() ask of a thread set.

#include <algorithm>
#include <exception>
#include <utility>

#include "platform/process.hpp"
#include "platform/thread_starter.hpp"
#include "threads/thread_set.hpp"

namespace tine::detail {

bool thread_set::add_extra_runner() noexcept {
  lock held(*this);
  return !terminated_ && add_runner(held, {}) == dispatch::sent;
}

void thread_set::retry() noexcept {
  lock held(*this);
  if ((saturated_ || headcount_.guests() > 0) && !terminated_) {
    const std::uint64_t already_counted = troubles_.uncompensated;
    set_saturated(held, false);
    respond(held);
    troubles_.uncompensated = already_counted;
  }
}

void thread_set::rouse_monitor(lock& held) noexcept {
  if (!std::exchange(monitor_asleep_, false)) {
    return;
  }
  headcount_.add(config_.stealing ? -headcount::unwatched : 0);
  held.unpark_later(monitor_parking_);
  try {
    start_monitor(held);  // Guests can fill a pool that has no thread.
  } catch (const std::exception&) {
    return;  // Then no worker could be had either.
  }
}

void thread_set::let_monitor_sleep(lock& held) noexcept {
  if (!std::exchange(monitor_asleep_, true)) {
    headcount_.add(config_.stealing ? headcount::unwatched : 0);
  }
  set_saturated(held, false);
}

bool thread_set::wants_slow_tick() const noexcept {
  return config_.stall_after.count() > 0 || config_.follows_quota;
}

void thread_set::watch_for_stalls(lock& held) noexcept {
  was_active_this_tick_ = true;
  if (wants_slow_tick() && !std::exchange(has_stall_tick_, true)) {
    held.unpark_last = &monitor_parking_;
  }
}

bool thread_set::is_monitor_roused() const noexcept {
  const lock held(*this);
  return !monitor_asleep_;
}

std::vector<const worker*> thread_set::list_records() const {
  const lock held(*this);
  std::vector<const worker*> listed;
  listed.reserve(records_.size());
  for (const worker& record : records_) {
    listed.push_back(&record);
  }
  return listed;
}

void thread_set::update_list_of_records(std::vector<worker*>& listed) {
  const lock held(*this);
  while (listed.size() < records_.size()) {
    listed.push_back(&records_[listed.size()]);
  }
}

int thread_set::count_threads() const noexcept {
  const lock held(*this);
  return threads_ + threads_to_leave_;
}

std::int64_t thread_set::count_ended_turns() const noexcept {
  const lock held(*this);
  std::int64_t ended = 0;
  for (const worker& record : records_) {
    // In this order a call that ends meanwhile does not pass for a task.
    ended += record.meter.heartbeat() / 2;
    ended -= static_cast<std::int64_t>(record.counts.completed.read_calls());
  }
  return ended;
}

bool thread_set::rest_monitor(clock::time_point deadline) noexcept {
  if (deadline == no_deadline) {
    lock held(*this);
    if (!terminated_ && !monitor_asleep_) {
      let_monitor_sleep(held);
      respond(held);  // The re-check, as in park().
    }
    const bool is_active =
        std::exchange(was_active_this_tick_, false) || threads_ > idle_threads(held);
    has_stall_tick_ = is_active && wants_slow_tick();
    deadline = has_stall_tick_ ? clock::now() + stall_tick : no_deadline;
  }
  monitor_parking_.park(deadline);
  platform::thread gone;    // Joined after the mutex is released. It has no user code left to run.
  platform::thread itself;  // Detached then.
  lock held(*this);
  gone = std::move(last_to_leave_);
  if (is_monitor_needed(held)) {
    return true;
  }
  if (worker_traits_.starter) {
    worker_traits_.starter->stop();
  }
  if (!terminated_) {  // The next thread to start brings a new monitor.
    let_monitor_sleep(held);
    has_stall_tick_ = false;
    (platform::has_main_thread_ended ? itself : last_to_leave_) = std::move(monitor_);
    changed_.notify_all();
    respond(held);  // The re-check, as in park().
  }
  return false;
}

bool thread_set::is_monitor_needed(const lock& /*held*/) const noexcept {
  return threads_to_leave_ > 0 ||
         (!terminated_ && (platform::idle_threads_may_stay || threads_ > 0 || queues_.has_work()));
}

thread_set::troubles thread_set::read_troubles() const noexcept {
  const lock held(*this);
  return troubles_;
}

void thread_set::read_records(
    absl::FunctionRef<void(const std::deque<worker>&)> reader) const noexcept {
  const lock held(*this);
  reader(records_);
}

executor_stats thread_set::read_stats(
    absl::FunctionRef<void(const std::deque<worker>&, executor_stats&)> reader) const {
  const lock held(*this);
  executor_stats stats;
  stats.name = config_.name;
  stats.kind = config_.kind;
  stats.local_order = config_.local_order;
  stats.taken_at = clock::now();
  stats.parallelism = parallelism();
  stats.max_threads = config_.max_threads;
  stats.threads = threads_;
  stats.peak_threads = peak_threads_;
  stats.idle_threads = idle_threads(held);
  for (const worker& record : records_) {
    const activity doing = record.is_guest() ? activity::idle : record.doing.load();
    stats.blocked_threads += doing == activity::blocked || doing == activity::rescued ? 1 : 0;
    stats.rescued_threads += doing == activity::rescued ? 1 : 0;
    stats.steals += record.meter.steals();
  }
  const int occupied = stats.threads - stats.idle_threads;
  stats.compensating_threads =
      std::max(0, std::min(occupied - std::max(stats.parallelism, stats.blocked_threads),
                           stats.blocked_threads));
  stats.started_threads = started_threads_;
  stats.refused_threads = troubles_.refused_threads;
  stats.rescues = rescues_;
  stats.lock_waits = lock_waits_;
  stats.uncompensated = troubles_.uncompensated;
  reader(records_, stats);
  return stats;
}

}  // namespace tine::detail
