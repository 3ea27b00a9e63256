#pragma once

#include <chrono>
#include <cstdint>

#include <tine/detail/timeout.hpp>

namespace tine::detail {

/// What the monitor sees of a pool's tine::async calls at one look.
struct call_observation {
  clock::time_point now;
  int overdue = 0;           ///< Calls that were waiting at the last look, and still are.
  std::uint64_t oldest = 0;  ///< Differs whenever another call is the oldest that waits.

  // Since the last look.
  std::uint64_t started = 0;
  std::uint64_t ended = 0;
  std::chrono::nanoseconds cpu_time{};  ///< Of the threads that ran calls.
  bool is_recursing = false;            ///< A call was handed a thread by a call that waits for it.

  int awake = 0;         ///< Threads that are known to stay awake in calls, and searching workers.
  int asleep = 0;        ///< Threads that sleep in calls, other than in one of tine's waits.
  int on_their_way = 0;  ///< Threads that were sent for the waiting calls, and have not arrived.
  int parallelism = 1;
};

/// Decides how many threads to send for the calls that wait.
///
/// std::async would have given each its own. That finishes them sooner only if the threads that run
/// calls now are asleep, get too little CPU time, or wait for the others to start.
class call_rule {
 public:
  // Guesses.
  static constexpr std::chrono::milliseconds window{10};
  static constexpr std::chrono::milliseconds longest_short_call{4};
  static constexpr std::chrono::milliseconds first_patience{10};
  static constexpr std::chrono::milliseconds lasting_sleep{40};
  static constexpr std::chrono::seconds longest_patience{5};
  static constexpr int patience_growth = 8;
  static constexpr int looks_at_pollers = 6;
  static constexpr int lean_windows_to_act = 3;
  static constexpr int most_at_once = 64;
  static constexpr int most_threads_per_cpu = 8;
  static constexpr double fair_share = 0.8;
  /// How long std::async takes to start a call, as measured.
  static constexpr std::chrono::microseconds thread_start{30};

  int threads_to_send(const call_observation& seen) noexcept;

 private:
  struct stretch {
    std::chrono::nanoseconds cpu_time{};
    int looks = 0;
  };

  void count_lasting_sleepers(const call_observation& seen) noexcept;
  int for_sleepers(const call_observation& seen) noexcept;
  int for_pollers(const call_observation& seen) noexcept;
  int for_a_fair_share(const call_observation& seen) noexcept;
  int for_the_oldest(const call_observation& seen) noexcept;

  clock::time_point last_look_;
  clock::time_point recursion_lasts_until_;
  int next_batch_ = 1;
  stretch since_an_end_;
  clock::time_point window_start_;
  std::chrono::nanoseconds cpu_time_in_window_{};
  int lean_windows_ = 0;  // In a row, with less than the fair share.
  std::uint64_t oldest_ = 0;
  clock::time_point oldest_since_;
  clock::time_point sleep_count_start_;
  int fewest_asleep_ = 0;  // Since then.
  int lasting_sleepers_ = 0;
  int asleep_at_last_grant_ = 0;
  std::chrono::nanoseconds patience_ = first_patience;
};

}  // namespace tine::detail
