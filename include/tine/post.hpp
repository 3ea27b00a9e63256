#pragma once

#include <exception>
#include <utility>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/bound_call.hpp>
#include <tine/detail/misuse.hpp>
#include <tine/detail/outcome.hpp>
#include <tine/detail/task.hpp>
#include <tine/detail/unwinding.hpp>
#include <tine/errors.hpp>
#include <tine/registry.hpp>

namespace tine {
namespace detail {

template <class Call>
class posted_task final : public task, public pooled<posted_task<Call>> {
 public:
  template <class... Parts>
  explicit posted_task(std::in_place_t tag, Parts&&... parts)
      : task(task_kind::posted, block_kind_of<posted_task>) {
    call_.construct(tag, std::forward<Parts>(parts)...);
  }

  void run_scheduled() override {
    const scope_exit destroy([this] { call_.destroy(); });
    TINE_TRY { static_cast<void>(call_.get()()); }
    TINE_CATCH_ALL { report_caught_exception(); }
  }

  /// There is a reason only if the task had been accepted, and its executor then refused it.
  void cancel(std::exception_ptr reason) noexcept override {
    call_.destroy();
    if (reason != nullptr) {
      report_lost_exception(reason);
    }
  }

 private:
  manual_lifetime<Call> call_;
};

}  // namespace detail

/// Queues `fn(args...)` on `target`, a tag, an executor or a queue, with no way to wait for it.
///
/// It copies and refuses as tine::submit does. A result is dropped, and an exception goes to the
/// exception handler.
template <class Target, class Fn, class... Args, class = detail::if_target<Target>,
          class = detail::call_result<Fn, Args...>>
void post(Target&& target, Fn&& fn, Args&&... args) {
  detail::check_kept<Fn, Args...>();
  if constexpr (detail::can_keep<Fn, Args...>) {
    const detail::destination chosen = detail::resolve(target);
    chosen.post(new detail::posted_task<detail::bound_call_for<Fn, Args...>>(
        std::in_place, std::forward<Fn>(fn), std::forward<Args>(args)...));
  }
}

/// Queues `fn(args...)` on `compute`.
template <class Fn, class... Args, class = detail::call_result<Fn, Args...>>
void post(Fn&& fn, Args&&... args) {
  tine::post(compute, std::forward<Fn>(fn), std::forward<Args>(args)...);
}

/// Says what is wrong with a call that fits no other overload.
template <class Later = void>
void post(TINE_ANY_OTHER_CALL) {
  detail::explain_task_call<Later>();
}

}  // namespace tine
