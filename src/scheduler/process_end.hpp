#pragma once

// What the threads of every executor, registered or not, do when the process or its main thread
// ends. After std::async a call's thread is gone before the call's future is. So a worker's
// thread_local objects must be destroyed while the program's static objects live, and no idle
// thread may keep the process from ending.

namespace tine::detail {

/// Arranges for all of this, if the calling thread is the main one.
void watch_process_end() noexcept;

/// For the thread that runs the exit handlers. Ends the threads that have no task, and waits a
/// bounded time for them. Executors stay open.
void retire_idle_threads() noexcept;

/// Call after starting a worker or waiting for one, on any thread. During exit, it has the idle
/// threads retired again as soon as the current destructor or handler returns.
void note_use_during_exit() noexcept;

/// From now on, a thread of tine's ends when it has nothing to do. Does not wait.
void stop_keeping_idle_threads() noexcept;

}  // namespace tine::detail
