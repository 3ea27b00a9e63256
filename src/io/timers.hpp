#pragma once

// The process's pending timers, and the thread that fires them. It knows nothing of executors.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <absl/functional/any_invocable.h>

#include <tine/detail/timeout.hpp>

namespace tine::detail {

/// Names a timer. It stays harmless after the timer has gone; the default names none.
struct timer_id {
  clock::time_point due;
  std::uint64_t serial = 0;
};

enum class timer_end { due, removed };

/// Called once, with no lock held: by the timer thread if due, and otherwise by the remover.
using timer_callback = absl::AnyInvocable<void(timer_end) noexcept>;

/// Timers that are counted and removed together. It must outlive them.
class timer_group {
 public:
  /// Removes its timers, and refuses new ones from now on.
  void close() noexcept;

  [[nodiscard]] bool is_closed() const noexcept { return closed_.load(); }
  [[nodiscard]] std::size_t pending() const noexcept { return pending_.load(); }

 private:
  friend class timer_queue;

  // Sequentially consistent: close() sets it and then looks for the queue, and add_timer() makes
  // the queue and then reads it. Both counts change under the queue's mutex.
  std::atomic<bool> closed_{false};
  std::atomic<std::size_t> pending_{0};
};

/// Starts the timer thread if need be, or throws std::system_error. Returns nothing if the group is
/// closed. The callback of a timer that was not added is never called.
/// Timers that are due together fire in the order they were added. `group` may be null.
std::optional<timer_id> add_timer(clock::time_point due, timer_group* group,
                                  timer_callback callback);

/// Removes a timer and calls its callback on this thread, unless it has fired or gone.
void cancel_timer(timer_id pending) noexcept;

/// Call after clearing platform::idle_threads_may_stay. The thread ends once it has no timer.
void wake_timer_thread() noexcept;

/// For the very end of the process: no timer fires from now on. Waits for the thread to end.
void stop_timer_thread() noexcept;

}  // namespace tine::detail
