#pragma once

namespace tine::model {

/// While set, the system may refuse a thread, as a departure from the default schedule.
inline bool threads_may_be_refused = false;

/// Set it before a pool is made, whose workers then start hiding after each fork that they show.
inline bool has_heavy_fence = false;

}  // namespace tine::model
