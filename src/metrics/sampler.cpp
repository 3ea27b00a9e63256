#include "metrics/sampler.hpp"

#include <algorithm>
#include <utility>

namespace tine::detail {
namespace {

/// Picks are at least about this far apart, since each reads the clock twice. A guess.
constexpr std::chrono::nanoseconds pick_interval = std::chrono::microseconds(8);
constexpr std::uint8_t last_level = 3;
constexpr std::chrono::nanoseconds stamp_unit{1024};

std::uint32_t as_stamp(clock::time_point when) noexcept {
  return static_cast<std::uint32_t>(when.time_since_epoch() / stamp_unit);
}

}  // namespace

constinit thread_local sampler submission_sampler;

std::uint8_t sampler::schedule_next(clock::time_point now) noexcept {
  const auto per_event = (now - std::exchange(last_pick_, now)) / weight_of(level_);
  // It thins out by one level at a time, so that two close events do not hide the next 64.
  const int highest = std::min<int>(level_ + 1, last_level);
  std::uint8_t level = 1;
  while (level < highest && per_event * weight_of(level) < pick_interval) {
    ++level;
  }
  // The gap varies about its mean, so that it cannot fall into step with a pattern in the work.
  const std::uint32_t mean = weight_of(level);
  random_ = random_ * 1664525 + 1013904223;
  countdown_ = static_cast<int>(mean - mean / 2 + (random_ >> 16) % (mean | 1));
  return std::exchange(level_, level);
}

void stamp_sampled(task& work) noexcept {
  const clock::time_point now = clock::now();
  work.sampling_level = submission_sampler.schedule_next(now) & 3U;
  work.queued_at = as_stamp(now);
}

std::chrono::nanoseconds time_since_stamp(const task& work, clock::time_point now) noexcept {
  return (as_stamp(now) - work.queued_at) * stamp_unit;
}

}  // namespace tine::detail
