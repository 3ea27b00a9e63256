#pragma once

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

/// An ExecutorService that runs tasks later, or again and again. ScheduledThreadPoolExecutor and
/// ForkJoinPool are the two that there are.
class TINE_API ScheduledExecutorService : public virtual ExecutorService {
 public:
  template <class Fn, class V = detail::result_of<Fn>>
  Ref<ScheduledFuture<V>> schedule(Fn&& callable, Duration delay) {
    auto task = make<detail::adapted<V, ScheduledFuture<V>>>(
        kind_of_awaited_task(), detail::body_of(std::forward<Fn>(callable)));
    run_after(*task, *task, delay);
    return task;
  }
  template <class Fn>
  auto schedule(Fn&& callable, std::int64_t delay, TimeUnit unit) {
    return schedule(std::forward<Fn>(callable), unit.toDuration(delay));
  }

  template <class Fn = Runnable>
  Ref<ScheduledFuture<Void>> scheduleAtFixedRate(Fn&& command, Duration initialDelay,
                                                 Duration period) {
    return repeat(detail::to_runnable(std::forward<Fn>(command)), initialDelay, period,
                  detail::measured_from::last_due_time);
  }
  template <class Fn = Runnable>
  Ref<ScheduledFuture<Void>> scheduleAtFixedRate(Fn&& command, std::int64_t initialDelay,
                                                 std::int64_t period, TimeUnit unit) {
    return scheduleAtFixedRate(std::forward<Fn>(command), unit.toDuration(initialDelay),
                               unit.toDuration(period));
  }

  template <class Fn = Runnable>
  Ref<ScheduledFuture<Void>> scheduleWithFixedDelay(Fn&& command, Duration initialDelay,
                                                    Duration delay) {
    return repeat(detail::to_runnable(std::forward<Fn>(command)), initialDelay, delay,
                  detail::measured_from::end_of_run);
  }
  template <class Fn = Runnable>
  Ref<ScheduledFuture<Void>> scheduleWithFixedDelay(Fn&& command, std::int64_t initialDelay,
                                                    std::int64_t delay, TimeUnit unit) {
    return scheduleWithFixedDelay(std::forward<Fn>(command), unit.toDuration(initialDelay),
                                  unit.toDuration(delay));
  }

 protected:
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
