// What may be passed where Java takes a Runnable or a Callable.

#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include <tine/compat/Future.hpp>
#include <tine/compat/detail/copy_warning.hpp>
#include <tine/detail/block_pool.hpp>

namespace tine::compat::detail {

template <class Returned>
using void_as_null = std::conditional_t<std::is_void_v<Returned>, Void, std::decay_t<Returned>>;

/// The V of the task that calls `Fn`: Void if it returns nothing.
template <class Fn>
using result_of = void_as_null<std::invoke_result_t<std::decay_t<Fn>&>>;

/// As std::is_copy_constructible, which wrongly says yes for a container of move-only items.
template <class T, class = void>
inline constexpr bool is_copyable = std::is_copy_constructible_v<T>;
template <class T>
inline constexpr bool
    is_copyable<T, std::void_t<typename T::allocator_type,
                               std::enable_if_t<!std::is_same_v<T, typename T::value_type>>>> =
        std::is_copy_constructible_v<T>&& is_copyable<typename T::value_type>;

template <class T>
inline constexpr bool is_std_function = false;
template <class Signature>
inline constexpr bool is_std_function<std::function<Signature>> = true;

template <class T>
inline constexpr bool can_be_null = std::is_pointer_v<T> || is_std_function<T>;
template <class T>
inline constexpr bool can_be_null<Ref<T>> = true;
template <class T>
inline constexpr bool can_be_null<std::shared_ptr<T>> = true;
template <class T, class Deleter>
inline constexpr bool can_be_null<std::unique_ptr<T, Deleter>> = true;

template <class T>
bool is_null([[maybe_unused]] const T& value) noexcept {
  if constexpr (can_be_null<T>) {
    return !value;
  } else {
    return false;
  }
}

template <class Class, class = void>
inline constexpr bool has_run_or_call = false;
template <class Class>
inline constexpr bool
    has_run_or_call<Class, std::void_t<decltype(detail::run_or_call(std::declval<Class&>()))>> =
        true;

/// A callable that a std::function cannot hold in itself. libstdc++'s then creates it with `new`,
/// and so in the block pool, from which another thread frees it much faster than from the heap.
template <class Fn>
struct pooled_callable : core::pooled<pooled_callable<Fn>> {
  decltype(auto) operator()() { return std::invoke(fn); }

  Fn fn;
};

/// A Ref stays as it is, for std::function::target().
template <class Fn>
auto pooled_if_large(Fn fn) {
  if constexpr (can_be_null<Fn> ||
                (std::is_trivially_copyable_v<Fn> && sizeof(Fn) <= 2 * sizeof(void*))) {
    return fn;
  } else {
    return pooled_callable<Fn>{{}, std::move(fn)};
  }
}

/// `fn` as a std::function that returns `Result`, which is empty if `fn` is null.
template <class Result, class Fn>
std::function<Result()> to_function(Fn&& fn) {
  using Class = std::decay_t<Fn>;
  using Returned = std::invoke_result_t<Class&>;
  static_assert(!(std::is_base_of_v<std::function<Returned()>, Class> && has_run_or_call<Class>),
                "tine: Runnable and Callable are std::function, and not interfaces. Derive from "
                "tine::compat::Object instead, and create the object with make().");
  detail::warn_if_copied<Fn>();
  if (detail::is_null(fn)) {
    return nullptr;
  }
  if constexpr (!std::is_copy_constructible_v<Class>) {
    return detail::to_function<Result>(
        [shared = std::make_shared<Class>(std::forward<Fn>(fn))] { return (*shared)(); });
  } else if constexpr (std::is_void_v<Returned> && !std::is_void_v<Result>) {
    return detail::pooled_if_large(
        [fn = Class(std::forward<Fn>(fn))]() mutable { return fn(), nullptr; });
  } else {
    return detail::pooled_if_large(std::forward<Fn>(fn));
  }
}

template <class Fn>
Runnable to_runnable(Fn&& fn) {
  if constexpr (std::is_null_pointer_v<std::decay_t<Fn>>) {
    return nullptr;
  } else {
    return detail::to_function<void>(std::forward<Fn>(fn));
  }
}

/// What a task is to call.
template <class V>
struct task_body {
  Callable<V> call;
  /// It may own what owns the task, so an ended task must not keep it.
  bool is_dropped_at_end;
};

template <class Fn>
task_body<result_of<Fn>> body_of(Fn&& callable) {
  return {detail::to_function<result_of<Fn>>(std::forward<Fn>(callable)),
          !std::is_trivially_destructible_v<std::decay_t<Fn>>};
}

template <class Fn, class T>
task_body<T> body_of(Fn&& fn, T result) {
  Runnable runnable = detail::to_runnable(std::forward<Fn>(fn));
  if (!runnable) {
    throw_null("the runnable");
  }
  return {
      detail::to_function<T>([runnable = std::move(runnable),
                              result = std::move(result)]() mutable -> T {
        runnable();
        return static_cast<std::conditional_t<std::is_copy_constructible_v<T>, T&, T&&>>(result);
      }),
      !std::is_trivially_destructible_v<std::decay_t<Fn>> || !std::is_trivially_destructible_v<T>};
}

/// For a task that reinitialize() may run again.
template <class V>
task_body<V> reusable(task_body<V> body) {
  return {std::move(body.call), false};
}

}  // namespace tine::compat::detail
