// The test process itself: its watchdog, its threads, and fresh copies of it.

#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <string>

namespace tine::test {

/// `usual`, or `full` when TINE_FULL_COUNTS is set. List a test that calls it in stress/run.sh.
int sized(int usual, int full);

/// Aborts the process, naming the current test, unless it is called again within two minutes.
/// At the full counts the limit is 60 times as long.
/// It uses an alarm and not a thread, because tests count threads and wake-ups.
void arm_watchdog(std::chrono::seconds limit = std::chrono::seconds{120});

/// The threads that the kernel lists for this process. A joined thread can stay listed for a
/// moment, and a sanitizer may add one of its own when the first thread starts.
int process_threads();

std::size_t own_stack_size();

/// Whether the calling thread's signal mask has SIGTERM.
bool blocks_sigterm();

/// Runs `last_words` at exit, when a static object that is constructed now would be destroyed.
void at_static_destruction(std::function<void()> last_words);

/// Replaces this process by `program`, which inherits a watchdog.
void become(const char* program, const char* argument = nullptr);

using environment = std::map<std::string, std::string>;

/// Runs `body` in a new copy of the test program, which has an untouched registry and `variables`
/// in its environment, and which then exits normally. The test fails if an assertion in `body`
/// does, if the exit is not clean, or if the child's standard error lacks `stderr_pattern`.
///
/// The child first repeats what the test did before this call, so call it at the top.
void in_fresh_process(const environment& variables, const std::function<void()>& body,
                      const std::string& stderr_pattern = "");

inline void in_fresh_process(const std::function<void()>& body) { in_fresh_process({}, body); }

}  // namespace tine::test
