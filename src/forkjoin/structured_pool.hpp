#pragma once

namespace tine::detail {

class scheduler;

/// Where this thread's forks go: the stealing pool that it works for, and otherwise `compute`.
scheduler& structured_pool();

}  // namespace tine::detail
