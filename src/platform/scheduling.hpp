#pragma once

#include <chrono>
#include <cstdint>
#include <system_error>

namespace tine::detail::platform {

/// How the kernel shares a CPU between one thread and the others: see sched_setattr(2).
class scheduling {
 public:
  static constexpr int least_nice = -20;
  static constexpr int most_nice = 19;
  // Linux clamps a slice to these. Before 6.12 it ignores the request.
  static constexpr std::chrono::microseconds shortest_slice{100};
  static constexpr std::chrono::milliseconds longest_slice{100};

  /// The main thread's policy and nice value, which stand for the process's, and the default slice.
  static scheduling of_process() noexcept;

  /// Sets all that the kernel allows, and returns its refusal of the nice value, if any. Under a
  /// seccomp filter it sets only what an option has asked for.
  [[nodiscard]] std::error_code apply_to_this_thread() const noexcept;

  int nice = 0;
  std::chrono::nanoseconds slice{};  ///< Zero for the kernel's default.
  bool is_nice_asked_for = false;
  bool is_slice_asked_for = false;

 private:
  std::uint32_t policy_ = 0;
  std::uint32_t real_time_priority_ = 0;
};

}  // namespace tine::detail::platform
