// A log that nobody reads holds up no task, no call and no exit.

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <future>
#include <latch>
#include <memory>
#include <string>
#include <thread>

#include <fcntl.h>
#include <unistd.h>

#include <gtest/gtest.h>

#include <tine/logging.hpp>
#include <tine/tine.hpp>

#include "faults/faults.hpp"
#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

/// Makes standard error a pipe that is full and that nobody reads.
void clog_standard_error() {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_NONBLOCK), 0);
  while (write(ends[1], "x", 1) > 0) {
  }
  ASSERT_EQ(fcntl(ends[1], F_SETFL, 0), 0);
  ASSERT_EQ(dup2(ends[1], STDERR_FILENO), STDERR_FILENO);
}

/// Calls that finish only if the monitor gives each a thread.
void make_calls_that_need_each_other(executor& target) {
  constexpr int count = 4;
  std::latch all_started(count);
  std::array<std::future<void>, count> calls;
  for (std::future<void>& call : calls) {
    call = tine::async(target, [&] { all_started.arrive_and_wait(); });
  }
}

TEST(full_stderr, stops_neither_the_monitor_nor_a_worker_nor_the_exit) {
  in_fresh_process([] {
    clog_standard_error();
    executor_options options = with_threads(1);
    options.stall_after = 1ms;
    work_stealing_pool pool(options);
    post(pool, [] { throw_error("a worker logs this"); });
    // Time for the monitor to warn of a stall, which nothing but the log shows.
    submit(pool, [] { std::this_thread::sleep_for(300ms); }).get();
    make_calls_that_need_each_other(pool);
  });
}

TEST(full_stderr, does_not_stop_a_worker_when_the_log_can_get_no_thread) {
  in_fresh_process([] {
    clog_standard_error();
    fifo_executor target(with_exactly(1));
    submit(target, nothing).get();
    const thread_shortage shortage;
    post(target, [] { throw_error("a worker logs this"); });
    submit(target, nothing).get();
    EXPECT_GT(thread_shortage::refusals(), 0);
  });
}

/// A logger that takes no message until it is opened.
struct gated_logger {
  void warn(const std::string& message) {
    opened.wait();
    lines.add(message);
  }
  void error(const std::string& message) { warn(message); }
  void flush() { flushed = lines.items().size(); }

  std::atomic<std::size_t> flushed{0};
  std::latch opened{1};
  shared_list<std::string> lines;
};

TEST(stuck_logger, gets_a_bounded_backlog_in_order_and_a_count_of_the_rest) {
  constexpr int sent = 100;
  const std::string padding(100'000, '.');
  const auto logger = std::make_shared<gated_logger>();
  set_logger<gated_logger>(logger);
  fifo_executor target(with_exactly(1));
  for (int number = 0; number < sent; ++number) {
    post(target, [&, number] { throw_error(("#" + std::to_string(number) + padding).c_str()); });
  }
  submit(target, nothing).get();

  logger->opened.count_down();
  const auto is_count = [](const std::string& line) { return line.size() < 1000; };
  strings lines;
  wait_until([&] {
    lines = logger->lines.items();
    return std::ranges::any_of(lines, is_count);
  });
  set_logger(nullptr);
  lines = logger->lines.items();
  wait_until([&] { return logger->flushed >= lines.size(); });

  const std::string count = *std::ranges::find_if(lines, is_count);
  std::erase_if(lines, is_count);
  EXPECT_EQ(lines.size(), 11U) << "these reach the limit of 1 MiB";
  EXPECT_TRUE(count.starts_with("89 messages were dropped")) << count;
  for (std::size_t number = 0; number < lines.size(); ++number) {
    EXPECT_TRUE(lines[number].find("#" + std::to_string(number) + ".") != std::string::npos);
  }
}

TEST(stuck_logger, can_be_replaced_and_does_not_stop_the_exit) {
  in_fresh_process([] {
    set_logger<gated_logger>(std::make_shared<gated_logger>());
    post([] { throw_error("never written"); });
    registry().get(compute).wait_idle();
    set_logger(nullptr);
    make_calls_that_need_each_other(registry().get(compute));
  });
}

}  // namespace
}  // namespace tine::test
