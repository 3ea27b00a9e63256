#pragma once

#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include <tine/detail/awaitable_input.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/contest.hpp>
#include <tine/detail/outcome.hpp>

namespace tine {

/// How often tine::retry tries, how long it pauses in between, and after which errors.
struct retry_policy {
  /// The most tries, the first included. At least 1.
  int attempts = 3;

  /// The pause after the first failure. Not negative.
  std::chrono::nanoseconds first_delay = std::chrono::milliseconds(100);

  /// What each pause is multiplied by to give the next. At least 1.
  double multiplier = 2;

  /// No pause is longer than this. Not negative.
  std::chrono::nanoseconds max_delay = std::chrono::seconds(10);

  /// Each pause is cut by a random share of up to this, so that callers that failed together do not
  /// come back together. From 0 to 1.
  double jitter = 0.5;

  /// Whether an error is worth another try. If it is empty, every error is. An exception from it
  /// becomes the result.
  std::function<bool(const std::exception_ptr&)> should_retry = nullptr;
};

namespace detail {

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

}  // namespace detail

/// Calls `start` until the task or future that it returns succeeds, and gives a future of that
/// value, or of the last error. Throws std::invalid_argument if the policy has a bad field.
///
/// `start` is kept, and called on the caller's executor or else on `compute`. An exception from it
/// is a failed attempt. Cancelling the future cancels the attempt or the pause, and ends the tries.
///
///   Row row = co_await tine::retry(policy, [&] { return fetch(id); });
template <class Start>
auto retry(retry_policy policy, Start start) {
  static_assert(detail::is_awaitable_input<std::invoke_result_t<Start&>>,
                "tine: the callable of retry must return a tine::task or a tine::future. Wrap a "
                "plain function in tine::submit.");
  using work = detail::retried_work_of<Start>;
  using value = typename work::value_type;
  auto kept = std::make_shared<work>(std::move(start));
  std::tuple<future<void>> tries(detail::start_retrying(std::move(policy), kept));
  return detail::hold_contest(
      {}, std::move(tries),
      [kept = std::move(kept)](auto& /*tries*/, std::size_t /*only*/) -> value {
        return static_cast<value>(kept->value.take());
      });
}

}  // namespace tine
