#pragma once

#include <tine/detail/destination.hpp>
#include <tine/detail/task_ref.hpp>
#include <tine/detail/work_ticket.hpp>

namespace tine::detail {

/// Takes `work`, a posted task, and queues it past any capacity: in `queue`, or if that is null on
/// the executor. With a ticket it gets into a draining executor from any thread. If the executor
/// refuses or has gone, this throws and leaves `work` alone.
void queue_follow_up(executor_id where, queue_node* queue, const work_ticket& ticket,
                     task_ref& work);

/// That of this thread's executor, or else of `compute`.
scheduler& nearest_scheduler();

}  // namespace tine::detail
