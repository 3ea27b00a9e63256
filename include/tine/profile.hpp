#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string_view>

#include <tine/detail/compiler.hpp>

namespace tine {

/// How much of a fork/join computation could run at once. Times are CPU times.
struct TINE_API parallelism_profile {
  std::chrono::nanoseconds work{};  ///< What it takes on one core.
  std::chrono::nanoseconds span{};  ///< Its longest chain of steps that must follow each other.
  std::uint64_t forks = 0;          ///< Joins, and children of groups.

  /// work / span: no number of cores gives a greater speed-up. 1 if nothing was measured.
  [[nodiscard]] double parallelism() const noexcept;

  /// The speed-up that `cores` cannot exceed. Throws std::invalid_argument unless `cores` >= 1.
  [[nodiscard]] double max_speedup(int cores) const;

  /// The speed-up that `cores` reach if none idles while a fork waits, steals are free and memory
  /// keeps up. Throws as max_speedup does.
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
