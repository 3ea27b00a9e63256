#pragma once

/// @file
/// tine::profile_parallelism, which measures how much of a computation could run at once.

#include <chrono>
#include <cstdint>
#include <functional>
#include <string_view>

#include <tine/detail/compiler.hpp>

namespace tine {

/// How much of a fork/join computation could run at once. Times are CPU times.
struct TINE_API parallelism_profile {
  /// The CPU time that the whole computation takes on one core.
  std::chrono::nanoseconds work{};

  /// The CPU time of the computation's longest chain of steps that must follow each other.
  std::chrono::nanoseconds span{};

  /// How many joins and task_group children the computation made.
  std::uint64_t forks = 0;

  /// Returns `work` divided by `span`, the speed-up that no number of cores can exceed. It is 1 if
  /// nothing was measured.
  [[nodiscard]] double parallelism() const noexcept;

  /// Returns the speed-up that the computation cannot exceed on `cores` cores. Throws
  /// std::invalid_argument if `cores` is below 1.
  [[nodiscard]] double max_speedup(int cores) const;

  /// Returns the speed-up that the computation reaches at least on `cores` cores, provided that
  /// none idles while a fork waits, steals cost nothing and memory keeps up. Throws
  /// std::invalid_argument if `cores` is below 1.
  [[nodiscard]] double min_speedup(int cores) const;
};

/// Calls `computation` and measures its work and span over join, task_group and the algorithms.
///
/// Every fork runs on this thread, when it is joined, so the result does not depend on the cores
/// at hand, and no fork may wait for another to start. Detached tasks run as usual and are not
/// measured. The report of each running tine::recording plots the result under `name`.
///
/// An exception from `computation` reaches the caller. Throws std::logic_error inside a profile.
///
///   auto profile = tine::profile_parallelism("sort", [&] { tine::parallel_sort(v); });
TINE_API parallelism_profile profile_parallelism(std::string_view name,
                                                 const std::function<void()>& computation);

}  // namespace tine
