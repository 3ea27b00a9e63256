#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "monitor/call_rule.hpp"
#include "scheduler/scheduler.hpp"

namespace tine::detail {

/// The monitor's look at a stealing pool's tine::async calls. It observes, and does what call_rule
/// decides.
class call_watch {
 public:
  enum class urgency {
    none,     ///< No call waits.
    routine,  ///< Calls wait, and their threads are busy.
    high,     ///< Calls wait, and may need more threads at the next look.
  };

  explicit call_watch(scheduler& watched) noexcept : pool_(watched) {}

  urgency look() noexcept;

 private:
  /// One worker at the last look.
  struct reading {
    std::uint64_t started = 0;
    std::uint64_t ended = 0;
    std::uint32_t turn = 0;
    clock::time_point turn_seen_at;
    std::chrono::nanoseconds cpu_time{};
    bool is_asleep = false;
  };

  void observe(worker& record, call_observation& into) noexcept;
  void send_threads(int count) noexcept;

  scheduler& pool_;
  call_rule rule_;
  std::vector<worker*> records_;
  std::vector<reading> readings_;  // By worker number.
  std::uint64_t looks_ = 0;
  int state_reads_left_ = 0;  // In this look.
  std::uint64_t handovers_ = 0;
  clock::time_point last_look_;
};

}  // namespace tine::detail
