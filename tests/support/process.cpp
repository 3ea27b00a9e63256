#include "support/process.hpp"

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <iterator>
#include <utility>
#include <vector>

#include <pthread.h>
#include <unistd.h>

#include <gtest/gtest.h>

namespace tine::test {
namespace {

// Written in advance, since a signal handler cannot format.
std::array<char, 512> hang_message;

void report_hang(int /*signal*/) {
  [[maybe_unused]] const ssize_t written =
      write(STDERR_FILENO, hang_message.data(), std::strlen(hang_message.data()));
  std::abort();
}

const testing::TestInfo& current_test() {
  return *testing::UnitTest::GetInstance()->current_test_info();
}

// GoogleTest prints nothing in a child, but the parent shows the child's standard error.
[[noreturn]] void run_as_child(const environment& variables, const std::function<void()>& body) {
  arm_watchdog(std::chrono::seconds{100});  // Before the parent's, so that no child is left.
  for (const auto& [name, value] : variables) {
    setenv(name.c_str(), value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): no threads yet
  }
  body();
  const testing::TestResult& result = *current_test().result();
  for (int part = 0; part < result.total_part_count(); ++part) {
    std::cerr << result.GetTestPartResult(part);
  }
  std::exit(result.Failed() ? EXIT_FAILURE : EXIT_SUCCESS);  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace

int sized(int usual, int full) { return std::getenv("TINE_FULL_COUNTS") == nullptr ? usual : full; }

void arm_watchdog(std::chrono::seconds limit) {
  std::snprintf(hang_message.data(), hang_message.size(), "\n[   HUNG   ] %s.%s\n",
                current_test().test_suite_name(), current_test().name());
  std::signal(SIGALRM, report_hang);
  alarm(static_cast<unsigned>(limit.count() * sized(1, 60)));
}

int process_threads() {
  const std::filesystem::directory_iterator threads("/proc/self/task");
  return static_cast<int>(std::distance(begin(threads), end(threads)));
}

std::size_t own_stack_size() {
  pthread_attr_t attributes;
  std::size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstacksize(&attributes, &size);
  pthread_attr_destroy(&attributes);
  return size;
}

bool blocks_sigterm() {
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  return sigismember(&blocked, SIGTERM) == 1;
}

void at_static_destruction(std::function<void()> last_words) {
  // Handlers and static destructors run from one list, newest first.
  static auto* const pending = new std::vector<std::function<void()>>;
  pending->push_back(std::move(last_words));
  std::atexit([] {
    const std::function<void()> newest = std::move(pending->back());
    pending->pop_back();
    newest();
  });
}

void become(const char* program, const char* argument) {
  arm_watchdog(std::chrono::seconds{100});  // The alarm survives exec.
  execl(program, program, argument, nullptr);
}

void in_fresh_process(const environment& variables, const std::function<void()>& body,
                      const std::string& stderr_pattern) {
  EXPECT_EXIT(run_as_child(variables, body), testing::ExitedWithCode(EXIT_SUCCESS), stderr_pattern);
}

}  // namespace tine::test
