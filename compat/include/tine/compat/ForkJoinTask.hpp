// ForkJoinTask<>, in detail/task_base.hpp, has the members that ignore the type of the result.
// ForkJoinTask<V>, in detail/typed_task.hpp, has the rest.

#pragma once

/// @file
/// tine::compat::ForkJoinTask, the base of the tasks that a ForkJoinPool runs.

#include <utility>

#include <tine/compat/detail/adapter.hpp>
#include <tine/compat/detail/task_base.hpp>
#include <tine/compat/detail/typed_task.hpp>

namespace tine::compat {

template <class Fn>
Ref<RunnableFuture<detail::result_of<Fn>>> ForkJoinTask<>::adapt(Fn&& callable) {
  return detail::make_adapter(detail::adapter_kind::plain,
                              detail::reusable(detail::body_of(std::forward<Fn>(callable))));
}

template <class Fn, class T>
Ref<RunnableFuture<T>> ForkJoinTask<>::adapt(Fn&& runnable, T result) {
  return detail::make_adapter(
      detail::adapter_kind::plain,
      detail::reusable(detail::body_of(std::forward<Fn>(runnable), std::move(result))));
}

template <class Fn>
Ref<RunnableFuture<detail::result_of<Fn>>> ForkJoinTask<>::adaptInterruptible(Fn&& callable) {
  return detail::make_adapter(detail::adapter_kind::interruptible,
                              detail::reusable(detail::body_of(std::forward<Fn>(callable))));
}

template <class Fn, class T>
Ref<RunnableFuture<T>> ForkJoinTask<>::adaptInterruptible(Fn&& runnable, T result) {
  return detail::make_adapter(
      detail::adapter_kind::interruptible,
      detail::reusable(detail::body_of(std::forward<Fn>(runnable), std::move(result))));
}

}  // namespace tine::compat
