#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <tine/detail/process_generation.hpp>

namespace tine::detail::platform {

/// `in_child` must advance process_generation.
void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept;

/// Runs `handler` at exit, before the destructors of the static objects that exist by now. If the
/// program's shared libraries are still being initialised, it runs only when tine is finalised.
void on_exit(void (*handler)()) noexcept;

/// Does nothing unless this is the main thread, or if it has been called on this thread before.
/// `at_exit` runs when the thread returns from main or calls exit, before any static object is
/// destroyed. `at_own_end` runs if the thread ends and leaves the process to the others.
void watch_main_thread(void (*at_exit)(), void (*at_own_end)()) noexcept;

/// Without glibc, the C++ library destroys the main thread's thread_local objects from an ordinary
/// exit handler, so `at_exit` would run after every static object that is younger than tine. This
/// has it run before those that exist by now. Only the first 1,000 calls count.
#ifdef __GLIBC__
inline void renew_exit_watch() noexcept {}
#else
void renew_exit_watch() noexcept;
#endif

/// False once the main thread has ended, so that the process lasts as long as any thread does, and
/// again when the library is finalised. A thread of tine's that has nothing to do must then end.
/// Sequentially consistent: whoever clears it then wakes those threads, through their own locks.
inline constinit std::atomic<bool> idle_threads_may_stay{true};

/// True once the main thread has ended. Whichever thread is last then runs the exit handlers, so
/// one that could be last must not be joined. Sequentially consistent: it is set before
/// idle_threads_may_stay is cleared.
inline constinit std::atomic<bool> has_main_thread_ended{false};

int process_id() noexcept;

/// Of all the process's threads. Those that are running now are booked only up to the last tick.
std::chrono::nanoseconds process_cpu_time() noexcept;

/// Zero without /proc.
int count_process_threads() noexcept;

/// Nothing in a program that gained privilege when it was started, as a set-user-ID one does: its
/// caller must not choose the files that it writes.
std::optional<std::string> environment_variable(const std::string& name);

/// The names in the environment that begin with `prefix`, in any letter case.
std::vector<std::string> environment_names(const char* prefix);

}  // namespace tine::detail::platform
