#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <random>
#include <stdexcept>
#include <utility>

#include <tine/coroutine.hpp>
#include <tine/retry.hpp>
#include <tine/sleep.hpp>

#include "diagnostics/log.hpp"
#include "text/formatted.hpp"

namespace tine::detail {
namespace {

using exact_delay = std::chrono::duration<double, std::nano>;

void check(const retry_policy& policy) {
  const auto require = [](bool holds, const char* field, const auto& value, const char* rule) {
    if (!holds) {
      throw std::invalid_argument(
          formatted("tine: retry_policy::%s is %s, but must %s", field, value(), rule));
    }
  };
  const auto require_delay = [&](const char* field, std::chrono::nanoseconds delay) {
    require(
        delay.count() >= 0, field, [&] { return with_unit(delay); }, "not be negative");
  };
  const auto shown = [](double number) { return [number] { return formatted("%g", number); }; };
  require(policy.attempts >= 1, "attempts", shown(policy.attempts), "be at least 1");
  require_delay("first_delay", policy.first_delay);
  require_delay("max_delay", policy.max_delay);
  require(policy.multiplier >= 1, "multiplier", shown(policy.multiplier), "be at least 1");
  require(policy.jitter >= 0 && policy.jitter <= 1, "jitter", shown(policy.jitter),
          "be from 0 to 1");
}

/// From 0 to 1. The clock tells apart the callers, in this process or another, that failed
/// together.
double random_share() {
  const auto now = static_cast<std::uint64_t>(clock::now().time_since_epoch().count());
  std::seed_seq seed{now, now >> 32};
  std::minstd_rand generator(seed);
  return std::uniform_real_distribution<double>()(generator);
}

tine::task<void> keep_trying(retry_policy policy, std::shared_ptr<retried_work> work) {
  exact_delay pause = std::min(policy.first_delay, policy.max_delay);
  for (int attempt = 1;; ++attempt) {
    std::exception_ptr error;
    try {
      co_await work->attempt();
      co_return;
    } catch (...) {
      rethrow_if_thread_is_ending();
      error = std::current_exception();
    }
    const cancel_token token = co_await this_cancel_token;
    if (attempt == policy.attempts || token.is_cancelled() ||
        (policy.should_retry && !policy.should_retry(error))) {
      std::rethrow_exception(std::move(error));
    }
    if (pause.count() == 0) {
      continue;
    }
    co_await tine::sleep_for(policy.jitter > 0 ? pause * (1 - policy.jitter * random_share())
                                               : pause);
    pause = std::min<exact_delay>(pause * policy.multiplier, policy.max_delay);
  }
}

}  // namespace

future<void> start_retrying(retry_policy policy, std::shared_ptr<retried_work> work) {
  check(policy);
  tine::task<void> tries = keep_trying(std::move(policy), std::move(work));
  future<void> ended = coroutine_promise<void>::prepare_child(tries);
  coroutine_promise<void>::start_child(tries);
  return ended;
}

}  // namespace tine::detail
