#pragma once

#include "io/timers.hpp"
#include "stealing/task_ref.hpp"

namespace tine::detail {

/// Queues a posted task when it is due, past any queue_capacity. Shutdown and cancel_timer() cancel
/// it, and so does a refusal, which this throws.
timer_id start_timer(scheduler& target, clock::time_point due, task_ref work);

}  // namespace tine::detail
