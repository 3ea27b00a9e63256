#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/compiler.hpp>

#include "io/timers.hpp"

namespace tine::detail {

/// A timer that has left its shard, or none if it is false. Call end() with no lock held.
struct taken_timer {
  explicit operator bool() const noexcept { return callback != nullptr; }
  void end(timer_end how) noexcept { callback(how, std::move(owner)); }

  timer_callback callback;
  group_owner owner;
};

/// The timers that some of the threads have added, in the order in which they fire. Functions that
/// take a `lock` need the one from acquire().
class alignas(cache_line) timer_shard {
 public:
  using lock = std::unique_lock<std::mutex>;

  [[nodiscard]] lock acquire() noexcept { return lock(mutex_); }

  /// Returns whether that lowered next_visit(). `group` may be null. If it throws, `callback` is
  /// left with the caller.
  bool insert(const lock& held, timer_id id, timer_callback& callback, timer_group_part* group);

  taken_timer take(const lock& held, timer_id id) noexcept;
  taken_timer take_oldest_of(const lock& held, timer_group_part& group) noexcept;

  /// Takes the first timer if it is due by `limit`.
  taken_timer take_due(const lock& held, clock::time_point limit) noexcept;

  [[nodiscard]] bool empty(const lock& /*held*/) const noexcept { return timers_.empty(); }

  /// When the timer thread has to look here. No timer is due earlier, but there may be none then:
  /// taking a timer leaves this alone, so that adding and cancelling seldom write it.
  ///
  /// Sequentially consistent: pairs with insert(), as timer_thread::sleep() explains.
  [[nodiscard]] clock::time_point next_visit() const noexcept { return next_visit_.load(); }

  /// For the timer thread: raises next_visit() to the time of the first timer.
  void postpone_visit(const lock& held) noexcept;

 private:
  struct entry : timer_link {
    timer_id id;
    timer_group_part* group = nullptr;
    taken_timer payload;
  };

  struct fires_earlier {
    bool operator()(const timer_id& left, const timer_id& right) const noexcept {
      return std::tie(left.due, left.serial) < std::tie(right.due, right.serial);
    }
  };
  // From the block pool, which gives memory back to the system once a burst of timers is over.
  using timer_map =
      std::map<timer_id, entry, fires_earlier, block_allocator<std::pair<const timer_id, entry>>>;

  taken_timer remove(timer_map::iterator removed) noexcept;

  std::mutex mutex_;
  timer_map timers_;
  // Written under the mutex. It has a line of its own because the timer thread keeps reading it.
  alignas(cache_line) std::atomic<clock::time_point> next_visit_{no_deadline};
};

}  // namespace tine::detail
