#pragma once

#include <chrono>

#include "platform/thread.hpp"
#include "threads/thread_lock.hpp"
#include "threads/worker.hpp"

namespace tine::detail {

/// Starts a scheduler's threads, counts them, and has each joined after it ends.
class launcher {
 public:
  explicit launcher(thread_set& set) noexcept : set_(set) {}

  void choose_traits(const thread_lock& held);

  /// Starts a worker unless there is one. Throws std::system_error if the system refuses.
  void ensure_a_thread(thread_lock& held);

  /// False if the system refuses, or did a moment ago. The thread counts from now on, but is
  /// normally created by finish_start() as the lock is released.
  bool try_start(thread_lock& held, call_assignment assignment) noexcept;
  bool finish_start(worker& record) noexcept;

  /// Starts the monitor unless there is one. Throws as ensure_a_thread() does.
  void ensure_a_monitor(const thread_lock& held);

  /// False if it is the last, and a task is on its way to it.
  bool try_uncount_idle_thread(const thread_lock& held) noexcept;

  /// For a thread that is ending in the middle of a task.
  void resign(worker& self) noexcept;

  /// For a new thread that will run nothing. Its successor starts after a pause.
  void decline(worker& self, bool searching) noexcept;

  /// For the monitor, as it wakes: joins the last worker that left. False if the monitor is no
  /// longer needed, and is to end.
  bool tidy_up() noexcept;

  /// Waits until dismissed threads have destroyed their thread-locals, or until the deadline. If
  /// that leaves no thread, and idle threads may not stay, it waits for the monitor too.
  void await_dismissed_threads(clock::time_point deadline) noexcept;

  /// Call after termination.
  void join_threads() noexcept;

  /// The workers that have not been told to leave, and those that have and are not yet through.
  [[nodiscard]] int threads(const thread_lock& /*held*/) const noexcept { return threads_; }
  [[nodiscard]] int leaving(const thread_lock& /*held*/) const noexcept { return leaving_; }

 private:
  void start(thread_lock& held, call_assignment assignment);
  platform::thread create_thread(worker& record);
  void hand_over(thread_lock& held, worker& record, platform::thread created) noexcept;
  void withdraw(const thread_lock& held, worker& record) noexcept;
  void back_off(const thread_lock& held) noexcept;
  void strike_off(thread_lock& held, worker& self, bool searching) noexcept;
  void leave(worker& self) noexcept;
  [[nodiscard]] bool is_monitor_needed(const thread_lock& held) const noexcept;

  thread_set& set_;
  platform::thread_traits worker_traits_;
  platform::thread_traits monitor_traits_;

  int threads_ = 0;
  int leaving_ = 0;

  clock::time_point next_attempt_;
  std::chrono::nanoseconds start_back_off_{};
  std::chrono::nanoseconds decline_back_off_{};

  platform::thread monitor_;
  // Each thread that leaves joins the one before it, and the monitor joins the last. A monitor
  // that leaves before termination takes that place itself.
  platform::thread last_to_leave_;
  // The library has been finalised. A monitor that ends later detaches itself, or ThreadSanitizer
  // would report it as leaked.
  bool is_past_last_join_ = false;
};

}  // namespace tine::detail
