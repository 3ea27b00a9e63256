#pragma once

#include "threads/worker.hpp"

namespace tine::detail {

/// The whole life of a worker's thread, which starts out counted as running and searching.
void run_worker(worker& self);

}  // namespace tine::detail
