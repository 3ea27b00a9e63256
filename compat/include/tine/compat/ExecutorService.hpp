#pragma once

/// @file
/// tine::compat::ExecutorService, the interface of executors that return futures and can be shut
/// down.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <tine/compat/Executor.hpp>
#include <tine/compat/FutureTask.hpp>
#include <tine/compat/detail/batch.hpp>

namespace tine::compat {
namespace detail {

/// The task behind a Runnable that an ExecutorService has made, or null.
TINE_API ForkJoinTask<>* task_behind(const Runnable& runnable) noexcept;

}  // namespace detail

/// An Executor that returns a future for each task, and that can be shut down.
///
/// Where Java takes a Callable or a Runnable, pass any callable; one that returns nothing gives a
/// future of Void. Where Java takes a collection, pass any range. In place of an amount and a
/// TimeUnit you may pass a std::chrono::duration.
///
/// This class is also Java's AbstractExecutorService: a subclass overrides the pure virtual
/// members, and inherits submit(), invokeAll() and invokeAny().
class TINE_API ExecutorService : public Executor {
 public:
  /// Has the pool call `callable`, and returns a future for its result or its exception. Throws
  /// RejectedExecutionException if the pool refuses the task.
  template <class Fn>
  Ref<Future<detail::result_of<Fn>>> submit(Fn&& callable) {
    return submit_body(detail::body_of(std::forward<Fn>(callable)));
  }

  /// Has the pool call `runnable`, and returns a future that holds `result` once the call has
  /// returned. Throws RejectedExecutionException if the pool refuses the task.
  template <class Fn, class T>
  Ref<Future<T>> submit(Fn&& runnable, T result) {
    return submit_body(detail::body_of(std::forward<Fn>(runnable), std::move(result)));
  }

  /// Runs every callable of a range, waits for all of them, and returns their futures in the same
  /// order. If a `timeout` is given, the tasks that have not ended by then are cancelled. An
  /// interrupt cancels them too, and throws InterruptedException.
  template <class Callables, class V = detail::result_in<Callables>>
  std::vector<Ref<Future<V>>> invokeAll(Callables&& callables,
                                        std::optional<Duration> timeout = std::nullopt) {
    const detail::batch<V> tasks(kind_of_awaited_task(), std::forward<Callables>(callables));
    run_all(tasks.untyped(), timeout);
    return tasks.futures();
  }

  /// Runs every callable of a range, waits up to `timeout` (counted in `unit`), cancels those that
  /// have not ended, and returns a vector of their futures in the same order. Throws
  /// InterruptedException if the calling thread is interrupted.
  template <class Callables>
  auto invokeAll(Callables&& callables, std::int64_t timeout, TimeUnit unit) {
    return invokeAll(std::forward<Callables>(callables), unit.toDuration(timeout));
  }

  /// Runs every callable of a range, returns the result of the first that succeeds within the
  /// optional `timeout`, and cancels the rest. Throws ExecutionException if all of them fail,
  /// TimeoutException if the time runs out, IllegalArgumentException for an empty range, or
  /// InterruptedException.
  template <class Callables, class V = detail::result_in<Callables>>
  V invokeAny(Callables&& callables, std::optional<Duration> timeout = std::nullopt) {
    const detail::batch<V> tasks(kind_of_awaited_task(), std::forward<Callables>(callables));
    return tasks.futures()[run_any(tasks.untyped(), timeout)]->resultNow();
  }

  /// Runs every callable of a range, returns the result of the first that succeeds within `timeout`
  /// (counted in `unit`), and cancels the rest. Throws ExecutionException if all of them fail,
  /// TimeoutException if the time runs out, IllegalArgumentException for an empty range, or
  /// InterruptedException.
  template <class Callables>
  auto invokeAny(Callables&& callables, std::int64_t timeout, TimeUnit unit) {
    return invokeAny(std::forward<Callables>(callables), unit.toDuration(timeout));
  }

  /// Makes the pool refuse new tasks, and returns without waiting. The tasks that it has accepted
  /// still run.
  virtual void shutdown() = 0;

  /// Makes the pool refuse new tasks, interrupts the running ones, and returns those that never
  /// started, without waiting. A ForkJoinPool cancels its queued tasks and returns an empty vector.
  /// A subclass overrides shutdownNowInto(), not this function.
  TINE_BY_CONTAINER_MODE std::vector<Runnable> shutdownNow() {
    std::vector<Runnable> unstarted;
    shutdownNowInto([&](Runnable task) { unstarted.push_back(std::move(task)); });
    return unstarted;
  }

  /// Shuts the pool down and waits for its tasks to end. An interrupt during the wait calls
  /// shutdownNow(), and stays set. Called on one of its own threads, a pool of tine's only shuts
  /// down, where Java's would wait for ever.
  virtual void close();

  /// Returns whether the pool has been shut down, even if tasks are still running.
  [[nodiscard]] virtual bool isShutdown() const = 0;

  /// Returns whether the pool has been shut down and all of its tasks have ended.
  [[nodiscard]] virtual bool isTerminated() const = 0;

  /// Waits up to `timeout` for the pool to terminate, and returns whether it has. It does not shut
  /// the pool down. Throws InterruptedException if the calling thread is interrupted.
  virtual bool awaitTermination(Duration timeout) = 0;

  /// Waits up to `timeout` (counted in `unit`) for the pool to terminate, and returns whether it
  /// has. It does not shut the pool down. Throws InterruptedException if the calling thread is
  /// interrupted.
  bool awaitTermination(std::int64_t timeout, TimeUnit unit) {
    return awaitTermination(unit.toDuration(timeout));
  }

 protected:
  /// Constructs the base of a subclass, which must override the pure virtual members.
  ExecutorService() noexcept = default;

  /// Does the work of shutdownNow(), and is what a subclass overrides in its place. It must stop
  /// the pool, and call `unstarted` with each task that shutdownNow() is to return.
  virtual void shutdownNowInto(const std::function<void(Runnable)>& unstarted) = 0;

 private:
  friend class ScheduledExecutorService;
  friend class ForkJoinPool;

  template <class V>
  Ref<Future<V>> submit_body(detail::task_body<V> body) {
    auto task = make<FutureTask<V>>(kind_of_submitted_task(), std::move(body));
    execute_adapter(*task);
    return task;
  }

  [[nodiscard]] virtual detail::adapter_kind kind_of_submitted_task() const noexcept {
    return detail::adapter_kind::future_task;
  }
  /// For invokeAll, invokeAny and scheduling.
  [[nodiscard]] virtual detail::adapter_kind kind_of_awaited_task() const noexcept {
    return detail::adapter_kind::future_task;
  }
  [[nodiscard]] bool waits_when_destroyed() const noexcept final { return true; }
  virtual void execute_adapter(detail::adapter& task);

  void run_all(const detail::adapters& tasks, std::optional<Duration> timeout);
  std::size_t run_any(const detail::adapters& tasks, std::optional<Duration> timeout);
};

/// Another name for ExecutorService, which already has the members that Java's
/// AbstractExecutorService adds.
using AbstractExecutorService = ExecutorService;

#ifdef __cpp_rtti

/// Java's `runnable instanceof T`, for a Runnable that a pool hands back, as shutdownNow() does. It
/// is true if the Runnable was made from a `Ref<T>`, or if submit() or schedule() made it for a
/// future that is a `T`.
template <class T>
bool instanceOf(const Runnable& runnable) noexcept {
  return runnable.target<Ref<T>>() != nullptr ||
         compat::instanceOf<T>(detail::task_behind(runnable));
}

/// Java's `(T) runnable`: returns the object or the future behind a Runnable that a pool hands
/// back. An empty Runnable gives null. Any other throws ClassCastException unless
/// `instanceOf<T>(runnable)` is true.
template <class T>
Ref<T> cast(const Runnable& runnable) {
  if (const Ref<T>* shared = runnable.target<Ref<T>>()) {
    return *shared;
  }
  if (runnable && detail::task_behind(runnable) == nullptr) {
    detail::throw_class_cast();
  }
  return compat::cast<T>(detail::task_behind(runnable));
}

#endif

}  // namespace tine::compat
