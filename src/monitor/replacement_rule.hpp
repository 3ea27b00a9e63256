#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include <tine/detail/timeout.hpp>

namespace tine::detail {

/// What the monitor saw of a pool and its process during one window.
struct load_observation {
  std::chrono::nanoseconds elapsed{};
  double busy_cpus = 0;  ///< The whole process's.
  int cpus = 1;          ///< How many the process may use.
  int parallelism = 1;
  bool has_task_ended = false;     ///< Calls do not count: they have threads of their own.
  bool was_limit_binding = false;  ///< A sleeping worker went without a replacement.
  std::size_t replaced = 0;  ///< Workers that are still in the task that they were replaced in.
  int other_threads = 0;     ///< The process's threads that are not the pool's.
};

/// Limits how many workers are replaced for sleeping unannounced in a task that is not a call.
///
/// A replacement starts another task, and the sleeper may wake and compute, or may be waiting for
/// threads of its own that do. So the limit is low at first. It rises while CPUs stay idle, and
/// while no task ends, since the sleepers may be waiting for one that is still queued.
class replacement_rule {
 public:
  // Guesses, but for the window: the kernel books a running thread's CPU time only at its tick.
  static constexpr std::chrono::milliseconds window{16};
  static constexpr std::chrono::milliseconds patience{48};
  static constexpr std::chrono::milliseconds patience_with_full_cpus{250};
  static constexpr std::size_t first_limit = 4;
  static constexpr std::size_t usual_limit = 16;
  static constexpr std::size_t growth = 4;

  explicit replacement_rule(int parallelism) noexcept;

  [[nodiscard]] std::size_t limit() const noexcept { return limit_; }

  void review(const load_observation& seen) noexcept;

 private:
  void review_with_full_cpus(const load_observation& seen) noexcept;

  std::size_t limit_;
  std::chrono::nanoseconds binding_for_{};  // With CPUs to spare.
  std::chrono::nanoseconds stalled_for_{};  // The limit has been binding, and no task has ended.
  std::chrono::nanoseconds stall_patience_ = patience_with_full_cpus;
  std::size_t last_grant_ = 0;  // Of this stall.
  int other_threads_at_grant_ = 0;
};

}  // namespace tine::detail
