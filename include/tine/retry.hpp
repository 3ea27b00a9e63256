#pragma once

/// @file
/// tine::retry, which repeats work until it succeeds.

#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include <tine/detail/awaitable_input.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/contest.hpp>
#include <tine/detail/outcome.hpp>
#include <tine/detail/retry_loop.hpp>
#include <tine/retry_policy.hpp>

namespace tine {
namespace detail {

/// Attempts that are futures, with their type erased.
class retried_work {
 public:
  virtual ~retried_work() = default;

  /// Starts one attempt, and keeps its value.
  virtual future<void> attempt() = 0;
};

TINE_API future<void> start_retrying(retry_policy policy, std::shared_ptr<retried_work> work);

template <class Fn>
class retried_work_of final : public retried_work {
  using input = std::invoke_result_t<Fn&>;

 public:
  using value_type = value_of_input<input>;

  explicit retried_work_of(Fn fn) : fn_(std::move(fn)) {}

  future<void> attempt() override {
    return hold_contest({}, std::tuple<input>(fn_()), [this](auto& futures, std::size_t /*only*/) {
      value.capture([&]() -> value_type { return std::get<0>(futures).get(); });
    });
  }

  outcome<value_type> value;

 private:
  Fn fn_;
};

template <class Input>
struct retry_by_input {
  template <class Start>
  static future<value_of_input<Input>> start(retry_policy policy, Start start_attempt) {
    using value = value_of_input<Input>;
    auto kept = std::make_shared<retried_work_of<Start>>(std::move(start_attempt));
    std::tuple<future<void>> tries(start_retrying(std::move(policy), kept));
    return hold_contest({}, std::move(tries),
                        [kept = std::move(kept)](auto& /*tries*/, std::size_t /*only*/) -> value {
                          return static_cast<value>(kept->value.take());
                        });
  }
};

#if defined(__cpp_impl_coroutine)
template <class T>
struct retry_by_input<tine::task<T>> {
  template <class Start>
  static future<T> start(retry_policy policy, Start start_attempt) {
    return start_retry_loop<T>(std::move(policy), std::move(start_attempt));
  }
};
#endif

}  // namespace detail

/// Calls `start` until the tine::task or the future that it returns succeeds, and returns a future
/// of that value, or of the last error.
///
/// `policy` says how often to try and how long to pause; a field that is out of range throws
/// std::invalid_argument. `start` is kept, and called on the caller's executor, or on `compute` if
/// the caller has none. An exception from it counts as a failed attempt. Cancelling the future
/// cancels the attempt or the pause, and no further attempt starts.
///
///   Row row = co_await tine::retry(policy, [&] { return fetch(id); });
template <class Start>
auto retry(retry_policy policy, Start start) {
  static_assert(detail::is_awaitable_input<std::invoke_result_t<Start&>>,
                "tine: the callable of retry must return a tine::task or a tine::future. Wrap a "
                "plain function in tine::submit.");
  return detail::retry_by_input<std::invoke_result_t<Start&>>::start(std::move(policy),
                                                                     std::move(start));
}

}  // namespace tine
