#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include <tine/detail/pool_extension.hpp>

#include "access.hpp"
#include "delay_list.hpp"
#include "roster.hpp"
#include "submission_list.hpp"

namespace tine::compat::detail {

/// What a ForkJoinPool's constructor says beyond the executor's options.
struct pool_rules {
  /// Made by a ForkJoinPool constructor. Any other pool manages its threads in its own way.
  bool is_jdk_pool = false;
  bool is_common = false;
  Ref<ForkJoinWorkerThreadFactory> factory = ForkJoinPool::defaultForkJoinWorkerThreadFactory;
  Thread::UncaughtExceptionHandler handler;
  int minimum_runnable = 1;
  std::function<bool(ForkJoinPool&)> saturate;
};

/// All that this library adds to one stealing pool. A native pool gets one when it first needs it.
///
/// ForkJoinWorkerThread.cpp has the members that make threads.
class pool_state final : public core::pool_extension, private delay_owner {
 public:
  pool_state(core::pool_handle pool, pool_rules chosen);

  static pool_state& common();

  /// Null unless the calling thread works for a stealing pool.
  static pool_state* of_this_worker();

  [[nodiscard]] bool has_this_worker() const noexcept {
    return core::this_compat_lane != nullptr && handle.started_this_thread();
  }

  /// The user's object while there is one.
  [[nodiscard]] ForkJoinPool& facade() const noexcept { return *facade_.load(); }
  void set_facade(ForkJoinPool* pool) noexcept { facade_ = pool != nullptr ? pool : view_.get(); }
  [[nodiscard]] executor& native() const noexcept { return *view_; }
  [[nodiscard]] executor_stats stats() const { return handle.counts(); }

  [[nodiscard]] std::shared_ptr<pool_state> share() { return {handle.share(), this}; }

  /// Adds to the submissions. Throws RejectedExecutionException, or what the factory throws, in
  /// which case the task is queued all the same.
  void submit(any_task& task, bool despite_shutdown = false);
  [[noreturn]] void reject() const;

  /// A submission, or else a task from any worker's queue. Null if there is none.
  task_ref take_any() noexcept;

  /// Runs queued tasks until none is left and no worker is active. False if the deadline passes
  /// first, or with `interruptible`, at an interrupt, whose flag it leaves set.
  bool help_quiesce(clock::time_point deadline, bool interruptible);
  [[nodiscard]] bool is_quiescent() const;

  /// Workers that are neither idle nor blocked.
  [[nodiscard]] int active_workers(const executor_stats& now) const noexcept {
    return now.threads - now.idle_threads - now.blocked_threads - blocked_unannounced_;
  }

  void shut_down();
  [[nodiscard]] bool is_terminated() const;

  /// False if the deadline passes first, or at an interrupt, whose flag it leaves set.
  bool await_termination(clock::time_point deadline);

  std::string next_worker_name();
  void seat_this_thread(const Ref<ForkJoinWorkerThread>& self);

  const core::pool_handle handle;
  const pool_rules rules;

  void on_change() noexcept override;

 private:
  friend class compensation;

  void answer_summons() override;
  void cancel_summons() noexcept override;
  void run_thread(core::thread_duty& duty) override;
  void before_parking() noexcept override;
  void on_shutdown(bool cancelling) noexcept override;
  void on_exit() noexcept override;

  std::shared_ptr<void> keep_alive() override { return handle.share(); }
  void submit_due(adapter& task) override { submit(task, true); }
  void on_delays_drained() noexcept override;
  void on_delay_fired() noexcept override { on_change(); }

  [[nodiscard]] bool has_own_factory() const noexcept;
  Ref<ForkJoinWorkerThread> call_factory();

  /// Calls the factory if the pool has no thread. False if that gives none.
  bool can_have_thread();

  /// Sleeps until changes_ moves on, or an interrupt. False if the deadline passes first.
  bool await_change(std::uint64_t changes_seen, clock::time_point deadline);

  /// Call after a change that the native pool knows nothing of. Sequentially consistent: a helper
  /// counts itself and then looks at the pool.
  void tell_helpers() noexcept {
    if (helpers_ > 0) {
      on_change();
    }
  }

  [[nodiscard]] bool has_queued_tasks() const noexcept;
  [[nodiscard]] bool are_other_workers_at_rest() const;

  const std::unique_ptr<ForkJoinPool> view_;
  std::atomic<ForkJoinPool*> facade_;
  std::atomic<int> workers_named_{0};
  std::atomic<std::uint64_t> changes_{0};
  std::atomic<int> helpers_{0};            // Threads in help_quiesce().
  std::atomic<int> quiescing_workers_{0};  // Workers among them that have run out of tasks.

  std::mutex blocking_mutex_;  // Makes a worker's decision to block, and its effect, one step.
  std::atomic<int> blocked_unannounced_{0};

 public:
  const std::string name;
  roster workers;
  submission_list submissions;
  delay_list delays;
};

/// Whether the calling thread works for a pool that shutdownNow() has been called on.
inline bool is_worker_of_stopping_pool() noexcept {
  return core::this_compat_lane != nullptr && core::pool_handle::of_this_thread().is_cancelling();
}

}  // namespace tine::compat::detail
