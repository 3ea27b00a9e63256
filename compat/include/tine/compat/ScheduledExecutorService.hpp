#pragma once

/// @file
/// tine::compat::ScheduledExecutorService, the interface of executors that run tasks later or
/// repeatedly.

#include <chrono>
#include <cstdint>
#include <utility>

#include <tine/compat/ExecutorService.hpp>
#include <tine/compat/ScheduledFuture.hpp>

namespace tine::compat {
namespace detail {

class delay_list;
enum class delay_kind : std::uint8_t;
enum class measured_from : std::uint8_t { last_due_time, end_of_run };

}  // namespace detail

/// An ExecutorService that can run a task after a delay, or again and again. Its two
/// implementations are ScheduledThreadPoolExecutor and ForkJoinPool.
class TINE_API ScheduledExecutorService : public virtual ExecutorService {
 public:
  /// Has the pool call `callable` once `delay` has passed, and returns a future for its result.
  /// Throws RejectedExecutionException if the pool refuses the task.
  template <class Fn, class V = detail::result_of<Fn>>
  Ref<ScheduledFuture<V>> schedule(Fn&& callable, Duration delay) {
    auto task = make<detail::adapted<V, ScheduledFuture<V>>>(
        kind_of_awaited_task(), detail::body_of(std::forward<Fn>(callable)));
    run_after(*task, *task, delay);
    return task;
  }

  /// Has the pool call `callable` once `delay` (counted in `unit`) has passed, and returns a
  /// ScheduledFuture for its result. Throws RejectedExecutionException if the pool refuses the
  /// task.
  template <class Fn>
  auto schedule(Fn&& callable, std::int64_t delay, TimeUnit unit) {
    return schedule(std::forward<Fn>(callable), unit.toDuration(delay));
  }

  /// Runs `command` after `initialDelay`, and then each time `period` after the previous run was
  /// due; runs never overlap. It repeats until its future is cancelled, a run throws, or the pool
  /// is shut down. Throws IllegalArgumentException unless `period` is above zero.
  template <class Fn = Runnable>
  Ref<ScheduledFuture<Void>> scheduleAtFixedRate(Fn&& command, Duration initialDelay,
                                                 Duration period) {
    return repeat(detail::to_runnable(std::forward<Fn>(command)), initialDelay, period,
                  detail::measured_from::last_due_time);
  }

  /// Runs `command` after `initialDelay`, and then each time `period` after the previous run was
  /// due, with both counted in `unit`; runs never overlap. It repeats until its future is
  /// cancelled, a run throws, or the pool is shut down. Throws IllegalArgumentException unless
  /// `period` is above zero.
  template <class Fn = Runnable>
  Ref<ScheduledFuture<Void>> scheduleAtFixedRate(Fn&& command, std::int64_t initialDelay,
                                                 std::int64_t period, TimeUnit unit) {
    return scheduleAtFixedRate(std::forward<Fn>(command), unit.toDuration(initialDelay),
                               unit.toDuration(period));
  }

  /// Runs `command` after `initialDelay`, and then each time `delay` after the previous run ended.
  /// It repeats until its future is cancelled, a run throws, or the pool is shut down. Throws
  /// IllegalArgumentException unless `delay` is above zero.
  template <class Fn = Runnable>
  Ref<ScheduledFuture<Void>> scheduleWithFixedDelay(Fn&& command, Duration initialDelay,
                                                    Duration delay) {
    return repeat(detail::to_runnable(std::forward<Fn>(command)), initialDelay, delay,
                  detail::measured_from::end_of_run);
  }

  /// Runs `command` after `initialDelay`, and then each time `delay` after the previous run ended,
  /// with both counted in `unit`. It repeats until its future is cancelled, a run throws, or the
  /// pool is shut down. Throws IllegalArgumentException unless `delay` is above zero.
  template <class Fn = Runnable>
  Ref<ScheduledFuture<Void>> scheduleWithFixedDelay(Fn&& command, std::int64_t initialDelay,
                                                    std::int64_t delay, TimeUnit unit) {
    return scheduleWithFixedDelay(std::forward<Fn>(command), unit.toDuration(initialDelay),
                                  unit.toDuration(delay));
  }

 protected:
  /// Constructs the base of a ScheduledThreadPoolExecutor or a ForkJoinPool.
  ScheduledExecutorService() noexcept = default;

 private:
  void run_after(detail::adapter& task, Delayed& timing, Duration delay);
  Ref<ScheduledFuture<Void>> repeat(Runnable command, Duration initial_delay, Duration period,
                                    detail::measured_from origin);
  void start_delay(detail::adapter& task, Delayed& timing, detail::delay_kind kind, Duration delay);

  virtual detail::delay_list& list_of_delays() noexcept = 0;

  /// Has the task run when it is due, or rejects it.
  virtual void execute_when_due(detail::adapter& task, detail::delay_kind kind,
                                std::chrono::steady_clock::time_point due) = 0;
};

}  // namespace tine::compat
