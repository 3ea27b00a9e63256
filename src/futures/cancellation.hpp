#pragma once

#include <memory>
#include <span>
#include <utility>

#include <absl/container/inlined_vector.h>

#include <tine/cancel_token.hpp>
#include <tine/detail/future_state.hpp>

#include "core/task_ref.hpp"
#include "io/timers.hpp"

namespace tine::detail {

/// References that keep only the memory of futures' states, and give no right to their results.
using future_refs = absl::InlinedVector<task_ref, 1>;

/// What cancelling a future must reach, besides the future itself. Most futures have no plan.
struct cancel_plan : pooled<cancel_plan> {
  explicit cancel_plan(cancel_token of_task = {}) noexcept : token(std::move(of_task)) {}
  cancel_plan(const cancel_plan&) = delete;
  cancel_plan& operator=(const cancel_plan&) = delete;
  ~cancel_plan() { cancel_timer(timer); }

  cancel_token token;
  timer_id timer;
  future_refs sources;
  std::unique_ptr<cancel_plan> interrupted;  ///< While it is carried out: the plan to go back to.
};

/// Replaces the plan of `target`. The plan is carried out at once if cancel() came first, and is
/// dropped when `target` ends.
void attach_plan(future_base& target, std::unique_ptr<cancel_plan> plan) noexcept;

/// As depend_on(), for any number of sources.
void depend_on_all(future_base& dependent, std::span<future_base* const> sources) noexcept;

inline std::unique_ptr<cancel_plan> take_plan(future_base& holder) noexcept {
  return std::unique_ptr<cancel_plan>(holder.plan.exchange(nullptr));
}

}  // namespace tine::detail
