#include "stealing/hold.hpp"

#include <algorithm>
#include <utility>

#include "stealing/scheduler.hpp"

namespace tine::detail {
namespace {

constinit thread_local hold* innermost_hold = nullptr;

}  // namespace

hold::hold(scheduler& held, on_wait rule) noexcept
    : held_(held), rule_(rule), outer_(std::exchange(innermost_hold, this)) {
  held_.threads.begin_hold();
}

hold::~hold() {
  end();
  innermost_hold = outer_;
}

void hold::end() noexcept {
  if (!std::exchange(has_ended_, true)) {
    held_.threads.end_hold();
  }
}

bool hold::give_way(const scheduler& awaited) noexcept {
  for (hold* each = innermost_hold; each != nullptr; each = each->outer_) {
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

bool hold::is_on_a_registered_executor() noexcept {
  const hold* each = innermost_hold;
  while (each != nullptr && !each->held_.is_registered.load(std::memory_order_relaxed)) {
    each = each->outer_;
  }
  return each != nullptr;
}

phase hold::latest_phase_for(const scheduler& target) noexcept {
  const auto as_part_of = [&target](const scheduler& source) {
    if (&source == &target) {
      return phase::closed;
    }
    return source.is_registered.load(std::memory_order_relaxed) ? phase::draining : phase::open;
  };
  phase latest = this_worker != nullptr ? as_part_of(this_worker->owner) : phase::open;
  for (const hold* each = innermost_hold; each != nullptr; each = each->outer_) {
    latest = std::max(latest, as_part_of(each->held_));
  }
  return latest;
}

}  // namespace tine::detail
