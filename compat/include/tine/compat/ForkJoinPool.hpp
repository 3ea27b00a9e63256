#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <tine/compat/ForkJoinTask.hpp>
#include <tine/compat/ForkJoinWorkerThread.hpp>
#include <tine/compat/ScheduledExecutorService.hpp>
#include <tine/work_stealing_pool.hpp>

namespace tine::compat {
namespace detail {

template <class Fn>
using timeout_action = std::function<void(const Ref<ForkJoinTask<result_of<Fn>>>&)>;

/// Well-formed for a callable that is not a task as well.
template <class Fn>
using plain_result_of = std::enable_if_t<!is_task<std::decay_t<Fn>>, result_of<Fn>>;

}  // namespace detail

/// Passed by reference, so it may be a local variable.
class ManagedBlocker {
 public:
  virtual ~ManagedBlocker() = default;
  virtual bool block() = 0;
  virtual bool isReleasable() = 0;
};

/// A work_stealing_pool with the JDK's interface and thread limits. It also takes native tasks, and
/// can be added to the registry. It is an ordinary object or one from make(), and its destructor
/// closes it.
///
/// Where Java takes a task, pass a Ref or a pointer. ExecutorService says what the other arguments
/// may be.
class TINE_API ForkJoinPool : public work_stealing_pool, public ScheduledExecutorService {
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

  void execute(Runnable command) override;
  template <class Fn, class = detail::plain_result_of<Fn>>
  void execute(Fn&& runnable) {
    accept_unobserved(*detail::make_adapter(detail::adapter_kind::interruptible,
                                            detail::body_of(std::forward<Fn>(runnable))));
  }

  template <class Fn>
  Ref<ForkJoinTask<detail::plain_result_of<Fn>>> submit(Fn&& callable) {
    return submit(newTaskFor(std::forward<Fn>(callable)));
  }

  template <class Fn, class T>
  Ref<ForkJoinTask<T>> submit(Fn&& runnable, T result) {
    return submit(newTaskFor(std::forward<Fn>(runnable), std::move(result)));
  }

  template <class Callables, class V = detail::result_in<Callables>>
  std::vector<Ref<Future<V>>> invokeAllUninterruptibly(Callables&& callables) {
    const detail::batch<V> tasks(detail::adapter_kind::plain, std::forward<Callables>(callables));
    run_all_uninterruptibly(tasks.untyped());
    return tasks.futures();
  }

  // Scheduling, beyond that of ScheduledExecutorService.

  template <class Fn>
  Ref<ForkJoinTask<detail::result_of<Fn>>> submitWithTimeout(
      Fn&& callable, Duration timeout, detail::timeout_action<Fn> timeoutAction) {
    auto task = detail::make_adapter(detail::adapter_kind::time_limited,
                                     detail::body_of(std::forward<Fn>(callable)));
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

  void shutdown() override;
  void close() override;

  [[nodiscard]] bool isShutdown() const override;
  [[nodiscard]] bool isTerminating() const;
  [[nodiscard]] bool isTerminated() const override;

  using ExecutorService::awaitTermination;
  bool awaitTermination(Duration timeout) override;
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
    return detail::make_adapter(kind_of_submitted_task(),
                                detail::body_of(std::forward<Fn>(callable)));
  }
  template <class Fn, class T>
  Ref<RunnableFuture<T>> newTaskFor(Fn&& runnable, T value) {
    return detail::make_adapter(kind_of_submitted_task(),
                                detail::body_of(std::forward<Fn>(runnable), std::move(value)));
  }

  void shutdownNowInto(const std::function<void(Runnable)>& /*unstarted*/) override { stop(); }

 private:
  friend struct detail::access;

  /// The face of a native pool, which `state` belongs to.
  explicit ForkJoinPool(detail::pool_state& state);

  [[nodiscard]] detail::adapter_kind kind_of_submitted_task() const noexcept final {
    return ForkJoinTask<>::inForkJoinPool() ? detail::adapter_kind::plain
                                            : detail::adapter_kind::interruptible;
  }
  [[nodiscard]] detail::adapter_kind kind_of_awaited_task() const noexcept final {
    return detail::adapter_kind::interruptible;
  }
  void execute_adapter(detail::adapter& task) final { accept(&task); }
  void execute_async_stage(detail::stage& due) final;
  detail::delay_list& list_of_delays() noexcept final;
  void execute_when_due(detail::adapter& task, detail::delay_kind kind,
                        std::chrono::steady_clock::time_point due) final;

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
  void run_all_uninterruptibly(const detail::adapters& tasks);
  void run_within(detail::adapter& task, Duration timeout, Runnable on_timeout);

  detail::pool_state& state_;  // The scheduler owns it.
  const bool is_view_ = false;
};

}  // namespace tine::compat
