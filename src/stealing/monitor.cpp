#include "stealing/monitor.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <new>
#include <optional>
#include <utility>
#include <vector>

#include "diagnostics/log.hpp"
#include "stealing/convoy_watch.hpp"
#include "stealing/quota_watch.hpp"
#include "stealing/scheduler.hpp"
#include "stealing/stall_watch.hpp"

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

/// How long a call must have been the oldest before it gets a thread of its own. A guess.
constexpr nanoseconds call_patience = milliseconds(10);

// Guesses.
constexpr int fastest_pace = 64;
// A streak of rescues outlasts this many ticks without one, in which new threads may wait for a
// CPU.
constexpr int streak_ticks = 6;
constexpr std::size_t rescued_rechecked_per_tick = 4;
constexpr int motionless_looks_without_proc = 16;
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

enum class verdict { awake, dozing, stuck };

/// Dozing: asleep in a task now. Stuck: and it was in that task, using little CPU, at the last
/// look.
verdict look_at(worker& watched) noexcept {
  const observation before = watched.last_seen;
  observation& now = watched.last_seen;
  now.heartbeat = watched.meter.heartbeat();
  const std::optional<nanoseconds> cpu_time =
      now.heartbeat % 2 == 1 ? watched.probe.cpu_time() : std::nullopt;
  if (!cpu_time) {
    return verdict::awake;
  }
  now.when = clock::now();
  now.cpu_time = *cpu_time;
  const nanoseconds used = now.cpu_time - before.cpu_time;
  now.motionless_looks = used.count() == 0 ? before.motionless_looks + 1 : 0;
  if (2 * used > now.when - before.when) {
    return verdict::awake;
  }
  // Little CPU time may only mean that it is waiting for a core, which a spare would make worse.
  switch (watched.probe.read_state()) {
    case platform::thread_probe::state::runnable:
      return verdict::awake;
    case platform::thread_probe::state::asleep:
      return now.heartbeat == before.heartbeat ? verdict::stuck : verdict::dozing;
    case platform::thread_probe::state::unknown:
      break;
  }
  return now.motionless_looks >= motionless_looks_without_proc ? verdict::stuck : verdict::awake;
}

class monitor {
 public:
  explicit monitor(scheduler& watched) noexcept
      : config_(watched.config()),
        queues_(watched.queues),
        crew_(watched.threads),
        stalls_(crew_),
        quota_(crew_),
        convoys_(crew_),
        owed_{{{&queues_.tagged_calls}, {&queues_.untagged_calls}}} {}

  void run() noexcept {
    for (clock::time_point next = no_deadline; crew_.rest_monitor(next);) {
      stalls_.look();
      quota_.look();
      const bool was_asleep = next == no_deadline;
      if (was_asleep && !crew_.is_monitor_roused()) {
        log_troubles();
        continue;
      }
      tick_ = was_asleep ? first_tick : std::min(2 * tick_, longest_tick);
      const bool has_work = queues_.has_work();
      if (has_work) {
        crew_.retry();
      }
      if (has_work && config_.rescue_blocked) {
        rescue_sleepers();
      } else {
        streak_ticks_left_ = 0;
        convoys_.forget();
      }
      next = std::min({clock::now() + tick_, serve(owed_[0]), serve(owed_[1])});
      log_troubles();
      // It stays up for a whole long tick, so that a busy pool does not keep having to wake it.
      if (!has_work && tick_ == longest_tick && std::exchange(was_quiet_, true)) {
        next = no_deadline;
      }
      was_quiet_ = was_quiet_ && !has_work && next != no_deadline;
    }
    log_troubles();
  }

 private:
  struct owed_thread {
    call_ledger* ledger;
    std::optional<std::uint64_t> oldest{};
    clock::time_point due{};
  };

  /// Returns when to look again.
  clock::time_point serve(owed_thread& owed) noexcept {
    const std::optional<std::uint64_t> oldest = owed.ledger->oldest_waiting();
    const clock::time_point now = clock::now();
    if (oldest != std::exchange(owed.oldest, oldest)) {
      owed.due = now + call_patience;
    } else if (oldest && now >= owed.due) {
      if (!owed.ledger->thread_on_its_way.load(std::memory_order_relaxed) &&
          crew_.add_extra_runner(owed.ledger)) {
        owed.oldest = *oldest + 1;  // The next call is the oldest from now.
        convoys_.note_errand();
      }
      owed.due = now + call_patience;
    }
    return oldest ? owed.due : no_deadline;
  }

  void rescue_sleepers() noexcept {
    recheck_rescued();
    int rescued = 0;
    for (worker& watched : queues_.victims.read()) {
      const verdict seen = watched.doing == activity::running ? look_at(watched) : verdict::awake;
      // While replacements keep blocking too, one look is evidence enough.
      if (seen == verdict::stuck || (seen == verdict::dozing && streak_ticks_left_ > 0)) {
        rescued += handle_sleeper(watched) ? 1 : 0;
      } else if (seen == verdict::dozing) {
        tick_ = shortest_tick;
      }
    }
    if (rescued == 0) {
      streak_ticks_left_ = std::max(streak_ticks_left_ - 1, 0);
      return;
    }
    // Each extra thread takes one task, and stops after it unless that blocks as well.
    pace_ = streak_ticks_left_ > 0 ? std::min(pace_ + rescued, fastest_pace) : 0;
    streak_ticks_left_ = streak_ticks;
    for (int wanted = pace_ - crew_.parallelism() - crew_.count().surplus();
         wanted > 0 && queues_.has_work() && crew_.add_extra_runner(nullptr); --wanted) {
    }
  }

  /// Returns whether it was replaced, and more threads are likely to help.
  bool handle_sleeper(worker& sleeper) noexcept {
    const std::optional<platform::mutex_address> mutex = convoys_.mutex_awaited_by(sleeper);
    if (mutex) {
      crew_.count_lock_wait();
      if (!convoys_.may_replace(sleeper, *mutex, clock::now())) {
        return false;
      }
    }
    tick_ = shortest_tick;
    if (!crew_.rescue(sleeper)) {
      return false;
    }
    sleeper.meter.emit(worker_event::rescued);
    remember(sleeper);
    return !mutex || convoys_.is_stuck(*mutex);
  }

  void remember(worker& rescued) noexcept {
    try {
      if (!rescued.last_seen.is_remembered) {
        rescued_.push_back(&rescued);
        rescued.last_seen.is_remembered = true;
      }
    } catch (const std::bad_alloc&) {
      return;  // It is counted again at its next fork or task boundary.
    }
  }

  /// A rescued worker that has gone back to computing should be counted before its task ends, or
  /// the spares would oversubscribe the CPUs.
  void recheck_rescued() noexcept {
    for (std::size_t left = std::min(rescued_.size(), rescued_rechecked_per_tick); left > 0;
         --left) {
      next_recheck_ %= rescued_.size();
      worker& watched = *rescued_[next_recheck_];
      if (watched.doing == activity::rescued && !has_resumed(watched)) {
        ++next_recheck_;
        continue;
      }
      crew_.reinstate(watched);
      watched.last_seen.is_remembered = false;
      rescued_[next_recheck_] = rescued_.back();
      rescued_.pop_back();
    }
  }

  static bool has_resumed(worker& rescued) noexcept {
    const std::optional<nanoseconds> cpu_time = rescued.probe.cpu_time();
    return cpu_time && std::exchange(rescued.last_seen.cpu_time, *cpu_time) != *cpu_time &&
           rescued.probe.read_state() != platform::thread_probe::state::asleep;
  }

  void log_troubles() noexcept try {
    const crew::troubles troubles = crew_.read_troubles();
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
  crew& crew_;
  stall_watch stalls_;
  quota_watch quota_;
  convoy_watch convoys_;
  nanoseconds tick_ = first_tick;
  bool was_quiet_ = false;
  std::array<owed_thread, 2> owed_;
  int streak_ticks_left_ = 0;
  int pace_ = 0;  // How many threads to have running after a tick of the streak.
  std::vector<worker*> rescued_;
  std::size_t next_recheck_ = 0;
  rate_limit cap_log_;
  rate_limit refusal_log_;
};

}  // namespace

void run_monitor(scheduler& watched) noexcept {
  this_threads_owner = &watched;
  monitor(watched).run();
}

}  // namespace tine::detail
