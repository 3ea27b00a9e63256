// Timers wait in an ordered map, and one thread sleeps until the earliest.

#include "io/timers.hpp"

#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "platform/thread.hpp"
#include "sync/parker.hpp"
#include "sync/per_process.hpp"

namespace tine::detail {
namespace {

// Not part of the queue, so that an id from before a fork() names no timer of the child.
constinit std::atomic<std::uint64_t> timers_made{0};

platform::thread_traits housekeeping_traits() {
  platform::thread_traits traits;
  traits.signals = platform::signal_mask::all_asynchronous();
  traits.share.slice = platform::scheduling::shortest_slice;  // To be on time beside busy CPUs.
  return traits;
}

}  // namespace

class timer_queue {
 public:
  std::optional<timer_id> add(clock::time_point due, timer_group* group, timer_callback& callback) {
    const std::lock_guard lock(mutex_);
    if (group != nullptr && group->closed_) {
      return std::nullopt;
    }
    if (!thread_) {
      traits_ = housekeeping_traits();
      thread_ = platform::thread("tine-timer", traits_, [this] { serve(); });
    }
    const timer_id id{due, ++timers_made};
    entry& added = timers_.try_emplace(timers_.end(), id)->second;
    added = {std::move(callback), group};
    if (group != nullptr) {
      ++group->pending_;
    }
    if (due < wakes_at_) {
      wakes_at_ = due;
      alarm_.unpark();
    }
    return id;
  }

  void remove(timer_id id) noexcept {
    std::unique_lock lock(mutex_);
    if (const auto found = timers_.find(id); found != timers_.end()) {
      end(lock, found, timer_end::removed);
    }
  }

  /// One at a time, because a callback may come back here and then wait for the rest to be gone.
  void remove(const timer_group& group) noexcept {
    std::unique_lock lock(mutex_);
    for (auto next = timers_.begin(); next != timers_.end() && group.pending() > 0;) {
      const auto& [id, candidate] = *next;
      if (candidate.group != &group) {
        ++next;
        continue;
      }
      const timer_id reached = id;
      end(lock, next, timer_end::removed);
      lock.lock();
      next = timers_.upper_bound(reached);
    }
  }

  void wake() noexcept { alarm_.unpark(); }

  void stop() noexcept {
    platform::thread stopped;  // Joined after the mutex is released.
    const std::lock_guard lock(mutex_);
    is_stopped_ = true;
    alarm_.unpark();
    if (!is_firing_) {  // A callback may be stuck in the user's code, or may have called exit.
      stopped = std::move(thread_);
    }
  }

 private:
  struct entry {
    timer_callback callback;
    timer_group* group = nullptr;
  };

  struct fires_earlier {
    bool operator()(const timer_id& left, const timer_id& right) const noexcept {
      return std::tie(left.due, left.serial) < std::tie(right.due, right.serial);
    }
  };
  using timer_map = std::map<timer_id, entry, fires_earlier>;

  /// Unlocks.
  void end(std::unique_lock<std::mutex>& lock, timer_map::iterator ended, timer_end how) noexcept {
    entry taken = std::move(ended->second);
    timers_.erase(ended);
    if (taken.group != nullptr) {
      --taken.group->pending_;
    }
    if (timers_.empty() && !platform::idle_threads_may_stay) {
      alarm_.unpark();
    }
    lock.unlock();
    taken.callback(how);
  }

  void serve() noexcept {
    platform::thread itself;  // Detached after the mutex is released, unless stop() has taken it.
    std::unique_lock lock(mutex_);
    while (!is_stopped_ && (!timers_.empty() || platform::idle_threads_may_stay)) {
      const clock::time_point next = timers_.empty() ? no_deadline : timers_.begin()->first.due;
      is_firing_ = next <= clock::now();
      if (is_firing_) {
        wakes_at_ = clock::time_point::min();
        end(lock, timers_.begin(), timer_end::due);
      } else {
        wakes_at_ = next;
        lock.unlock();
        const platform::punctual_scope punctual;
        alarm_.park(next);
      }
      lock.lock();
    }
    itself = std::move(thread_);
    is_firing_ = false;
    wakes_at_ = clock::time_point::min();
  }

  std::mutex mutex_;
  timer_map timers_;
  // Invariant: the thread, or the next to be started, looks at the timers by this time. Removing a
  // timer leaves it alone, at the price of one idle wake-up.
  clock::time_point wakes_at_ = clock::time_point::min();
  bool is_firing_ = false;
  bool is_stopped_ = false;
  parker alarm_;
  platform::thread_traits traits_;
  platform::thread thread_;
};

namespace {

constinit per_process<timer_queue> pending_timers;

}  // namespace

std::optional<timer_id> add_timer(clock::time_point due, timer_group* group,
                                  timer_callback callback) {
  return pending_timers.get().add(due, group, callback);
}

void cancel_timer(timer_id pending) noexcept {
  if (timer_queue* queue = pending.serial != 0 ? pending_timers.find() : nullptr) {
    queue->remove(pending);
  }
}

void wake_timer_thread() noexcept {
  if (timer_queue* queue = pending_timers.find()) {
    queue->wake();
  }
}

void stop_timer_thread() noexcept {
  if (timer_queue* queue = pending_timers.find()) {
    queue->stop();
  }
}

void timer_group::close() noexcept {
  closed_ = true;
  if (timer_queue* queue = pending_timers.find()) {
    queue->remove(*this);
  }
}

}  // namespace tine::detail
