#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>

#include <tine/detail/observable_atomic.hpp>
#include <tine/detail/pool_extension.hpp>
#include <tine/detail/task.hpp>
#include <tine/detail/task_ref.hpp>
#include <tine/executor_stats.hpp>

#include "core/settings.hpp"
#include "io/timers.hpp"
#include "metrics/overload_meter.hpp"
#include "metrics/task_counts.hpp"
#include "platform/host_gauge.hpp"
#include "platform/process.hpp"
#include "queues/queue_slots.hpp"
#include "sync/shards.hpp"
#include "sync/simulator.hpp"
#include "threads/thread_set.hpp"
#include "threads/work_queues.hpp"

namespace tine {
class executor;
}

namespace tine::detail {

enum class capacity_rule { applies, ignored };

/// The functions that a scheduler's threads run, which belong to the layers above it.
struct thread_bodies {
  void (*worker)(detail::worker& self);
  void (*monitor)(scheduler& watched) noexcept;
};

/// Told of each scheduler as it is destroyed, while a trace is being recorded. Relaxed, as
/// active_observer is.
inline constinit std::atomic<void (*)(const scheduler&) noexcept> scheduler_end_observer{nullptr};

/// What runs every executor: it accepts tasks, counts them, and sees each run or cancelled.
/// Its threads share its ownership, so it outlives an executor that one of them destroys.
class scheduler final : public std::enable_shared_from_this<scheduler>, private thread_host {
 public:
  scheduler(settings initial, thread_bodies bodies);
  scheduler(const scheduler&) = delete;
  scheduler& operator=(const scheduler&) = delete;
  ~scheduler();

  [[nodiscard]] const settings& config() const noexcept { return threads.config(); }

  /// True in the child of a fork(), which has none of this scheduler's threads and may find its
  /// locks taken.
  [[nodiscard]] bool is_left_in_parent() const noexcept {
    return generation_ != process_generation;
  }

  /// What stands in for it in this process: itself, or in the child of a fork() a fresh scheduler
  /// with the same settings, which is made at the first call.
  scheduler& in_this_process() {
    return TINE_LIKELY(!is_left_in_parent()) ? *this : find_or_make_successor();
  }

  /// What stands in for it on this thread: in_this_process(), or in a simulation that one's twin.
  scheduler& for_this_thread() {
    return is_simulating() ? this_simulator->twin_of(in_this_process()) : in_this_process();
  }

  /// A scheduler with its settings and phase, and no threads, for a simulation.
  std::shared_ptr<scheduler> make_twin();

  [[nodiscard]] bool is_twin() const noexcept { return original_ != nullptr; }

  /// The scheduler that this is a twin of, or else this one.
  scheduler& original() noexcept { return original_ != nullptr ? *original_ : *this; }

  /// For its executor's destructor in the child of a fork(). Null if no successor was made.
  std::shared_ptr<scheduler> take_successor() noexcept;

  /// The calling thread's record, if it is one of this scheduler's workers.
  [[nodiscard]] worker* own_worker() const noexcept {
    return this_worker != nullptr && &this_worker->scheduler == this ? this_worker : nullptr;
  }

  /// Takes over one reference to a new task. If it throws, the task is as it was.
  void submit(task& work, capacity_rule capacity = capacity_rule::applies);

  /// As submit(), for work that was accepted earlier: only shutdown_now() refuses it.
  void submit_due(task& work);

  enum class refusal { shut_down, full, left_in_parent };
  [[noreturn]] void refuse(refusal cause) const;

  /// Call before waiting for termination. False if that would wait for the calling thread.
  [[nodiscard]] bool prepare_to_be_awaited() const noexcept;

  /// Ends a queued task that the caller has claimed, without running it.
  enum class withdrawal { stopped, cancelled, expired };
  void withdraw(task& work, withdrawal cause) noexcept;
  static std::exception_ptr reason_for(withdrawal cause,
                                       const scheduler* queued_in = nullptr) noexcept;

  /// Call for a task that is claimed in the middle of a queue. Its entry stays there, so every
  /// so often this sweeps such entries out: an executor that is stuck would pile them up.
  void note_stale_entry(task& withdrawn) noexcept;

  /// Runs a task that the caller has claimed. `runner` is null on an outside thread. Its callers
  /// include run_claimed.hpp.
  inline void run_claimed(task& work, worker* runner);

  /// Runs a compat fork that a worker has dequeued, or cancels it after shutdown_now().
  void run_compat_fork(compat_fork& dequeued) const {
    threads.lifecycle.current_phase() == phase::cancelling ? dequeued.cancel_compat_fork()
                                                           : dequeued.run_scheduled();
  }

  /// Sequentially consistent: a layer attaches and then reads the phase, and shutdown does the
  /// opposite.
  [[nodiscard]] pool_extension* extension() const noexcept { return extension_.load(); }
  pool_extension& attach(std::unique_ptr<pool_extension> offered) noexcept;

  /// Cancels the queued tasks that pass `filter`, and returns how many.
  std::size_t cancel_queued(task_filter filter) noexcept;

  void advance_to(phase next) noexcept;

  /// Cancels its timers and its extension's, and refuses new ones. It still takes tasks.
  void close_timers_for_exit() noexcept;

  struct progress {
    std::uint64_t ended = 0;
    std::uint64_t settling = 0;   ///< Ended tasks that may yet queue a continuation. Read second.
    std::uint64_t submitted = 0;  ///< Read last, so it is never less than `ended`.
  };
  [[nodiscard]] progress read_progress(task_filter filter) const noexcept;

  /// Whether a task other than a call has been queued and has not started.
  [[nodiscard]] bool has_waiting_tasks() const noexcept;

  /// Waits until at most `allowed` tasks are unfinished, and none is settling. False if the
  /// deadline passes first.
  bool await_tasks(task_filter filter, std::uint64_t allowed, clock::time_point deadline);

  /// Waits until no more threads are busy than tasks are unfinished, or until the deadline.
  void await_idle_threads(clock::time_point deadline) noexcept;

  [[nodiscard]] executor_stats stats() const;

  /// The part of stats() that is cheap to read: no times, histograms or workers.
  [[nodiscard]] executor_stats counts() const;

  /// Whether a task that this thread submits now is new load. One that a task of this scheduler
  /// submits is taken for a part of that task, unless that is a call, which may be a service loop.
  [[nodiscard]] bool is_caller_a_source_of_load() const noexcept {
    const worker* own = own_worker();
    return own == nullptr || own->is_in_call();
  }

  work_queues queues;
  mutable thread_set threads;          ///< Reading its counts takes its mutex.
  executor_id id = executor_id::none;  ///< Constant after add_to_index().

  /// Null once the executor is destroyed. Relaxed: it is only ever handed to the executor's tasks.
  std::atomic<executor*> facade{nullptr};
  /// Whether its workers may hand tasks to a draining executor. Relaxed: the registry's mutex
  /// orders setting it before any drain.
  std::atomic<bool> is_registered{false};

  alignas(cache_line) timer_group timers;

  overload_meter task_queue_overload;  ///< Its queue_tree feeds this.

 private:
  /// What an outside thread writes for each submission. There are several, so that producers
  /// seldom share a cache line.
  struct alignas(cache_line) entrance {
    /// Threads inside submit(). Their task may have run, and had the executor destroyed, before
    /// they are out, so the destructor waits for them.
    observable_atomic<int> visitors{0};
    task_counts::stage submitted;
    counter forks;  ///< Children of groups that are queued as tasks.
  };

  std::shared_ptr<void> share() override { return shared_from_this(); }
  void run_worker(worker& self) override { bodies_.worker(self); }
  void run_monitor() noexcept override { bodies_.monitor(*this); }
  void on_worker_started() noexcept override;
  void on_change() noexcept override;

  std::shared_ptr<scheduler> make_stand_in(settings its_own, std::shared_ptr<scheduler> original);
  TINE_COLD scheduler& find_or_make_successor();
  entrance& this_threads_entrance() noexcept;
  bool take_queue_slot(task& work, const worker* own);
  TINE_COLD void run_in_caller(task& work);
  counter* count_submission(task& work, worker* own) noexcept;
  void queue(task& work, worker* own, phase accepted_until = phase::open);
  /// Feeds overload_, if a look is due. The thread set's mutex must be free.
  void look_at_load() noexcept;
  inline void count_start(task& work, worker* runner) noexcept;
  inline void conclude(task& work, task_counts& counts) noexcept;
  [[nodiscard]] progress sum_progress(const thread_lock& held, task_filter filter) const noexcept;
  [[nodiscard]] std::uint64_t sum_stage(const thread_lock& held,
                                        task_counts::stage task_counts::*stage,
                                        task_filter filter) const noexcept;

  alignas(cache_line) const std::uint8_t generation_ = process_generation;
  observable_atomic<pool_extension*> extension_{nullptr};  // Owned.
  /// Owned, and null in the process that made this. Release and acquire, to hand it over.
  std::atomic<std::shared_ptr<scheduler>*> successor_{nullptr};
  std::shared_ptr<scheduler> original_;  // Only in a twin.
  const thread_bodies bodies_;
  queue_slots slots_;

  // Written by outside threads.
  alignas(cache_line) task_counts outsiders_;  // But for `submitted`, which entrances_ count.
  counter refused_;
  counter expired_;
  overload_meter overload_;
  std::atomic<std::int64_t> withdrawals_until_sweep_{1};
  mutable platform::host_gauge host_;
  std::array<entrance, shard_count> entrances_;
};

/// The calling thread's record, if it is a worker of that executor.
inline worker* own_worker_of(executor_id named) noexcept {
  return this_worker != nullptr && this_worker->scheduler.id == named ? this_worker : nullptr;
}

}  // namespace tine::detail
