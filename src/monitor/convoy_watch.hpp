#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "platform/thread_probe.hpp"
#include "threads/thread_set.hpp"

namespace tine::detail {

/// Keeps the monitor from replacing every worker that queues for one mutex, since the replacements
/// would only join the queue.
///
/// A mutex gets `usual_limit` replaced waiters. Its holder may be waiting for a task that is still
/// queued, so whenever no task has ended for `patience`, it gets `growth` times as many.
class convoy_watch {
 public:
  // Guesses.
  static constexpr std::size_t usual_limit = 16;
  static constexpr std::size_t growth = 4;
  static constexpr std::chrono::milliseconds patience{50};

  explicit convoy_watch(thread_set& watched) noexcept : threads_(watched) {}

  /// Asking the kernel about every sleeper was measured to slow a burst of rescues by a third, so
  /// after a run of sleepers that wait for no mutex, this asks about only a few.
  std::optional<platform::mutex_address> mutex_awaited_by(const worker& sleeper) noexcept;

  /// Whether to replace `waiter`, which is asleep on `mutex`.
  bool may_replace(const worker& waiter, platform::mutex_address mutex,
                   clock::time_point now) noexcept;

  /// Whether its waiters have outgrown the usual limit, since no task was ending.
  [[nodiscard]] bool is_stuck(platform::mutex_address mutex) const noexcept {
    const auto found = convoys_.find(mutex);
    return found != convoys_.end() && found->second.limit > usual_limit;
  }

  /// Call when no work is queued.
  void forget() noexcept {
    convoys_.clear();
    sleepers_since_mutex_ = 0;
  }

 private:
  struct member {
    const worker* waiter;
    std::uint32_t turn;
  };
  struct convoy {
    std::vector<member> replaced;
    std::size_t limit = usual_limit;
    clock::time_point next_review;
    std::int64_t most_progress = INT64_MIN;
  };

  void review(convoy& full, clock::time_point now) const;

  thread_set& threads_;
  std::uint64_t sleepers_since_mutex_ = 0;
  // Not Abseil's table, which is left corrupt if it cannot grow.
  std::unordered_map<platform::mutex_address, convoy> convoys_;
};

}  // namespace tine::detail
