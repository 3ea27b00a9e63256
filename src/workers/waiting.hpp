#pragma once

#include <tine/detail/task.hpp>

#include "sync/simulator.hpp"

namespace tine::detail {

/// As wait(), on a simulation's thread. The seed decides whether a worker runs the task itself.
void wait_in_simulation(task& awaited, if_stuck rule);

}  // namespace tine::detail
