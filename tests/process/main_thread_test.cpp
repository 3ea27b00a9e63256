// A process whose main thread calls pthread_exit ends with its last useful thread.

#include <cstdlib>
#include <filesystem>
#include <string>

#include <unistd.h>

#include <gtest/gtest.h>

#include "support/process.hpp"
#include "support/sanitizers.hpp"
#include "support/toolchain.hpp"

namespace tine::test {
namespace {

class after_main_thread : public testing::Test {
 protected:
  void SetUp() override {
    if (has_thread_sanitizer() || has_address_sanitizer()) {
      GTEST_SKIP() << "one sanitizer has a thread that never ends, and the other cannot join main";
    }
  }

  static void expect_finish(const char* scenario) {
    EXPECT_EXIT(become(MAIN_THREAD_LEAVES, scenario), testing::ExitedWithCode(EXIT_SUCCESS),
                "finished")
        << scenario;
  }
};

TEST_F(after_main_thread, idle_threads_do_not_keep_the_process) {
  for (const char* scenario : {"idle_executors", "own_executor", "later_user", "cancelled_timer",
                               "timer_cancelled_later"}) {
    expect_finish(scenario);
  }
  if (has_glibc) {  // With musl 1.2.3, even a C program hangs if a child's main thread leaves.
    expect_finish("forked_child");
  }
}

TEST_F(after_main_thread, accepted_work_is_finished_first) {
  for (const char* scenario : {"running_task", "pending_timer", "logged_error"}) {
    expect_finish(scenario);
  }
}

TEST_F(after_main_thread, the_last_thread_can_make_calls_as_it_runs_the_exit_handlers) {
  expect_finish("calls_at_exit");
}

TEST_F(after_main_thread, a_recording_ends_and_is_written) {
  const std::filesystem::path report =
      std::filesystem::temp_directory_path() / ("tine-report-" + std::to_string(getpid()));
  setenv("TINE_REPORT", report.c_str(), 0);  // The child keeps the parent's choice.
  expect_finish("idle_executors");
  unsetenv("TINE_REPORT");
  EXPECT_TRUE(std::filesystem::remove(report));
}

}  // namespace
}  // namespace tine::test
