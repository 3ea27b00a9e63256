#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/fork_context.hpp>
#include <tine/detail/loose_job.hpp>
#include <tine/detail/task.hpp>
#include <tine/detail/timeout.hpp>
#include <tine/detail/work_deque.hpp>

#include "platform/thread.hpp"
#include "platform/thread_probe.hpp"
#include "stealing/inbox.hpp"
#include "stealing/task_counts.hpp"
#include "stealing/worker_meter.hpp"
#include "sync/parker.hpp"

namespace tine::detail {

class call_ledger;

/// The most outside submissions that a worker claims at once. A guess.
inline constexpr std::size_t batch_limit = 32;

enum class activity : std::uint8_t {
  idle,     ///< Parked, or without a thread.
  running,  ///< In a task or searching for one. Only these count against the parallelism.
  blocked,  ///< In managed_block or one of tine's waits.
  rescued,  ///< Found asleep by the monitor. It does not know until it checks in.
  polling,  ///< Idle, but in the poller, which may call a handler on it unannounced.
  guest,    ///< Lent to an outside thread for a join.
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
struct worker : fork_context, loose_lane {
  static constexpr std::size_t unlisted = SIZE_MAX;

  worker(scheduler& works_for, int numbered) noexcept : owner(works_for), number(numbered) {
    innermost_frame.store(&root_frame, std::memory_order_relaxed);  // Not yet shared.
  }

  [[nodiscard]] bool has_work() const noexcept {
    return !forks.empty() || !loose.empty() || !tasks.empty() || !inbox.empty();
  }

  /// Tasks that this worker made. They have a deque of their own so that no join finds one.
  work_deque<task> tasks;
  detail::inbox<task, batch_limit> inbox;

  // Written by the worker's own thread, for each task.
  alignas(cache_line) task_counts counts;
  bool is_in_poller_seat = false;  ///< Only its own thread touches this.
  worker_meter meter{*this};

  // Read by thieves and helpers, and seldom written.
  alignas(cache_line) scheduler& owner;
  const int number;
  /// Sequentially consistent, against wake_signal: see crew::unlist_stopped_workers().
  std::atomic<activity> doing{activity::idle};
  adaptive_mutex frames_mutex;  ///< Held to leave a frame, and by a helper that reads the frames.
  std::atomic<worker*> last_thief{nullptr};  ///< Where a joiner looks first.
  frame root_frame;

  // Guarded by the crew's mutex. The parker hands `errand` and `must_leave` to the thread.
  std::size_t victim_index = unlisted;
  call_ledger* errand = nullptr;  ///< If set, the thread was sent to run this ledger's oldest call.
  bool must_leave = false;
  task* awaited = nullptr;  ///< The task of its own executor that a non-stealing worker waits for.
  platform::thread thread;

  parker parking;
  platform::thread_probe probe;
  observation last_seen;
};

/// A wake signal that always asks for an announcement. A worker that is pointed at it checks in at
/// its next fork or task boundary, at no cost to the fast path.
inline constinit const std::atomic<std::int64_t> must_check_in{-1};

/// The worker that this thread is, for any executor. A guest's record is not one.
extern constinit thread_local worker* this_worker __attribute__((tls_model("initial-exec")));

/// The scheduler that started this thread. Unlike this_worker it stays set to the thread's end.
extern constinit thread_local const scheduler* this_threads_owner;

}  // namespace tine::detail
