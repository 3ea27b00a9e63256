#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "threads/thread_lock.hpp"
#include "threads/worker.hpp"

namespace tine::detail {

/// Whom a scheduler takes tasks from. It only ever moves down this list.
enum class phase : std::uint8_t {
  open,        ///< Anyone.
  draining,    ///< The workers of the registry's executors.
  closed,      ///< Its own workers.
  cancelling,  ///< Nobody, and queued tasks are cancelled.
};

/// Takes a scheduler through its phases, and ends its threads once it is closed and has no work.
class lifecycle {
 public:
  explicit lifecycle(thread_set& set) noexcept : set_(set) {}

  /// Sequentially consistent: a hint without the mutex, exact with it.
  [[nodiscard]] phase current_phase() const noexcept { return phase_.load(); }
  void advance_to(phase next) noexcept;

  /// Queues a task that found the gate shut, if the phase is no later than `latest`. Throws
  /// std::system_error, queueing nothing, if there is no thread and none can be started.
  bool admit(task& work, phase latest);

  /// Put off quiescence, for a keep_alive_guard.
  void begin_keep_alive() noexcept;
  void end_keep_alive() noexcept;

  /// Puts off termination until the matching call. Sequentially consistent: the last of those
  /// reads the phase afterwards, and shutdown sets the phase and then reads the count.
  void delay_termination() noexcept { ++termination_delays_; }
  void allow_termination() noexcept;

  /// Call when a thread has become idle or has gone.
  void check_quiescence(thread_lock& held) noexcept;
  void announce_change(const thread_lock& held) noexcept;

  [[nodiscard]] bool is_terminated(const thread_lock& /*held*/) const noexcept {
    return is_terminated_;
  }

  void wait_idle();
  bool await_termination(clock::time_point deadline);

  /// For the end of the process: ends the idle threads, whatever min_threads says. Others start
  /// when there is work for them.
  void dismiss_idle_threads() noexcept;

 private:
  [[nodiscard]] bool is_quiescent(const thread_lock& held) const noexcept;

  thread_set& set_;
  std::atomic<phase> phase_{phase::open};  // Read for each task, unlike the counts.
  bool is_terminated_ = false;
  alignas(cache_line) std::atomic<std::size_t> termination_delays_{0};
  int keep_alive_guards_ = 0;
};

}  // namespace tine::detail
