#include "io/timer_thread.hpp"

#include <cstddef>
#include <utility>

#include "platform/process.hpp"

namespace tine::detail {
namespace {

platform::thread_traits timer_thread_traits() {
  platform::thread_traits traits;
  traits.signals = platform::signal_mask::all_asynchronous();
  traits.share.slice = platform::scheduling::shortest_slice;  // To be on time beside busy CPUs.
  return traits;
}

}  // namespace

void timer_thread::ensure_started(const timer_shard::lock& /*held*/) {
  // Relaxed, here and below: the shard's mutex orders this against try_retire(), and handle_mutex_
  // against another start.
  if (TINE_LIKELY(is_started_.load(std::memory_order_relaxed))) {
    return;
  }
  const std::lock_guard lock(handle_mutex_);
  if (!is_started_.load(std::memory_order_relaxed)) {
    traits_ = timer_thread_traits();
    handle_ = platform::thread("tine-timer", traits_, [this] { serve(); });
    is_started_.store(true, std::memory_order_relaxed);
  }
}

void timer_thread::wake_by(clock::time_point due) noexcept {
  if (due < sleeps_until_.load()) {  // Sequentially consistent: pairs with sleep().
    alarm_.unpark();
  }
}

void timer_thread::stop() noexcept {
  is_stopped_.store(true);
  alarm_.unpark();
  // A callback may be stuck in the user's code, or have called exit.
  constexpr std::chrono::milliseconds longest_callback{100};  // A guess.
  if (!is_firing_.load() || has_stopped_.park(clock::now() + longest_callback)) {
    platform::thread stopped;  // Joined after the mutex is released.
    const std::lock_guard lock(handle_mutex_);
    stopped = std::move(handle_);
  }
}

void timer_thread::serve() noexcept {
  while (!is_stopped_.load()) {
    // The clock comes first. A timer that the search misses was then added after `now`, so one that
    // is started later still cannot be due, and overtake it.
    const clock::time_point now = clock::now();
    const visit next = earliest_visit();
    if (next.time <= now) {
      is_firing_.store(true);
      if (!is_stopped_.load()) {
        fire_first(next);
      }
      is_firing_.store(false);
    } else if (!platform::idle_threads_may_stay && try_retire()) {
      return;
    } else {
      sleep(next.time);
    }
  }
  has_stopped_.unpark();  // The handle stays for stop(), since a leak checker wants it joined.
}

timer_thread::visit timer_thread::earliest_visit() const noexcept {
  visit earliest{&shards_.front(), no_deadline};
  for (timer_shard& shard : shards_) {
    if (const clock::time_point time = shard.next_visit(); time < earliest.time) {
      earliest = {&shard, time};
    }
  }
  return earliest;
}

void timer_thread::fire_first(visit due) noexcept {
  timer_shard::lock held = due.shard->acquire();
  // Not by the clock: if the timer was cancelled, another shard's may come before this one's next.
  taken_timer taken = due.shard->take_due(held, due.time);
  due.shard->postpone_visit(held);
  const bool is_empty = due.shard->empty(held);
  held.unlock();
  if (taken) {
    taken.end(timer_end::due);
  } else if (is_empty) {
    forget_cancelled_timers();
  }
}

/// So that an idle process wakes once for its cancelled timers, and not once for each shard.
void timer_thread::forget_cancelled_timers() noexcept {
  for (timer_shard& shard : shards_) {
    if (shard.next_visit() != no_deadline) {
      shard.postpone_visit(shard.acquire());
    }
  }
}

/// Sequentially consistent: this writes sleeps_until_ and then reads each next_visit(), and whoever
/// adds a timer does the opposite, in timer_shard::insert() and wake_by(). So one sees the other.
void timer_thread::sleep(clock::time_point until) noexcept {
  sleeps_until_.store(until);
  if (earliest_visit().time >= until) {
    const platform::punctual_scope punctual;
    alarm_.park(until);
  }
  sleeps_until_.store(awake);
}

/// False if there is a timer.
bool timer_thread::try_retire() noexcept {
  std::array<timer_shard::lock, shard_count> held;
  for (std::size_t index = 0; index < shard_count; ++index) {
    held[index] = shards_[index].acquire();
    if (!shards_[index].empty(held[index])) {
      return false;
    }
  }
  const std::lock_guard lock(handle_mutex_);
  is_started_.store(false, std::memory_order_relaxed);  // The locks hand it to ensure_started().
  handle_ = {};  // Detaches this thread, unless stop() has taken the handle.
  return true;
}

}  // namespace tine::detail
