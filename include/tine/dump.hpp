#pragma once

/// @file
/// tine::dump_tasks, which describes the work in progress, to find out what is stuck.

#include <string>

#include <tine/detail/compiler.hpp>

namespace tine {

/// Returns a page of text on the work that is running, queued or waiting on any executor, and on
/// the threads that wait for a future.
///
/// Each entry has its executor, task_label and age. The entry of a suspended coroutine also has
/// what it waits for, the line where it does, and the lines of the coroutines that await it. A
/// cycle of waits comes first, and similar entries are grouped. Call it from any thread at any
/// time, but not from a signal handler; to get a dump on a signal, set the variable
/// `TINE_DUMP_SIGNAL`.
[[nodiscard]] TINE_API std::string dump_tasks();

}  // namespace tine
