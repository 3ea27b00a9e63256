// The calling thread's own queue: a worker's lane, or an outsider's forks in the common pool.

#pragma once

#include <absl/functional/function_ref.h>

#include "access.hpp"

namespace tine::compat::detail {

/// For a worker: the task that it would run next. Null if there is none.
task_ref take_next_local() noexcept;

/// The newest task, if it is `wanted`.
task_ref take_newest_local_if(absl::FunctionRef<bool(any_task&)> wanted);

/// For a worker: the newest task that is `wanted`, among the last few dozen that it queued.
task_ref take_recent_local_if(absl::FunctionRef<bool(any_task&)> wanted);

/// Takes `task` if it is queued where a thread that joins it may run it.
task_ref take_for_joiner(any_task& task);

/// Call before an outsider's task goes to the common pool.
void note_use_of_common_pool() noexcept;

/// Cancels a task on the pool's behalf, reporting what an override of cancel() throws.
void cancel_quietly(any_task& task) noexcept;

}  // namespace tine::compat::detail
