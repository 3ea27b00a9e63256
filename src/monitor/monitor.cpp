#include "monitor/monitor.hpp"

#include <algorithm>
#include <chrono>
#include <new>
#include <utility>

#include "diagnostics/log.hpp"
#include "monitor/call_watch.hpp"
#include "monitor/quota_watch.hpp"
#include "monitor/sleeper_watch.hpp"
#include "monitor/stall_watch.hpp"
#include "scheduler/scheduler.hpp"

namespace tine::detail {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;
using std::chrono::nanoseconds;

// The tick is short while workers are blocking, and doubles while they are not. Each one takes a
// core from a worker for some 10 microseconds, as measured.
constexpr nanoseconds shortest_tick = microseconds(200);
constexpr nanoseconds first_tick = milliseconds(1);
constexpr nanoseconds longest_tick = milliseconds(8);

// Guesses.
constexpr nanoseconds longest_tick_while_calls_wait = milliseconds(2);
constexpr nanoseconds log_interval = std::chrono::seconds(10);

/// Logs a count when it rises, at most once in a while.
class rate_limit {
 public:
  bool should_log(std::uint64_t count, clock::time_point now) noexcept {
    if (count == logged_ || now < next_) {
      return false;
    }
    logged_ = count;
    next_ = now + log_interval;
    return true;
  }

 private:
  std::uint64_t logged_ = 0;
  clock::time_point next_;
};

class monitor {
 public:
  explicit monitor(scheduler& watched) noexcept
      : config_(watched.config()),
        queues_(watched.queues),
        threads_(watched.threads),
        stalls_(threads_),
        quota_(threads_),
        sleepers_(watched),
        calls_(watched) {}

  void run() noexcept {
    for (clock::time_point next = no_deadline; threads_.monitor.rest(next);) {
      stalls_.look();
      quota_.look();
      const bool was_asleep = next == no_deadline;
      if (!was_asleep || threads_.monitor.is_roused()) {
        tick_ = was_asleep ? first_tick : std::min(2 * tick_, longest_tick);
        next = look_at_queued_work();
      }
      log_troubles();
    }
    log_troubles();
  }

 private:
  /// Returns when to look again.
  clock::time_point look_at_queued_work() noexcept {
    const bool has_work = queues_.has_work();
    if (has_work) {
      threads_.waker.retry();
    }
    const bool has_silent_waits = !config_.stealing && threads_.monitor.watches_queued_work();
    if (!has_work || !(config_.rescue_blocked || has_silent_waits)) {
      sleepers_.pause();
    } else if (has_silent_waits ? sleepers_.look_for_silent_waits() : sleepers_.look()) {
      tick_ = shortest_tick;
    }
    const call_watch::urgency calls = config_.stealing ? calls_.look() : call_watch::urgency::none;
    if (calls != call_watch::urgency::none) {
      tick_ = calls == call_watch::urgency::high ? shortest_tick
                                                 : std::min(tick_, longest_tick_while_calls_wait);
    }
    // It stays up for a whole long tick, so that a busy pool does not keep having to wake it.
    const bool is_quiet = !has_work && tick_ == longest_tick;
    if (std::exchange(was_quiet_, is_quiet) && is_quiet) {
      was_quiet_ = false;
      sleepers_.forget();
      return no_deadline;
    }
    return clock::now() + tick_;
  }

  void log_troubles() noexcept try {
    const thread_troubles troubles = read_troubles(threads_);
    const clock::time_point now = clock::now();
    if (cap_log_.should_log(troubles.uncompensated, now)) {
      log(severity::warning,
          "executor \"%s\" is at max_threads (%d), so queued work waits for blocked or busy "
          "threads "
          "(%d times so far); raise max_threads, or move blocking calls to another executor",
          config_.name, config_.max_threads, troubles.uncompensated);
    }
    if (refusal_log_.should_log(troubles.refused_threads, now)) {
      log(severity::warning, "the system refused executor \"%s\" a thread (%d times so far): %s",
          config_.name, troubles.refused_threads, troubles.last_refusal.message());
    }
  } catch (const std::bad_alloc&) {
    return;  // As log() does.
  }

  const settings& config_;
  work_queues& queues_;
  thread_set& threads_;
  stall_watch stalls_;
  quota_watch quota_;
  sleeper_watch sleepers_;
  call_watch calls_;
  nanoseconds tick_ = first_tick;
  bool was_quiet_ = false;
  rate_limit cap_log_;
  rate_limit refusal_log_;
};

}  // namespace

void run_monitor(scheduler& watched) noexcept {
  this_threads_scheduler = &watched;
  monitor(watched).run();
}

}  // namespace tine::detail
