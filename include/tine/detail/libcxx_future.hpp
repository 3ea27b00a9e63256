#pragma once

// All that tine knows about the inside of libc++: how to make a std::future around a shared state
// of its own. A wait on that state sleeps on a condition variable and tells nobody, so the monitor
// has to notice it.

#include <exception>
#include <future>
#include <memory>
#include <mutex>
#include <new>
#include <type_traits>
#include <utility>

#include <tine/detail/call.hpp>
#include <tine/detail/simulating.hpp>
#include <tine/detail/unwinding.hpp>

namespace tine::detail {
struct future_key;
}  // namespace tine::detail

/// std::future befriends every promise, so this one may use its private constructor.
template <>
class std::promise<tine::detail::future_key> {
 public:
  template <class T, class State>
  static std::future<T> wrap(State* state) {
    return std::future<T>(state);
  }
};

namespace tine::detail {

inline constexpr bool is_std_future_known = true;

template <class Result>
using std_state =
    std::conditional_t<std::is_void_v<Result>, std::__assoc_sub_state, std::__assoc_state<Result>>;

/// See async_call.hpp.
template <class Result, class Owner>
class std_future_state : std_state<Result> {
 public:
  explicit std_future_state(Owner& owner) noexcept : owner_(owner) {}
  std_future_state(const std_future_state&) = delete;
  std_future_state& operator=(const std_future_state&) = delete;

  ~std_future_state() override {
    if constexpr (std::is_object_v<Result>) {
      if (has_result_) {
        std::launder(reinterpret_cast<Result*>(&this->__value_))->~Result();
      }
    }
  }

  std::future<Result> start(destination target, std::launch policy) {
    std::future<Result> only =
        std::promise<future_key>::wrap<Result>(static_cast<std_state<Result>*>(this));
    this->__release_shared();  // A state is born with one owner.
    if (!launch_for_silent_waits(target, policy, owner_)) {
      divert_next_wait();
    }
    return only;
  }

  template <class Fn>
  void keep_result_of(Fn& fn) {
    if constexpr (std::is_void_v<Result>) {
      fn();
    } else if constexpr (std::is_reference_v<Result>) {
      this->__value_ = std::addressof(fn());
    } else {
      ::new (static_cast<void*>(&this->__value_)) Result(fn());
    }
    has_result_ = true;
  }

  /// A waiter reads it only after publish().
  void keep_error(std::exception_ptr error) noexcept { this->__exception_ = std::move(error); }

  void publish() noexcept {
    {
      const std::lock_guard lock(this->__mut_);
      this->__state_ = (this->__state_ & ~deferred_flag) | ready_flag;
    }
    this->__cv_.notify_all();  // The state lives until the call has ended.
  }

 private:
  static constexpr unsigned ready_flag = std::__assoc_sub_state::ready;
  static constexpr unsigned deferred_flag = std::__assoc_sub_state::deferred;

  /// An untimed wait on a deferred state clears that flag and calls __execute().
  void divert_next_wait() {
    const std::lock_guard lock(this->__mut_);
    this->__state_ |= this->__is_ready() ? 0 : deferred_flag;
  }

  void __execute() override {
    if (is_simulating()) {
      divert_next_wait();  // Any waiter that slept would stop the simulation.
    }
    complete(owner_);
  }

  void __on_zero_shared() noexcept override { owner_.drop_last_future(); }

  Owner& owner_;
  bool has_result_ = false;
};

}  // namespace tine::detail
