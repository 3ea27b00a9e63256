#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "threads/thread_set.hpp"

namespace tine::detail {

/// The monitor's look for tasks that have run longer than `stall_after`. Each is logged once.
class stall_watch {
 public:
  explicit stall_watch(thread_set& watched) noexcept : threads_(watched) {}

  /// Does nothing if it looked less than half a stall_tick ago.
  void look() noexcept;

 private:
  struct stall {
    const worker* record;
    worker_meter::turn turn;
  };
  void report(const stall& longest, int others, const std::string& dump) const;

  thread_set& threads_;
  clock::time_point next_look_;
  clock::time_point next_log_;
  clock::time_point next_dump_;
  std::vector<std::uint32_t> reported_turns_;  // By worker number.
};

}  // namespace tine::detail
