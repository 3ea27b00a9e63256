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

/// Java's `CompletableFuture<?>`. It has the static members, and those that ignore the result.
template <>
class TINE_API CompletableFuture<Wildcard> : public virtual Future<> {
 public:
  // Making one.

  template <class T>
  static Ref<CompletableFuture<T>> completedFuture(T value);
  template <class T>
  static Ref<CompletableFuture<T>> completedStage(T value);

  /// `error` is a Throwable or an exception. Name the type: `failedFuture<int>(error)`.
  template <class T, class Error>
  static Ref<CompletableFuture<T>> failedFuture(const Error& error);
  template <class T, class Error>
  static Ref<CompletableFuture<T>> failedStage(const Error& error);

  template <class Fn>
  static Ref<CompletableFuture<detail::result_of<Fn>>> supplyAsync(Fn&& supplier,
                                                                   detail::placement executor = {});
  template <class Fn>
  static Ref<CompletableFuture<Void>> runAsync(Fn&& runnable, detail::placement executor = {});

  /// Takes over a native future, and is completed on the common pool. Cancelling the result cancels
  /// that, and the other way round.
  template <class T>
  static Ref<CompletableFuture<detail::void_as_null<T>>> from(future<T> source);

  /// These take any number of futures, or one range of them.
  template <class... Futures, class = std::void_t<detail::if_future<Futures>...>>
  static Ref<CompletableFuture<Void>> allOf(const Futures&... futures);
  template <class Futures, class = detail::if_futures<Futures>, class = void>
  static Ref<CompletableFuture<Void>> allOf(const Futures& futures);

  /// The result is of the futures' type if they all have one. Otherwise it is a std::any, which is
  /// empty for a CompletableFuture<>.
  template <class... Futures, class = std::void_t<detail::if_future<Futures>...>>
  static auto anyOf(const Futures&... futures);
  template <class Futures, class = detail::if_futures<Futures>, class = void>
  static auto anyOf(const Futures& futures);

  static Ref<Executor> defaultExecutor();
  static Ref<Executor> delayedExecutor(Duration delay, const detail::placement& executor = {});
  static Ref<Executor> delayedExecutor(std::int64_t delay, TimeUnit unit,
                                       const detail::placement& executor = {}) {
    return delayedExecutor(unit.toDuration(delay), executor);
  }

  // Its outcome.

  bool isDone() final { return checked_outcome() != detail::outcome::pending; }
  bool isCancelled() final { return checked_outcome() == detail::outcome::cancellation; }
  bool isCompletedExceptionally() { return checked_outcome() > detail::outcome::value; }
  State state() final;
  Throwable exceptionNow() final;
  int getNumberOfDependents();

  /// Throws CompletionException, or CancellationException.
  void join() {
    if (TINE_UNLIKELY(checked_outcome() != detail::outcome::value)) {
      await_value();
    }
  }

  /// As in Java, it interrupts nothing.
  bool cancel(bool mayInterruptIfRunning) override;
  bool completeExceptionally(const Throwable& ex);
  template <class Error, class = detail::if_exception<Error>>
  bool completeExceptionally(const Error& ex) {
    return completeExceptionally(detail::as_throwable(ex));
  }

  // Stages that take no value.

  template <class Fn>
  Ref<CompletableFuture<Void>> thenRun(Fn&& action) {
    return thenRunAsync(std::forward<Fn>(action), detail::placement::here());
  }
  template <class Fn>
  Ref<CompletableFuture<Void>> thenRunAsync(Fn&& action, detail::placement executor = {});

  template <class Fn>
  Ref<CompletableFuture<Void>> runAfterBoth(const Ref<CompletableFuture>& other, Fn&& action) {
    return runAfterBothAsync(other, std::forward<Fn>(action), detail::placement::here());
  }
  template <class Fn>
  Ref<CompletableFuture<Void>> runAfterBothAsync(const Ref<CompletableFuture>& other, Fn&& action,
                                                 detail::placement executor = {});

  template <class Fn>
  Ref<CompletableFuture<Void>> runAfterEither(const Ref<CompletableFuture>& other, Fn&& action) {
    return runAfterEitherAsync(other, std::forward<Fn>(action), detail::placement::here());
  }
  template <class Fn>
  Ref<CompletableFuture<Void>> runAfterEitherAsync(const Ref<CompletableFuture>& other, Fn&& action,
                                                   detail::placement executor = {});

 protected:
  CompletableFuture() noexcept = default;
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
