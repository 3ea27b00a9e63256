#pragma once

#include <cstdint>

#include <absl/functional/function_ref.h>

#include <tine/detail/destination.hpp>
#include <tine/detail/task_ref.hpp>

#include "io/timers.hpp"

namespace tine::detail {

enum class timer_use : std::uint8_t {
  once,      ///< A drain waits for it.
  periodic,  ///< A drain cancels it.
};

/// Queues a posted task when it is due, through `queue` if that is given, and past any capacity.
/// Shutdown and cancel_timer() cancel it, and so does a refusal, which this throws.
timer_id start_timer(scheduler& target, queue_node* queue, timer_use use, clock::time_point due,
                     task_ref work);

/// Adds a timer that the scheduler's shutdown removes. Throws rejected_execution after that.
timer_id add_timer_of(scheduler& owner, clock::time_point due, timer_callback callback);

/// For a callback of add_timer_of(): the scheduler, which `owner` keeps alive.
scheduler& scheduler_kept_by(const group_owner& owner) noexcept;

/// For such a callback: calls `finish`, which may run the user's code and so destroy the executor.
/// The executor's termination waits for the timer thread to do that; a remover does it itself.
void finish_timer(timer_end how, group_owner delay, absl::FunctionRef<void()> finish) noexcept;

/// For such a callback, if the timer was removed: whether the registry's shutdown did that.
bool is_cut_off(const scheduler& owner) noexcept;

/// Call if add_timer_of() has thrown. Counts accepted work that the registry's shutdown thus stops.
void count_refused_timer(const scheduler& owner) noexcept;

}  // namespace tine::detail
