// TINE_DUMP_SIGNAL, which is read when the library is loaded.

#include <csignal>
#include <cstdlib>
#include <string>

#include <sys/wait.h>
#include <unistd.h>

#include "services/coroutines.hpp"
#include "support/process.hpp"
#include "support/sanitizers.hpp"

namespace tine::test {
namespace {

/// As in_fresh_process(), but the variable is set before the new process starts.
void with_dump_signal(const char* value, const std::function<void()>& body,
                      const std::string& stderr_pattern = "") {
  setenv("TINE_DUMP_SIGNAL", value, 1);  // NOLINT(concurrency-mt-unsafe): no thread reads it
  in_fresh_process({}, body, stderr_pattern);
  unsetenv("TINE_DUMP_SIGNAL");  // NOLINT(concurrency-mt-unsafe)
}

task<> wait_labelled(const char* name, future<void> awaited) {
  const task_label label(name);
  co_await awaited;
}

void expect_a_dump_on_the_signal(const char* label) {
  const captured_log log;
  fifo_executor lane(with_threads(1));
  promise<void> source;
  spawn(lane, wait_labelled(label, source.get_future()));
  lane.wait_idle();
  kill(getpid(), SIGUSR1);
  wait_until([&] { return log.contains(label); });
  source.set_value();
}

TEST(dump_signal, logs_a_dump_each_time_even_if_the_program_blocks_it) {
  with_dump_signal(" sigUsr1", [] {
    sigset_t blocked{};
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    expect_a_dump_on_the_signal("first");
    expect_a_dump_on_the_signal("second");
  });
}

TEST(dump_signal, works_in_the_child_of_a_fork) {
  if (has_thread_sanitizer() || has_address_sanitizer()) {
    GTEST_SKIP() << "a sanitizer does not support the fork() of a process with threads";
  }
  with_dump_signal("USR1", [] {
    const pid_t child = fork();
    if (child == 0) {
      arm_watchdog();
      expect_a_dump_on_the_signal("in the child");
      std::exit(EXIT_SUCCESS);  // NOLINT(concurrency-mt-unsafe)
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  });
}

TEST(dump_signal, that_is_bad_is_logged_and_loses_no_task) {
  with_dump_signal(
      "KILL", [] { EXPECT_EQ(submit([] { return 1; }).get(), 1); }, "TINE_DUMP_SIGNAL is ignored");
}

}  // namespace
}  // namespace tine::test
