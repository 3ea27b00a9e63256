// What a layer with its own kind of task needs from a stealing pool. The pool keeps the threads,
// the stealing and the parking; the layer pushes compat forks, and keeps its outside submissions
// itself.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include <tine/detail/compat_fork.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/executor.hpp>

namespace tine::detail {

/// What a new thread is there to do.
class thread_duty {
 public:
  /// Call before anything slow, so that the pool does not count on this thread to find work.
  virtual void expect_delay() noexcept = 0;

  /// Runs tasks until the thread retires. Afterwards the thread is not a worker.
  virtual void serve() = 0;

 protected:
  ~thread_duty() = default;
};

/// A layer's state in one pool. It lives as long as the pool's scheduler.
class TINE_API pool_extension {
 public:
  virtual ~pool_extension() = default;

  /// Each pool_handle::summon() leads to one call of one of these.
  virtual void answer_summons() = 0;
  virtual void cancel_summons() noexcept = 0;

  /// The whole life of a new thread. If it does not call serve(), the thread ends unused, and the
  /// pool tries another after a pause.
  virtual void run_thread(thread_duty& duty) = 0;

  virtual void before_parking() noexcept = 0;

  /// Follows each shutdown() or shutdown_now(), whoever calls it.
  virtual void on_shutdown(bool cancelling) noexcept = 0;

  /// The process is exiting, and pool_handle::takes_timers() has become false.
  virtual void on_exit() noexcept = 0;

  /// The pool may have become idle or terminated, or pool_handle::listen() is being answered. The
  /// pool's mutex is held: do not call it.
  virtual void on_change() noexcept = 0;
};

/// Names an executor's scheduler, without owning it. Forks and extensions are a stealing pool's.
class TINE_API pool_handle {
 public:
  /// Throws std::logic_error in a simulation.
  explicit pool_handle(const executor& pool);

  /// Only where this_compat_lane is set.
  static pool_handle of_this_thread() noexcept;

  [[nodiscard]] pool_extension* extension() const noexcept;

  /// Returns the pool's extension, which is `offered` unless it had one.
  [[nodiscard]] pool_extension& attach(std::unique_ptr<pool_extension> offered) const noexcept;

  /// Keeps the scheduler and its extension alive.
  [[nodiscard]] std::shared_ptr<void> share() const;

  /// Queues a task that calls the extension. It throws as tine::post does, but ignores
  /// queue_capacity, and so never blocks or calls the extension on this thread.
  void summon() const;

  /// As enqueue(). With share(), it may be called after the executor has gone, and then refuses.
  void enqueue(task* work) const;

  /// The oldest compat fork of any worker, or null if none has one.
  [[nodiscard]] compat_fork* steal_compat_fork() const noexcept;
  [[nodiscard]] std::int64_t count_compat_forks() const noexcept;

  /// Waits actively until `should_stop()`. A worker meanwhile runs `awaited` if it can steal that,
  /// and the compat forks of those who stole from it, directly or not. False if it finds nothing
  /// for a while, so that the caller had better sleep.
  static bool help_until(const compat_fork* awaited, const std::function<bool()>& should_stop);

  /// Asks for one call of the extension's on_change() when work is next queued, or a worker next
  /// parks or blocks. The caller looks at the pool afterwards, and so misses nothing.
  void listen() const noexcept;

  /// Sets one more thread running, for a worker that is about to block.
  void add_spare() const noexcept;

  /// Returns the old parallelism. Unlike work_stealing_pool::resize, it may exceed max_threads, and
  /// lowering it dismisses no idle thread. Throws std::logic_error as that does.
  int set_parallelism(int threads) const;

  /// The part of stats() that is cheap to read: no times, histograms or workers.
  [[nodiscard]] executor_stats counts() const;

  // These take no lock.
  [[nodiscard]] int parallelism() const noexcept;
  /// While no work is queued, this may include workers that have blocked.
  [[nodiscard]] int running_threads() const noexcept;
  [[nodiscard]] local_order order() const noexcept;
  [[nodiscard]] bool is_shut_down() const noexcept;
  [[nodiscard]] bool takes_timers() const noexcept;
  [[nodiscard]] bool is_cancelling() const noexcept;
  [[nodiscard]] bool is_left_in_parent() const noexcept;

  /// Whether the pool started the calling thread, which may have retired since.
  [[nodiscard]] bool started_this_thread() const noexcept;

  /// Call before waiting for termination. False if that would wait for the calling thread.
  [[nodiscard]] bool prepare_to_be_awaited() const noexcept;

 private:
  friend class tine::executor;

  explicit pool_handle(scheduler& scheduler) noexcept : scheduler_(&scheduler) {}

  scheduler* scheduler_;
};

}  // namespace tine::detail
