// CompletableFuture<>, in detail/completable_base.hpp, has the static members and those that ignore
// the type of the result. CompletableFuture<V>, in detail/typed_completable.hpp, has the rest. This
// file defines the members that need both.

#pragma once

/// @file
/// tine::compat::CompletableFuture, a future on which further stages can be chained.

#include <algorithm>
#include <any>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

#include <tine/compat/detail/native_futures.hpp>
#include <tine/compat/detail/typed_completable.hpp>

namespace tine::compat {
namespace detail {

template <class Futures>
TINE_BY_CONTAINER_MODE std::vector<any_future*> pointers_in(const Futures& futures) {
  std::vector<any_future*> pointers;
  std::transform(std::begin(futures), std::end(futures), std::back_inserter(pointers),
                 [](const auto& future) { return detail::pointer_in(future); });
  return pointers;
}

/// The V of a future, or Wildcard.
template <class Future, class = void>
struct value_or_wildcard {
  using type = Wildcard;
};
template <class Future>
struct value_or_wildcard<Future, std::void_t<typename Future::value_type>> {
  using type = typename Future::value_type;
};
template <class Handle>
using value_or_wildcard_in = typename value_or_wildcard<pointee<Handle>>::type;

template <class V>
std::any as_any([[maybe_unused]] any_future& completed) {
  if constexpr (std::is_same_v<V, Wildcard>) {
    return {};
  } else {
    return stage_maker::value_of<V>(completed);
  }
}

/// anyOf, for futures of the types `Values`, or all of the one type.
template <class First = Wildcard, class... Values>
auto first_of(const std::vector<any_future*>& sources) {
  constexpr bool is_uniform =
      !std::is_same_v<First, Wildcard> && (std::is_same_v<First, Values> && ...);
  using Result = std::conditional_t<is_uniform, First, std::any>;
  const auto take_value = [](stage& self) {
    if constexpr (is_uniform) {
      return same_outcome{};
    } else {
      constexpr std::any (*readers[])(any_future&){as_any<First>, as_any<Values>...};
      return readers[std::min(self.decisive_index(), sizeof...(Values))](self.decisive());
    }
  };
  return sources.empty()
             ? make<CompletableFuture<Result>>()
             : stage_maker::make_wide_stage<Result>(waits_for::any, take_value, sources);
}

template <class Fn>
auto as_action(Fn&& runnable) {
  return [fn = detail::kept_function(std::forward<Fn>(runnable))](auto& /*input*/) mutable {
    return static_cast<void>(fn()), nullptr;
  };
}

}  // namespace detail

template <class T>
Ref<CompletableFuture<T>> CompletableFuture<>::completedFuture(T value) {
  auto made = make<CompletableFuture<T>>();
  made->try_succeed(value, true);
  return made;
}

template <class T>
Ref<CompletableFuture<T>> CompletableFuture<>::completedStage(T value) {
  auto made = completedFuture(std::move(value));
  made->is_minimal_ = true;
  return made;
}

template <class T, class Error>
Ref<CompletableFuture<T>> CompletableFuture<>::failedFuture(const Error& error) {
  auto made = make<CompletableFuture<T>>();
  made->completeExceptionally(error);
  return made;
}

template <class T, class Error>
Ref<CompletableFuture<T>> CompletableFuture<>::failedStage(const Error& error) {
  auto made = failedFuture<T>(error);
  made->is_minimal_ = true;
  return made;
}

template <class Fn>
Ref<CompletableFuture<detail::result_of<Fn>>> CompletableFuture<>::supplyAsync(
    Fn&& supplier, detail::placement executor) {
  return detail::stage_maker::make_first_stage<detail::result_of<Fn>>(
      std::move(executor),
      [fn = detail::kept_function(std::forward<Fn>(supplier))](detail::stage& /*self*/) mutable {
        return detail::call_for_value(fn);
      });
}

template <class Fn>
Ref<CompletableFuture<Void>> CompletableFuture<>::runAsync(Fn&& runnable,
                                                           detail::placement executor) {
  return detail::stage_maker::make_first_stage<Void>(std::move(executor),
                                                     detail::as_action(std::forward<Fn>(runnable)));
}

template <class... Futures, class>
Ref<CompletableFuture<Void>> CompletableFuture<>::allOf(const Futures&... futures) {
  return allOf(std::vector<CompletableFuture*>{detail::pointer_in(futures)...});
}

template <class Futures, class, class>
Ref<CompletableFuture<Void>> CompletableFuture<>::allOf(const Futures& futures) {
  const std::vector<CompletableFuture*> sources = detail::pointers_in(futures);
  return sources.empty() ? completedFuture(nullptr)
                         : detail::stage_maker::make_wide_stage<Void>(
                               detail::waits_for::all,
                               [](detail::stage& /*self*/) { return nullptr; }, sources);
}

template <class... Futures, class>
auto CompletableFuture<>::anyOf(const Futures&... futures) {
  return detail::first_of<detail::value_or_wildcard_in<Futures>...>(
      {detail::pointer_in(futures)...});
}

template <class Futures, class, class>
auto CompletableFuture<>::anyOf(const Futures& futures) {
  return detail::first_of<detail::value_or_wildcard_in<decltype(*std::begin(futures))>>(
      detail::pointers_in(futures));
}

template <class Fn>
Ref<CompletableFuture<Void>> CompletableFuture<>::thenRunAsync(Fn&& action,
                                                               detail::placement executor) {
  return detail::stage_maker::make_applying_stage<Void>(
      std::move(executor), detail::as_action(std::forward<Fn>(action)), *this);
}

template <class Fn>
Ref<CompletableFuture<Void>> CompletableFuture<>::runAfterBothAsync(
    const Ref<CompletableFuture>& other, Fn&& action, detail::placement executor) {
  return detail::stage_maker::make_stage<Void>(detail::acts_on::value, std::move(executor),
                                               detail::as_action(std::forward<Fn>(action)), this,
                                               other.raw());
}

template <class Fn>
Ref<CompletableFuture<Void>> CompletableFuture<>::runAfterEitherAsync(
    const Ref<CompletableFuture>& other, Fn&& action, detail::placement executor) {
  return detail::stage_maker::make_stage<Void, detail::waits_for::any>(
      detail::acts_on::value, std::move(executor), detail::as_action(std::forward<Fn>(action)),
      this, other.raw());
}

template <class V>
template <class Fn>
Ref<CompletableFuture<V>> CompletableFuture<V>::completeAsync(Fn&& supplier,
                                                              const detail::placement& executor) {
  static_cast<void>(checked_outcome());
  const Ref<Executor> chosen = executor.executor() ? executor.executor() : defaultExecutor();
  Ref<CompletableFuture> self(this);
  chosen->execute([self, fn = detail::kept_function(std::forward<Fn>(supplier))]() mutable {
    TINE_TRY {
      if (!self->isDone()) {
        self->complete(detail::call_for_value(fn));
      }
    }
    TINE_CATCH_ALL {
      if (self->try_fail_wrapped(detail::core::caught_exception())) {
        after_early_completion(self);
      }
      detail::core::rethrow_if_thread_is_ending();
    }
  });
  return self;
}

}  // namespace tine::compat
