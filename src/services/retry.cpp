#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <memory>
#include <random>
#include <stdexcept>
#include <utility>

#include <tine/detail/simulating.hpp>
#include <tine/retry.hpp>

#include "diagnostics/log.hpp"
#include "text/formatted.hpp"

namespace tine::detail {
namespace {

/// From 0 to 1. The clock tells apart the callers, in this process or another, that failed
/// together.
double random_share() {
  const std::uint64_t noise =
      is_simulating() ? draw_below(SIZE_MAX)
                      : static_cast<std::uint64_t>(clock::now().time_since_epoch().count());
  std::seed_seq seed{noise, noise >> 32};
  std::minstd_rand generator(seed);
  return std::uniform_real_distribution<double>()(generator);
}

}  // namespace

void check_retry_policy(const retry_policy& policy) {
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

std::chrono::nanoseconds pause_after(const retry_policy& policy, int failures) {
  using exact_delay = std::chrono::duration<double, std::nano>;
  if (policy.first_delay.count() == 0) {
    return {};  // The growth may be infinite, and must not be multiplied by it.
  }
  const exact_delay full = std::min<exact_delay>(
      policy.first_delay * std::pow(policy.multiplier, failures - 1), policy.max_delay);
  return clamp_timeout(full * (1 - policy.jitter * random_share()));
}

future<void> start_retrying(retry_policy policy, std::shared_ptr<retried_work> work) {
  return start_retry_loop<void>(std::move(policy),
                                [kept = std::move(work)] { return kept->attempt(); });
}

}  // namespace tine::detail
