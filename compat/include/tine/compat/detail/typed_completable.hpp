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

/// A future that can be completed by hand, and that other futures can be derived from. Create one
/// with make(), or with the static members of CompletableFuture<>.
///
///   auto two = CompletableFuture<>::supplyAsync([] { return 2; });
///   int sum = two->thenApply([](int n) { return 10 * n; })->thenCombine(two, std::plus())->join();
///
/// A stage's function takes the value by value or by const reference, and one that returns nothing
/// gives a future of Void. A value that cannot be copied goes to the first reader that moves from
/// it, as whenComplete, exceptionally and copy do to pass it on. The function is dropped once it
/// has run, or its future is complete. An `executor` is whatever converts to a Ref<Executor>, and
/// is the common pool by default.
template <class V>
class CompletableFuture : public Future<V>, public CompletableFuture<> {
  using maker = detail::stage_maker;
  using passed = detail::passed<V>;

 public:
  using value_type = V;

  CompletableFuture() noexcept = default;

  template <class T = V, class Error>
  static Ref<CompletableFuture<T>> failedFuture(const Error& error) {
    return CompletableFuture<>::failedFuture<T>(error);
  }
  template <class T = V, class Error>
  static Ref<CompletableFuture<T>> failedStage(const Error& error) {
    return CompletableFuture<>::failedStage<T>(error);
  }

  // Its result.

  V get() final {
    await_result(detail::core::no_deadline);
    return stored_value();
  }
  V get(Duration timeout) {
    await_result(std::chrono::steady_clock::now() + timeout.length());
    return stored_value();
  }
  V get(std::int64_t timeout, TimeUnit unit) final { return get(unit.toDuration(timeout)); }

  V join() {
    CompletableFuture<>::join();
    return stored_value();
  }
  V getNow(V valueIfAbsent) { return isDone() ? join() : std::move(valueIfAbsent); }
  V resultNow() final {
    require_state(State::SUCCESS);
    return stored_value();
  }

  /// A native future that ends as this one does, with no CompletionException around a failure and
  /// with tine::task_cancelled for a cancellation. Cancelling it does not cancel this one.
  auto toFuture();

  // Completing it.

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

  template <class Fn>
  Ref<CompletableFuture> completeAsync(Fn&& supplier, const detail::placement& executor = {});

  /// As in Java, the stages that a timeout sets off run on the one thread that keeps all timeouts.
  Ref<CompletableFuture> orTimeout(Duration timeout) {
    arrange_timeout(timeout, [self = Ref<CompletableFuture<>>(this)] { self->time_out(); });
    return this;
  }
  Ref<CompletableFuture> orTimeout(std::int64_t timeout, TimeUnit unit) {
    return orTimeout(unit.toDuration(timeout));
  }
  Ref<CompletableFuture> completeOnTimeout(V value, Duration timeout) {
    arrange_timeout(timeout, detail::to_runnable([self = Ref<CompletableFuture>(this),
                                                  value = std::move(value)]() mutable {
                      self->complete(std::move(value));
                    }));
    return this;
  }
  Ref<CompletableFuture> completeOnTimeout(V value, std::int64_t timeout, TimeUnit unit) {
    return completeOnTimeout(std::move(value), unit.toDuration(timeout));
  }

  // Copies.

  Ref<CompletableFuture> copy() { return copy_as(is_minimal_); }
  Ref<CompletableFuture> minimalCompletionStage() { return copy_as(true); }
  Ref<CompletableFuture> toCompletableFuture() {
    return is_minimal_ ? copy_as(false) : Ref<CompletableFuture>(this);
  }

  // Stages with one input.

  template <class Fn, class U = detail::applied<Fn, passed>>
  Ref<CompletableFuture<U>> thenApply(Fn&& fn) {
    return thenApplyAsync(std::forward<Fn>(fn), detail::placement::here());
  }
  template <class Fn, class U = detail::applied<Fn, passed>>
  Ref<CompletableFuture<U>> thenApplyAsync(Fn&& fn, detail::placement executor = {}) {
    return maker::make_applying_stage<U>(
        std::move(executor),
        [fn = detail::kept_function(std::forward<Fn>(fn))](detail::any_future& source) mutable
        -> U { return detail::apply_to(fn, maker::value_of<V>(source)); },
        *this);
  }

  template <class Fn>
  Ref<CompletableFuture<Void>> thenAccept(Fn&& fn) {
    return thenAcceptAsync(std::forward<Fn>(fn), detail::placement::here());
  }
  template <class Fn>
  Ref<CompletableFuture<Void>> thenAcceptAsync(Fn&& fn, detail::placement executor = {}) {
    return thenApplyAsync(detail::without_result(std::forward<Fn>(fn)), std::move(executor));
  }

  template <class Fn, class U = detail::value_in<detail::applied<Fn, passed>>>
  Ref<CompletableFuture<U>> thenCompose(Fn&& fn) {
    return thenComposeAsync(std::forward<Fn>(fn), detail::placement::here());
  }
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

  template <class Other, class Fn,
            class U = detail::applied<Fn, passed, detail::passed<detail::value_in<Other>>>>
  Ref<CompletableFuture<U>> thenCombine(const Other& other, Fn&& fn) {
    return thenCombineAsync(other, std::forward<Fn>(fn), detail::placement::here());
  }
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

  template <class Other, class Fn>
  Ref<CompletableFuture<Void>> thenAcceptBoth(const Other& other, Fn&& fn) {
    return thenAcceptBothAsync(other, std::forward<Fn>(fn), detail::placement::here());
  }
  template <class Other, class Fn>
  Ref<CompletableFuture<Void>> thenAcceptBothAsync(const Other& other, Fn&& fn,
                                                   detail::placement executor = {}) {
    return thenCombineAsync(other, detail::without_result(std::forward<Fn>(fn)),
                            std::move(executor));
  }

  template <class Fn, class U = detail::applied<Fn, passed>>
  Ref<CompletableFuture<U>> applyToEither(const Ref<CompletableFuture>& other, Fn&& fn) {
    return applyToEitherAsync(other, std::forward<Fn>(fn), detail::placement::here());
  }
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

  template <class Fn>
  Ref<CompletableFuture<Void>> acceptEither(const Ref<CompletableFuture>& other, Fn&& fn) {
    return acceptEitherAsync(other, std::forward<Fn>(fn), detail::placement::here());
  }
  template <class Fn>
  Ref<CompletableFuture<Void>> acceptEitherAsync(const Ref<CompletableFuture>& other, Fn&& fn,
                                                 detail::placement executor = {}) {
    return applyToEitherAsync(other, detail::without_result(std::forward<Fn>(fn)),
                              std::move(executor));
  }

  // Stages that see a failure. Its exception comes as a Throwable, and the value beside it is `{}`,
  // so a function that takes a std::optional gets an empty one.

  template <class Fn, class U = detail::applied<Fn, passed, const Throwable&>>
  Ref<CompletableFuture<U>> handle(Fn&& fn) {
    return handleAsync(std::forward<Fn>(fn), detail::placement::here());
  }
  template <class Fn, class U = detail::applied<Fn, passed, const Throwable&>>
  Ref<CompletableFuture<U>> handleAsync(Fn&& fn, detail::placement executor = {}) {
    return maker::make_stage<U>(
        detail::acts_on::either, std::move(executor),
        [fn = detail::kept_function(std::forward<Fn>(fn))](detail::stage& self) mutable -> U {
          return maker::apply_to_outcome<V>(fn, self.decisive());
        },
        this);
  }

  template <class Fn>
  Ref<CompletableFuture> whenComplete(Fn&& fn) {
    return whenCompleteAsync(std::forward<Fn>(fn), detail::placement::here());
  }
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

  template <class Fn>
  Ref<CompletableFuture> exceptionally(Fn&& fn) {
    return exceptionallyAsync(std::forward<Fn>(fn), detail::placement::here());
  }
  template <class Fn>
  Ref<CompletableFuture> exceptionallyAsync(Fn&& fn, detail::placement executor = {}) {
    return maker::make_stage<V>(
        detail::acts_on::failure, std::move(executor),
        [fn = detail::kept_function(std::forward<Fn>(fn))](detail::stage& self) mutable -> V {
          return detail::apply_to(fn, maker::error_of(self.decisive()));
        },
        this);
  }

  template <class Fn>
  Ref<CompletableFuture> exceptionallyCompose(Fn&& fn) {
    return exceptionallyComposeAsync(std::forward<Fn>(fn), detail::placement::here());
  }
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

/// Java's interface, of which CompletableFuture is the one implementation.
template <class V = Wildcard>
using CompletionStage = CompletableFuture<V>;

}  // namespace tine::compat
