#pragma once

#include <functional>

namespace tine::test {

/// Runs `body` in a new copy of the test program, as root and as process 1 of a new PID namespace
/// that keeps this process's /proc. The test fails if an assertion in `body` does, and is skipped
/// if the kernel refuses the namespace. Call it as the whole of a test.
void in_pid_namespace(const std::function<void()>& body);

}  // namespace tine::test
