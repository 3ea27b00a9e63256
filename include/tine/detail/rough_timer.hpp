#pragma once

#include <chrono>
#include <cstdint>

#include <tine/detail/timeout.hpp>

namespace tine::detail {

/// Measures a time to within a factor of two. On x86 that costs a fraction of a clock reading,
/// which a loop of a few hundred nanoseconds would feel.
class rough_timer {
 public:
  /// A counter that has gone backwards, as on another CPU, gives a very long time.
  [[nodiscard]] std::chrono::nanoseconds elapsed() const noexcept {
    return std::chrono::nanoseconds(
        static_cast<std::int64_t>((ticks() - start_) / 2 % (std::uint64_t{1} << 62U)));
  }

 private:
  /// About two in a nanosecond.
  static std::uint64_t ticks() noexcept {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    const std::chrono::nanoseconds now = clock::now().time_since_epoch();
    return 2 * static_cast<std::uint64_t>(now.count());
#endif
  }

  std::uint64_t start_ = ticks();
};

}  // namespace tine::detail
