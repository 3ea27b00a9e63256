#pragma once

// What post_after and post_every run, with its type erased.

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include <tine/detail/bound_call.hpp>

namespace tine::detail {

class timer_function {
 public:
  virtual ~timer_function() = default;
  virtual void invoke() = 0;
};

template <class Call>
class timer_function_of final : public timer_function {
 public:
  template <class... Parts>
  explicit timer_function_of(std::in_place_t tag, Parts&&... parts)
      : call_(tag, std::forward<Parts>(parts)...) {}

  void invoke() override { static_cast<void>(call_()); }

 private:
  Call call_;
};

template <class... Parts>
std::unique_ptr<timer_function> make_timer_function(Parts&&... parts) {
  return std::make_unique<timer_function_of<bound_call<std::decay_t<Parts>...>>>(
      std::in_place, std::forward<Parts>(parts)...);
}

/// Hands a bound_call's parts over as lvalues, so that they are still there for the next run.
struct invoke_as_lvalues {
  template <class... Parts>
  void operator()(Parts&&... parts) const {
    static_cast<void>(std::invoke(parts...));
  }
};

}  // namespace tine::detail
