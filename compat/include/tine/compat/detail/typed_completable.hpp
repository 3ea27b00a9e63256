// CompletableFuture<V>: the members that know the type of the result.

#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <tine/compat/detail/stage_maker.hpp>

namespace tine::compat {

/// A future that can be completed by hand, and from which further futures, called stages, can be
/// derived. Create one with make(), or with the static members of `CompletableFuture<>`.
///
///     auto two = CompletableFuture<>::supplyAsync([] { return 2; });
///     auto twenty = two->thenApply([](int n) { return 10 * n; });
///     int sum = twenty->thenCombine(two, std::plus())->join();
///
/// A stage's function takes the value by value or by const reference, and one that returns nothing
/// gives a future of Void. If the function throws, or if a future whose value it needs has failed,
/// the stage fails with a CompletionException around that exception. The function is destroyed once
/// it has run, or once its stage has been completed in another way.
///
/// A value that cannot be copied goes to the first stage that moves from it, as whenComplete(),
/// exceptionally() and copy() do to pass it on.
///
/// An `executor` argument is anything that converts to a `Ref<Executor>`, such as a pool or
/// tine::io. The default is the common pool.
template <class V>
class CompletableFuture : public Future<V>, public CompletableFuture<> {
  using maker = detail::stage_maker;
  using passed = detail::passed<V>;

 public:
  /// The type of the future's result.
  using value_type = V;

  /// Creates an incomplete future, for complete() or completeExceptionally() to end. Call it as
  /// `make<CompletableFuture<V>>()`.
  CompletableFuture() noexcept = default;

  /// Returns a future of `V` that has already failed with `error`, which is a Throwable or an
  /// exception object.
  template <class T = V, class Error>
  static Ref<CompletableFuture<T>> failedFuture(const Error& error) {
    return CompletableFuture<>::failedFuture<T>(error);
  }

  /// Returns a future of `V` that has already failed with `error`, and that only lets stages be
  /// added: members that read or complete it throw UnsupportedOperationException.
  template <class T = V, class Error>
  static Ref<CompletableFuture<T>> failedStage(const Error& error) {
    return CompletableFuture<>::failedStage<T>(error);
  }

  // Its result.

  /// Waits for the future to end, and returns its value. Throws ExecutionException around a
  /// failure, CancellationException after a cancellation, or InterruptedException.
  V get() final {
    await_result(detail::core::no_deadline);
    return stored_value();
  }

  /// Waits up to `timeout` for the future to end, and returns its value. Throws TimeoutException
  /// when the time is up, ExecutionException around a failure, CancellationException after a
  /// cancellation, or InterruptedException.
  V get(Duration timeout) {
    await_result(std::chrono::steady_clock::now() + timeout.length());
    return stored_value();
  }

  /// Waits up to `timeout` (counted in `unit`) for the future to end, and returns its value. Throws
  /// TimeoutException when the time is up, ExecutionException around a failure,
  /// CancellationException after a cancellation, or InterruptedException.
  V get(std::int64_t timeout, TimeUnit unit) final { return get(unit.toDuration(timeout)); }

  /// Waits for the future to end, and returns its value. An interrupt does not end the wait. Throws
  /// CompletionException around a failure, or CancellationException after a cancellation.
  V join() {
    CompletableFuture<>::join();
    return stored_value();
  }

  /// Returns the value without waiting, or `valueIfAbsent` if the future has not ended. Throws
  /// CompletionException around a failure, or CancellationException after a cancellation.
  V getNow(V valueIfAbsent) { return isDone() ? join() : std::move(valueIfAbsent); }

  /// Returns the value of a future that has succeeded, without waiting. Throws
  /// IllegalStateException unless state() is `SUCCESS`.
  V resultNow() final {
    require_state(State::SUCCESS);
    return stored_value();
  }

  /// Returns a native tine::future that ends as this one does, with no CompletionException around a
  /// failure and with tine::task_cancelled for a cancellation. Cancelling it does not cancel this
  /// one. Java has no such member.
  auto toFuture();

  // Completing it.

  /// Gives the future `value` unless it has ended, and returns whether it did. The waiting stages
  /// that are not `Async` run on the calling thread.
  bool complete(V value) {
    if (isDone()) {
      return false;
    }
    Ref<CompletableFuture<>> alive(this);  // A waiter may drop the caller's Ref at once.
    if (!try_succeed(value, false)) {
      return false;
    }
    after_early_completion(std::move(alive));
    return true;
  }

  /// Completes this future with what `supplier` returns or throws, and returns this future.
  /// `supplier` is called on `executor`, or by default on the common pool, unless the future has
  /// ended by then.
  template <class Fn>
  Ref<CompletableFuture> completeAsync(Fn&& supplier, const detail::placement& executor = {});

  /// Makes this future fail with TimeoutException if it has not ended after `timeout`, and returns
  /// this future. As in Java, the stages that a timeout sets off run on the one thread that keeps
  /// all timeouts, so keep them short.
  Ref<CompletableFuture> orTimeout(Duration timeout) {
    arrange_timeout(timeout, [self = Ref<CompletableFuture<>>(this)] { self->time_out(); });
    return this;
  }

  /// Makes this future fail with TimeoutException if it has not ended after `timeout` (counted in
  /// `unit`), and returns this future. As in Java, the stages that a timeout sets off run on the
  /// one thread that keeps all timeouts, so keep them short.
  Ref<CompletableFuture> orTimeout(std::int64_t timeout, TimeUnit unit) {
    return orTimeout(unit.toDuration(timeout));
  }

  /// Gives this future `value` if it has not ended after `timeout`, and returns this future. As in
  /// Java, the stages that a timeout sets off run on the one thread that keeps all timeouts, so
  /// keep them short.
  Ref<CompletableFuture> completeOnTimeout(V value, Duration timeout) {
    arrange_timeout(timeout, detail::to_runnable([self = Ref<CompletableFuture>(this),
                                                  value = std::move(value)]() mutable {
                      self->complete(std::move(value));
                    }));
    return this;
  }

  /// Gives this future `value` if it has not ended after `timeout` (counted in `unit`), and returns
  /// this future. As in Java, the stages that a timeout sets off run on the one thread that keeps
  /// all timeouts, so keep them short.
  Ref<CompletableFuture> completeOnTimeout(V value, std::int64_t timeout, TimeUnit unit) {
    return completeOnTimeout(std::move(value), unit.toDuration(timeout));
  }

  // Copies.

  /// Returns a new future that ends as this one does, with a CompletionException around a failure.
  /// Completing or cancelling the copy does not affect this future.
  Ref<CompletableFuture> copy() { return copy_as(is_minimal_); }

  /// Returns a copy of this future that only lets stages be added: members that read or complete it
  /// throw UnsupportedOperationException. Its toCompletableFuture() gives a full future again.
  Ref<CompletableFuture> minimalCompletionStage() { return copy_as(true); }

  /// Returns this future, or a copy with every member usable if this one came from
  /// minimalCompletionStage(), completedStage() or failedStage().
  Ref<CompletableFuture> toCompletableFuture() {
    return is_minimal_ ? copy_as(false) : Ref<CompletableFuture>(this);
  }

  // Stages with one input.

  /// Returns a future for the result of `fn(value)`, which is called once this future has
  /// succeeded. It runs on the thread that completes this future, or on the caller's if that has
  /// happened.
  template <class Fn, class U = detail::applied<Fn, passed>>
  Ref<CompletableFuture<U>> thenApply(Fn&& fn) {
    return thenApplyAsync(std::forward<Fn>(fn), detail::placement::here());
  }

  /// Returns a future for the result of `fn(value)`, which is called once this future has
  /// succeeded. It runs on `executor`, or by default on the common pool.
  template <class Fn, class U = detail::applied<Fn, passed>>
  Ref<CompletableFuture<U>> thenApplyAsync(Fn&& fn, detail::placement executor = {}) {
    return maker::make_applying_stage<U>(
        std::move(executor),
        [fn = detail::kept_function(std::forward<Fn>(fn))](detail::any_future& source) mutable
        -> U { return detail::apply_to(fn, maker::value_of<V>(source)); },
        *this);
  }

  /// Returns a future of Void for calling `fn(value)` once this future has succeeded. It runs on
  /// the thread that completes this future, or on the caller's if that has happened.
  template <class Fn>
  Ref<CompletableFuture<Void>> thenAccept(Fn&& fn) {
    return thenAcceptAsync(std::forward<Fn>(fn), detail::placement::here());
  }

  /// Returns a future of Void for calling `fn(value)` once this future has succeeded. It runs on
  /// `executor`, or by default on the common pool.
  template <class Fn>
  Ref<CompletableFuture<Void>> thenAcceptAsync(Fn&& fn, detail::placement executor = {}) {
    return thenApplyAsync(detail::without_result(std::forward<Fn>(fn)), std::move(executor));
  }

  /// Calls `fn(value)` once this future has succeeded, and returns a future that ends as the
  /// CompletableFuture returned by `fn` does. `fn` runs on the thread that completes this future,
  /// or on the caller's if that has happened.
  template <class Fn, class U = detail::value_in<detail::applied<Fn, passed>>>
  Ref<CompletableFuture<U>> thenCompose(Fn&& fn) {
    return thenComposeAsync(std::forward<Fn>(fn), detail::placement::here());
  }

  /// Calls `fn(value)` once this future has succeeded, and returns a future that ends as the
  /// CompletableFuture returned by `fn` does. `fn` runs on `executor`, or by default on the common
  /// pool.
  template <class Fn, class U = detail::value_in<detail::applied<Fn, passed>>>
  Ref<CompletableFuture<U>> thenComposeAsync(Fn&& fn, detail::placement executor = {}) {
    return maker::make_stage<U>(
        detail::acts_on::value, std::move(executor),
        [fn = detail::kept_function(std::forward<Fn>(fn))](detail::stage& self) mutable {
          return detail::next_future{detail::apply_to(fn, maker::value_of<V>(self.decisive()))};
        },
        this);
  }

  // Stages with two inputs. `other` is a Ref or a pointer.

  /// Returns a future for the result of `fn(value, other_value)`, which is called once both this
  /// future and `other` have succeeded. It runs on the thread that completes the later one, or on
  /// the caller's if both are complete.
  template <class Other, class Fn,
            class U = detail::applied<Fn, passed, detail::passed<detail::value_in<Other>>>>
  Ref<CompletableFuture<U>> thenCombine(const Other& other, Fn&& fn) {
    return thenCombineAsync(other, std::forward<Fn>(fn), detail::placement::here());
  }

  /// Returns a future for the result of `fn(value, other_value)`, which is called once both this
  /// future and `other` have succeeded. It runs on `executor`, or by default on the common pool.
  template <class Other, class Fn,
            class U = detail::applied<Fn, passed, detail::passed<detail::value_in<Other>>>>
  Ref<CompletableFuture<U>> thenCombineAsync(const Other& other, Fn&& fn,
                                             detail::placement executor = {}) {
    return maker::make_stage<U>(
        detail::acts_on::value, std::move(executor),
        [fn = detail::kept_function(std::forward<Fn>(fn))](detail::stage& self) mutable -> U {
          return detail::apply_to(fn, maker::value_of<V>(self.input(0)),
                                  maker::value_of<detail::value_in<Other>>(self.input(1)));
        },
        this, detail::pointer_in(other));
  }

  /// Returns a future of Void for calling `fn(value, other_value)` once both this future and
  /// `other` have succeeded. It runs on the thread that completes the later one, or on the caller's
  /// if both are complete.
  template <class Other, class Fn>
  Ref<CompletableFuture<Void>> thenAcceptBoth(const Other& other, Fn&& fn) {
    return thenAcceptBothAsync(other, std::forward<Fn>(fn), detail::placement::here());
  }

  /// Returns a future of Void for calling `fn(value, other_value)` once both this future and
  /// `other` have succeeded. It runs on `executor`, or by default on the common pool.
  template <class Other, class Fn>
  Ref<CompletableFuture<Void>> thenAcceptBothAsync(const Other& other, Fn&& fn,
                                                   detail::placement executor = {}) {
    return thenCombineAsync(other, detail::without_result(std::forward<Fn>(fn)),
                            std::move(executor));
  }

  /// Returns a future for the result of `fn(value)`, with the value of whichever of this future and
  /// `other` completes first. It runs on the thread that completes that one, or on the caller's if
  /// one is complete.
  template <class Fn, class U = detail::applied<Fn, passed>>
  Ref<CompletableFuture<U>> applyToEither(const Ref<CompletableFuture>& other, Fn&& fn) {
    return applyToEitherAsync(other, std::forward<Fn>(fn), detail::placement::here());
  }

  /// Returns a future for the result of `fn(value)`, with the value of whichever of this future and
  /// `other` completes first. It runs on `executor`, or by default on the common pool.
  template <class Fn, class U = detail::applied<Fn, passed>>
  Ref<CompletableFuture<U>> applyToEitherAsync(const Ref<CompletableFuture>& other, Fn&& fn,
                                               detail::placement executor = {}) {
    return maker::make_stage<U, detail::waits_for::any>(
        detail::acts_on::value, std::move(executor),
        [fn = detail::kept_function(std::forward<Fn>(fn))](detail::stage& self) mutable -> U {
          return detail::apply_to(fn, maker::value_of<V>(self.decisive()));
        },
        this, other.raw());
  }

  /// Returns a future of Void for calling `fn(value)` with the value of whichever of this future
  /// and `other` completes first. It runs on the thread that completes that one, or on the caller's
  /// if one is complete.
  template <class Fn>
  Ref<CompletableFuture<Void>> acceptEither(const Ref<CompletableFuture>& other, Fn&& fn) {
    return acceptEitherAsync(other, std::forward<Fn>(fn), detail::placement::here());
  }

  /// Returns a future of Void for calling `fn(value)` with the value of whichever of this future
  /// and `other` completes first. It runs on `executor`, or by default on the common pool.
  template <class Fn>
  Ref<CompletableFuture<Void>> acceptEitherAsync(const Ref<CompletableFuture>& other, Fn&& fn,
                                                 detail::placement executor = {}) {
    return applyToEitherAsync(other, detail::without_result(std::forward<Fn>(fn)),
                              std::move(executor));
  }

  // Stages that see a failure. Its exception comes as a Throwable, and the value beside it is `{}`,
  // so a function that takes a std::optional gets an empty one.

  /// Returns a future for the result of `fn(value, error)`, which is called however this future
  /// ends. `error` is a null Throwable after a success, and `value` is `{}` after a failure. `fn`
  /// runs on the thread that completes this future, or on the caller's if that has happened.
  template <class Fn, class U = detail::applied<Fn, passed, const Throwable&>>
  Ref<CompletableFuture<U>> handle(Fn&& fn) {
    return handleAsync(std::forward<Fn>(fn), detail::placement::here());
  }

  /// Returns a future for the result of `fn(value, error)`, which is called however this future
  /// ends. `error` is a null Throwable after a success, and `value` is `{}` after a failure. `fn`
  /// runs on `executor`, or by default on the common pool.
  template <class Fn, class U = detail::applied<Fn, passed, const Throwable&>>
  Ref<CompletableFuture<U>> handleAsync(Fn&& fn, detail::placement executor = {}) {
    return maker::make_stage<U>(
        detail::acts_on::either, std::move(executor),
        [fn = detail::kept_function(std::forward<Fn>(fn))](detail::stage& self) mutable -> U {
          return maker::apply_to_outcome<V>(fn, self.decisive());
        },
        this);
  }

  /// Calls `fn(value, error)` however this future ends, and returns a future with the same outcome,
  /// unless `fn` throws after a success. `error` is a null Throwable after a success, and `value`
  /// is `{}` after a failure. `fn` runs on the thread that completes this future, or on the
  /// caller's if that has happened.
  template <class Fn>
  Ref<CompletableFuture> whenComplete(Fn&& fn) {
    return whenCompleteAsync(std::forward<Fn>(fn), detail::placement::here());
  }

  /// Calls `fn(value, error)` however this future ends, and returns a future with the same outcome,
  /// unless `fn` throws after a success. `error` is a null Throwable after a success, and `value`
  /// is `{}` after a failure. `fn` runs on `executor`, or by default on the common pool.
  template <class Fn>
  Ref<CompletableFuture> whenCompleteAsync(Fn&& fn, detail::placement executor = {}) {
    return maker::make_stage<V>(
        detail::acts_on::either, std::move(executor),
        [fn = detail::kept_function(std::forward<Fn>(fn))](detail::stage& self) mutable {
          TINE_TRY { maker::apply_to_outcome<V>(fn, self.decisive()); }
          TINE_CATCH_ALL {
            if (maker::has_value(self.decisive()) || detail::core::is_thread_ending()) {
              TINE_RETHROW;
            }
          }
          return detail::same_outcome{};
        },
        this);
  }

  /// Returns a future with this future's value, or with the result of `fn(error)` if this future
  /// fails. `error` is a Throwable, and holds a CompletionException if the failure came from a
  /// stage. `fn` runs on the thread that completes this future, or on the caller's if that has
  /// happened.
  template <class Fn>
  Ref<CompletableFuture> exceptionally(Fn&& fn) {
    return exceptionallyAsync(std::forward<Fn>(fn), detail::placement::here());
  }

  /// Returns a future with this future's value, or with the result of `fn(error)` if this future
  /// fails. `error` is a Throwable, and holds a CompletionException if the failure came from a
  /// stage. `fn` runs on `executor`, or by default on the common pool.
  template <class Fn>
  Ref<CompletableFuture> exceptionallyAsync(Fn&& fn, detail::placement executor = {}) {
    return maker::make_stage<V>(
        detail::acts_on::failure, std::move(executor),
        [fn = detail::kept_function(std::forward<Fn>(fn))](detail::stage& self) mutable -> V {
          return detail::apply_to(fn, maker::error_of(self.decisive()));
        },
        this);
  }

  /// Returns a future with this future's value or, if this future fails, with the outcome of the
  /// CompletableFuture that `fn(error)` returns. `fn` runs on the thread that completes this
  /// future, or on the caller's if that has happened.
  template <class Fn>
  Ref<CompletableFuture> exceptionallyCompose(Fn&& fn) {
    return exceptionallyComposeAsync(std::forward<Fn>(fn), detail::placement::here());
  }

  /// Returns a future with this future's value or, if this future fails, with the outcome of the
  /// CompletableFuture that `fn(error)` returns. `fn` runs on `executor`, or by default on the
  /// common pool.
  template <class Fn>
  Ref<CompletableFuture> exceptionallyComposeAsync(Fn&& fn, detail::placement executor = {}) {
    return maker::make_stage<V>(
        detail::acts_on::failure, std::move(executor),
        [fn = detail::kept_function(std::forward<Fn>(fn))](detail::stage& self) mutable {
          Ref<CompletableFuture> next = fn(maker::error_of(self.decisive()));
          return detail::next_future{std::move(next)};
        },
        this);
  }

 private:
  friend class CompletableFuture<>;
  friend struct detail::stage_maker;

  passed stored_value() noexcept { return static_cast<passed>(*value_); }

  bool try_succeed(V& value, bool is_alone) {
    return try_settle(detail::outcome::value, is_alone, [&] { value_.emplace(std::move(value)); });
  }

  bool try_take_value_of(CompletableFuture<>& source, bool is_alone) final {
    V value = maker::value_of<V>(source);
    return try_succeed(value, is_alone);
  }

  Ref<CompletableFuture> copy_as(bool is_minimal) {
    Ref<CompletableFuture> copied = maker::make_stage<V>(
        detail::acts_on::value, detail::placement::here(),
        [](detail::stage& /*self*/) { return detail::same_outcome{}; }, this);
    copied->is_minimal_ = is_minimal;
    return copied;
  }

  std::optional<V> value_;
};

/// Another name for CompletableFuture. In Java it is an interface, of which that class is the one
/// implementation.
template <class V = Wildcard>
using CompletionStage = CompletableFuture<V>;

}  // namespace tine::compat
