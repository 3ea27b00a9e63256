#pragma once

/// @file
/// tine::duration_histogram, in which the stats count task durations and queue delays.

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include <tine/detail/compiler.hpp>

namespace tine {

/// Counts of durations in 32 buckets, whose upper bounds start at 64 ns and double.
struct TINE_API duration_histogram {
  /// The number of buckets in a histogram.
  static constexpr std::size_t buckets = 32;

  /// Returns the longest duration that falls into `bucket`: 64 ns for bucket 0, twice as much for
  /// each later one, and `nanoseconds::max()` for the last.
  static constexpr std::chrono::nanoseconds upper_bound(std::size_t bucket) noexcept {
    return bucket + 1 < buckets ? std::chrono::nanoseconds(std::int64_t{64} << bucket)
                                : std::chrono::nanoseconds::max();
  }

  /// Returns how many durations have been recorded, in all the buckets together.
  [[nodiscard]] std::uint64_t count() const noexcept;

  /// Returns a duration that `fraction` of the recorded ones do not exceed; 0.99 gives the 99th
  /// percentile.
  ///
  /// The result is the upper bound of a bucket, so it may be up to twice the true value. It is zero
  /// if nothing has been recorded.
  [[nodiscard]] std::chrono::nanoseconds quantile(double fraction) const noexcept;

  /// Adds the counts and the sum of `other` to this histogram.
  duration_histogram& operator+=(const duration_histogram& other) noexcept;

  /// Subtracts `earlier`, an earlier reading of the same histogram, which leaves what has been
  /// recorded since then.
  duration_histogram& operator-=(const duration_histogram& earlier) noexcept;

  /// How many durations fell into each bucket. upper_bound() gives the buckets' limits.
  std::array<std::uint64_t, buckets> counts{};

  /// The total of the recorded durations, in seconds.
  std::chrono::duration<double> sum{};
};

}  // namespace tine
