#pragma once

#include <chrono>
#include <cstdint>

#include <tine/detail/compiler.hpp>
#include <tine/detail/task.hpp>
#include <tine/detail/timeout.hpp>

namespace tine::detail {

/// Picks which of one thread's events to time: each one while they are rare, and one in 8 or 64 as
/// they come faster, so that reading the clock takes under 1% of the thread's time. A pick is made
/// before its event is known, so weighting it by the odds gives a fair estimate.
class sampler {
 public:
  /// If true, call schedule_next().
  bool is_due() noexcept { return TINE_UNLIKELY(--countdown_ <= 0); }

  /// Returns the level of the event that is due, from 1 to 3.
  std::uint8_t schedule_next(clock::time_point now) noexcept;

  /// If a burst ended long ago, makes the next event due, so that rare ones are not passed over.
  void forget_old_burst(clock::time_point now) noexcept {
    constexpr std::chrono::milliseconds long_ago{1};  // A guess.
    if (level_ > 1 && now - last_pick_ > long_ago) {
      countdown_ = 0;
      level_ = 1;
    }
  }

  /// How many events one that was picked at `level` stands for.
  static constexpr std::uint32_t weight_of(std::uint8_t level) noexcept {
    return 1U << (3 * (level - 1));
  }

 private:
  int countdown_ = 0;
  std::uint8_t level_ = 1;
  std::uint32_t random_ = 0;
  clock::time_point last_pick_;
};

extern constinit thread_local sampler submission_sampler TINE_FAST_TLS;

void stamp_sampled(task& work) noexcept;

/// Notes the time in some of the tasks that this thread is about to queue. True if it did.
inline bool stamp_if_sampled(task& work) noexcept {
  const bool is_sampled = submission_sampler.is_due();
  if (is_sampled) {
    stamp_sampled(work);
  }
  return is_sampled;
}

/// How long ago a task was stamped, to about a microsecond. It wraps after 73 minutes.
std::chrono::nanoseconds time_since_stamp(const task& work, clock::time_point now) noexcept;

}  // namespace tine::detail
