#pragma once

// The overloads of tine::async.

#include <future>
#include <utility>

#include <tine/detail/async_call.hpp>
#include <tine/detail/bound_call.hpp>
#include <tine/detail/call.hpp>
#include <tine/detail/misuse.hpp>
#include <tine/registry.hpp>

namespace tine::detail {

struct fresh_thread_t {
  explicit fresh_thread_t() = default;
};

class async_function {
  template <class Fn, class... Args>
  using future_of = std::future<call_result<Fn, Args...>>;

 public:
  template <class Fn, class... Args>
  [[nodiscard]] future_of<Fn, Args...> operator()(Fn&& fn, Args&&... args) const {
    return start({}, std::launch::async | std::launch::deferred, std::forward<Fn>(fn),
                 std::forward<Args>(args)...);
  }

  template <class Fn, class... Args>
  [[nodiscard]] future_of<Fn, Args...> operator()(std::launch policy, Fn&& fn,
                                                  Args&&... args) const {
    return start({}, policy, std::forward<Fn>(fn), std::forward<Args>(args)...);
  }

  template <class Target, class Fn, class... Args, class = if_target<Target>>
  [[nodiscard]] future_of<Fn, Args...> operator()(Target&& target, Fn&& fn, Args&&... args) const {
    return start(resolve(target), std::launch::async, std::forward<Fn>(fn),
                 std::forward<Args>(args)...);
  }

  template <class Target, class Fn, class... Args, class = if_target<Target>>
  [[nodiscard]] future_of<Fn, Args...> operator()(Target&& target, std::launch policy, Fn&& fn,
                                                  Args&&... args) const {
    return start(resolve(target), policy, std::forward<Fn>(fn), std::forward<Args>(args)...);
  }

  template <class Fn, class... Args>
  [[nodiscard]] future_of<Fn, Args...> operator()(fresh_thread_t where, Fn&& fn,
                                                  Args&&... args) const {
    return (*this)(where, std::launch::async, std::forward<Fn>(fn), std::forward<Args>(args)...);
  }

  template <class Fn, class... Args>
  [[nodiscard]] future_of<Fn, Args...> operator()(fresh_thread_t /*where*/, std::launch policy,
                                                  Fn&& fn, Args&&... args) const {
    check_kept<Fn, Args...>();
    if constexpr (can_keep<Fn, Args...>) {
      return std::async(policy, invoke_in_context{}, std::forward<Fn>(fn),
                        std::forward<Args>(args)...);
    } else {
      return {};
    }
  }

  /// Says what is wrong with a call that fits no other overload.
  template <class Later = void>
  any_result operator()(TINE_ANY_OTHER_CALL) const {
    explain_task_call<Later>();
    return {};
  }

 private:
  template <class Fn, class... Args>
  static future_of<Fn, Args...> start(destination target, std::launch policy, Fn&& fn,
                                      Args&&... args) {
    check_kept<Fn, Args...>();
    if constexpr (can_keep<Fn, Args...>) {
      if ((policy & std::launch::async) == std::launch::async &&
          (target || (is_std_future_known && !untagged_calls_use_std()))) {
        return async_call<bound_call_for<Fn, Args...>>::start(target, policy, std::forward<Fn>(fn),
                                                              std::forward<Args>(args)...);
      }
      return std::async(policy, invoke_in_context{}, std::forward<Fn>(fn),
                        std::forward<Args>(args)...);
    } else {
      return {};
    }
  }
};

}  // namespace tine::detail
