// Makes stages from actions. An action takes its stage, reads the inputs there, and returns the
// future's value, or same_outcome, or next_future.

#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <tine/compat/detail/stage.hpp>
#include <tine/detail/boundary.hpp>
#include <tine/detail/unwinding.hpp>

namespace tine::compat::detail {

/// The stage is to end as its decisive input did.
struct same_outcome {};

/// The stage is to end as this future will.
struct next_future {
  Ref<any_future> future;
};

/// How a stage sees an input's value: one that cannot be copied may be moved from.
template <class T>
using passed = std::conditional_t<is_copyable<T>, const T&, T&&>;

/// What `fn` returns, or nullptr if that is nothing.
template <class Fn, class... Args>
auto call_for_value(Fn& fn, Args&&... args) -> void_as_null<std::invoke_result_t<Fn&, Args...>> {
  if constexpr (std::is_void_v<std::invoke_result_t<Fn&, Args...>>) {
    return std::invoke(fn, std::forward<Args>(args)...), nullptr;
  } else {
    return std::invoke(fn, std::forward<Args>(args)...);
  }
}

/// Calls `fn` with the values, or with copies if it takes rvalues. It may leave out values of Void.
template <class Fn, class... Values>
auto apply_to(Fn& fn, Values&&... values) {
  if constexpr (std::is_invocable_v<Fn&, Values...>) {
    return detail::call_for_value(fn, std::forward<Values>(values)...);
  } else if constexpr ((std::is_null_pointer_v<std::decay_t<Values>> && ...)) {
    return detail::call_for_value(fn);
  } else {
    static_assert(std::is_invocable_v<Fn&, std::decay_t<Values>...>,
                  "tine: a stage's function must take its inputs by value or by const reference, "
                  "and an exception as a Throwable");
    return detail::call_for_value(fn, std::decay_t<Values>(std::forward<Values>(values))...);
  }
}

template <class Fn, class... Values>
using applied =
    decltype(detail::apply_to(std::declval<std::decay_t<Fn>&>(), std::declval<Values>()...));

/// The V of the future that a Ref or a pointer leads to.
template <class Handle>
using value_in = typename pointee<Handle>::value_type;

/// A stage's own copy of `fn`. Throws NullPointerException.
template <class Fn>
std::decay_t<Fn> kept_function(Fn&& fn) {
  if constexpr (std::is_invocable_v<std::decay_t<Fn>&>) {
    detail::warn_if_copied<Fn>();
  }
  if (detail::is_null(fn)) {
    throw_null("the function");
  }
  return std::forward<Fn>(fn);
}

template <class Fn>
auto without_result(Fn&& fn) {
  return [fn = detail::kept_function(std::forward<Fn>(fn))](auto&&... values) mutable -> void {
    static_cast<void>(detail::apply_to(fn, std::forward<decltype(values)>(values)...));
  };
}

/// Whether `fn` names the type of its first parameter, so that `{}` can stand for Java's null.
template <class Fn, class = void>
inline constexpr bool takes_empty_value = false;
template <class Fn>
inline constexpr bool takes_empty_value<
    Fn, std::void_t<decltype(std::declval<Fn&>()({}, std::declval<const Throwable&>()))>> = true;

/// A stage whose future is of `U`. `Inputs` is an array or a vector of stage_input.
template <class U, class Action, class Inputs>
class typed_stage;

struct stage_maker {
  template <class T>
  static passed<T> value_of(any_future& completed) noexcept {
    return static_cast<CompletableFuture<T>&>(completed).stored_value();
  }
  static const Throwable& error_of(const any_future& completed) noexcept {
    return completed.error_.value;
  }
  static bool has_value(const any_future& future) noexcept {
    return future.read_outcome() == outcome::value;
  }

  /// Calls `fn` with a completed future's value and exception, of which one is empty.
  template <class T, class Fn>
  static applied<Fn, passed<T>, const Throwable&> apply_to_outcome(Fn& fn, any_future& completed) {
    if (has_value(completed)) {
      return detail::apply_to(fn, value_of<T>(completed), error_of(completed));
    }
    if constexpr (takes_empty_value<Fn>) {
      const auto call = [&] { return fn({}, error_of(completed)); };
      return detail::call_for_value(call);
    } else {
      static_assert(std::is_default_constructible_v<T>,
                    "tine: after a failure there is no value to pass, and this type has no default "
                    "constructor. Take a std::optional of it.");
      T empty{};
      return detail::apply_to(fn, static_cast<passed<T>>(empty), error_of(completed));
    }
  }

  template <class U>
  static bool try_succeed(CompletableFuture<U>& future, U& value, bool is_alone) {
    return future.try_succeed(value, is_alone);
  }

  /// A stage that reads `first` and `more`. It is minimal if `first` is.
  template <class U, waits_for Rule = waits_for::all, class Action, class... More>
  static Ref<CompletableFuture<U>> make_stage(acts_on outcomes, placement where, Action action,
                                              any_future* first, More... more) {
    const std::array<any_future*, 1 + sizeof...(More)> sources{first, more...};
    auto made = make<typed_stage<U, Action, std::array<stage_input, 1 + sizeof...(More)>>>(
        Rule, outcomes, std::move(where), std::move(action));
    static_cast<any_future&>(*made).is_minimal_ = first->is_minimal_;
    made->start(sources.data());
    return made;
  }

  /// A stage that reads any number of futures, and at least one.
  template <class U, class Action>
  TINE_BY_CONTAINER_MODE static Ref<CompletableFuture<U>> make_wide_stage(
      waits_for rule, Action action, const std::vector<any_future*>& sources) {
    auto made = make<typed_stage<U, Action, std::vector<stage_input>>>(
        rule, acts_on::value, placement::here(), std::move(action), sources.size());
    made->start(sources.data());
    return made;
  }

  template <class U, class Action>
  static Ref<CompletableFuture<U>> make_first_stage(placement where, Action action) {
    auto made = make<typed_stage<U, Action, std::array<stage_input, 0>>>(
        waits_for::all, acts_on::value, std::move(where), std::move(action));
    made->start_without_input();
    return made;
  }

  /// A stage for `apply(source)`. If that can be called now, a plain future does.
  template <class U, class Apply>
  static Ref<CompletableFuture<U>> make_applying_stage(placement where, Apply apply,
                                                       any_future& source) {
    if (where.is_async() || !has_value(source)) {
      return make_stage<U>(
          acts_on::value, std::move(where),
          [apply = std::move(apply)](stage& self) mutable { return apply(self.decisive()); },
          &source);
    }
    auto made = make<CompletableFuture<U>>();
    any_future& base = *made;
    base.is_minimal_ = source.is_minimal_;
    TINE_TRY {
      U value = apply(source);
      made->try_succeed(value, true);
    }
    TINE_CATCH_ALL {
      core::rethrow_if_thread_is_ending();
      base.try_fail_wrapped(std::current_exception());
    }
    return made;
  }
};

template <class U, class Action, class Inputs>
class typed_stage : public CompletableFuture<U>, public stage {
 public:
  template <class... Count>
  typed_stage(waits_for rule, acts_on outcomes, placement where, Action action, Count... count)
      : stage(*this, rule, outcomes, std::move(where)),
        inputs_(count...),
        action_(std::move(action)) {
    set_inputs(inputs_.data(), inputs_.size());
  }

 private:
  bool act() final {
    auto result = [this] {
      const core::scope_exit drop([this] { action_.reset(); });
      return (*action_)(*this);
    }();
    if constexpr (std::is_same_v<decltype(result), same_outcome>) {
      return pass_on(decisive());
    } else if constexpr (std::is_same_v<decltype(result), next_future>) {
      return follow(std::move(result.future));
    } else {
      return stage_maker::try_succeed<U>(*this, result, is_alone());
    }
  }

  void drop_action() noexcept final { action_.reset(); }
  void on_completed_early() noexcept final { give_up(); }

  Inputs inputs_;
  std::optional<Action> action_;
};

}  // namespace tine::compat::detail
