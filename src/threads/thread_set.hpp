#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <system_error>
#include <vector>

#include <absl/functional/function_ref.h>

#include <tine/detail/observable_atomic.hpp>
#include <tine/executor_stats.hpp>

#include "core/settings.hpp"
#include "platform/thread.hpp"
#include "sync/parker.hpp"
#include "threads/headcount.hpp"
#include "threads/thread_host.hpp"
#include "threads/work_queues.hpp"
#include "threads/worker.hpp"

namespace tine::detail {

/// How often a sleeping monitor looks for stalls, while any thread is in a task. A guess.
inline constexpr std::chrono::milliseconds stall_tick{100};

/// Whom a scheduler takes tasks from. It only ever moves down this list.
enum class phase : std::uint8_t {
  open,        ///< Anyone.
  draining,    ///< The workers of the registry's executors.
  closed,      ///< Its own workers.
  cancelling,  ///< Nobody, and queued tasks are cancelled.
};

/// A scheduler's threads: which run, search, block or sleep, and when one starts or ends.
///
/// The invariant: while work is queued, a thread is searching, or `parallelism` threads are
/// running, or no thread can be had; and in the last two cases a stealing pool's monitor is awake.
/// Whoever queues work, or makes one of those cases untrue, calls respond(). docs/architecture.md
/// has the argument.
///
/// thread_set.cpp wakes, starts, parks and retires threads; thread_set_blocking.cpp accounts for
/// those that stop running; thread_set_calls.cpp sends threads for tine::async calls;
/// thread_set_resizing.cpp changes the parallelism; thread_set_shutdown.cpp admits tasks and
/// detects quiescence; thread_set_polling.cpp lets them into the poller; thread_set_watching.cpp
/// serves the monitor and stats(); thread_set_exit.cpp lets idle threads go at the end of the
/// process.
class thread_set {
 public:
  /// `served` is only a label for the workers' records.
  thread_set(thread_host& host, scheduler& served, work_queues& queues, settings initial);

  /// Stable once mark_used() has returned on this thread, or on one that it synchronises with.
  [[nodiscard]] const settings& config() const noexcept { return config_; }

  /// False if mark_used() has been called.
  bool reconfigure(settings replacement);

  void mark_used() {
    // Acquire: pairs with the release in freeze_settings().
    if (TINE_UNLIKELY(!used_.load(std::memory_order_acquire))) {
      freeze_settings();
    }
  }

  /// For work that has no maker of its own, such as hooks. Stable as config() is.
  [[nodiscard]] fp_mode first_users_fp_mode() const noexcept { return first_users_fp_mode_; }

  [[nodiscard]] headcount::reading count() const noexcept { return headcount_.read(); }

  /// Relaxed: it tunes searches and batches. The headcount decides who runs.
  [[nodiscard]] int parallelism() const noexcept {
    return parallelism_.load(std::memory_order_relaxed);
  }

  /// Whether a worker should stop at its next task boundary. Guests take workers' places, but leave
  /// half of those to tasks, which could otherwise starve.
  [[nodiscard]] bool is_overfull() const noexcept {
    const int surplus = count().surplus();
    return surplus > 0 && surplus > guests_beyond_half();
  }

  /// Whether guests have taken the places in which workers would steal forks.
  [[nodiscard]] bool is_crowded_by_guests() const noexcept {
    return headcount_.guests() > 0 && count().surplus() > 0;
  }

  /// Whether a place is free, and no thread can be had for it.
  [[nodiscard]] bool lacks_a_worker() const noexcept {
    const headcount::reading now = count();
    return now.is_saturated() && now.surplus() < guests_beyond_half();
  }

  enum class pace {
    prompt,   ///< Wakes a thread for queued work, and dismisses idle ones.
    gradual,  ///< Leaves that to the next signal_work(), and to keep_alive.
  };

  /// Returns the old parallelism. Throws std::logic_error if the environment has set it.
  int resize(int threads, pace how);

  /// As a prompt resize(), unless that has ever been called.
  void follow_quota(int threads) noexcept;

  // Waking and parking.

  /// Call after queueing work.
  void signal_work() noexcept {
    const headcount::reading now = count();
    if (TINE_UNLIKELY(now.wants_announcements() ||
                      (headcount_.guests() > 0 && now.searching() == 0 &&
                       now.surplus() < guests_beyond_half()))) {
      lock held(*this);
      respond(held);
    }
  }

  /// Has the extension told, once, when work is next queued or a thread next stops running.
  void listen() noexcept;

  /// False if enough others are searching already.
  bool try_start_searching() noexcept;
  void stop_searching() noexcept;

  /// Returns true when the thread is to search again, and false when it is to call leave().
  bool park(worker& self, bool searching) noexcept;

  /// For a thread that is ending in the middle of a task, before it calls leave().
  void resign(worker& self) noexcept;

  /// The same for a new thread that will run nothing. Its successor starts after a pause.
  void decline(worker& self, bool searching) noexcept;

  /// A thread's last act, after its thread-locals have been destroyed.
  void leave(worker& self) noexcept;

  // Blocking.

  void begin_block(worker& self) noexcept;
  void end_block(worker& self) noexcept;

  /// Undoes what was done to this worker while it was not running.
  void check_in(worker& self) noexcept {
    if (TINE_UNLIKELY(self.wake_signal.load() != headcount_.word())) {
      resume_from_poller(self);
      const lock held(*this);
      restore(held, self);
    }
  }

  /// Sleeps, as a blocked worker of a non-stealing executor, until `awaited` has ended. Returns
  /// false early if every thread waits like this, so that the caller must run `awaited` itself.
  bool await_own_task(worker& self, task& awaited) noexcept;

  worker& admit_guest();
  void dismiss_guest(worker& guest) noexcept;

  // Threads for tine::async calls.

  enum class dispatch { sent, at_max_threads, refused };
  dispatch send_for_calls(call_assignment assignment) noexcept;

  /// For a thread that was sent, as it begins.
  call_assignment take_assignment(worker& self) noexcept;

  /// For a thread that has run a lender's call, or has found it started. It is extra afterwards.
  void return_place(worker& self, worker& lender, const call* finished) noexcept;

  /// For a lender, after its wait.
  void reclaim_place(worker& self) noexcept;

  /// Makes a running worker an extra thread, which frees its place.
  void leave_to_its_call(worker& busy) noexcept;

  struct call_traffic {
    int on_their_way = 0;
    std::uint64_t nested = 0;  ///< Threads that were ever sent by one of this thread set's own.
  };
  [[nodiscard]] call_traffic read_call_traffic() const noexcept;

  // Polling.

  void attach_poller(poller& source);
  void detach_poller() noexcept;

  /// Each returns null if the worker is not to enter the poller, and otherwise needs end_polling().
  /// After begin_waiting() the worker is neither running nor searching.
  poller* begin_polling() noexcept;
  poller* begin_waiting(worker& self, bool searching) noexcept;
  void end_polling(bool is_exhausted) noexcept;

  /// Makes the poller's waiter, if that is what this worker is, an ordinary running one.
  void resume_from_poller(worker& self) noexcept {
    if (TINE_UNLIKELY(self.owns_poller)) {
      release_poller(self);
    }
  }

  // For the monitor.

  /// Stops counting a sleeping worker as running. False if it was not.
  bool rescue(worker& sleeper) noexcept;
  void reinstate(worker& woken) noexcept;
  void count_lock_wait() noexcept;

  /// Sets one more thread running, room or no room.
  bool add_extra_runner() noexcept;

  /// Tries again to get a thread for the work that is queued.
  void retry() noexcept;

  /// Sleeps until `deadline` or, with none, until there is work to watch; but while threads are in
  /// tasks, for no longer than stall_tick. False when its job is over.
  bool rest_monitor(clock::time_point deadline) noexcept;
  [[nodiscard]] bool is_monitor_roused() const noexcept;

  /// By number. They last as long as the thread set.
  [[nodiscard]] std::vector<const worker*> list_records() const;
  void update_list_of_records(std::vector<worker*>& listed);

  [[nodiscard]] int count_threads() const noexcept;

  /// Rises when a worker ends anything but a call.
  [[nodiscard]] std::int64_t count_ended_turns() const noexcept;

  struct troubles {
    std::uint64_t uncompensated = 0;
    std::uint64_t refused_threads = 0;
    std::error_code last_refusal;
  };
  [[nodiscard]] troubles read_troubles() const noexcept;

  // Shutdown.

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

  void wait_idle();
  bool await_termination(clock::time_point deadline);

  /// Joins the threads, once await_termination() has returned true.
  void join_threads() noexcept;

  // The end of the process.

  /// Waits until at most `busy(records)` threads are not idle, or until the deadline.
  void await_idle_threads(absl::FunctionRef<std::uint64_t(const std::deque<worker>&)> busy,
                          clock::time_point deadline) noexcept;

  /// Ends the idle threads, whatever min_threads says. Others start when there is work for them.
  void dismiss_idle_threads() noexcept;

  /// Waits until those have destroyed their thread-locals, or until the deadline. If that leaves no
  /// thread, and idle threads may not stay, it waits for the monitor too.
  void await_dismissed_threads(clock::time_point deadline) noexcept;

  /// Waits until `satisfied()`, which reads the task counts and is called with the mutex held.
  bool await_counts(absl::FunctionRef<bool(const std::deque<worker>&)> satisfied,
                    clock::time_point deadline);

  /// Call after counting a task's end. Sequentially consistent, against await_counts().
  void signal_task_ended() noexcept {
    if (TINE_UNLIKELY(count_waiters_.load() > 0)) {
      const lock held(*this);
      changed_.notify_all();
    }
  }

  /// Calls `reader` with the mutex held.
  void read_records(absl::FunctionRef<void(const std::deque<worker>&)> reader) const noexcept;

  /// Calls `reader` with the mutex held, after filling in the counts of threads.
  executor_stats read_stats(
      absl::FunctionRef<void(const std::deque<worker>&, executor_stats&)> reader) const;

 private:
  /// Holds the mutex. Functions that need it take one of these. Wake-ups are made after unlocking,
  /// so that a woken thread which preempts its waker does not find the mutex taken.
  class lock {
   public:
    explicit lock(const thread_set& locked) noexcept : guard(locked.mutex_) {}
    lock(const lock&) = delete;
    lock& operator=(const lock&) = delete;
    ~lock();

    void unpark_later(parker& sleeper) noexcept;

    std::unique_lock<std::mutex> guard;
    parker* unpark_last = nullptr;  ///< One whose waking is not urgent.

   private:
    parker* sleeper_ = nullptr;
  };

  void freeze_settings();
  void respond(lock& held) noexcept;
  dispatch add_runner(lock& held, call_assignment assignment) noexcept;
  void start_monitor(const lock& held);
  void start_thread(lock& held, call_assignment assignment);
  worker& take_record(const lock& held);
  void activate(const lock& held, worker& chosen, call_assignment assignment) noexcept;
  void deactivate(const lock& held, worker& self, bool searching) noexcept;
  bool try_retire(const lock& held, worker& self) noexcept;
  bool try_uncount_idle_thread(const lock& held) noexcept;
  void dismiss_idle_threads(lock& held, int kept) noexcept;
  int set_parallelism(lock& held, int threads, pace how) noexcept;
  [[nodiscard]] int threads_to_keep(const lock& held) const noexcept;
  [[nodiscard]] bool is_monitor_needed(const lock& held) const noexcept;
  [[nodiscard]] bool wants_slow_tick() const noexcept;
  void strike_off(lock& held, worker& self, bool searching) noexcept;
  void set_saturated(const lock& held, bool saturated) noexcept;
  void rouse_monitor(lock& held) noexcept;
  void let_monitor_sleep(lock& held) noexcept;
  void watch_for_stalls(lock& held) noexcept;

  [[nodiscard]] int guests_beyond_half() const noexcept {
    return std::max(headcount_.guests() - parallelism() / 2, 0);
  }
  void take_place(const worker& taker) noexcept;
  headcount::reading free_place(const worker& leaver) noexcept;
  void give_up_place(const worker& self) noexcept;
  void restore(const lock& held, worker& self) noexcept;
  void enlist(const lock& held, worker& listed) noexcept;
  void unlist_stopped_workers(const lock& held) noexcept;
  void note_stranded_work(const worker& stopped) noexcept;
  void break_deadlock(const lock& held) noexcept;

  [[nodiscard]] bool has_idle_waiter(const lock& held) const noexcept;
  [[nodiscard]] int idle_threads(const lock& held) const noexcept;
  bool recall_waiter(const lock& held) noexcept;
  void release_poller(worker& self) noexcept;
  void close_poller(const lock& held) noexcept;

  [[nodiscard]] bool is_quiescent(const lock& held) const noexcept;
  void check_quiescence(const lock& held) noexcept;
  void announce_change(const lock& held) noexcept;

  headcount headcount_;

  // Read for each task, and seldom written.
  thread_host& host_;
  scheduler& scheduler_;
  work_queues& queues_;
  observable_atomic<bool> used_{false};
  std::atomic<phase> phase_{phase::open};
  std::atomic<int> count_waiters_{0};
  std::atomic<int> parallelism_;  // Written under the mutex.
  fp_mode first_users_fp_mode_{};
  settings config_;
  platform::thread_traits worker_traits_;
  platform::thread_traits monitor_traits_;

  alignas(cache_line) mutable std::mutex mutex_;
  std::condition_variable changed_;  // Quiescence, termination, or the end of an awaited task.

  std::atomic<std::size_t> termination_delays_{0};
  std::atomic<int> threads_on_their_way_{0};  // Sequentially consistent, though only a hint.
  parker monitor_parking_;

  // mutex_ guards the rest.
  std::deque<worker> records_;
  // Each of these has room for every record, so that nothing allocates on the way to sleep.
  std::vector<worker*> unused_;
  std::vector<worker*> idle_;  // The most recently parked is last.

  int threads_ = 0;           // Those that have not been told to leave.
  int threads_to_leave_ = 0;  // Those that have, and are not yet through.
  int min_threads_ = 0;
  int keep_alive_guards_ = 0;
  int awaiting_own_tasks_ = 0;
  bool is_resized_ = false;
  bool saturated_ = false;
  bool monitor_asleep_ = true;
  // The monitor keeps its stall tick for one tick after the last thread was set running, so that a
  // steady trickle of tasks does not have to wake it.
  bool was_active_this_tick_ = false;
  bool has_stall_tick_ = false;
  bool terminated_ = false;

  clock::time_point next_start_attempt_;
  std::chrono::nanoseconds start_back_off_{};
  std::chrono::nanoseconds decline_back_off_{};

  int peak_threads_ = 0;
  std::uint64_t started_threads_ = 0;
  std::uint64_t rescues_ = 0;
  std::uint64_t lock_waits_ = 0;
  troubles troubles_;
  int draining_threads_ = 0;
  std::uint64_t nested_dispatches_ = 0;

  platform::thread monitor_;
  // Each thread that leaves joins the one before it, and the monitor joins the last. A monitor
  // that leaves before termination takes that place itself.
  platform::thread last_to_leave_;
};

}  // namespace tine::detail
