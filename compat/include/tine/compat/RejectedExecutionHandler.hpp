#pragma once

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

/// What a ThreadPoolExecutor does with a task that it cannot take. That class has the four usual
/// ones, and a lambda with the arguments of rejectedExecution() converts to a Ref of one.
class TINE_API RejectedExecutionHandler : public Object {
 public:
  static Ref<RejectedExecutionHandler> of(
      std::function<void(Runnable, ThreadPoolExecutor&)> rejectedExecution);

  virtual void rejectedExecution(Runnable task, ThreadPoolExecutor& executor) = 0;
};

template <class Fn, class>
Ref<RejectedExecutionHandler> detail::ref_conversion<RejectedExecutionHandler>::from(
    Fn rejectedExecution) {
  return RejectedExecutionHandler::of(std::move(rejectedExecution));
}

}  // namespace tine::compat
