#pragma once

/// @file
/// tine::post, which starts a task that nobody waits for.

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

/// Queues `fn(args...)` to run on `target`, with no way to wait for it.
///
/// `target` is a tag, an executor or a task_queue. `fn` and `args` are copied or moved on the
/// calling thread, as by std::async; pass a reference with std::ref. A result is dropped, and an
/// exception goes to the exception handler (see set_exception_handler).
///
/// Throws rejected_execution if the executor has shut down, is full or was inherited through
/// `fork()`, std::system_error if it has no thread and cannot start one, and std::invalid_argument
/// for an unknown tag or a bad `TINE_` variable. With a full queue, executor_options::when_full can
/// make the caller wait for room, or run `fn` itself.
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

/// Queues `fn(args...)` to run on `compute`, with no way to wait for it.
///
/// `fn` and `args` are copied or moved on the calling thread, as by std::async; pass a reference
/// with std::ref. A result is dropped, and an exception goes to the exception handler (see
/// set_exception_handler).
///
/// Throws rejected_execution if the executor has shut down, is full or was inherited through
/// `fork()`, std::system_error if it has no thread and cannot start one, and std::invalid_argument
/// for an unknown tag or a bad `TINE_` variable. With a full queue, executor_options::when_full can
/// make the caller wait for room, or run `fn` itself.
template <class Fn, class... Args, class = detail::call_result<Fn, Args...>>
void post(Fn&& fn, Args&&... args) {
  tine::post(compute, std::forward<Fn>(fn), std::forward<Args>(args)...);
}

/// @private
/// Not for calling. It catches a call that fits no other overload, so that the compiler prints one
/// message that says what to change.
template <class Later = void>
void post(TINE_ANY_OTHER_CALL) {
  detail::explain_task_call<Later>();
}

}  // namespace tine
