#pragma once

#include <chrono>
#include <cstddef>
#include <unordered_map>
#include <vector>

#include <absl/functional/function_ref.h>

#include <tine/profile.hpp>

#include "sync/stack_state.hpp"
#include "threads/worker.hpp"

namespace tine::detail {

/// The most cores that a profile speaks of. Algorithms that ask cut their work for this many.
inline constexpr int profiled_cores = 256;

/// Times strands: the stretches of a computation between its forks and joins.
class strand_clock {
 public:
  virtual void begin_strand() noexcept = 0;
  virtual std::chrono::nanoseconds end_strand() noexcept = 0;

 protected:
  ~strand_clock() = default;
};

/// Runs a computation's forks on one thread, and follows the longest path through them.
///
/// It stands in for the thread's fork context with a record that no thief knows. That record's
/// wake signal is always negative, so every fork calls announce_work(); its deque is emptied there,
/// so every join calls reclaim_or_await(); and its frame holds no group, so every child goes to
/// adopt_listed(). Those slow paths call in here, and the inline ones know nothing of it.
class span_profiler {
 public:
  static parallelism_profile measure(scheduler& pool, strand_clock& timer,
                                     absl::FunctionRef<void()> computation);

  /// Null unless `context` is a profiler's stand-in.
  static span_profiler* behind(const fork_context* context) noexcept {
    span_profiler* newest = this_stack.profiler;
    return TINE_UNLIKELY(newest != nullptr) && context == &newest->record_ ? newest : nullptr;
  }

  void begin_join() noexcept;
  void finish_join(join_job& right_side) noexcept;

  /// Keeps a group's child for join_group(). Throws std::bad_alloc, keeping nothing.
  void defer(job& child);
  void join_group(const task_group* group) noexcept;

  /// Calls `wait` with the thread's own context, for children that other threads forked.
  void unprofiled(absl::FunctionRef<void()> wait);

  span_profiler(const span_profiler&) = delete;
  span_profiler& operator=(const span_profiler&) = delete;

 private:
  struct deferred_child {
    job* child;
    std::chrono::nanoseconds path_at_fork;
  };

  span_profiler(scheduler& pool, strand_clock& timer);
  ~span_profiler();

  void end_strand() noexcept;
  void run_branch(job& branch, std::chrono::nanoseconds path_at_fork) noexcept;
  void join_remaining_groups() noexcept;

  worker record_;
  fork_context* const own_context_ = this_fork_context;
  span_profiler* const suspended_ = this_stack.profiler;
  strand_clock& timer_;
  parallelism_profile measured_;  // Its span is that of the longest path to the running strand.
  std::vector<std::chrono::nanoseconds> paths_at_open_joins_;
  std::unordered_map<const task_group*, std::vector<deferred_child>> children_;
  bool ran_out_of_memory_ = false;
};

}  // namespace tine::detail
