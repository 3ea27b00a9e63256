#include "pid_namespace.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gtest/gtest.h>

namespace tine::test {
namespace {

constexpr const char* inside_variable = "IS_IN_TEST_PID_NAMESPACE";

// Passing is not zero, which a copy that ran no test would return.
enum namespace_exit : int { body_passed = 40, body_failed, namespace_refused, program_not_run };

/// Sanitizers start threads of their own, which rules out unshare(). The child of a raw clone is
/// unknown to them and to glibc, so it makes nothing but raw system calls until it has executed.
pid_t start_in_namespaces(long namespaces, char* const* arguments, char* const* variables) {
  const std::string user_map = "0 " + std::to_string(geteuid()) + " 1";
  const long child = syscall(SYS_clone, namespaces | SIGCHLD, nullptr, nullptr, nullptr, nullptr);
  if (child != 0) {
    return static_cast<pid_t>(child);
  }
  syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  if ((namespaces & CLONE_NEWUSER) != 0) {
    const long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/uid_map", O_WRONLY | O_CLOEXEC);
    if (syscall(SYS_write, file, user_map.data(), user_map.size()) < 0) {
      syscall(SYS_exit_group, namespace_refused);
    }
  }
  syscall(SYS_execve, arguments[0], arguments, variables);
  syscall(SYS_exit_group, program_not_run);
  std::abort();
}

/// Returns the copy's exit status, or -1 if a signal ended it.
int repeat_this_test_in_namespace() {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  std::string filter = std::string("--gtest_filter=") + test.test_suite_name() + "." + test.name();
  std::string brief = "--gtest_brief=1";
  const std::array<char*, 4> arguments{program_invocation_name, filter.data(), brief.data()};
  std::string marker = std::string(inside_variable) + "=1";
  std::vector<char*> variables{marker.data()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("GTEST_")) {
      variables.push_back(*variable);
    }
  }
  variables.push_back(nullptr);

  pid_t child = start_in_namespaces(CLONE_NEWPID, arguments.data(), variables.data());
  if (child < 0) {
    child = start_in_namespaces(CLONE_NEWPID | CLONE_NEWUSER, arguments.data(), variables.data());
  }
  if (child < 0) {
    return namespace_refused;
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace

void in_pid_namespace(const std::function<void()>& body) {
  if (std::getenv(inside_variable) != nullptr) {  // NOLINT(concurrency-mt-unsafe): only read
    body();
    std::fflush(stdout);
    // Not exit(): LeakSanitizer would look for this process in /proc under the wrong number.
    _exit(testing::Test::HasFailure() ? body_failed : body_passed);
  }
  const int status = repeat_this_test_in_namespace();
  if (status == namespace_refused) {
    GTEST_SKIP() << "the kernel refuses a PID namespace, with or without a user namespace";
  }
  EXPECT_EQ(status, body_passed);
}

}  // namespace tine::test
