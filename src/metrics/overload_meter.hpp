#pragma once

// Two snapshots of a queue cannot tell an overload from a batch: both leave a backlog, and neither
// leaves one once it has been worked off. What differs is whether the backlog kept growing. So
// whoever brings a task looks at the queue now and then, and this adds up the spells of growth.

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/timeout.hpp>
#include <tine/executor_stats.hpp>

namespace tine::detail {

/// A queue at one moment. `started` and `dropped` count from its beginning.
struct load_reading {
  clock::time_point when;
  std::int64_t waiting = 0;
  std::int64_t started = 0;
  std::int64_t dropped = 0;  ///< Refused, or expired.
  bool was_idle = false;     ///< It is known to have had no task at some time since the last look.
};

/// Any thread may call any member. It reads no clock, and takes no lock but its own.
class overload_meter {
 public:
  /// True for one caller in each look_interval but the first, who should then call record().
  /// Relaxed, with no partner: it only spaces the looks, and record() has the mutex.
  [[nodiscard]] bool claim_look(clock::time_point now) noexcept {
    clock::time_point due = next_look_.load(std::memory_order_relaxed);
    return now >= due &&
           next_look_.compare_exchange_strong(due, now + look_interval,
                                              std::memory_order_relaxed) &&
           due != clock::time_point();
  }

  void record(const load_reading& now) noexcept;

  [[nodiscard]] overload_totals read() const noexcept;

 private:
  static constexpr std::chrono::milliseconds look_interval{25};  // A guess.

  /// A run of windows in each of which the queue fell behind. A window lies between two readings.
  struct spell {
    load_reading uncounted_since;
    int windows = 0;
    bool is_overload = false;
  };

  void extend(spell& current, const load_reading& now) noexcept;

  std::atomic<clock::time_point> next_look_{};

  mutable adaptive_mutex mutex_;  // Guards the rest.
  std::optional<load_reading> window_start_;
  std::optional<spell> spell_;
  overload_totals totals_;
};

}  // namespace tine::detail
