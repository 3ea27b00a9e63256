#include "metrics/overload_meter.hpp"

#include <mutex>

namespace tine::detail {
namespace {

// All are guesses that the workloads in perf/diagnosis bear out.
constexpr std::int64_t fewest_arrivals_in_window = 16;
constexpr std::int64_t arrivals_per_tolerated_excess = 16;
constexpr int fewest_windows_in_spell = 3;
constexpr std::int64_t least_excess_in_spell = 32;
constexpr std::chrono::milliseconds shortest_spell{100};
/// Tasks that come closer together than this are taken for a loop that posts a batch, at first.
constexpr std::chrono::microseconds posting_loop_gap{2};
constexpr std::chrono::seconds longest_posting_loop{2};

/// What happened to a queue between two readings.
struct load_change {
  load_change(const load_reading& from, const load_reading& to) noexcept
      : time(to.when - from.when),
        started(to.started - from.started),
        dropped(to.dropped - from.dropped),
        excess(to.waiting - from.waiting + dropped),
        arrived(started + excess) {}

  clock::duration time;
  std::int64_t started;
  std::int64_t dropped;
  std::int64_t excess;  ///< Of the arrivals over the starts.
  std::int64_t arrived;
};

bool is_more_than_a_burst(const load_change& spell, int windows) noexcept {
  const bool is_posting_loop =
      spell.time < spell.arrived * posting_loop_gap && spell.time < longest_posting_loop;
  return windows >= fewest_windows_in_spell && spell.time >= shortest_spell &&
         spell.excess >= least_excess_in_spell && !is_posting_loop;
}

}  // namespace

void overload_meter::record(const load_reading& now) noexcept {
  const std::lock_guard lock(mutex_);
  const load_change window(window_start_.value_or(now), now);
  if (window.time < clock::duration::zero()) {
    return;  // Its reader was preempted, and a later one came first.
  }
  // The counts start again when an executor's last task_queue is gone and another is made.
  const bool is_unbroken =
      window_start_ && !now.was_idle && window.started >= 0 && window.dropped >= 0;
  if (is_unbroken && window.arrived >= 0 && window.arrived < fewest_arrivals_in_window) {
    return;  // The window stays open.
  }
  window_start_ = now;
  if (!is_unbroken || window.arrived < 0 ||
      window.excess * arrivals_per_tolerated_excess <= window.arrived) {
    spell_.reset();
  } else if (spell_) {
    extend(*spell_, now);
  } else {
    spell_ = spell{now};  // The first window is left out, since most of it may have been calm.
  }
}

void overload_meter::extend(spell& current, const load_reading& now) noexcept {
  const load_change uncounted(current.uncounted_since, now);
  current.is_overload = current.is_overload || is_more_than_a_burst(uncounted, ++current.windows);
  if (current.is_overload) {
    totals_.time += uncounted.time;
    totals_.arrived += static_cast<std::uint64_t>(uncounted.arrived);
    totals_.started += static_cast<std::uint64_t>(uncounted.started);
    totals_.dropped += static_cast<std::uint64_t>(uncounted.dropped);
    current.uncounted_since = now;
  }
}

overload_totals overload_meter::read() const noexcept {
  const std::lock_guard lock(mutex_);
  return totals_;
}

}  // namespace tine::detail
