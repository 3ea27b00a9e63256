#pragma once

#include <chrono>
#include <cstddef>

#include <tine/detail/compiler.hpp>
#include <tine/detail/timeout.hpp>

namespace tine::detail {

/// When one thread outside the pool last ran one loop. While it runs that loop again and again,
/// as a simulation does its time steps, the workers of `compute` stay awake in between.
class TINE_API loop_rhythm {
 public:
  /// In a longer loop, finding the size of the pieces costs under 1%.
  static constexpr std::chrono::microseconds longest_brief_loop{250};

  /// What to do with a loop that was brief a moment ago.
  struct advice {
    std::size_t equal_shares = 0;  ///< The parallelism, if workers are waiting for the loop.
    bool runs_alone = false;       ///< A worker would only take the caller's CPU.
  };

  [[nodiscard]] advice advise(clock::time_point now) const noexcept {
    return now < advised_until_ ? advice_ : advice();
  }

  /// Call when the loop has ended.
  void record(clock::time_point start) noexcept;

 private:
  clock::time_point last_end_;
  clock::time_point advised_until_;
  advice advice_;
};

}  // namespace tine::detail
