#pragma once

#include <exception>
#include <future>
#include <optional>
#include <utility>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/call.hpp>
#include <tine/detail/running_task.hpp>
#include <tine/detail/unwinding.hpp>

// Each of these defines std_future_state<Result, Owner>, which has:
//
//   future start(target, policy)   launches the owner, and returns the call's only future
//   void keep_result_of(fn)        calls `fn`, and keeps what it returns
//   void keep_error(error)
//   void publish()                 makes the future ready
//
// It calls Owner::drop_last_future() once, even if start() throws. The first two are for the
// releases whose <future> has been read.
#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE >= 8 && _GLIBCXX_RELEASE <= 16
#include <tine/detail/libstdcxx_future.hpp>
#elif defined(_LIBCPP_VERSION) && _LIBCPP_VERSION >= 180000 && _LIBCPP_VERSION < 230000
#include <tine/detail/libcxx_future.hpp>
#else
#include <tine/detail/portable_future.hpp>
#endif

namespace tine::detail {

/// A call, its result and its std::future's shared state, in one block.
///
/// Only futures own the shared state. If the worker shared it, dropping the last future would not
/// wait. So that last future awaits the worker's final touch, and then destroys the callable and
/// the result, on its own thread, as it would after std::async. If the call itself drops the last
/// future, it does that as it ends.
template <class Call>
class async_call final : public call, public pooled<async_call<Call>> {
 public:
  using result_type = typename Call::result_type;

  template <class... Parts>
  static std::future<result_type> start(destination target, std::launch policy, Parts&&... parts) {
    auto* made = new async_call(target ? task_kind::tagged_call : task_kind::untagged_call,
                                std::forward<Parts>(parts)...);
    return made->shared_->start(target, policy);
  }

  void run_scheduled() override {
    const running_task running(*this);
    const scope_exit end(
        [this] { has_dropped_last_future_ ? shared_.reset() : shared_->publish(); });
    TINE_TRY { shared_->keep_result_of(shared_->bound); }
    TINE_CATCH_ALL {
      shared_->keep_error(caught_exception());
      rethrow_if_thread_is_ending();
    }
  }

  void cancel(std::exception_ptr reason) noexcept override {
    shared_->keep_error(std::move(reason));
    shared_->publish();
  }

  [[nodiscard]] bool is_running_here() const noexcept {
    return !state.is_done() && is_running_on_this_thread(*this);
  }

  void drop_last_future() noexcept {
    if (is_running_here()) {
      has_dropped_last_future_ = true;
    } else if (launched_as != launch_state::launched || await_launched(*this)) {
      shared_.reset();
    } else {
      return;  // A thread of the parent may have been half-way through the callable.
    }
    release();
  }

 private:
  struct shared_state final : std_future_state<result_type, async_call> {
    template <class... Parts>
    explicit shared_state(async_call& owner, Parts&&... parts)
        : std_future_state<result_type, async_call>(owner),
          bound(std::in_place, std::forward<Parts>(parts)...) {}

    Call bound;
  };

  template <class... Parts>
  explicit async_call(task_kind made_as, Parts&&... parts)
      : call(made_as, block_kind_of<async_call>),
        shared_(std::in_place, *this, std::forward<Parts>(parts)...) {}

  bool has_dropped_last_future_ = false;  // Only the thread that runs the call touches this.
  std::optional<shared_state> shared_;
};

}  // namespace tine::detail
