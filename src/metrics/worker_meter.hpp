#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string_view>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/task.hpp>
#include <tine/executor_stats.hpp>
#include <tine/task_label.hpp>

#include "metrics/gauges.hpp"
#include "metrics/hidden_fork_estimate.hpp"
#include "metrics/sampler.hpp"
#include "platform/coarse_clock.hpp"
#include "platform/thread_probe.hpp"

namespace tine::detail {

struct worker;

enum class worker_event { task_begin, task_end, block_begin, block_end, steal, label, rescued };

/// Called with none of the thread set's locks held, on the worker's thread, but for `rescued`,
/// which comes on the monitor's. `label` is for that event only, and lasts as long as the call.
using worker_observer = void (*)(const worker&, worker_event, std::string_view label) noexcept;

/// Null unless a trace is being recorded. Relaxed: an observer orders its own data, and must allow
/// for a late call, and for an end whose beginning it missed.
inline constinit std::atomic<worker_observer> active_observer{nullptr};

/// Everything that is measured about one worker. Only the worker's thread calls it, but for the
/// members under "From any thread". A task that follows another reads no clock unless sampled.
class worker_meter {
 public:
  /// `measured` is only handed to the observer.
  worker_meter(const worker& measured, const platform::thread_probe& probe) noexcept
      : worker_(measured), probe_(probe) {}

  void thread_started() noexcept;
  void thread_ended() noexcept;

  /// An outside thread has this record, and is or is no longer running its own forks.
  void guest_arrived() noexcept {
    is_guest_ = true;
    as_guest_.start(platform::coarse_now());
  }
  void guest_left() noexcept {
    is_guest_ = false;
    as_guest_.stop(platform::coarse_now());
  }

  void work() noexcept { enter(&worker_meter::in_task_); }
  void search() noexcept { enter(&worker_meter::searching_); }
  void park() noexcept { enter(&worker_meter::parked_); }

  // An empty managed_block costs less than two readings of the exact clock.
  void begin_block() noexcept {
    is_guest_ ? search() : blocked_.start(platform::coarse_now());
    emit(worker_event::block_begin);
  }
  void end_block() noexcept {
    is_guest_ ? work() : blocked_.stop(platform::coarse_now());
    emit(worker_event::block_end);
  }

  /// Brackets anything that may run the user's code, from the worker's loop.
  void begin_turn() noexcept { heartbeat_.set(heartbeat() | 1); }
  void end_turn() noexcept { heartbeat_.add(1); }

  /// Brackets the task, stolen fork or compat fork of a turn.
  void begin_task() noexcept {
    work();
    if (task_sampler_.is_due()) {
      begin_timing();
    }
    emit(worker_event::task_begin);
  }
  void end_task() noexcept {
    if (TINE_UNLIKELY(timing_level_ != 0)) {
      end_timing();
    }
    emit(worker_event::task_end);
  }

  /// Runs work inside a task that waits for it. Its time counts as that task's.
  template <class Body>
  void run_nested(Body body) {
    work();
    emit(worker_event::task_begin);
    body();
    emit(worker_event::task_end);
  }

  void note_delay(const task& starting) noexcept {
    if (TINE_UNLIKELY(starting.sampling_level != 0)) {
      record_delay(starting);
    }
  }

  void stole() noexcept {
    steals_.add(1);
    emit(worker_event::steal);
  }
  void failed_to_steal() noexcept { failed_steals_.add(1); }

  /// The pace of the `timed` forks between these two stands for those that are then hidden.
  void time_forks() noexcept { forks_timed_since_ = clock::now(); }
  void begin_hiding(std::uint32_t timed) noexcept;
  /// Does nothing unless it was hiding.
  void end_hiding() noexcept;

  /// A label ends with its turn.
  void set_label(const label_text& text) noexcept;

  // From any thread.

  void emit(worker_event event, std::string_view label = {}) const noexcept {
    if (const worker_observer observer = active_observer.load(std::memory_order_relaxed);
        TINE_UNLIKELY(observer != nullptr)) {
      observer(worker_, event, label);
    }
  }

  /// Odd during a turn, and different for each.
  [[nodiscard]] std::uint32_t heartbeat() const noexcept { return heartbeat_.get(); }
  [[nodiscard]] std::uint64_t steals() const noexcept { return steals_.get(); }

  struct turn {
    std::uint32_t heartbeat = 0;
    std::chrono::nanoseconds age{};  ///< Since it began if timed, and else since it was first seen.
    label_text label;
  };
  /// Its heartbeat is even if the worker is in no task.
  [[nodiscard]] turn look() const noexcept;

  /// Fills in what the meter knows, and returns the time that guests have worked. `host_ratio`
  /// is the host_gauge's reading.
  std::chrono::nanoseconds read(worker_stats& into, double host_ratio) const;

 private:
  using state = stopwatch worker_meter::*;

  void enter(state next) noexcept {
    if (TINE_UNLIKELY(state_ != next || is_guest_)) {
      change_state(next);
    }
  }
  void change_state(state next) noexcept;
  void begin_timing() noexcept;
  void end_timing() noexcept;
  void record_delay(const task& starting) noexcept;
  void update_times(clock::time_point now, bool must_probe) const noexcept;

  // Written for each task.
  gauge<std::uint32_t> heartbeat_;
  std::uint8_t timing_level_ = 0;  // Zero unless this turn's task is being timed.
  bool is_guest_ = false;
  state state_ = nullptr;  // The one of the next three that runs, if there is a thread.
  sampler task_sampler_;

  stopwatch in_task_;
  stopwatch searching_;
  stopwatch parked_;
  stopwatch blocked_;  // A part of in_task_. This and the next are on the coarse clock.
  stopwatch as_guest_;
  gauge<std::uint64_t> steals_;
  gauge<std::uint64_t> failed_steals_;
  gauge<clock::time_point> timed_since_;
  std::atomic<std::uint32_t> timed_turn_{0};
  histogram_recorder durations_;
  histogram_recorder delays_;
  clock::time_point forks_timed_since_;
  bool is_hiding_ = false;
  const worker& worker_;
  const platform::thread_probe& probe_;

  /// What readers remember, so that no total ever falls, and the label.
  struct shared {
    label_text label;
    std::uint32_t labelled_turn = 0;
    std::uint32_t seen_turn = 0;
    clock::time_point seen_since;
    hidden_fork_estimate hidden_forks;
    thread_times times;
    std::chrono::nanoseconds as_guest{};

    bool has_thread = false;
    double host_ratio = 0;
    clock::time_point next_probe;
    std::chrono::nanoseconds active_at_probe{};
    platform::thread_probe::awake_time awake_at_probe;
    std::chrono::nanoseconds overcount{};  // By which times.asleep is ahead of the truth.
  };
  mutable adaptive_mutex mutex_;
  mutable shared shared_;  // Guarded by mutex_.
};

}  // namespace tine::detail
