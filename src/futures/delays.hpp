#pragma once

#include "core/task_ref.hpp"
#include "io/timers.hpp"

namespace tine::detail {

/// Queues a posted task when it is due, past any queue_capacity. Shutdown and cancel_timer() cancel
/// it, and so does a refusal, which this throws.
timer_id start_timer(scheduler& target, clock::time_point due, task_ref work);

}  // namespace tine::detail
