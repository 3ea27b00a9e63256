#include "scheduler/keep_alive_guard.hpp"

#include <algorithm>
#include <utility>

#include "scheduler/scheduler.hpp"
#include "sync/stack_state.hpp"

namespace tine::detail {

keep_alive_guard::keep_alive_guard(scheduler& held, on_wait rule) noexcept
    : held_(held), rule_(rule), outer_(std::exchange(this_stack.innermost_guard, this)) {
  held_.threads.lifecycle.begin_keep_alive();
}

keep_alive_guard::keep_alive_guard(scheduler& held, group_owner delay) noexcept
    : held_(held),
      rule_(on_wait::ends),
      outer_(std::exchange(this_stack.innermost_guard, this)),
      delay_(std::move(delay)) {}

keep_alive_guard::~keep_alive_guard() {
  if (delay_ == nullptr) {
    end();
  }
  this_stack.innermost_guard = outer_;
}

void keep_alive_guard::end() noexcept {
  if (std::exchange(has_ended_, true)) {
    return;
  }
  if (delay_ != nullptr) {
    delay_ = held_.shared_from_this();
  } else {
    held_.threads.lifecycle.end_keep_alive();
  }
}

bool keep_alive_guard::give_way(const scheduler& awaited) noexcept {
  for (keep_alive_guard* each = this_stack.innermost_guard; each != nullptr; each = each->outer_) {
    if (&each->held_ != &awaited) {
      continue;
    }
    if (each->rule_ == on_wait::stays) {
      return false;
    }
    each->end();
  }
  return true;
}

bool keep_alive_guard::is_on_a_registered_executor() noexcept {
  const keep_alive_guard* each = this_stack.innermost_guard;
  while (each != nullptr && !each->held_.is_registered.load(std::memory_order_relaxed)) {
    each = each->outer_;
  }
  return each != nullptr;
}

phase keep_alive_guard::latest_phase_for(const scheduler& target) noexcept {
  const auto as_part_of = [&target](const scheduler& source) {
    if (&source == &target) {
      return phase::closed;
    }
    return source.is_registered.load(std::memory_order_relaxed) ? phase::draining : phase::open;
  };
  phase latest = this_worker != nullptr ? as_part_of(this_worker->scheduler) : phase::open;
  for (const keep_alive_guard* each = this_stack.innermost_guard; each != nullptr;
       each = each->outer_) {
    latest = std::max(latest, as_part_of(each->held_));
  }
  return latest;
}

bool keep_alive_guard::may_submit_to(const scheduler& target) noexcept {
  const phase reached = target.threads.lifecycle.current_phase();
  return TINE_LIKELY(reached == phase::open) || reached <= latest_phase_for(target);
}

}  // namespace tine::detail
