#pragma once

// All that tine knows about the inside of libstdc++: how to make a std::future around a shared
// state of its own. A promise's future would not wait in its destructor, and a deferred one would
// never become ready for a caller that polls.

#include <atomic>
#include <exception>
#include <future>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/call.hpp>
#include <tine/detail/running_task.hpp>
#include <tine/detail/unwinding.hpp>

namespace tine::detail {
struct future_key;
using std_state = std::__future_base::_State_base;
}  // namespace tine::detail

/// std::future befriends every packaged_task, so this one may use its private constructor.
template <>
class std::packaged_task<tine::detail::future_key> {
 public:
  template <class T>
  static std::future<T> wrap(const std::shared_ptr<tine::detail::std_state>& state) {
    return std::future<T>(state);
  }
};

/// A member of the shared state may set its result directly. The public way goes through
/// call_once, which makes a system call, to guard against a second setter that cannot exist here.
template <>
struct std::__future_base::_State_base::_Setter<tine::detail::future_key,
                                                tine::detail::future_key> {
  static void publish(tine::detail::std_state& state, _Result_base& result) noexcept {
    state._M_result.reset(&result);
    // Release: pairs with the acquire in each of the state's waiting functions.
    state._M_status._M_store_notify_all(_Status::__ready, std::memory_order_release);
  }
};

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
    const std::shared_ptr<std_state> state(&*made->shared_, last_future{made},
                                           block_allocator<std_state>{});
    launch(target, policy, *made);
    return std::packaged_task<future_key>::wrap<result_type>(state);
  }

  void run_scheduled() override {
    const running_task running(*this);
    const scope_exit end(
        [this] { has_dropped_last_future_ ? shared_.reset() : shared_->publish(); });
    TINE_TRY {
      if constexpr (std::is_void_v<result_type>) {
        shared_->bound();
      } else {
        shared_->result._M_set(shared_->bound());
      }
    }
    TINE_CATCH_ALL {
      shared_->result._M_error = caught_exception();
      rethrow_if_thread_is_ending();
    }
  }

  void cancel(std::exception_ptr reason) noexcept override {
    shared_->result._M_error = std::move(reason);
    shared_->publish();
  }

 private:
  static bool is_inside(const call& work) noexcept {
    return !work.state.is_done() && is_running_on_this_thread(work);
  }

  struct embedded_result final : std::__future_base::_Result<result_type> {
    void _M_destroy() override {}
  };

  // A base before std_state, so that the result outlives the state's pointer to it.
  struct result_holder {
    embedded_result result;
  };

  struct shared_state final : result_holder, std_state {
    template <class... Parts>
    explicit shared_state(call& of, Parts&&... parts)
        : work(of), bound(std::in_place, std::forward<Parts>(parts)...) {}

    void publish() noexcept { _Setter<future_key, future_key>::publish(*this, this->result); }
    void _M_complete_async() override {
      if (is_inside(work)) {
        throw_waiting_for_itself("a wait on a std::future");
      }
      complete(work);
    }
    [[nodiscard]] bool _M_is_deferred_future() const override {
      expect_timed_wait(work);  // This is all that a timed wait asks the state before it sleeps.
      return work.launched_as == launch_state::deferred;
    }

    call& work;
    Call bound;
  };

  struct last_future {
    void operator()(std_state* /*state*/) const noexcept {
      if (is_inside(*made)) {
        made->has_dropped_last_future_ = true;
      } else if (made->launched_as != launch_state::launched || await_launched(*made)) {
        made->shared_.reset();
      } else {
        return;  // A thread of the parent may have been half-way through the callable.
      }
      made->release();
    }
    async_call* made;
  };

  template <class... Parts>
  explicit async_call(task_kind made_as, Parts&&... parts)
      : call(made_as, block_kind_of<async_call>),
        shared_(std::in_place, *this, std::forward<Parts>(parts)...) {}

  bool has_dropped_last_future_ = false;  // Only the thread that runs the call touches this.
  std::optional<shared_state> shared_;
};

}  // namespace tine::detail
