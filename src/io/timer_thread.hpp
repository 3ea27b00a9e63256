#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include <tine/detail/compiler.hpp>

#include "io/timer_shard.hpp"
#include "platform/thread.hpp"
#include "sync/parker.hpp"
#include "sync/shards.hpp"

namespace tine::detail {

using timer_shards = std::array<timer_shard, shard_count>;

/// The thread that fires the timers of every shard, and sleeps until the earliest is due.
/// docs/architecture.md says why it never oversleeps.
class timer_thread {
 public:
  explicit timer_thread(timer_shards& shards) noexcept : shards_(shards) {}

  /// Call before adding a timer, with its shard locked. Throws std::system_error.
  void ensure_started(const timer_shard::lock& held);

  /// Call after lowering a shard's next_visit() to `due`.
  void wake_by(clock::time_point due) noexcept;

  void wake() noexcept { alarm_.unpark(); }

  /// No timer fires from now on. Waits for the thread, but only briefly if it is in a callback.
  void stop() noexcept;

 private:
  struct visit {
    timer_shard* shard;
    clock::time_point time;
  };

  static constexpr clock::time_point awake = clock::time_point::min();

  void serve() noexcept;
  [[nodiscard]] visit earliest_visit() const noexcept;
  void fire_first(visit due) noexcept;
  void forget_cancelled_timers() noexcept;
  void sleep(clock::time_point until) noexcept;
  bool try_retire() noexcept;

  timer_shards& shards_;

  // Invariant: true while any shard has a timer. It is set with one shard locked, and cleared with
  // all of them locked.
  std::atomic<bool> is_started_{false};
  std::mutex handle_mutex_;  // Guards the next two. Locked after any shard.
  platform::thread_traits traits_;
  platform::thread handle_;

  alignas(cache_line) std::atomic<clock::time_point> sleeps_until_{awake};
  parker alarm_;
  parker has_stopped_;

  // Sequentially consistent: serve() sets the first and then reads the second, and stop() does the
  // opposite.
  alignas(cache_line) std::atomic<bool> is_firing_{false};
  std::atomic<bool> is_stopped_{false};
};

}  // namespace tine::detail
