#pragma once

#include <atomic>
#include <chrono>

#include "sync/parker.hpp"
#include "threads/thread_lock.hpp"

namespace tine::detail {

/// How often a sleeping monitor looks for stalls, while any thread is in a task. A guess.
inline constexpr std::chrono::milliseconds stall_tick{100};

/// Decides when a scheduler's monitor sleeps, and wakes it.
class monitor_alarm {
 public:
  explicit monitor_alarm(thread_set& set) noexcept : set_(set) {}

  /// Sleeps until `deadline` or, with none, until there is work to watch; but while threads are in
  /// tasks, for no longer than stall_tick. False when the monitor is to end.
  bool rest(clock::time_point deadline) noexcept;
  [[nodiscard]] bool is_roused() const noexcept;

  /// Work is queued that no thread is on its way to.
  void rouse(thread_lock& held) noexcept;

  /// Whether the monitor must be awake while queued work has no thread. A stealing pool's must.
  [[nodiscard]] bool watches_queued_work() const noexcept;

  /// Makes that true for good.
  void watch_queued_work() noexcept;

  /// A thread has been set running.
  void watch_for_stalls(thread_lock& held) noexcept;

  /// Ends its present rest, so that it sees whether it is still needed.
  void poke(thread_lock& held) noexcept { held.unpark_last(parking_); }

  /// The monitor is ending, and the scheduler is not.
  void note_departure(thread_lock& held) noexcept;

  /// If rouse() could not start a monitor, has the next fork try again.
  void retry_failed_start() noexcept;

 private:
  void fall_asleep(thread_lock& held) noexcept;
  [[nodiscard]] bool wants_slow_tick() const noexcept;

  thread_set& set_;
  parker parking_;
  bool is_asleep_ = true;
  // The monitor keeps its stall tick for one tick after the last thread was set running, so that a
  // steady trickle of tasks does not have to wake it.
  bool was_active_this_tick_ = false;
  bool has_stall_tick_ = false;
  std::atomic<bool> was_asked_to_watch_{false};  // Sequentially consistent. Set under the mutex.
  /// Relaxed: a hint, and the mutex orders what follows from it. Every guest reads it.
  alignas(cache_line) std::atomic<bool> has_failed_to_start_{false};
};

}  // namespace tine::detail
