#pragma once

#include <string>

#include <tine/detail/compiler.hpp>

namespace tine {

/// A page of text on the work that is running, queued or waiting on any executor, and on the
/// threads that wait for a future.
///
/// Each entry has its executor, task_label and age. A suspended coroutine's also has what it waits
/// for, the line where it does, and the lines of the coroutines that await it. A cycle of waits
/// comes first, and similar entries are grouped. Call it from any thread at any time, but not from
/// a signal handler: TINE_DUMP_SIGNAL is for that.
[[nodiscard]] TINE_API std::string dump_tasks();

}  // namespace tine
