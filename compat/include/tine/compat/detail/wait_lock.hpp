// What queues, latches and semaphores are made of: a lock, and lines of threads that each wait for
// a condition on what it guards. Whoever unlocks tests the condition of the first in each line, so
// nobody has to signal, and no wake-up can be forgotten.

#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include <tine/compat/Object.hpp>
#include <tine/compat/TimeUnit.hpp>
#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/intrusive_list.hpp>

namespace tine::compat::detail {

/// Throws InterruptedException, clearing the flag, if that is set.
TINE_API void throw_if_interrupted();
[[noreturn]] TINE_API void throw_interrupted();

/// For how long a call may wait.
struct patience {
  /// Does not wait, and ignores an interrupt.
  static constexpr patience none() noexcept { return {std::chrono::nanoseconds(0), false}; }
  static constexpr patience endless() noexcept { return {core::longest_timeout, true}; }
  static constexpr patience uninterruptible() noexcept { return {core::longest_timeout, false}; }
  static constexpr patience of(Duration timeout) noexcept { return {timeout.length(), true}; }

  std::chrono::nanoseconds timeout;
  bool is_interruptible;
};

struct waiter;

/// Threads in their order of arrival.
class wait_line {
 public:
  [[nodiscard]] int length() const noexcept { return length_; }

 private:
  friend class wait_guard;

  core::intrusive_list<waiter> waiters_;
  int length_ = 0;
  bool has_spinner_ = false;  // A thread that has yet to join, and keeps looking for itself.
};

struct wait_lock {
  core::patient_mutex mutex;
  std::array<wait_line, 2> lines;
};

enum class wait_end : std::uint8_t { ready, timed_out, interrupted };

/// Holds a wait_lock. A thread may destroy the lock as soon as its own guard has gone.
class TINE_API wait_guard {
 public:
  /// Throws InterruptedException if the call is interruptible and the flag is set.
  explicit wait_guard(wait_lock& lock, patience allowed = patience::none())
      : lock_(lock), allowed_(allowed) {
    if (allowed.is_interruptible) {
      throw_if_interrupted();
    }
    lock_.mutex.lock();
  }
  ~wait_guard() {
    lock_.lines[0].length_ + lock_.lines[1].length_ == 0 && to_wake_[0] == nullptr
        ? lock_.mutex.unlock()
        : unlock_and_wake();
  }
  wait_guard(const wait_guard&) = delete;
  wait_guard& operator=(const wait_guard&) = delete;

  /// Waits in `line` until `ready()`, which any holder of the lock may call. If `is_fair`, it goes
  /// ahead of nobody. False at the timeout. Throws InterruptedException.
  template <class Ready>
  bool await(wait_line& line, bool is_fair, const Ready& ready) {
    if ((!is_fair || line.length_ == 0) && ready()) {
      return true;
    }
    const wait_end end = wait(line, is_fair, std::cref(ready));
    if (end == wait_end::interrupted) {
      throw_if_interrupted();
    }
    return end == wait_end::ready;
  }

  /// The waiting half of await(). It leaves the interrupt flag set.
  wait_end wait(wait_line& line, bool is_fair, const std::function<bool()>& ready);

  /// Wakes the first in a line if its condition holds. The lock's own lines need no such call.
  void notify(wait_line& line) noexcept;

 private:
  bool spin_for(wait_line& line, const std::function<bool()>& ready);
  void unlock_and_wake() noexcept;

  wait_lock& lock_;
  const patience allowed_;
  std::array<const void*, 2> to_wake_{};  // Sleepers, whose wake-up waits for the unlocking.
};

}  // namespace tine::compat::detail
