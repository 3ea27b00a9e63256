#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>

namespace tine::detail::platform {

/// Follows how much CPU time the host of a virtual machine takes from it. A thread's own accounts
/// show such time neither as running nor as waiting for a CPU.
class host_gauge {
 public:
  using time_point = std::chrono::steady_clock::time_point;

  /// The seconds taken for each second that the CPUs ran, since the last call that was long enough
  /// ago to tell. Zero at first, and if the file cannot be read.
  double read(time_point now, const char* file = "/proc/stat");

 private:
  struct ticks {
    std::int64_t ran = 0;
    std::int64_t taken = 0;
  };

  std::mutex mutex_;  // Guards the rest.
  time_point next_reading_;
  std::optional<ticks> last_;
  double ratio_ = 0;
};

}  // namespace tine::detail::platform
