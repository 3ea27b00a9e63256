#pragma once

#include <tine/detail/observable_atomic.hpp>

#include "core/settings.hpp"
#include "threads/call_threads.hpp"
#include "threads/guest_seats.hpp"
#include "threads/headcount.hpp"
#include "threads/idle_stack.hpp"
#include "threads/launcher.hpp"
#include "threads/lifecycle.hpp"
#include "threads/lingering.hpp"
#include "threads/monitor_alarm.hpp"
#include "threads/own_task_waits.hpp"
#include "threads/places.hpp"
#include "threads/poller_door.hpp"
#include "threads/pool_size.hpp"
#include "threads/progress_waits.hpp"
#include "threads/thread_host.hpp"
#include "threads/thread_lock.hpp"
#include "threads/thread_stats.hpp"
#include "threads/waker.hpp"
#include "threads/work_queues.hpp"
#include "threads/worker.hpp"
#include "threads/worker_records.hpp"

namespace tine::detail {

/// A scheduler's settings, and the parts that manage its threads. Each part has one job and keeps
/// its own state. They share the headcount and one mutex, which guards all that is not atomic.
///
/// The invariant: while work is queued, a thread is searching, or `parallelism` threads are
/// running, or no thread can be had; and in the last two cases a stealing pool's monitor is awake.
/// Whoever queues work, or makes one of those cases untrue, calls waker::respond().
/// docs/architecture.md has the argument.
class thread_set {
 public:
  /// `served` is only a label for the workers' records.
  thread_set(thread_host& hosted_by, scheduler& served, work_queues& its_queues, settings initial);

  /// Stable once mark_used() has returned on this thread, or on one that it synchronises with.
  [[nodiscard]] const settings& config() const noexcept { return config_; }

  /// False if mark_used() has been called.
  bool reconfigure(settings replacement);

  void mark_used() {
    // Acquire: pairs with the release in freeze_settings().
    if (TINE_UNLIKELY(!used_.load(std::memory_order_acquire))) {
      freeze_settings();
    }
  }

  /// For work that has no maker of its own, such as hooks. Stable as config() is.
  [[nodiscard]] fp_mode first_users_fp_mode() const noexcept { return first_users_fp_mode_; }

  /// Call after queueing work.
  void signal_work() noexcept {
    if (TINE_UNLIKELY(count.calls_for_waking(count.read()))) {
      waker.announce();
    }
  }

  /// Undoes what was done to this worker while it was not running.
  void check_in(worker& self) noexcept {
    if (TINE_UNLIKELY(self.wake_signal.load() != count.word())) {
      places.restore(self);
    }
  }

 private:
  void freeze_settings();

  observable_atomic<bool> used_{false};
  fp_mode first_users_fp_mode_{};
  settings config_;

 public:
  // Read for each task, and seldom written.
  thread_host& host;
  work_queues& queues;
  detail::lifecycle lifecycle{*this};
  detail::waker waker{*this};
  detail::places places{*this};
  poller_door polling{*this};
  progress_waits progress{*this};
  pool_size size{*this};

  headcount count;
  guest_seats guests{*this};
  detail::lingering lingering;

  alignas(cache_line) thread_mutex mutex;
  worker_records records;
  idle_stack idle{*this};
  detail::launcher launcher{*this};
  call_threads calls{*this};
  own_task_waits own_waits{*this};
  monitor_alarm monitor{*this};
  thread_events events;
};

}  // namespace tine::detail
