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

  /// The number by which the kernel, and so a debugger, knows the thread.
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

  /// Unknown where /proc is not mounted, or the process is out of file descriptors.
  [[nodiscard]] state read_state() const noexcept;

  /// The mutex that the thread is asleep on with no timeout, if it is one of glibc's and /proc
  /// shows system calls.
  [[nodiscard]] std::optional<mutex_address> awaited_mutex() const noexcept;

 private:
  std::atomic<pid_t> id_{0};
  std::atomic<clockid_t> cpu_clock_{0};
};

}  // namespace tine::detail::platform
