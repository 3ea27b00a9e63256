// Asynchronous stages in a ForkJoinPool.

#pragma once

#include <absl/functional/function_ref.h>

#include "access.hpp"

namespace tine::compat::detail {

task_ref task_for(stage& due);

/// Runs the stages in this worker's own queue that `awaited` depends on. A worker that its pool
/// cannot replace runs any of its stages. With a deadline, only such a worker runs any.
void help_with_stages(const any_future& awaited, absl::FunctionRef<bool()> is_done,
                      clock::time_point deadline);

}  // namespace tine::compat::detail
