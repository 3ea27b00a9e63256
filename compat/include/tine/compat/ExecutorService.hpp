#pragma once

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

/// An Executor that gives futures and can be shut down.
///
/// Where Java takes a Callable or a Runnable, pass any callable; one that returns nothing gives a
/// future of Void. Where it takes a collection, pass any range. Every amount and TimeUnit can be a
/// std::chrono::duration instead.
///
/// It is Java's AbstractExecutorService too: a subclass overrides the pure virtual members, and
/// gets the rest.
class TINE_API ExecutorService : public Executor {
 public:
  template <class Fn>
  Ref<Future<detail::result_of<Fn>>> submit(Fn&& callable) {
    return submit_body(detail::body_of(std::forward<Fn>(callable)));
  }
  template <class Fn, class T>
  Ref<Future<T>> submit(Fn&& runnable, T result) {
    return submit_body(detail::body_of(std::forward<Fn>(runnable), std::move(result)));
  }

  template <class Callables, class V = detail::result_in<Callables>>
  std::vector<Ref<Future<V>>> invokeAll(Callables&& callables,
                                        std::optional<Duration> timeout = std::nullopt) {
    const detail::batch<V> tasks(kind_of_awaited_task(), std::forward<Callables>(callables));
    run_all(tasks.untyped(), timeout);
    return tasks.futures();
  }
  template <class Callables>
  auto invokeAll(Callables&& callables, std::int64_t timeout, TimeUnit unit) {
    return invokeAll(std::forward<Callables>(callables), unit.toDuration(timeout));
  }

  template <class Callables, class V = detail::result_in<Callables>>
  V invokeAny(Callables&& callables, std::optional<Duration> timeout = std::nullopt) {
    const detail::batch<V> tasks(kind_of_awaited_task(), std::forward<Callables>(callables));
    return tasks.futures()[run_any(tasks.untyped(), timeout)]->resultNow();
  }
  template <class Callables>
  auto invokeAny(Callables&& callables, std::int64_t timeout, TimeUnit unit) {
    return invokeAny(std::forward<Callables>(callables), unit.toDuration(timeout));
  }

  virtual void shutdown() = 0;
  TINE_BY_CONTAINER_MODE std::vector<Runnable> shutdownNow() {
    std::vector<Runnable> unstarted;
    shutdownNowInto([&](Runnable task) { unstarted.push_back(std::move(task)); });
    return unstarted;
  }

  /// On one of the threads of tine's own pools, it shuts that pool down and returns.
  virtual void close();

  [[nodiscard]] virtual bool isShutdown() const = 0;
  [[nodiscard]] virtual bool isTerminated() const = 0;

  virtual bool awaitTermination(Duration timeout) = 0;
  bool awaitTermination(std::int64_t timeout, TimeUnit unit) {
    return awaitTermination(unit.toDuration(timeout));
  }

 protected:
  ExecutorService() noexcept = default;

  /// What a subclass overrides for shutdownNow(). It calls `unstarted` with each task for the list.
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

using AbstractExecutorService = ExecutorService;

#ifdef __cpp_rtti

/// Java's `runnable instanceof T`, for one that a pool hands back. It is true if the Runnable was
/// made from a Ref<T>, or if submit() or schedule() made it for a future that is a T.
template <class T>
bool instanceOf(const Runnable& runnable) noexcept {
  return runnable.target<Ref<T>>() != nullptr ||
         compat::instanceOf<T>(detail::task_behind(runnable));
}

/// Java's `(T) runnable`. Throws ClassCastException unless instanceOf<T>(runnable).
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
