// CompletableFuture<>: all of a completable future that does not depend on the type of its result.

#pragma once

#include <atomic>
#include <cstdint>
#include <iterator>
#include <mutex>
#include <type_traits>
#include <utility>

#include <tine/compat/Executor.hpp>
#include <tine/compat/detail/held_error.hpp>
#include <tine/detail/adaptive_mutex.hpp>

namespace tine {
template <class T>
class future;
}

namespace tine::compat {
namespace detail {

struct stage_input;
struct stage_maker;

enum class outcome : std::uint8_t {
  pending,
  value,
  failure,
  wrapped_failure,  ///< The exception is a CompletionException.
  cancellation,     ///< The exception is a CancellationException.
};

/// Where a stage runs. As a parameter it takes whatever converts to a Ref<Executor>, and its
/// default is the common pool.
class placement {
 public:
  placement() noexcept = default;

  template <class Source, class = std::enable_if_t<std::is_convertible_v<Source, Ref<Executor>>>>
  // NOLINTNEXTLINE(google-explicit-constructor,bugprone-forwarding-reference-overload)
  placement(Source&& executor) : executor_(lasting(std::forward<Source>(executor))) {}

  /// On the thread that completes the stage's input, or on the caller's if that is complete.
  static placement here() noexcept {
    placement unmoved;
    unmoved.is_async_ = false;
    return unmoved;
  }

  [[nodiscard]] bool is_async() const noexcept { return is_async_; }

  /// Null for the common pool.
  [[nodiscard]] const Ref<Executor>& executor() const noexcept { return executor_; }
  Ref<Executor> take_executor() noexcept { return std::move(executor_); }

 private:
  /// Throws NullPointerException.
  TINE_API static Ref<Executor> lasting(const Ref<Executor>& executor);

  Ref<Executor> executor_;
  bool is_async_ = true;
};

using any_future = CompletableFuture<>;

template <class Handle>
using if_future = if_points_to<Handle, any_future>;

template <class Range>
using if_futures = if_future<std::decay_t<decltype(*std::begin(std::declval<const Range&>()))>>;

}  // namespace detail

/// Java's `CompletableFuture<?>`, written `CompletableFuture<>`. It has the static members, such as
/// supplyAsync() and allOf(), and the members that do not depend on the type of the result. It is a
/// base of every `CompletableFuture<V>`.
template <>
class TINE_API CompletableFuture<Wildcard> : public virtual Future<> {
 public:
  // Making one.

  /// Returns a future that already holds `value`.
  template <class T>
  static Ref<CompletableFuture<T>> completedFuture(T value);

  /// Returns a future that already holds `value`, and that only lets stages be added: members that
  /// read or complete it throw UnsupportedOperationException.
  template <class T>
  static Ref<CompletableFuture<T>> completedStage(T value);

  /// Returns a future that has already failed with `error`, which is a Throwable or an exception
  /// object. Name the type of the result, as in `failedFuture<int>(error)`.
  template <class T, class Error>
  static Ref<CompletableFuture<T>> failedFuture(const Error& error);

  /// Returns a future that has already failed with `error`, and that only lets stages be added:
  /// members that read or complete it throw UnsupportedOperationException. Name the type of the
  /// result, as in `failedStage<int>(error)`.
  template <class T, class Error>
  static Ref<CompletableFuture<T>> failedStage(const Error& error);

  /// Calls `supplier` on `executor`, or by default on the common pool, and returns a future for its
  /// result or its exception. Throws RejectedExecutionException if the executor refuses the task.
  template <class Fn>
  static Ref<CompletableFuture<detail::result_of<Fn>>> supplyAsync(Fn&& supplier,
                                                                   detail::placement executor = {});

  /// Calls `runnable` on `executor`, or by default on the common pool, and returns a future of Void
  /// that completes when it has returned or thrown. Throws RejectedExecutionException if the
  /// executor refuses the task.
  template <class Fn>
  static Ref<CompletableFuture<Void>> runAsync(Fn&& runnable, detail::placement executor = {});

  /// Takes over a native tine::future, and returns a CompletableFuture that ends as it does. That
  /// is completed on the common pool, unless `source` is ready already. Cancelling either one
  /// cancels the other. Java has no such member.
  template <class T>
  static Ref<CompletableFuture<detail::void_as_null<T>>> from(future<T> source);

  /// Returns a future that completes once all the `futures` have, each of which is a Ref or a
  /// pointer. If any failed, it fails with a CompletionException for the leftmost of those. With no
  /// arguments it is complete at once.
  template <class... Futures, class = std::void_t<detail::if_future<Futures>...>>
  static Ref<CompletableFuture<Void>> allOf(const Futures&... futures);

  /// Returns a future that completes once every future in the range `futures` has. If any failed,
  /// it fails with a CompletionException for the first of those in the range. For an empty range it
  /// is complete at once.
  template <class Futures, class = detail::if_futures<Futures>, class = void>
  static Ref<CompletableFuture<Void>> allOf(const Futures& futures);

  /// Returns a future that ends as the first of the `futures` to complete does, and never if there
  /// are none. Its result has their type if they all share one. Otherwise it is a std::any, which
  /// is empty if the first is a `CompletableFuture<>`.
  template <class... Futures, class = std::void_t<detail::if_future<Futures>...>>
  static auto anyOf(const Futures&... futures);

  /// Returns a future that ends as the first future of the range `futures` to complete does, and
  /// never if the range is empty. Its result has their type, or is an empty std::any for a range of
  /// `CompletableFuture<>`.
  template <class Futures, class = detail::if_futures<Futures>, class = void>
  static auto anyOf(const Futures& futures);

  /// Returns the executor that the `Async` members use when they are given none, which is the
  /// common pool. Unlike Java's it is static, so a subclass cannot override it.
  static Ref<Executor> defaultExecutor();

  /// Returns an Executor that holds each task back for `delay`, and then runs it on `executor`, or
  /// by default on the common pool.
  static Ref<Executor> delayedExecutor(Duration delay, const detail::placement& executor = {});

  /// Returns an Executor that holds each task back for `delay` (counted in `unit`), and then runs
  /// it on `executor`, or by default on the common pool.
  static Ref<Executor> delayedExecutor(std::int64_t delay, TimeUnit unit,
                                       const detail::placement& executor = {}) {
    return delayedExecutor(unit.toDuration(delay), executor);
  }

  // Its outcome.

  /// Returns whether the future has ended, with a value, an exception or a cancellation.
  bool isDone() final { return checked_outcome() != detail::outcome::pending; }

  /// Returns whether this future itself was cancelled. A stage that depends on a cancelled future
  /// counts as failed instead.
  bool isCancelled() final { return checked_outcome() == detail::outcome::cancellation; }

  /// Returns whether the future has failed or was cancelled.
  bool isCompletedExceptionally() { return checked_outcome() > detail::outcome::value; }

  /// Returns, without waiting, whether the future is incomplete, has a value, has failed or was
  /// cancelled.
  State state() final;

  /// Returns the exception of a future that has failed, with no CompletionException around it.
  /// Throws IllegalStateException unless state() is `FAILED`.
  Throwable exceptionNow() final;

  /// Returns how many stages are waiting for this future. Unlike Java's, it leaves out those that
  /// have been cancelled.
  int getNumberOfDependents();

  /// Waits for the future to end, and discards its value. An interrupt does not end the wait.
  /// Throws CompletionException around a failure, or CancellationException after a cancellation.
  void join() {
    if (TINE_UNLIKELY(checked_outcome() != detail::outcome::value)) {
      await_value();
    }
  }

  /// Ends the future with a CancellationException unless it has ended, and returns whether it is
  /// now cancelled. As in Java, `mayInterruptIfRunning` is ignored, and a function that is running
  /// carries on.
  bool cancel(bool mayInterruptIfRunning) override;

  /// Makes the future fail with `ex` unless it has ended, and returns whether it did. Throws
  /// NullPointerException if `ex` is null.
  bool completeExceptionally(const Throwable& ex);

  /// Makes the future fail with the exception object `ex` unless it has ended, and returns whether
  /// it did.
  template <class Error, class = detail::if_exception<Error>>
  bool completeExceptionally(const Error& ex) {
    return completeExceptionally(detail::as_throwable(ex));
  }

  // Stages that take no value.

  /// Returns a future for calling `action`, with no argument, once this future has succeeded. It
  /// runs on the thread that completes this future, or on the caller's if that has happened.
  template <class Fn>
  Ref<CompletableFuture<Void>> thenRun(Fn&& action) {
    return thenRunAsync(std::forward<Fn>(action), detail::placement::here());
  }

  /// Returns a future for calling `action`, with no argument, once this future has succeeded. It
  /// runs on `executor`, or by default on the common pool.
  template <class Fn>
  Ref<CompletableFuture<Void>> thenRunAsync(Fn&& action, detail::placement executor = {});

  /// Returns a future for calling `action`, with no argument, once both this future and `other`
  /// have succeeded. It runs on the thread that completes the later one, or on the caller's if both
  /// are complete.
  template <class Fn>
  Ref<CompletableFuture<Void>> runAfterBoth(const Ref<CompletableFuture>& other, Fn&& action) {
    return runAfterBothAsync(other, std::forward<Fn>(action), detail::placement::here());
  }

  /// Returns a future for calling `action`, with no argument, once both this future and `other`
  /// have succeeded. It runs on `executor`, or by default on the common pool.
  template <class Fn>
  Ref<CompletableFuture<Void>> runAfterBothAsync(const Ref<CompletableFuture>& other, Fn&& action,
                                                 detail::placement executor = {});

  /// Returns a future for calling `action`, with no argument, if the first of this future and
  /// `other` to complete succeeds. It runs on the thread that completes that one, or on the
  /// caller's if one is complete.
  template <class Fn>
  Ref<CompletableFuture<Void>> runAfterEither(const Ref<CompletableFuture>& other, Fn&& action) {
    return runAfterEitherAsync(other, std::forward<Fn>(action), detail::placement::here());
  }

  /// Returns a future for calling `action`, with no argument, if the first of this future and
  /// `other` to complete succeeds. It runs on `executor`, or by default on the common pool.
  template <class Fn>
  Ref<CompletableFuture<Void>> runAfterEitherAsync(const Ref<CompletableFuture>& other, Fn&& action,
                                                   detail::placement executor = {});

 protected:
  /// Constructs the base of an incomplete `CompletableFuture<V>`.
  CompletableFuture() noexcept = default;

  /// Destroys the future. If it was never completed, the stages that wait for it never run.
  ~CompletableFuture() override {
    if (TINE_UNLIKELY(newest_reader() != nullptr)) {
      abandon_readers();
    }
  }

 private:
  template <class V>
  friend class CompletableFuture;
  friend class detail::stage;
  friend struct detail::stage_maker;

  // Acquire: pairs with the release in try_settle(), after which the result is safe to read.
  [[nodiscard]] detail::outcome read_outcome() const noexcept {
    return outcome_.load(std::memory_order_acquire);
  }

  /// What readers_ holds once the completer has taken them.
  [[nodiscard]] detail::stage_input* no_more_readers() noexcept {
    return reinterpret_cast<detail::stage_input*>(&readers_);
  }

  /// Acquire: pairs with the update in stage::try_join_readers().
  [[nodiscard]] detail::stage_input* newest_reader() noexcept {
    detail::stage_input* newest = readers_.load(std::memory_order_acquire);
    return newest != no_more_readers() ? newest : nullptr;
  }

  /// For the members that a minimal stage lacks.
  [[nodiscard]] detail::outcome checked_outcome() const {
    if (TINE_UNLIKELY(is_minimal_)) {
      throw_unsupported();
    }
    return read_outcome();
  }

  /// Calls `store`, which writes the result, unless the future is complete. If true, the caller
  /// must have the readers run. With `is_alone`, no other thread can reach the future.
  template <class Store>
  TINE_ALWAYS_INLINE bool try_settle(detail::outcome how, bool is_alone, Store store) {
    std::unique_lock lock(mutex_, std::defer_lock);
    if (!is_alone) {
      lock.lock();
    }
    if (read_outcome() != detail::outcome::pending) {
      return false;
    }
    store();
    outcome_.store(how, std::memory_order_release);
    if (!is_alone && is_awaited_) {
      lock.unlock();
      wake_waiters();
    }
    return true;
  }

  bool try_fail(detail::outcome how, const Throwable& error) noexcept;

  /// Fails as a stage does, with a CompletionException.
  bool try_fail_wrapped(const Throwable& error) noexcept;

  /// Gives this future the value of `source`, which is of the same type.
  virtual bool try_take_value_of(CompletableFuture& source, bool is_alone) = 0;

  /// Somebody other than its stage has completed the future.
  virtual void on_completed_early() noexcept {}

  /// Follows a try_settle() by somebody other than the future's stage.
  static void after_early_completion(Ref<CompletableFuture> completed) noexcept;

  void arrange_timeout(Duration timeout, Runnable on_timeout);
  void time_out();
  void await_value();
  void await_result(std::chrono::steady_clock::time_point deadline);
  bool await_end(bool is_interruptible, std::chrono::steady_clock::time_point deadline);
  void wake_waiters() const noexcept;
  TINE_COLD void abandon_readers() noexcept;
  [[noreturn]] TINE_COLD static void throw_unsupported();

  std::atomic<detail::outcome> outcome_{detail::outcome::pending};
  bool is_minimal_ = false;  // Constant once another thread can reach the future.

  // The mutex guards the next three while the future is pending, except that the first reader joins
  // without it. Afterwards, the readers are for the thread that completed the future to take.
  bool is_awaited_ = false;
  detail::core::adaptive_mutex mutex_;
  std::uint32_t readers_until_sweep_ = 0;
  std::atomic<detail::stage_input*> readers_{nullptr};  // Newest first.

  detail::held_error error_;
};

}  // namespace tine::compat
