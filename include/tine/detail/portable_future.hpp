#pragma once

// A std::future for a call, on a standard library whose inside tine does not know. Only std::async
// can make a future that waits in its destructor, so a thread of std::async waits for the call.

#include <exception>
#include <future>
#include <memory>
#include <type_traits>
#include <utility>

#include <tine/detail/call.hpp>
#include <tine/detail/simulating.hpp>
#include <tine/detail/unwinding.hpp>

namespace tine::detail {

inline constexpr bool is_std_future_known = false;

/// See async_call.hpp.
template <class Result, class Owner>
class std_future_state {
 public:
  explicit std_future_state(Owner& owner) : owner_(owner) {}

  /// The waiting thread starts first, so that a call is never accepted and then refused.
  std::future<Result> start(destination target, std::launch /*policy*/) {
    std::unique_ptr<Owner, last_future> owner(&owner_);
    std::future<Result> only =
        std::async(is_simulating() ? std::launch::deferred : std::launch::async,
                   [owner = std::move(owner), ended = promise_.get_future()]() mutable -> Result {
                     if (is_simulating()) {
                       complete(*owner);
                     }
                     return ended.get();
                   });
    TINE_TRY { launch_for_silent_waits(target, std::launch::async, owner_); }
    TINE_CATCH_ALL {
      const std::promise<Result> broken = std::move(promise_);  // Lets that thread go.
      TINE_RETHROW;
    }
    return only;
  }

  template <class Fn>
  void keep_result_of(Fn& fn) {
    if constexpr (std::is_void_v<Result>) {
      fn();
      promise_.set_value();
    } else {
      promise_.set_value(fn());
    }
  }

  void keep_error(std::exception_ptr error) noexcept { promise_.set_exception(std::move(error)); }
  void publish() noexcept {}

 private:
  struct last_future {
    void operator()(Owner* owner) const noexcept { owner->drop_last_future(); }
  };

  Owner& owner_;
  std::promise<Result> promise_;
};

}  // namespace tine::detail
