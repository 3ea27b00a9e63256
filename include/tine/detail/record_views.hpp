#pragma once

// The forms in which options and stats pass between the program and the library.

#include <optional>

#include <tine/detail/boundary.hpp>
#include <tine/executor_options.hpp>
#include <tine/executor_stats.hpp>

namespace tine::detail {

/// Refers to an executor_options, which must outlive it.
class options_view {
  /// Stops compiling when the record gains a member.
  template <class Record, class Use>
  static auto use_plain_members(Record& record, Use use) {
    auto& [name, threads, max_threads, min_threads, keep_alive, stack_size, queue_capacity,
           when_full, local_order, rescue_blocked, block_signals, cpus, nice, time_slice,
           stall_after, on_thread_start, on_thread_exit] = record;
    return use(name, threads, max_threads, min_threads, keep_alive, stack_size, queue_capacity,
               when_full, local_order, rescue_blocked, block_signals, nice, time_slice, stall_after,
               on_thread_start, on_thread_exit);
  }

  using plain_members = member_list<16>;

 public:
  // Inlined, it makes GCC 12 warn in the user's code that an unset `cpus` may be read.
  TINE_COLD explicit options_view(const executor_options& viewed) noexcept
      : plain_(use_plain_members(viewed, [](const auto&... all) { return plain_members(all...); })),
        cpus_(viewed.cpus) {}

  [[nodiscard]] executor_options copy() const {
    executor_options made;
    use_plain_members(made, [this](auto&... all) { plain_.copy_to(all...); });
    if (cpus_) {
      made.cpus.emplace(cpus_->begin(), cpus_->end());
    }
    return made;
  }

 private:
  plain_members plain_;
  std::optional<array_view<int>> cpus_;
};

/// Refers to an executor_stats, which must outlive it.
class stats_view {
  /// Stops compiling when the record gains a member.
  template <class Record, class Use>
  static auto use_plain_members(Record& record, Use use) {
    auto& [name, kind, local_order, taken_at, parallelism, max_threads, threads, peak_threads,
           idle_threads, blocked_threads, rescued_threads, compensating_threads, submitted, queued,
           running, completed, cancelled, expired, delayed, refused, queued_forks, steals,
           steal_attempts, started_threads, refused_threads, rescues, lock_waits, uncompensated,
           time, guest_time, task_duration, queue_delay, workers, forks, overload,
           task_queue_overload] = record;
    return use(name, kind, local_order, taken_at, parallelism, max_threads, threads, peak_threads,
               idle_threads, blocked_threads, rescued_threads, compensating_threads, submitted,
               queued, running, completed, cancelled, expired, delayed, refused, queued_forks,
               steals, steal_attempts, started_threads, refused_threads, rescues, lock_waits,
               uncompensated, time, guest_time, task_duration, queue_delay, forks, overload,
               task_queue_overload);
  }

  using plain_members = member_list<35>;

 public:
  explicit stats_view(const executor_stats& viewed) noexcept
      : plain_(use_plain_members(viewed, [](const auto&... all) { return plain_members(all...); })),
        workers_(viewed.workers) {}

  [[nodiscard]] executor_stats copy() const {
    executor_stats made;
    use_plain_members(made, [this](auto&... all) { plain_.copy_to(all...); });
    made.workers.assign(workers_.begin(), workers_.end());
    return made;
  }

 private:
  plain_members plain_;
  array_view<worker_stats> workers_;
};

}  // namespace tine::detail
