#pragma once

#include "io/timers.hpp"
#include "threads/thread_set.hpp"

namespace tine::detail {

/// Lets a thread claim and withdraw a scheduler's tasks. While it lasts the scheduler is not idle,
/// and takes what follows from those tasks as it would from one of its workers.
///
/// A withdrawn task's captures may own the executor, and so wait for it on this very thread.
class keep_alive_guard {
 public:
  enum class on_wait {
    ends,  ///< It covers one task, and gives way to such a wait.
    stays  ///< Other tasks are out of their queues, so the thread must not wait.
  };

  keep_alive_guard(scheduler& held, on_wait rule) noexcept;

  /// For a timer that is due, whose `delay` puts off termination already. It takes no lock, leaves
  /// the scheduler idle, and gives way as on_wait::ends does.
  keep_alive_guard(scheduler& held, group_owner delay) noexcept;

  ~keep_alive_guard();
  keep_alive_guard(const keep_alive_guard&) = delete;
  keep_alive_guard& operator=(const keep_alive_guard&) = delete;

  /// Ends this thread's holds on `awaited`. False if one of them stays.
  static bool give_way(const scheduler& awaited) noexcept;

  static bool is_on_a_registered_executor() noexcept;

  /// The last phase in which this thread may still submit to `target`.
  static phase latest_phase_for(const scheduler& target) noexcept;

  /// Whether `target` is in such a phase now.
  static bool may_submit_to(const scheduler& target) noexcept;

 private:
  void end() noexcept;

  scheduler& held_;
  const on_wait rule_;
  keep_alive_guard* const outer_;
  group_owner
      delay_;  // A timer's. Once that has given way, it only keeps `held_` from being freed.
  bool has_ended_ = false;
};

}  // namespace tine::detail
