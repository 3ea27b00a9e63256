// What becomes of the threads that are still in use when the library is finalised.

#include "scheduler/process_end.hpp"

#include <cstdlib>
#include <latch>
#include <memory>

#include <unistd.h>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "support/process.hpp"
#include "support/sanitizers.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

[[noreturn]] void end_a_task_after_the_library(bool shuts_down) {
  arm_watchdog();
  submit(*std::make_unique<fifo_executor>(), nothing).get();  // The sanitizer starts its thread.
  const int threads_before = process_threads();
  fifo_executor never_destroyed(with_exactly(1));
  std::latch started(1);
  std::latch release(1);
  post(never_destroyed, [&] {
    started.count_down();
    release.wait();
  });
  started.wait();
  if (shuts_down) {
    never_destroyed.shutdown();
  }
  detail::stop_keeping_idle_threads();
  detail::retire_idle_threads();
  release.count_down();
  wait_until([&] { return process_threads() <= threads_before; });
  _exit(EXIT_SUCCESS);  // The sanitizer changes the status if an ended thread was never joined.
}

TEST(a_task_that_outlasts_the_library, leaves_no_thread_to_be_joined) {
  if (!has_thread_sanitizer()) {
    GTEST_SKIP() << "only ThreadSanitizer reports such a thread";
  }
  for (const bool shuts_down : {false, true}) {
    EXPECT_EXIT(end_a_task_after_the_library(shuts_down), testing::ExitedWithCode(EXIT_SUCCESS), "")
        << shuts_down;
  }
}

}  // namespace
}  // namespace tine::test
