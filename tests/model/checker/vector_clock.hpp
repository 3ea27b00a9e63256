#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "checker/model.hpp"

namespace tine::model {

/// How many threads one execution may start.
inline constexpr std::size_t max_threads = TINE_MODEL_THREADS;

/// For each thread, the last of its stretches that happens before some event. A thread's first
/// stretch is 1, and each release ends one.
struct vector_clock : std::array<std::uint32_t, max_threads> {
  void merge(const vector_clock& other) noexcept {
    std::transform(begin(), end(), other.begin(), begin(),
                   [](std::uint32_t left, std::uint32_t right) { return std::max(left, right); });
  }
};

/// A thread, as the memory sees it.
struct observer {
  [[nodiscard]] std::uint32_t stretch() const noexcept { return clock[id]; }

  /// Returns what a matching acquire learns.
  vector_clock release() noexcept {
    const vector_clock released = clock;
    ++clock[id];
    return released;
  }

  thread_id id = 0;
  vector_clock clock{};
};

}  // namespace tine::model
