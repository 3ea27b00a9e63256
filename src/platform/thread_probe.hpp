#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <optional>

#include <sys/types.h>

namespace tine::detail::platform {

enum class mutex_address : std::uintptr_t {};

/// Lets one thread ask the kernel what another is doing. It holds no file descriptor.
///
/// Relaxed throughout: the answers are advice, and a thread that has ended merely gives none.
class thread_probe {
 public:
  enum class state { runnable, asleep, unknown };

  void attach_to_this_thread() noexcept;

  /// The thread's number in its own PID namespace, as a debugger there shows it.
  [[nodiscard]] pid_t id() const noexcept { return id_.load(std::memory_order_relaxed); }

  [[nodiscard]] std::optional<std::chrono::nanoseconds> cpu_time() const noexcept;

  struct awake_time {
    [[nodiscard]] std::chrono::nanoseconds total() const noexcept { return on_cpu + awaiting_cpu; }

    std::chrono::nanoseconds on_cpu{};
    std::chrono::nanoseconds awaiting_cpu{};
  };

  /// Quick if the thread has not run since `last`. Nothing where read_state() is unknown, or the
  /// kernel keeps no scheduling statistics.
  [[nodiscard]] std::optional<awake_time> time_awake(const awake_time& last) const noexcept;

  /// Unknown if /proc did not show the thread when it attached or does not now, or if the process
  /// is out of file descriptors.
  [[nodiscard]] state read_state() const noexcept;

  /// The pthread mutex or read-write lock that the thread is asleep on with no timeout, if /proc
  /// shows its system calls and its memory. Nothing when in doubt.
  [[nodiscard]] std::optional<mutex_address> awaited_mutex() const noexcept;

  /// Whether the thread is asleep with no timeout on a lock, a condition variable, a latch or
  /// another thread's end, if /proc shows its system calls.
  [[nodiscard]] bool awaits_another_thread() const noexcept;

  /// False if /proc shows that the thread is not asleep on a condition variable or the like.
  [[nodiscard]] bool may_await_condition() const noexcept;

 private:
  std::atomic<pid_t> id_{0};
  /// Differs from id_ if /proc belongs to an outer PID namespace. Zero if /proc lacks the thread.
  std::atomic<pid_t> id_in_proc_{0};
  std::atomic<clockid_t> cpu_clock_{0};
};

}  // namespace tine::detail::platform
