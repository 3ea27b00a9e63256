// The TINE_* variables. Each scenario adds tags of its own, or runs in a fresh process.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>

#include <unistd.h>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

// Registers a new FIFO executor, for which the variable that ends in `suffix` holds `value`.
executor& added_with(const std::string& suffix, const char* value,
                     const executor_options& options = {}) {
  static int added = 0;
  const std::string name = "CASE" + std::to_string(++added);
  setenv(("TINE_" + name + "_" + suffix).c_str(), value, 1);
  registry().add(tag{name}, std::make_shared<fifo_executor>(options));
  return registry().get(tag{name});
}

TEST(environment, overrides_code_for_registered_executors_only) {
  in_fresh_process({{"TINE_COMPUTE_THREADS", " 3 "},
                    {"TINE_LATENCY_THREADS", ""},
                    {"TINE_IO_MAX_THREADS", "7"},
                    {"TINE_POOL_THREADS", "9"}},
                   [] {
                     registry().configure(compute, with_exactly(5));
                     registry().configure(latency, with_threads(6));
                     const auto seen = registry().stats();
                     EXPECT_EQ(seen.at(0).parallelism, 3);
                     EXPECT_EQ(seen.at(0).max_threads, 5);
                     EXPECT_EQ(seen.at(1).parallelism, 6);
                     EXPECT_EQ(seen.at(2).max_threads, 7);
                     EXPECT_EQ(work_stealing_pool(with_threads(2)).stats().parallelism, 2);
                     EXPECT_EQ(added_with("THREADS", "4", with_threads(1)).stats().parallelism, 4);
                   });
}

TEST(environment, a_bad_value_fails_every_use_of_its_tag_and_no_other) {
  in_fresh_process({{"TINE_COMPUTE_THREADS", "many"}}, [] {
    const char* const message = "tine: TINE_COMPUTE_THREADS=\"many\" is not a whole number";
    EXPECT_THROW_WITH(submit(nothing), std::invalid_argument, message);
    EXPECT_THROW_WITH(post(compute, nothing), std::invalid_argument, message);
    EXPECT_THROW_WITH(async(nothing).get(), std::invalid_argument, message);
    EXPECT_THROW_WITH(join(nothing, nothing), std::invalid_argument, message);
    EXPECT_THROW_WITH(task_group().fork(nothing), std::invalid_argument, message);
    EXPECT_THROW_WITH(registry().configure(compute, {}), std::invalid_argument, message);
    EXPECT_EQ(submit(io, [] { return 1; }).get(), 1);
    EXPECT_EQ(registry().shutdown(1h), 0U);
  });
}

TEST(environment, each_refusal_names_its_variable) {
  in_fresh_process([] {
    const std::multimap<std::string, const char*> refused{{"THREADS", "8.5"},
                                                          {"THREADS", "1,000"},
                                                          {"THREADS", "0"},
                                                          {"THREADS", "-1"},
                                                          {"THREADS", "32768"},
                                                          {"THREADS", "4294967297"},
                                                          {"THREADS", "99999999999999999999"},
                                                          {"MAX_THREADS", "0"},
                                                          {"KEEP_ALIVE", "30"},
                                                          {"KEEP_ALIVE", "0"},
                                                          {"KEEP_ALIVE", "-1s"},
                                                          {"STACK_SIZE", "big"},
                                                          {"STACK_SIZE", "1.5m"},
                                                          {"STACK_SIZE", "63k"},
                                                          {"STACK_SIZE", "2g"},
                                                          {"STACK_SIZE", "17179869185g"},
                                                          {"QUEUE_CAPACITY", "0"},
                                                          {"QUEUE_CAPACITY", "-1"},
                                                          {"WHEN_FULL", "drop"},
                                                          {"BLOCK_SIGNALS", "maybe"}};
    for (const auto& setting : refused) {
      EXPECT_THROW_WITH(added_with(setting.first, setting.second), std::invalid_argument,
                        "_" + setting.first)
          << setting.second;
    }
    EXPECT_EQ(registry().tags().size(), 3U);
  });
}

TEST(environment, sizes_are_read_as_people_write_them) {
  for (const char* size : {"3145728", "3072k", " 3072 KiB ", "3MB", "3 m"}) {
    in_fresh_process({{"TINE_IO_STACK_SIZE", size}}, [] {
      // A sanitizer adds room for its own use.
      const std::size_t actual = submit(io, own_stack_size).get();
      EXPECT_GE(actual, 3U << 20U);
      EXPECT_LT(actual, 5U << 20U);
    });
  }
}

TEST(environment, durations_are_read_as_people_write_them) {
  in_fresh_process({{"TINE_IO_KEEP_ALIVE", " 2 MS"}}, [] {
    for (const char* duration : {"250ms", "30 s", "1m30s", "1H", "5us"}) {
      EXPECT_NO_THROW(added_with("KEEP_ALIVE", duration)) << duration;
    }
    executor_options options;
    options.keep_alive = 1h;
    registry().configure(io, options);
    submit(io, nothing).get();
    wait_for_count(registry().get(io), &executor_stats::threads, 0);
  });
}

TEST(environment, sets_the_queue_and_its_policy) {
  in_fresh_process({{"TINE_IO_MAX_THREADS", "1"},
                    {"TINE_IO_QUEUE_CAPACITY", "1"},
                    {"TINE_IO_WHEN_FULL", " Run_In_Caller"}},
                   [] {
                     EXPECT_NO_THROW(added_with("WHEN_FULL", "BLOCK"));
                     EXPECT_NO_THROW(added_with("WHEN_FULL", "refuse"));
                     const occupation busy(registry().get(io), 1);
                     EXPECT_FALSE(submit(io, nothing).is_ready());
                     EXPECT_EQ(submit(io, current_executor).get(), nullptr);
                   });
}

TEST(environment, switches_are_read_as_people_write_them) {
  const std::map<std::string, bool> switches{{"true", true},   {" Yes", true}, {"1", true},
                                             {"FALSE", false}, {"no", false},  {"0", false}};
  for (const auto& setting : switches) {
    in_fresh_process({{"TINE_IO_BLOCK_SIGNALS", setting.first}},
                     [&] { EXPECT_EQ(submit(io, blocks_sigterm).get(), setting.second); });
  }
}

TEST(environment, a_used_executor_can_be_added_only_if_no_variable_would_be_ignored) {
  in_fresh_process({{"TINE_LATE_THREADS", "3"}}, [] {
    const auto used = std::make_shared<fifo_executor>();
    submit(*used, nothing).get();
    EXPECT_THROW(registry().add(tag{"late"}, used), std::logic_error);
    registry().add(tag{"plain"}, used);
    EXPECT_EQ(submit(tag{"plain"}, current_executor).get(), used.get());
  });
}

TEST(environment, chooses_where_untagged_calls_run) {
  for (const std::string mode : {" STD ", "Pool", ""}) {
    in_fresh_process({{"TINE_ASYNC", mode}}, [&] {
      EXPECT_EQ(async(current_executor).get() == nullptr, mode == " STD ");
      EXPECT_NE(async(io, current_executor).get(), nullptr);
    });
  }
  in_fresh_process({{"TINE_ASYNC", "threads"}}, [] {
    for (int call = 0; call < 2; ++call) {
      EXPECT_THROW_WITH(async(nothing).get(), std::invalid_argument, "TINE_ASYNC=\"threads\"");
    }
  });
}

TEST(exit, waits_for_posted_tasks) {
  const auto post_slow_task = [] {
    post(io, [] {
      std::this_thread::sleep_for(20ms);
      post(compute, [] { std::fputs("handed off and finished", stderr); });
    });
  };
  in_fresh_process({{"TINE_EXIT_TIMEOUT", "1h"}}, post_slow_task, "handed off and finished");
}

TEST(exit, gives_up_on_a_stuck_task) {
  for (const char* timeout : {"0", "5 ms"}) {
    in_fresh_process({{"TINE_EXIT_TIMEOUT", timeout}}, [] { post(io, pause); });
  }
}

TEST(exit, logs_a_bad_timeout) {
  in_fresh_process(
      {{"TINE_EXIT_TIMEOUT", "soon"}}, [] { post(io, nothing); }, "TINE_EXIT_TIMEOUT");
}

}  // namespace
}  // namespace tine::test
