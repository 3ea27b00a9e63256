#pragma once

// All that tine knows about the inside of libstdc++: how to make a std::future around a shared
// state of its own. A promise's future would not wait in its destructor, and a deferred one would
// never become ready for a caller that polls.

#include <atomic>
#include <exception>
#include <future>
#include <memory>
#include <type_traits>
#include <utility>

#include <tine/detail/block_pool.hpp>
#include <tine/detail/call.hpp>
#include <tine/detail/running_task.hpp>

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

inline constexpr bool is_std_future_known = true;

/// A base before std_state, so that the result outlives the state's pointer to it.
template <class Result>
struct result_holder {
  struct embedded_result final : std::__future_base::_Result<Result> {
    void _M_destroy() override {}
  };

  embedded_result result;
};

/// See async_call.hpp.
template <class Result, class Owner>
class std_future_state : result_holder<Result>, std_state {
 public:
  explicit std_future_state(Owner& owner) noexcept : owner_(owner) {}

  std::future<Result> start(destination target, std::launch policy) {
    const std::shared_ptr<std_state> state(static_cast<std_state*>(this), last_future{&owner_},
                                           block_allocator<std_state>{});
    launch(target, policy, owner_);
    return std::packaged_task<future_key>::wrap<Result>(state);
  }

  template <class Fn>
  void keep_result_of(Fn& fn) {
    if constexpr (std::is_void_v<Result>) {
      fn();
    } else {
      this->result._M_set(fn());
    }
  }

  void keep_error(std::exception_ptr error) noexcept { this->result._M_error = std::move(error); }
  void publish() noexcept { _Setter<future_key, future_key>::publish(*this, this->result); }

 private:
  struct last_future {
    void operator()(std_state* /*state*/) const noexcept { owner->drop_last_future(); }
    Owner* owner;
  };

  void _M_complete_async() override {
    if (owner_.is_running_here()) {
      throw_waiting_for_itself("a wait on a std::future");
    }
    complete(owner_);
  }

  [[nodiscard]] bool _M_is_deferred_future() const override {
    expect_timed_wait(owner_);  // This is all that a timed wait asks the state before it sleeps.
    return owner_.launched_as == call::launch_state::deferred;
  }

  Owner& owner_;
};

}  // namespace tine::detail
