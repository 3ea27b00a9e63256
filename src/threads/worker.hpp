#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/compat_fork.hpp>
#include <tine/detail/fork_context.hpp>
#include <tine/detail/task.hpp>
#include <tine/detail/timeout.hpp>
#include <tine/detail/work_deque.hpp>

#include "metrics/task_counts.hpp"
#include "metrics/worker_meter.hpp"
#include "platform/thread.hpp"
#include "platform/thread_probe.hpp"
#include "queues/inbox.hpp"
#include "sync/parker.hpp"

namespace tine::detail {

class call;
struct worker;

/// The most outside submissions that a worker claims at once. A guess.
inline constexpr std::size_t batch_limit = 32;

enum class activity : std::uint8_t {
  idle,     ///< Parked, or without a thread.
  running,  ///< In a task or searching for one. Only these count against the parallelism.
  blocked,  ///< In managed_block or one of tine's waits.
  rescued,  ///< Found asleep by the monitor. It does not know until it checks in.
  polling,  ///< Idle, but in the poller, which may call a handler on it unannounced.
  extra,    ///< It runs only tine::async calls, and takes no worker's place.
};

/// What a thread is sent to do for tine::async calls. A thread without one is an ordinary worker.
struct call_assignment {
  explicit operator bool() const noexcept { return awaited != nullptr || drains; }

  call* awaited = nullptr;   ///< The call to run first. The thread gets a reference to it.
  worker* lender = nullptr;  ///< If set, the thread has this waiter's place while it runs that.
  bool drains = false;       ///< Whether it then runs waiting calls until none is left.
};

/// What the monitor saw at its last look. Only the monitor touches it.
struct observation {
  clock::time_point when;
  std::chrono::nanoseconds cpu_time{};
  std::uint32_t heartbeat = 0;
  int motionless_looks = 0;
  bool is_remembered = false;  ///< It is among the rescued workers that the monitor rechecks.
};

/// One thread's queues and state. Records are reused, and live as long as their scheduler, so any
/// thread may follow a stale pointer to one.
struct worker : fork_context, compat_lane {
  static constexpr std::size_t unlisted = SIZE_MAX;

  worker(detail::scheduler& works_for, int numbered) noexcept
      : scheduler(works_for), number(numbered) {
    innermost_frame.store(&root_frame, std::memory_order_relaxed);  // Not yet shared.
  }

  [[nodiscard]] TINE_ALWAYS_INLINE bool has_work() const noexcept {
    return may_have_forks() || has_tasks();
  }
  /// A worker that is hiding may fork unannounced, so it counts as having forks. The mode is read
  /// first, since forks are in the deque by the time it changes.
  [[nodiscard]] TINE_ALWAYS_INLINE bool may_have_forks() const noexcept {
    return mode.load() <= fork_mode::asked || !forks.empty();
  }
  [[nodiscard]] TINE_ALWAYS_INLINE bool has_tasks() const noexcept {
    return !compat_forks.empty() || !tasks.empty() || !inbox.empty();
  }

  /// Whether an outside thread has this record for a join. Relaxed: a hint to any other thread.
  [[nodiscard]] bool is_guest() const noexcept {
    return guest_visits.load(std::memory_order_relaxed) % 2 == 1;
  }

  /// Odd while it is in a task or has a guest, and different each time. Relaxed, as is_guest().
  [[nodiscard]] std::uint32_t turn() const noexcept {
    return meter.heartbeat() + guest_visits.load(std::memory_order_relaxed);
  }

  [[nodiscard]] bool is_in_call() const noexcept {
    return counts.started.read_calls() > counts.completed.read_calls();
  }

  /// Tasks that this worker made. They have a deque of their own so that no join finds one.
  work_deque<task> tasks;
  detail::inbox<task, batch_limit> inbox;

  // Written by the worker's own thread, for each task.
  alignas(cache_line) task_counts counts;
  bool owns_poller = false;                   ///< Only its own thread touches this.
  activity before_block = activity::running;  ///< The same.
  int guests_blocking_scopes = 0;             ///< The same.
  platform::thread_probe probe;               // Seldom written, but the meter needs it first.
  worker_meter meter{*this, probe};

  // Read by thieves and helpers, and seldom written.
  alignas(cache_line) detail::scheduler& scheduler;
  const int number;
  /// Sequentially consistent, against wake_signal: see places::unlist_stopped_workers().
  std::atomic<activity> doing{activity::idle};
  /// It is blocked and still counted as running. Whoever clears this has the place to dispose of.
  /// Sequentially consistent: see places::try_keep().
  std::atomic<bool> keeps_place{false};
  std::atomic<std::uint32_t> guest_visits{0};  ///< Arrivals and departures.
  /// The call for which it has lent its place. Whoever clears this first, the lender or the
  /// borrower, leaves that place to the other to give up. Sequentially consistent.
  std::atomic<const call*> has_lent_place_for{nullptr};
  adaptive_mutex frames_mutex;   ///< Held to leave a frame, and by a helper that reads the frames.
  adaptive_mutex hidden_mutex;   ///< Held to show hidden forks, by their worker or by a thief.
  job* newest_forced = nullptr;  ///< The newest that a thief has shown. hidden_mutex guards it.
  std::atomic<worker*> last_thief{nullptr};  ///< Where a joiner looks first.
  frame root_frame;

  // Guarded by the thread set's mutex. The parker hands `assignment` and `must_leave` to the
  // thread.
  std::size_t victim_index = unlisted;
  call_assignment assignment;
  bool is_draining = false;
  bool must_leave = false;
  task* awaited = nullptr;  ///< The task of its own executor that a non-stealing worker waits for.
  platform::thread thread;

  parker parking;
  observation last_seen;
};

/// A wake signal that always asks for an announcement. A worker that is pointed at it checks in at
/// its next fork or task boundary, at no cost to the fast path.
inline constinit const std::atomic<std::int64_t> must_check_in{-1};

/// The worker that this thread is, for any executor. A guest's record is not one.
extern constinit thread_local worker* this_worker TINE_FAST_TLS;

/// The scheduler that started this thread. Unlike this_worker it stays set to the thread's end.
extern constinit thread_local const scheduler* this_threads_scheduler;

}  // namespace tine::detail
