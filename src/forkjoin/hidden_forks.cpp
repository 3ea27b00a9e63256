#include "forkjoin/hidden_forks.hpp"

#include <chrono>
#include <mutex>
#include <new>
#include <utility>

#include "forkjoin/span_profiler.hpp"
#include "platform/heavy_fence.hpp"
#include "scheduler/scheduler.hpp"
#include "sync/spin_wait.hpp"

namespace tine::detail {
namespace {

/// How long a thief waits for an answer: about what the heavy fence costs.
constexpr std::chrono::microseconds patience{5};

job* made_stealable(const worker& owner, job* forked) noexcept {
  if (forked->group() == nullptr) {
    static_cast<join_job*>(forked)->prepare_for_thief(owner.current_frame());
  }
  return forked;
}

/// Pushes the forks from `newest` down to `end`, or none if there is no memory.
bool try_push(worker& owner, job* newest, const job* end) noexcept {
  std::int64_t count = 0;
  for (const job* each = newest; each != end; each = each->older) {
    ++count;
  }
  if (count > 0) {
    if (!owner.forks.try_make_room(count)) {
      return false;
    }
    owner.forks.push_into_room(
        count, [&] { return made_stealable(owner, std::exchange(newest, newest->older)); });
  }
  return true;
}

/// Shows the forks of a victim that has been asked, and has not answered.
void force_forks(worker& self, worker& victim) noexcept {
  {
    const std::lock_guard lock(victim.hidden_mutex);
    if (victim.mode.load() != fork_mode::asked) {
      return;
    }
    // The victim changes its list and then reads the mode. After this fence, either the change is
    // seen here, or the victim has seen that it was asked and waits for the mutex. So every fork in
    // the list stays alive, and the victim keeps away from its deque unless the list is empty.
    platform::heavy_fence();
    job* newest = victim.hidden.load(std::memory_order_acquire);  // Pairs with try_hide().
    sanitizer::acquire(&victim.hidden);
    victim.newest_forced = try_push(victim, newest, nullptr) ? newest : nullptr;
    victim.mode.store(fork_mode::forced);
  }
  self.signal_work();
}

}  // namespace

void consider_hiding(fork_context& context) noexcept {
  auto& self = static_cast<worker&>(context);
  if (self.forks_shown < TINE_FORKS_BEFORE_HIDING) {
    self.meter.time_forks();
    return;
  }
  self.forks_shown = 0;
  const thread_set& threads = self.scheduler.threads;
  const headcount::reading now = threads.count.read();
  // A searcher, or a thread that is woken for it, would only ask at once.
  if (threads.config().may_hide_forks && !self.scheduler.is_left_in_parent() &&
      !now.wants_announcements() && now.searching() == 0 &&
      span_profiler::behind(&self) == nullptr && platform::may_use_heavy_fence()) {
    self.meter.begin_hiding(timed_forks);
    self.mode.store(fork_mode::hiding);  // It counts as queued work from here on.
    self.signal_work();
  }
}

void show_new_fork(fork_context& context, job& forked) {
  if (forked.older == &forked) {
    // A thief has forced and finished the list's newest fork, and this one is at its address.
    show_forks(context);
    context.try_hide(forked);
  }
  if (show_forks_or_take(context, [&](const job& each) { return &each == &forked; }) != nullptr) {
    throw std::bad_alloc();
  }
  context.count_fork();
}

void show_forks(fork_context& context) noexcept {
  auto& self = static_cast<worker&>(context);
  // In the child of a fork() the mutex may be taken for good, and there is no thief.
  std::unique_lock lock(self.hidden_mutex, std::defer_lock);
  if (!self.scheduler.is_left_in_parent()) {
    self.meter.end_hiding();
    lock.lock();
  }
  job* newest = self.newest_hidden();
  const job* already_shown = std::exchange(self.newest_forced, nullptr);
  if (try_push(self, newest, already_shown)) {
    self.hidden.store(nullptr, std::memory_order_relaxed);  // The mutex publishes it.
  } else if (already_shown != nullptr) {
    newest->older = nullptr;  // A thief misses one fork at most.
  }
  self.mode.store(fork_mode::showing);
  lock = {};
  self.signal_work();
}

job* show_forks_or_take(fork_context& context,
                        absl::FunctionRef<bool(const job&)> wanted) noexcept {
  show_forks(context);
  job* newer = nullptr;
  job* found = context.newest_hidden();
  while (found != nullptr && !wanted(*found)) {
    newer = std::exchange(found, found->older);
  }
  if (found != nullptr && newer != nullptr) {
    newer->older = found->older;
  } else if (found != nullptr) {
    context.hidden.store(found->older, std::memory_order_relaxed);  // No thief reads it now.
  }
  return found;
}

void ask_for_forks(worker& self, worker& victim) noexcept {
  fork_mode seen = victim.mode.load();
  if (seen > fork_mode::asked || !victim.forks.empty()) {
    return;
  }
  if (seen == fork_mode::hiding) {
    victim.mode.compare_exchange_strong(seen, fork_mode::asked);
  }
  const auto has_answered = [&] { return victim.mode.load() != fork_mode::asked; };
  if (victim.doing != activity::running || !spin_wait(patience).until(has_answered)) {
    force_forks(self, victim);
  }
}

}  // namespace tine::detail
