#pragma once

// The process's pending timers, and the thread that fires them. They know nothing of executors.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include <absl/functional/any_invocable.h>
#include <absl/functional/function_ref.h>

#include <tine/detail/compiler.hpp>
#include <tine/detail/timeout.hpp>

#include "sync/shards.hpp"

namespace tine::detail {

/// A simulation's timers have a shard after the others, which the timer thread never visits.
inline constexpr std::size_t simulated_shard = shard_count;
inline constexpr std::size_t timer_shard_count = shard_count + 1;

/// Names a timer. It stays harmless after the timer has gone; the default names none.
struct timer_id {
  clock::time_point due = clock::time_point::min();
  std::uint64_t serial = 0;  ///< Modulo timer_shard_count, it is the timer's shard.
};

enum class timer_end { due, removed };

/// Keeps the owner of a timer_group alive, and so the group.
using group_owner = std::shared_ptr<const void>;

/// Called once, with no lock held: by the timer thread if due, and otherwise by the remover. It is
/// handed the timer's reference to its group's owner, or null if it has no group.
using timer_callback = absl::AnyInvocable<void(timer_end, group_owner) noexcept>;

/// Starts the timer thread if need be, or throws std::system_error. The callback of a timer that
/// was not added is never called.
///
/// Timers fire in the order of `due`. Those of one thread that are due together fire in the order
/// in which it added them.
timer_id add_timer(clock::time_point due, timer_callback callback);

/// Removes a timer and calls its callback on this thread, unless it has fired or gone.
void cancel_timer(timer_id pending) noexcept;

/// Call after clearing platform::idle_threads_may_stay. The thread ends once it has no timer.
void wake_timer_thread() noexcept;

/// For the very end of the process: no timer fires from now on. Waits for the thread to end.
void stop_timer_thread() noexcept;

/// When the first of the simulation's timers is due, or no_deadline.
clock::time_point first_simulated_timer() noexcept;

/// Ends that timer on this thread. False if there is none.
bool end_first_simulated_timer(timer_end how) noexcept;

/// A place in a circular list of timers.
struct timer_link {
  timer_link() = default;
  timer_link(const timer_link&) = delete;
  timer_link& operator=(const timer_link&) = delete;

  timer_link* previous = this;
  timer_link* next = this;
};

/// What a group has in one timer_shard. That shard's mutex guards it.
struct alignas(cache_line) timer_group_part {
  timer_link timers;  ///< The oldest is next.
  /// Read without the mutex too. Relaxed: it carries no data.
  std::atomic<std::size_t> size{0};
  group_owner owner;  ///< From the part's first timer until the group closes.
};

/// Timers that are counted and removed together.
class timer_group {
 public:
  /// As add_timer(), but returns nothing if the group is closed.
  ///
  /// `share_owner` is called for the first timer in each shard, with that shard locked. The
  /// shard's timers all copy its result, which should therefore have a use count of its own. The
  /// group keeps a copy as well, until close().
  std::optional<timer_id> add(clock::time_point due, timer_callback callback,
                              absl::FunctionRef<group_owner()> share_owner);

  /// Removes its timers, and refuses new ones from now on. The caller must keep the group alive.
  void close() noexcept;

  [[nodiscard]] bool is_closed() const noexcept { return closed_.load(); }
  [[nodiscard]] std::size_t pending() const noexcept;

 private:
  // Sequentially consistent: close() sets it and then looks for the shards, and add() makes the
  // shards and then reads it.
  std::atomic<bool> closed_{false};
  std::array<timer_group_part, timer_shard_count> parts_;
};

}  // namespace tine::detail
