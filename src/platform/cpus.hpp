#pragma once

#include <array>
#include <span>
#include <system_error>

#include <sched.h>

namespace tine::detail::platform {

/// The CPUs that a thread may run on.
class cpu_mask {
 public:
  static constexpr int capacity = 8192;  ///< The most CPUs that Linux can be built for.

  /// Numbers from `capacity` up are left out.
  static cpu_mask of(std::span<const int> cpus) noexcept;

  /// The main thread's, which stands for the process's: other threads are often pinned. When
  /// applied, it also covers the CPUs that the main thread has gained since.
  static cpu_mask of_process() noexcept;

  [[nodiscard]] int count() const noexcept;

  /// One more than the highest number, or 0 for no CPU.
  [[nodiscard]] int end() const noexcept;

  /// Fails if none of the CPUs is online and in the process's cpuset. Under a seccomp filter, the
  /// mask of_process() is applied only if another has been.
  [[nodiscard]] std::error_code apply_to_this_thread() const noexcept;

 private:
  static cpu_mask of_thread(pid_t id) noexcept;

  std::array<cpu_set_t, capacity / CPU_SETSIZE> sets_{};
  bool follows_process_ = false;
};

/// The CPU that this thread was on a moment ago, or -1.
inline int current_cpu() noexcept { return sched_getcpu(); }

/// One more than the highest number that a CPU of this machine can have, online or not.
int configured_cpus() noexcept;

/// Tells the processor that this thread is spinning.
inline void cpu_relax() noexcept {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

/// Starts fetching a cache line that this thread will write.
inline void prefetch_for_write(const void* address) noexcept {
#if defined(__x86_64__)
  // The built-in emits a read prefetch unless the whole build targets a newer processor.
  asm("prefetchw %0" : : "m"(*static_cast<const char*>(address)));
#else
  __builtin_prefetch(address, 1);
#endif
}

}  // namespace tine::detail::platform
