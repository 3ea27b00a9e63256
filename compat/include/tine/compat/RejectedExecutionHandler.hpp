#pragma once

/// @file
/// tine::compat::RejectedExecutionHandler, what a ThreadPoolExecutor does with a task that it
/// cannot accept.

#include <functional>
#include <type_traits>
#include <utility>

#include <tine/compat/Future.hpp>

namespace tine::compat {

class RejectedExecutionHandler;
class ThreadPoolExecutor;

namespace detail {

template <>
struct ref_conversion<RejectedExecutionHandler> {
  template <class Fn,
            class = std::enable_if_t<std::is_invocable_v<Fn&, Runnable, ThreadPoolExecutor&>>>
  static Ref<RejectedExecutionHandler> from(Fn rejectedExecution);
};

}  // namespace detail

/// Decides what a ThreadPoolExecutor does with a task that it cannot take. ThreadPoolExecutor has
/// the four usual policies as nested classes, and a lambda with the parameters of
/// rejectedExecution() converts to a Ref of a handler.
class TINE_API RejectedExecutionHandler : public Object {
 public:
  /// Returns a handler that calls the lambda `rejectedExecution`, or null if that function is
  /// empty.
  static Ref<RejectedExecutionHandler> of(
      std::function<void(Runnable, ThreadPoolExecutor&)> rejectedExecution);

  /// Override it to deal with a `task` that `executor` has refused because it is full or shut down.
  /// It runs on the submitting thread, and an exception from it reaches the submitter.
  virtual void rejectedExecution(Runnable task, ThreadPoolExecutor& executor) = 0;
};

template <class Fn, class>
Ref<RejectedExecutionHandler> detail::ref_conversion<RejectedExecutionHandler>::from(
    Fn rejectedExecution) {
  return RejectedExecutionHandler::of(std::move(rejectedExecution));
}

}  // namespace tine::compat
