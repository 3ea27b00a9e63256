#include "monitor/replacement_rule.hpp"

#include <algorithm>
#include <utility>

namespace tine::detail {

replacement_rule::replacement_rule(int parallelism) noexcept
    : limit_(std::max(first_limit, static_cast<std::size_t>(parallelism))) {}

void replacement_rule::review(const load_observation& seen) noexcept {
  if (seen.has_task_ended) {
    stalled_for_ = {};
    stall_patience_ = patience_with_full_cpus;
    last_grant_ = 0;
  } else if (seen.was_limit_binding) {
    stalled_for_ += seen.elapsed;
  }
  if (seen.cpus - seen.busy_cpus < std::min(0.5, seen.cpus / 4.0)) {
    binding_for_ = {};
    review_with_full_cpus(seen);
    return;
  }
  const std::size_t usual = std::max(usual_limit, 2 * static_cast<std::size_t>(seen.parallelism));
  const bool was_binding = seen.was_limit_binding && limit_ >= usual;
  limit_ = std::max(limit_, usual);
  binding_for_ = was_binding ? binding_for_ + seen.elapsed : std::chrono::nanoseconds();
  if (binding_for_ < patience) {
    return;
  }
  binding_for_ = {};
  // As many as should keep four fifths of the pool's CPUs busy.
  const double wanted_cpus = 0.8 * std::min(seen.cpus, seen.parallelism);
  const double factor = stalled_for_ >= patience || growth * seen.busy_cpus < wanted_cpus
                            ? growth
                            : wanted_cpus / seen.busy_cpus;
  limit_ = std::max(limit_, static_cast<std::size_t>(factor * static_cast<double>(seen.replaced)));
}

/// Only a stall calls for a replacement now. If the last ones brought the process more threads,
/// then the tasks are slow and not stuck.
void replacement_rule::review_with_full_cpus(const load_observation& seen) noexcept {
  limit_ = 0;
  if (stalled_for_ < stall_patience_) {
    return;
  }
  stalled_for_ = {};
  const bool brought_threads = last_grant_ > 0 && seen.other_threads > other_threads_at_grant_;
  other_threads_at_grant_ = seen.other_threads;
  if (brought_threads) {
    stall_patience_ *= growth * growth;
    last_grant_ = 0;
    return;
  }
  last_grant_ = std::clamp<std::size_t>(growth * last_grant_, 1, growth * (seen.replaced + 1));
  limit_ = seen.replaced + last_grant_;
}

}  // namespace tine::detail
