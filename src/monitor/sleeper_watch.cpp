#include "monitor/sleeper_watch.hpp"

#include <algorithm>
#include <chrono>
#include <new>
#include <optional>
#include <utility>

namespace tine::detail {
namespace {

using std::chrono::nanoseconds;

// Guesses.
constexpr int fastest_pace = 64;
// A streak of rescues outlasts this many ticks without one, in which new threads may wait for a
// CPU.
constexpr int streak_ticks = 6;
constexpr std::size_t rescued_rechecked_per_tick = 16;
constexpr int motionless_looks_without_proc = 16;

enum class verdict { awake, dozing, stuck };

/// Dozing: asleep in a task now. Stuck: and it was in that task, using little CPU, at the last
/// look.
verdict look_at(worker& watched) noexcept {
  const observation before = watched.last_seen;
  observation& now = watched.last_seen;
  now.heartbeat = watched.turn();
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

bool has_resumed(worker& rescued) noexcept {
  const std::optional<nanoseconds> cpu_time = rescued.probe.cpu_time();
  return cpu_time && std::exchange(rescued.last_seen.cpu_time, *cpu_time) != *cpu_time &&
         rescued.probe.read_state() != platform::thread_probe::state::asleep;
}

}  // namespace

bool sleeper_watch::look() noexcept {
  recheck_rescued();
  bool should_look_soon = false;
  int rescued = 0;
  int awake = 0;
  for (worker& watched : queues_.victims.read()) {
    if (watched.doing != activity::running) {
      continue;
    }
    const verdict seen = look_at(watched);
    awake += seen == verdict::awake && watched.turn() % 2 == 1 && !watched.is_guest() ? 1 : 0;
    // While replacements keep blocking too, one look is evidence enough.
    if (seen == verdict::stuck || (seen == verdict::dozing && streak_ticks_left_ > 0)) {
      const replacement made = replace(watched);
      rescued += made == replacement::first_of_many ? 1 : 0;
      should_look_soon = should_look_soon || made != replacement::none;
    } else if (seen == verdict::dozing) {
      should_look_soon = true;
    }
  }
  replacements_.look(awake);
  if (rescued == 0) {
    streak_ticks_left_ = std::max(streak_ticks_left_ - 1, 0);
    return should_look_soon;
  }
  // Each extra thread takes one task, and stops after it unless that blocks as well.
  pace_ = streak_ticks_left_ > 0 ? std::min(pace_ + rescued, fastest_pace) : 0;
  streak_ticks_left_ = streak_ticks;
  for (int wanted = std::min(pace_ - threads_.count.parallelism(), replacements_.room()) -
                    threads_.count.read().surplus();
       wanted > 0 && queues_.has_work() && threads_.waker.add_extra_runner(); --wanted) {
  }
  return true;
}

bool sleeper_watch::look_for_silent_waits() noexcept try {
  recheck_rescued();
  records_ = threads_.records.list(records_);
  bool has_rescued = false;
  for (worker* watched : records_) {
    if (watched->doing == activity::running && look_at(*watched) == verdict::stuck &&
        watched->probe.may_await_condition() && rescue(*watched)) {
      has_rescued = true;
    }
  }
  return has_rescued;
} catch (const std::bad_alloc&) {
  return false;  // Until the next tick.
}

sleeper_watch::replacement sleeper_watch::replace(worker& sleeper) noexcept {
  const std::optional<platform::mutex_address> mutex = convoys_.mutex_awaited_by(sleeper);
  if (mutex) {
    const thread_lock held(threads_);
    ++threads_.events.lock_waits;
  }
  // A call or a guest would have had a thread of its own without tine.
  const bool is_limited = !sleeper.is_in_call() && !sleeper.is_guest();
  if ((is_limited && !replacements_.may_replace(sleeper)) ||
      (mutex && !convoys_.may_replace(sleeper, *mutex, clock::now())) || !rescue(sleeper)) {
    return replacement::none;
  }
  if (is_limited) {
    replacements_.note_replaced(sleeper);
  }
  return is_limited && (!mutex || convoys_.is_stuck(*mutex)) ? replacement::first_of_many
                                                             : replacement::alone;
}

bool sleeper_watch::rescue(worker& sleeper) noexcept {
  if (!threads_.places.rescue(sleeper)) {
    return false;
  }
  sleeper.meter.emit(worker_event::rescued);
  remember(sleeper);
  return true;
}

void sleeper_watch::remember(worker& rescued) noexcept {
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
void sleeper_watch::recheck_rescued() noexcept {
  for (std::size_t left = std::min(rescued_.size(), rescued_rechecked_per_tick); left > 0; --left) {
    next_recheck_ %= rescued_.size();
    worker& watched = *rescued_[next_recheck_];
    if (watched.doing == activity::rescued && !has_resumed(watched)) {
      ++next_recheck_;
      continue;
    }
    threads_.places.reinstate(watched);
    watched.last_seen.is_remembered = false;
    rescued_[next_recheck_] = rescued_.back();
    rescued_.pop_back();
  }
}

}  // namespace tine::detail
