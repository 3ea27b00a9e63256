// check_settings() and describe_settings(), and through them what each spelling of a value means.

#include <csignal>
#include <cstdlib>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <tine/settings.hpp>
#include <tine/tine.hpp>

#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

/// The value and the source on the first line for `setting` under `heading`, one space apart.
std::string described(const std::string& heading, const std::string& setting) {
  std::string all = "\n" + describe_settings();
  const std::size_t line = all.find("\n  " + setting + " ", all.find("\n" + heading + ":"));
  if (line == std::string::npos) {
    return all;
  }
  const std::size_t start = line + setting.size() + 3;
  std::istringstream words(all.substr(start, all.find('\n', start) - start));
  std::string joined;
  for (std::string word; words >> word;) {
    joined += (joined.empty() ? "" : " ") + word;
  }
  return joined;
}

struct spelling {
  std::string variable;
  std::string typed;
  std::string outcome;
};

/// Calls `check` with each of them alone in the environment.
template <class Check>
void for_each_spelling(const std::vector<spelling>& spellings, Check check) {
  in_fresh_process([&] {
    for (const spelling& next : spellings) {
      SCOPED_TRACE(next.variable + "=" + next.typed);
      setenv(next.variable.c_str(), next.typed.c_str(), 1);
      check(next);
      unsetenv(next.variable.c_str());
    }
  });
}

TEST(settings, of_a_tag_are_read_as_people_type_them) {
  for_each_spelling({{"TINE_IO_STACK_SIZE", "8Mi", "stack_size 8388608"},
                     {"TINE_IO_STACK_SIZE", "'256 Ki'", "stack_size 262144"},
                     {"TINE_IO_THREADS", " \" 3 \"\r", "threads 3"},
                     {"TINE_IO_MAX_THREADS", "Auto", "max_threads 512"},
                     {"TINE_IO_BLOCK_SIGNALS", "On", "block_signals true"},
                     {"TINE_IO_BLOCK_SIGNALS", "y", "block_signals true"},
                     {"TINE_IO_BLOCK_SIGNALS", "disabled", "block_signals false"},
                     {"TINE_IO_STALL_AFTER", "off", "stall_after 0"},
                     {"TINE_IO_TIME_SLICE", "none", "time_slice 0"},
                     {"TINE_IO_KEEP_ALIVE", "\"1m 30s\"", "keep_alive 90s"},
                     {"TINE_IO_QUEUE_CAPACITY", "unlimited", "queue_capacity unbounded"},
                     {"TINE_IO_WHEN_FULL", "'run-in-caller'", "when_full run_in_caller"},
                     {"TINE_IO_WHEN_FULL", "block", "when_full block"},
                     {"TINE_IO_CPUS", "\"0\"", "cpus 0"}},
                    [](const spelling& next) {
                      const std::string option = next.outcome.substr(0, next.outcome.find(' '));
                      EXPECT_EQ(option + " " + described("io", option),
                                next.outcome + " " + next.variable);
                    });
}

TEST(settings, of_the_process_are_read_as_people_type_them) {
  for_each_spelling(
      {{"TINE_ASYNC", "\"std\"", "std"},
       {"TINE_ASYNC", "auto", "pool"},
       {"TINE_MEMBARRIER", "no", "off"},
       {"TINE_EXIT_TIMEOUT", "auto", "2s"},
       {"TINE_TRACE_EVENTS", "'7'", "7"},
       {"TINE_TRACE", "1", "\"tine-trace-%p.json\""},
       {"TINE_REPORT", "./False", "\"./False\""},
       {"TINE_REPORT", "'tis", "\"'tis\""},
       {"TINE_DUMP_SIGNAL", "USR1", "SIGUSR1"},
       {"TINE_DUMP_SIGNAL", "sigusr2", "SIGUSR2"},
       {"TINE_DUMP_SIGNAL", std::to_string(SIGQUIT), "SIGQUIT"},
       {"TINE_DUMP_SIGNAL", "RTMIN+3", "SIGRTMIN+3"},
       {"TINE_DUMP_SIGNAL", "SIGRTMAX-1", "SIGRTMIN+" + std::to_string(SIGRTMAX - 1 - SIGRTMIN)},
       {"TINE_DUMP_SIGNAL", "0", "off"},
       {"TINE_SEED", "0", "0"},
       {"TINE_SEED", "18446744073709551615", "18446744073709551615"},
       {"TINE_SEED", "off", "off"}},
      [](const spelling& next) {
        EXPECT_EQ(described("process", next.variable), next.outcome + " environment");
      });
}

TEST(settings, that_are_bad_or_ambiguous_are_refused_with_the_cause) {
  for_each_spelling({{"TINE_IO_THREADS", "\"8", "unmatched quote"},
                     {"TINE_IO_THREADS", "\"8'", "unmatched quote"},
                     {"TINE_IO_STACK_SIZE", "262144i", "is not a size"},
                     {"TINE_IO_KEEP_ALIVE", "off", "is not a duration"},
                     {"TINE_IO_QUEUE_CAPACITY", "none", "is not a whole number"},
                     {"TINE_LATER_NICE", "20", "must be from -20 to 19"},
                     {"TINE_EXIT_TIMEOUT", "off", "is not a duration"},
                     {"TINE_MEMBARRIER", "sometimes", "is not one of auto, on, off"},
                     {"TINE_DUMP_SIGNAL", "on", "is not a signal"},
                     {"TINE_DUMP_SIGNAL", "1", "could mean on or SIGHUP"},
                     {"TINE_DUMP_SIGNAL", "32", "is not a signal"},
                     {"TINE_DUMP_SIGNAL", "RTMIN-1", "is not a signal"},
                     {"TINE_DUMP_SIGNAL", "RTMIN+2147483647", "is not a signal"},
                     {"TINE_DUMP_SIGNAL", "9", "cannot handle"},
                     {"TINE_DUMP_SIGNAL", "STOP", "cannot handle"},
                     {"TINE_DUMP_SIGNAL", "SIGSEGV", "cannot handle"},
                     {"TINE_DUMP_SIGNAL", "abrt", "cannot handle"},
                     {"TINE_SEED", "-1", "is out of range"}},
                    [](const spelling& next) {
                      EXPECT_THROW_WITH(check_settings(), std::invalid_argument, "1 bad setting:");
                      EXPECT_THROW_WITH(check_settings(), std::invalid_argument, next.variable);
                      EXPECT_THROW_WITH(check_settings(), std::invalid_argument, next.outcome);
                    });
}

TEST(settings, auto_overrides_code_and_leaves_a_pool_resizable) {
  in_fresh_process({{"TINE_OWN_THREADS", "auto"}}, [] {
    const auto pool = std::make_shared<work_stealing_pool>(with_threads(1000));
    registry().add(tag{"own"}, pool);
    EXPECT_EQ(pool->stats().parallelism, work_stealing_pool().stats().parallelism);
    pool->resize(999);
    EXPECT_EQ(described("own", "threads now").substr(0, 10), "999 resize");
  });
}

TEST(settings, the_check_lists_every_bad_one) {
  in_fresh_process([] {
    registry().configure(latency, with_exactly(2));
    setenv("TINE_COMPUTE_THREADS", "0", 1);
    setenv("TINE_COMPUTE_NICE", "high", 1);
    setenv("TINE_LATENCY_THREADS", "3", 1);
    setenv("TINE_ASYNC", "threads", 1);
    EXPECT_EQ(
        message_of<std::invalid_argument>(check_settings),
        "tine: 4 bad settings:\n"
        "  executor \"compute\": TINE_COMPUTE_THREADS is 0, but must be from 1 to 32767\n"
        "  TINE_COMPUTE_NICE=\"high\" is not a whole number\n"
        "  executor \"latency\": TINE_LATENCY_THREADS is 3, which is more than max_threads, 2\n"
        "  TINE_ASYNC=\"threads\" is not one of pool, std");
    EXPECT_EQ(described("process", "TINE_ASYNC"), "bad environment");
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "compute: unusable", describe_settings());
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "TINE_COMPUTE_NICE=\"high\"", describe_settings());
  });
}

TEST(settings, checking_and_describing_start_no_thread_and_freeze_nothing) {
  in_fresh_process({{"TINE_IO_THREADS", "2"}, {"TINE_LATER_THREADS", "0"}, {"TINE_TRCE", "x"}}, [] {
    const int threads_before = process_threads();
    check_settings();
    describe_settings();
    EXPECT_EQ(process_threads(), threads_before);
    registry().configure(compute, with_threads(5));
    EXPECT_EQ(registry().get(compute).stats().parallelism, 5);
  });
}

TEST(settings, the_description_says_where_each_came_from) {
  in_fresh_process({{"TINE_COMPUTE_THREADS", "3"}, {"TINE_IO_NICE", "''"}}, [] {
    const auto expect_each_source = [] {
      EXPECT_EQ(described("compute", "threads"), "3 TINE_COMPUTE_THREADS");
      EXPECT_EQ(described("compute", "max_threads"), "5 code");
      EXPECT_EQ(described("compute", "keep_alive"), "2s default");
      EXPECT_EQ(described("latency", "time_slice"), "100us default");
      EXPECT_EQ(described("io", "nice"), "inherited default");
      EXPECT_EQ(described("process", "TINE_TRACE_EVENTS"), "500000 default");
    };
    registry().configure(compute, with_exactly(5));
    expect_each_source();
    registry().get(compute);
    setenv("TINE_COMPUTE_KEEP_ALIVE", "1h", 1);  // Too late to be in force.
    expect_each_source();
  });
}

TEST(settings, an_executor_with_two_tags_is_described_once) {
  in_fresh_process([] {
    const auto shared = std::make_shared<fifo_executor>(with_threads(7));
    registry().add(tag{"first"}, shared);
    registry().add(tag{"second"}, shared);
    EXPECT_EQ(described("first", "threads"), "7 code");
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "second: the same executor as first\n",
                        describe_settings());
  });
}

}  // namespace
}  // namespace tine::test
