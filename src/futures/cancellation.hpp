#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include <absl/container/inlined_vector.h>

#include <tine/cancel_token.hpp>
#include <tine/detail/future_state.hpp>
#include <tine/detail/task_ref.hpp>

#include "io/timers.hpp"

namespace tine::detail {

/// References that keep only the memory of futures' states, and give no right to their results.
using future_refs = absl::InlinedVector<task_ref, 1>;

/// What cancelling a future must reach, if that is more than one other future.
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

/// What cancelling a future must reach, besides the future itself: one source, which is the usual
/// case and takes no memory, or a plan, or nothing.
struct cancel_reach {
  /// Gives up what it owns. The address of a source is told from that of a plan by being odd.
  std::byte* pack() noexcept {
    return source != nullptr ? reinterpret_cast<std::byte*>(source.release()) + 1
                             : reinterpret_cast<std::byte*>(plan.release());
  }

  static cancel_reach unpack(std::byte* packed) noexcept {
    if (reinterpret_cast<std::uintptr_t>(packed) % 2 == 1) {
      return {.source = task_ref(reinterpret_cast<task*>(packed - 1))};
    }
    return {.plan = std::unique_ptr<cancel_plan>(reinterpret_cast<cancel_plan*>(packed))};
  }

  task_ref source{};
  std::unique_ptr<cancel_plan> plan{};
};

/// Replaces the plan of `target`. The plan is carried out at once if cancel() came first, and is
/// dropped when `target` ends.
void attach_plan(future_base& target, cancel_reach reach) noexcept;

/// As depend_on(), for any number of sources.
void depend_on_all(future_base& dependent, std::span<future_base* const> sources) noexcept;

/// Sequentially consistent: pairs with attach_plan().
inline cancel_reach take_plan(future_base& holder) noexcept {
  return holder.plan.load() != nullptr ? cancel_reach::unpack(holder.plan.exchange(nullptr))
                                       : cancel_reach{};
}

}  // namespace tine::detail
