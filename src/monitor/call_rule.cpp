#include "monitor/call_rule.hpp"

#include <algorithm>
#include <utility>

namespace tine::detail {

int call_rule::threads_to_send(const call_observation& seen) noexcept {
  const auto elapsed = seen.now - std::exchange(last_look_, seen.now);
  count_lasting_sleepers(seen);
  if (seen.is_recursing) {
    recursion_lasts_until_ = seen.now + window;
  }
  // A recursion pauses whenever the thread that it has just woken waits for a CPU.
  const bool is_recursing =
      seen.is_recursing || (seen.now < recursion_lasts_until_ && seen.asleep == 0);
  const bool keeps_pace =
      is_recursing || static_cast<std::int64_t>(seen.started) * thread_start > 2 * elapsed;
  if (seen.overdue == 0 || keeps_pace) {
    next_batch_ = 1;
    since_an_end_ = {};
    cpu_time_in_window_ = {};
    lean_windows_ = 0;
    window_start_ = seen.now;
  }
  if (seen.overdue == 0) {
    oldest_since_ = seen.now;
    patience_ = first_patience;
    asleep_at_last_grant_ = seen.asleep;
    return 0;
  }
  const int wanted = std::max(
      for_the_oldest(seen),
      keeps_pace ? 0 : std::max({for_sleepers(seen), for_pollers(seen), for_a_fair_share(seen)}));
  return std::clamp(seen.overdue - seen.on_their_way, 0, std::min(wanted, most_at_once));
}

/// On a busy machine, calls queue for a lock whose holder has lost its CPU. They are asleep for a
/// moment, and more threads would only lengthen that queue.
void call_rule::count_lasting_sleepers(const call_observation& seen) noexcept {
  fewest_asleep_ = std::min(fewest_asleep_, seen.asleep);
  lasting_sleepers_ = std::min(lasting_sleepers_, seen.asleep);
  if (seen.now - sleep_count_start_ >= lasting_sleep) {
    sleep_count_start_ = seen.now;
    lasting_sleepers_ = std::exchange(fewest_asleep_, seen.asleep);
  }
}

/// The batch doubles for as long as the new threads go to sleep too.
int call_rule::for_sleepers(const call_observation& seen) noexcept {
  if (seen.awake >= seen.parallelism) {
    return 0;
  }
  return std::exchange(next_batch_, std::min(2 * next_batch_, most_at_once));
}

/// Calls that stay awake and never end may be polling for one that waits. Those that yield as they
/// poll use little CPU time. Looks are counted, and not time, in case the whole process was paused.
int call_rule::for_pollers(const call_observation& seen) noexcept {
  if (seen.ended > 0) {
    since_an_end_ = {};
    return 0;
  }
  since_an_end_.cpu_time += seen.cpu_time;
  since_an_end_.looks += seen.awake >= seen.parallelism ? 1 : 0;
  const bool is_stuck = since_an_end_.cpu_time >= seen.parallelism * longest_short_call ||
                        since_an_end_.looks >= looks_at_pollers;
  return is_stuck ? most_at_once : 0;
}

/// The kernel shares the CPUs by thread, so beside other busy threads more threads get more time.
int call_rule::for_a_fair_share(const call_observation& seen) noexcept {
  cpu_time_in_window_ += seen.cpu_time;
  const auto elapsed = seen.now - window_start_;
  if (elapsed < window) {
    return 0;
  }
  window_start_ = seen.now;
  if (std::exchange(cpu_time_in_window_, {}) >= fair_share * seen.parallelism * elapsed) {
    next_batch_ = 1;
    lean_windows_ = 0;
    return 0;
  }
  // One or two may be a pause of the whole machine.
  lean_windows_ = std::min(lean_windows_ + 1, lean_windows_to_act);
  if (lean_windows_ < lean_windows_to_act) {
    return 0;
  }
  const int busy = seen.awake + seen.on_their_way;
  return std::clamp(most_threads_per_cpu * seen.parallelism - busy, 0, busy);
}

/// Younger calls may go first for ever. A recursion does that for as long as it lasts, and each
/// thread that is sent starts another branch of it, so they are sent ever more seldom. But if the
/// last ones stay asleep, they may be waiting for as many others again.
int call_rule::for_the_oldest(const call_observation& seen) noexcept {
  if (std::exchange(oldest_, seen.oldest) != seen.oldest) {
    oldest_since_ = seen.now;
  }
  const int new_sleepers = std::max(lasting_sleepers_ - asleep_at_last_grant_, 0);
  if (new_sleepers > 0) {
    patience_ = first_patience;
  }
  if (seen.now - oldest_since_ < patience_ || seen.on_their_way > 0) {
    return 0;
  }
  oldest_since_ = seen.now;
  asleep_at_last_grant_ = lasting_sleepers_;
  patience_ = std::min<std::chrono::nanoseconds>(patience_growth * patience_, longest_patience);
  return std::max(2 * new_sleepers, 1);
}

}  // namespace tine::detail
