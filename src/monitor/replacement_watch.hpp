#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "monitor/replacement_rule.hpp"
#include "threads/thread_set.hpp"

namespace tine::detail {

/// Lists the workers that the monitor has replaced, and holds their number to replacement_rule's.
class replacement_watch {
 public:
  explicit replacement_watch(thread_set& watched) noexcept : threads_(watched) {}

  /// Call at each tick while work is queued. `awake` workers were found running and not asleep.
  void look(int awake) noexcept;

  /// Whether `sleeper` is on the list, or there is room for it.
  bool may_replace(const worker& sleeper) noexcept;
  void note_replaced(const worker& sleeper) noexcept;

  /// How many more may be replaced.
  [[nodiscard]] int room() const noexcept;

  /// Call when the monitor goes to sleep.
  void forget() noexcept;

 private:
  struct replaced_worker {
    const worker* record;
    std::uint32_t turn;
    bool operator==(const replaced_worker&) const = default;
  };

  thread_set& threads_;
  replacement_rule rule_{threads_.count.parallelism()};
  std::vector<replaced_worker> replaced_;
  bool was_limit_binding_ = false;  // In this window, as is the next.
  bool has_enough_awake_ = false;
  int cpus_ = 0;  // Zero until the first window begins.
  clock::time_point window_start_;
  std::chrono::nanoseconds cpu_time_at_start_{};
  std::int64_t most_tasks_ended_ = 0;
};

}  // namespace tine::detail
