#pragma once

#include <cstdint>
#include <string>

#include "platform/thread.hpp"
#include "platform/thread_probe.hpp"
#include "sync/parker.hpp"

namespace tine::detail {

/// Logs why the simulation with `seed` cannot go on, and a dump, and aborts the process.
[[noreturn]] void abort_simulation(std::uint64_t seed, const std::string& cause) noexcept;

/// Watches the thread that makes it from another. While that one sleeps in the kernel, none of a
/// simulation's tasks can run. So a long sleep is logged, and one that only another thread could
/// end aborts the process.
class sleep_watchdog {
 public:
  explicit sleep_watchdog(std::uint64_t seed);
  ~sleep_watchdog() { alarm_.unpark(); }
  sleep_watchdog(const sleep_watchdog&) = delete;
  sleep_watchdog& operator=(const sleep_watchdog&) = delete;

 private:
  void watch() noexcept;
  void judge(int looks) const;

  const std::uint64_t seed_;
  platform::thread_probe watched_;
  parker alarm_;
  platform::thread_traits traits_;
  platform::thread thread_;
};

}  // namespace tine::detail
