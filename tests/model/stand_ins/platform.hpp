#pragma once

namespace tine::model {

/// While set, the system may refuse a thread, as a departure from the default schedule.
inline bool threads_may_be_refused = false;

}  // namespace tine::model
