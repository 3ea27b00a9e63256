#pragma once

#include <atomic>
#include <chrono>

#include <tine/detail/compiler.hpp>
#include <tine/detail/timeout.hpp>

namespace tine::detail {

/// Until when searching workers put off parking, because a guest is expected back with a loop.
///
/// That pays only on a CPU that nobody else wants and that costs no quota. All of this is a hint,
/// so every access is relaxed.
class alignas(cache_line) lingering {
 public:
  using quota_reader = bool (*)();

  explicit lingering(quota_reader is_under_quota = has_cpu_quota) noexcept
      : is_under_quota_(is_under_quota) {}

  /// False if the workers will park as usual.
  bool request(clock::time_point now, clock::time_point until, int guests_cpu);

  /// For a searcher that asks every few microseconds. `last_asked` is its own, and starts empty.
  bool goes_on(clock::time_point now, clock::time_point& last_asked, int own_cpu) noexcept;

  /// Whether searchers have found no CPU of their own several times in a row.
  [[nodiscard]] bool are_cpus_crowded(clock::time_point now) const noexcept;

 private:
  static bool has_cpu_quota();
  void refuse(clock::time_point now) noexcept;

  quota_reader is_under_quota_;
  std::atomic<clock::time_point> until_{};
  std::atomic<int> guests_cpu_{-1};
  std::atomic<clock::time_point> refused_until_{};
  std::atomic<clock::time_point> next_quota_check_{};
  std::atomic<clock::duration> refusal_{};
};

}  // namespace tine::detail
