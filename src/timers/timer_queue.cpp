// Timers wait in an ordered map, and one Asio timer is set for the earliest. An Asio timer each
// would wake the thread for every cancellation, and most timeouts are cancelled.

#include "timers/timer_queue.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <system_error>
#include <tuple>
#include <utility>  // Before Asio, whose 1.74 release forgets it.

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

#include "platform/thread.hpp"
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

struct timer_thread {
  boost::asio::io_context events{1};
  boost::asio::steady_timer alarm{events};
  platform::thread_traits traits = housekeeping_traits();
  platform::thread thread{"tine-timer", traits, [this] {
                            const auto for_ever = boost::asio::make_work_guard(events);
                            events.run();
                          }};
};

class timer_queue {
 public:
  std::optional<timer_id> add(clock::time_point due, timer_group* group, timer_callback& callback) {
    const std::lock_guard lock(mutex_);
    if (group != nullptr && group->closed_) {
      return std::nullopt;
    }
    wake_by(due);
    const timer_id id{due, ++timers_made};
    entry& added = timers_.try_emplace(timers_.end(), id)->second;
    added = {std::move(callback), group};
    if (group != nullptr) {
      ++group->pending_;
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
    lock.unlock();
    taken.callback(how);
  }

  /// With the mutex held.
  void wake_by(clock::time_point due) {
    if (due >= wakes_at_) {
      return;
    }
    try {
      thread_ = thread_ != nullptr ? std::move(thread_) : std::make_unique<timer_thread>();
    } catch (const boost::system::system_error& error) {
      throw std::system_error(error.code().value(), std::generic_category(),
                              "tine: cannot start the timer thread");
    }
    // This cuts a wait short, whose handler then starts the next. Starting that one here could fail
    // for want of memory, and leave the other timers with no wait at all.
    thread_->alarm.expires_at(due);
    if (wakes_at_ == no_deadline) {
      thread_->alarm.async_wait(
          [this](boost::system::error_code /*cut_short*/) { fire_due_timers(); });
    }
    wakes_at_ = due;
  }

  void fire_due_timers() noexcept {
    std::unique_lock lock(mutex_);
    while (!timers_.empty() && timers_.begin()->first.due <= clock::now()) {
      end(lock, timers_.begin(), timer_end::due);
      lock.lock();
    }
    wakes_at_ = no_deadline;
    if (!timers_.empty()) {
      wake_by(timers_.begin()->first.due);
    }
  }

  std::mutex mutex_;
  timer_map timers_;
  // Invariant: the thread is firing timers, or will by this time, and no timer is due before it.
  // Removing a timer leaves it alone, at the price of one idle wake-up.
  clock::time_point wakes_at_ = no_deadline;
  std::unique_ptr<timer_thread> thread_;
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

void timer_group::close() noexcept {
  closed_ = true;
  if (timer_queue* queue = pending_timers.find()) {
    queue->remove(*this);
  }
}

}  // namespace tine::detail
