#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <tine/compat/ForkJoinTask.hpp>
#include <tine/compat/ForkJoinWorkerThread.hpp>
#include <tine/compat/ScheduledFuture.hpp>
#include <tine/compat/detail/batch.hpp>
#include <tine/work_stealing_pool.hpp>

namespace tine::compat {
namespace detail {

template <class Fn>
using timeout_action = std::function<void(const Ref<ForkJoinTask<result_of<Fn>>>&)>;

}  // namespace detail

/// Passed by reference, so it may be a local variable.
class ManagedBlocker {
 public:
  virtual ~ManagedBlocker() = default;
  virtual bool block() = 0;
  virtual bool isReleasable() = 0;
};

/// A work_stealing_pool with the JDK's interface and thread limits. It also takes native tasks, and
/// can be added to the registry. Unlike a task it is an ordinary object, whose destructor closes
/// it.
///
/// Where Java takes a task, pass a Ref or a pointer. Where it takes a Callable or a Runnable, pass
/// any callable; one that returns nothing gives a task of Void. Where it takes a collection, pass
/// any range. Every amount and TimeUnit can be a std::chrono::duration instead.
class TINE_API ForkJoinPool : public work_stealing_pool {
 public:
  using ForkJoinWorkerThreadFactory = compat::ForkJoinWorkerThreadFactory;
  using ManagedBlocker = compat::ManagedBlocker;

  static ForkJoinWorkerThreadFactory* const defaultForkJoinWorkerThreadFactory;

  ForkJoinPool();
  explicit ForkJoinPool(int parallelism);
  ForkJoinPool(int parallelism, Ref<ForkJoinWorkerThreadFactory> factory,
               Thread::UncaughtExceptionHandler handler, bool asyncMode);
  ForkJoinPool(int parallelism, Ref<ForkJoinWorkerThreadFactory> factory,
               Thread::UncaughtExceptionHandler handler, bool asyncMode, int corePoolSize,
               int maximumPoolSize, int minimumRunnable,
               std::function<bool(ForkJoinPool&)> saturate, std::int64_t keepAliveTime,
               TimeUnit unit);
  ForkJoinPool(int parallelism, Ref<ForkJoinWorkerThreadFactory> factory,
               Thread::UncaughtExceptionHandler handler, bool asyncMode, int corePoolSize,
               int maximumPoolSize, int minimumRunnable,
               std::function<bool(ForkJoinPool&)> saturate, Duration keepAliveTime);
  ~ForkJoinPool() override;

  /// The registry's `compute` pool, sized and configured as that is.
  static ForkJoinPool& commonPool();
  static int getCommonPoolParallelism() { return commonPool().getParallelism(); }

  // Tasks.

  template <class Task, class = detail::if_points_to<Task, ForkJoinTask<>>>
  auto invoke(const Task& task) {
    return invoke_held(Ref<detail::pointee<Task>>(task));
  }

  template <class Task, class = detail::if_points_to<Task, ForkJoinTask<>>>
  void execute(const Task& task) {
    accept(detail::pointer_in(task));
  }

  template <class Task, class = detail::if_points_to<Task, ForkJoinTask<>>>
  Ref<detail::pointee<Task>> submit(const Task& task) {
    Ref<detail::pointee<Task>> held(task);
    accept(held.raw());
    return held;
  }

  template <class Task, class = detail::if_points_to<Task, ForkJoinTask<>>>
  Ref<detail::pointee<Task>> externalSubmit(const Task& task) {
    Ref<detail::pointee<Task>> held(task);
    accept_as_submission(held.raw());
    return held;
  }

  /// The same as submit(): the task is never left without a thread.
  template <class Task, class = detail::if_points_to<Task, ForkJoinTask<>>>
  Ref<detail::pointee<Task>> lazySubmit(const Task& task) {
    return submit(task);
  }

  // Callables.

  template <class Fn, class = detail::result_of<Fn>>
  void execute(Fn&& runnable) {
    accept_unobserved(
        *detail::make_adapter(detail::adapter_kind::interruptible, std::forward<Fn>(runnable)));
  }

  template <class Fn>
  Ref<ForkJoinTask<detail::result_of<Fn>>> submit(Fn&& callable) {
    return submit(detail::make_adapter(kind_for_caller(), std::forward<Fn>(callable)));
  }

  template <class Fn, class T>
  Ref<ForkJoinTask<T>> submit(Fn&& runnable, T result) {
    return submit(
        detail::make_adapter(kind_for_caller(), std::forward<Fn>(runnable), std::move(result)));
  }

  template <class Callables, class V = detail::result_in<Callables>>
  std::vector<Ref<Future<V>>> invokeAll(Callables&& callables,
                                        std::optional<Duration> timeout = std::nullopt) {
    const detail::batch<V> tasks(detail::adapter_kind::interruptible, callables);
    run_all(tasks.untyped(), timeout);
    return tasks.futures();
  }
  template <class Callables>
  auto invokeAll(Callables&& callables, std::int64_t timeout, TimeUnit unit) {
    return invokeAll(callables, unit.toDuration(timeout));
  }

  template <class Callables, class V = detail::result_in<Callables>>
  std::vector<Ref<Future<V>>> invokeAllUninterruptibly(Callables&& callables) {
    const detail::batch<V> tasks(detail::adapter_kind::plain, callables);
    run_all_uninterruptibly(tasks.untyped());
    return tasks.futures();
  }

  template <class Callables, class V = detail::result_in<Callables>>
  V invokeAny(Callables&& callables, std::optional<Duration> timeout = std::nullopt) {
    const detail::batch<V> tasks(detail::adapter_kind::interruptible, callables);
    return tasks.futures()[run_any(tasks.untyped(), timeout)]->resultNow();
  }
  template <class Callables>
  auto invokeAny(Callables&& callables, std::int64_t timeout, TimeUnit unit) {
    return invokeAny(callables, unit.toDuration(timeout));
  }

  // Scheduling.

  template <class Fn, class V = detail::result_of<Fn>>
  Ref<ScheduledFuture<V>> schedule(Fn&& callable, Duration delay) {
    auto task = make<detail::adapted<V, ScheduledFuture<V>>>(
        detail::adapter_kind::interruptible, detail::to_callable(std::forward<Fn>(callable)));
    run_after(*task, *task, delay);
    return task;
  }
  template <class Fn>
  auto schedule(Fn&& callable, std::int64_t delay, TimeUnit unit) {
    return schedule(std::forward<Fn>(callable), unit.toDuration(delay));
  }

  Ref<ScheduledFuture<Void>> scheduleAtFixedRate(Runnable command, Duration initialDelay,
                                                 Duration period);
  Ref<ScheduledFuture<Void>> scheduleAtFixedRate(Runnable command, std::int64_t initialDelay,
                                                 std::int64_t period, TimeUnit unit);
  Ref<ScheduledFuture<Void>> scheduleWithFixedDelay(Runnable command, Duration initialDelay,
                                                    Duration delay);
  Ref<ScheduledFuture<Void>> scheduleWithFixedDelay(Runnable command, std::int64_t initialDelay,
                                                    std::int64_t delay, TimeUnit unit);

  template <class Fn>
  Ref<ForkJoinTask<detail::result_of<Fn>>> submitWithTimeout(
      Fn&& callable, Duration timeout, detail::timeout_action<Fn> timeoutAction) {
    auto task =
        detail::make_adapter(detail::adapter_kind::time_limited, std::forward<Fn>(callable));
    Runnable on_timeout;
    if (timeoutAction) {
      on_timeout = [action = std::move(timeoutAction), task] { action(task); };
    }
    run_within(*task, timeout, std::move(on_timeout));
    return task;
  }
  template <class Fn>
  auto submitWithTimeout(Fn&& callable, std::int64_t timeout, TimeUnit unit,
                         detail::timeout_action<Fn> timeoutAction) {
    return submitWithTimeout(std::forward<Fn>(callable), unit.toDuration(timeout),
                             std::move(timeoutAction));
  }

  void cancelDelayedTasksOnShutdown();

  // Settings and counts. Counts of queued tasks leave out native ones, which stats() has.

  /// Throws UnsupportedOperationException if the environment has set the pool's threads.
  int setParallelism(int size);
  [[nodiscard]] int getParallelism() const;
  [[nodiscard]] bool getAsyncMode() const;
  [[nodiscard]] Ref<ForkJoinWorkerThreadFactory> getFactory() const;
  [[nodiscard]] Thread::UncaughtExceptionHandler getUncaughtExceptionHandler() const;

  [[nodiscard]] int getPoolSize() const;
  [[nodiscard]] int getActiveThreadCount() const;
  [[nodiscard]] int getRunningThreadCount() const;
  [[nodiscard]] bool isQuiescent() const;
  [[nodiscard]] std::int64_t getStealCount() const;
  [[nodiscard]] std::int64_t getQueuedTaskCount() const;
  [[nodiscard]] int getQueuedSubmissionCount() const;
  [[nodiscard]] std::int64_t getDelayedTaskCount() const;
  [[nodiscard]] bool hasQueuedSubmissions() const { return getQueuedSubmissionCount() > 0; }
  [[nodiscard]] std::string toString() const;

  // Shutdown and waiting.

  void shutdown();
  TINE_BY_CONTAINER_MODE std::vector<Runnable> shutdownNow() {
    stop();
    return {};
  }

  /// From one of the pool's own threads it shuts the pool down and returns.
  void close();

  [[nodiscard]] bool isShutdown() const;
  [[nodiscard]] bool isTerminating() const;
  [[nodiscard]] bool isTerminated() const;

  bool awaitTermination(Duration timeout);
  bool awaitTermination(std::int64_t timeout, TimeUnit unit) {
    return awaitTermination(unit.toDuration(timeout));
  }
  bool awaitQuiescence(Duration timeout);
  bool awaitQuiescence(std::int64_t timeout, TimeUnit unit) {
    return awaitQuiescence(unit.toDuration(timeout));
  }

  static void managedBlock(ManagedBlocker& blocker);
  static void managedBlock(ManagedBlocker* blocker) {
    managedBlock(*detail::non_null(blocker, "the blocker"));
  }

 protected:
  Ref<ForkJoinTask<>> pollSubmission();
  int drainTasksTo(std::vector<Ref<ForkJoinTask<>>>& tasks) {
    for (int drained = 0;; ++drained) {
      Ref<ForkJoinTask<>>& room = tasks.emplace_back();  // First, so that bad_alloc loses no task.
      room = take_any();
      if (!room) {
        tasks.pop_back();
        return drained;
      }
    }
  }

  template <class Fn>
  Ref<RunnableFuture<detail::result_of<Fn>>> newTaskFor(Fn&& callable) {
    return detail::make_adapter(kind_for_caller(), std::forward<Fn>(callable));
  }
  template <class Fn, class T>
  Ref<RunnableFuture<T>> newTaskFor(Fn&& runnable, T value) {
    return detail::make_adapter(kind_for_caller(), std::forward<Fn>(runnable), std::move(value));
  }

 private:
  friend struct detail::access;

  /// The face of a native pool, which `state` belongs to.
  explicit ForkJoinPool(detail::pool_state& state);

  static detail::adapter_kind kind_for_caller() noexcept {
    return ForkJoinTask<>::inForkJoinPool() ? detail::adapter_kind::plain
                                            : detail::adapter_kind::interruptible;
  }

  template <class Task>
  auto invoke_held(const Ref<Task>& task) {
    run_to_end(task.raw());
    return task->join();
  }

  void stop();
  Ref<ForkJoinTask<>> take_any();
  void accept(ForkJoinTask<>* task);
  void accept_as_submission(ForkJoinTask<>* task);
  void accept_unobserved(detail::adapter& task);
  void run_to_end(ForkJoinTask<>* task);
  void run_all(const detail::adapters& tasks, std::optional<Duration> timeout);
  void run_all_uninterruptibly(const detail::adapters& tasks);
  std::size_t run_any(const detail::adapters& tasks, std::optional<Duration> timeout);
  void run_after(detail::adapter& task, Delayed& timing, Duration delay);
  void run_within(detail::adapter& task, Duration timeout, Runnable on_timeout);

  detail::pool_state& state_;  // The scheduler owns it.
  const bool is_view_ = false;
};

}  // namespace tine::compat
