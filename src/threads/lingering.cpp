#include "threads/lingering.hpp"

#include <algorithm>
#include <utility>

#include "platform/cpu_quota.hpp"
#include "sync/spin_wait.hpp"

namespace tine::detail {
namespace {

constexpr std::memory_order relaxed = std::memory_order_relaxed;

constexpr std::chrono::seconds quota_check_interval{1};

/// A searcher that was away for so long has lost its CPU to another thread's time slice.
constexpr std::chrono::microseconds preemption{700};

/// Trouble that follows hard on a refusal makes the next one four times as long.
constexpr std::chrono::milliseconds shortest_refusal{1};
constexpr std::chrono::milliseconds longest_refusal{256};
constexpr std::chrono::milliseconds calm_that_forgives{10};
constexpr std::chrono::milliseconds refusal_when_crowded{16};

}  // namespace

bool lingering::has_cpu_quota() { return platform::read_cpu_quota().cpus.has_value(); }

bool lingering::request(clock::time_point now, clock::time_point until, int guests_cpu) {
  if (now >= next_quota_check_.load(relaxed)) {
    next_quota_check_.store(now + quota_check_interval, relaxed);
    if (is_under_quota_()) {
      refused_until_.store(now + quota_check_interval, relaxed);
    }
  }
  if (now < refused_until_.load(relaxed)) {
    return false;
  }
  // A searcher's ordinary spin covers a smaller step, so the line is seldom written.
  if (until > until_.load(relaxed) + spin_before_sleep) {
    until_.store(until, relaxed);
    guests_cpu_.store(guests_cpu, relaxed);
  }
  return true;
}

bool lingering::goes_on(clock::time_point now, clock::time_point& last_asked,
                        int own_cpu) noexcept {
  const clock::time_point before = std::exchange(last_asked, now);
  if (now < refused_until_.load(relaxed)) {
    return false;
  }
  const bool is_wanted = now < until_.load(relaxed);
  const bool was_preempted = before != clock::time_point() && now - before > preemption;
  if (was_preempted || (is_wanted && own_cpu == guests_cpu_.load(relaxed))) {
    refuse(now);
    return false;
  }
  return is_wanted;
}

bool lingering::are_cpus_crowded(clock::time_point now) const noexcept {
  return now < refused_until_.load(relaxed) && refusal_.load(relaxed) >= refusal_when_crowded;
}

void lingering::refuse(clock::time_point now) noexcept {
  const bool is_again = now - refused_until_.load(relaxed) < calm_that_forgives;
  const clock::duration refusal = std::clamp<clock::duration>(
      is_again ? 4 * refusal_.load(relaxed) : clock::duration(), shortest_refusal, longest_refusal);
  refusal_.store(refusal, relaxed);
  refused_until_.store(now + refusal, relaxed);
}

}  // namespace tine::detail
