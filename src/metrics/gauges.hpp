#pragma once

// Measurements that one thread writes and any thread reads. Relaxed throughout: each word stands
// alone and publishes nothing.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstdint>

#include <tine/detail/timeout.hpp>
#include <tine/duration_histogram.hpp>

namespace tine::detail {

template <class T>
class gauge {
 public:
  [[nodiscard]] T get() const noexcept { return value_.load(std::memory_order_relaxed); }
  void set(T value) noexcept { value_.store(value, std::memory_order_relaxed); }
  void add(T amount) noexcept { set(get() + amount); }

 private:
  std::atomic<T> value_{};
};

/// Adds up stretches of time. It is one word, so a reader never waits for the writer: twice the
/// total when stopped, and while running one more than twice the total less the start.
class stopwatch {
 public:
  void start(clock::time_point now) noexcept {
    if (!is_running()) {
      word_.add(1 - 2 * now.time_since_epoch().count());
    }
  }

  void stop(clock::time_point now) noexcept {
    if (is_running()) {
      word_.add(2 * now.time_since_epoch().count() - 1);
    }
  }

  [[nodiscard]] bool is_running() const noexcept { return (word_.get() & 1) != 0; }

  [[nodiscard]] std::chrono::nanoseconds read(clock::time_point now) const noexcept {
    const std::int64_t word = word_.get();
    return clock::duration(word >> 1) + (word & 1) * now.time_since_epoch();
  }

 private:
  gauge<std::int64_t> word_;
};

class histogram_recorder {
 public:
  /// Counts `duration` as `weight` alike.
  void record(std::chrono::nanoseconds duration, std::uint32_t weight) noexcept {
    const auto first_buckets =
        static_cast<std::uint64_t>(std::max<std::int64_t>(duration.count() - 1, 0) /
                                   duration_histogram::upper_bound(0).count());
    const auto bucket = static_cast<std::size_t>(std::bit_width(first_buckets));
    counts_[std::min(bucket, counts_.size() - 1)].add(weight);
    seconds_.add(std::chrono::duration<double>(duration).count() * weight);
  }

  [[nodiscard]] duration_histogram read() const noexcept {
    duration_histogram copy;
    std::transform(counts_.begin(), counts_.end(), copy.counts.begin(),
                   [](const gauge<std::uint64_t>& count) { return count.get(); });
    copy.sum = std::chrono::duration<double>(seconds_.get());
    return copy;
  }

 private:
  gauge<double> seconds_;
  std::array<gauge<std::uint64_t>, duration_histogram::buckets> counts_;
};

}  // namespace tine::detail
