// The warnings about TINE_ variables that nothing reads.

#include <memory>
#include <string>

#include <gtest/gtest.h>

#include <tine/settings.hpp>
#include <tine/tine.hpp>

#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

strings warnings_at_first_uses() {
  const captured_log log;
  submit(nothing).get();
  submit(io, nothing).get();
  return log.lines();
}

TEST(unknown_variables, are_reported_once_with_the_nearest_name_and_without_the_value) {
  const environment hints{{"TINE_COMPUTE_THREDS", "did you mean TINE_COMPUTE_THREADS?"},
                          {"TINE_COMPUT_THREADS", "did you mean TINE_COMPUTE_THREADS?"},
                          {"TINE_THREADS", "did you mean TINE_COMPUTE_THREADS?"},
                          {"tine_io_max_threads", "did you mean TINE_IO_MAX_THREADS?"},
                          {"TINE_db_THREADS", "did you mean TINE_DB_THREADS?"},
                          {"TINE_DB_KEEPALIVE", "did you mean TINE_DB_KEEP_ALIVE?"},
                          {"TINE_TRCAE", "did you mean TINE_TRACE?"},
                          {"TINE_DUMP_SIGNALS", "did you mean TINE_DUMP_SIGNAL?"},
                          {"TINE_COMPUTE_LOCAL_ORDER", "local_order can be set only in code"},
                          {"TINE_IO_MIN_THREADS", "min_threads can be set only in code"},
                          {"TINE_", "because tine has no such variable"},
                          {"TINE_API_KEY", "because tine has no such variable"}};
  for (const auto& hint : hints) {
    in_fresh_process({{hint.first, "hunter2"}}, [&] {
      const strings warnings = warnings_at_first_uses();
      ASSERT_EQ(warnings.size(), 1U) << hint.first;
      EXPECT_PRED_FORMAT2(testing::IsSubstring, '"' + hint.first + "\" is ignored", warnings[0]);
      EXPECT_PRED_FORMAT2(testing::IsSubstring, hint.second, warnings[0]);
      EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "hunter2", warnings[0]);
    });
  }
}

TEST(unknown_variables, exclude_those_of_tags_added_later_and_of_other_readers) {
  const environment variables{{"TINE_DB_MAX_THREADS", "4"},
                              {"TINE_IO2_THREADS", "4"},
                              {"TINE_COMPUTE2_THREADS", "4"},
                              {"TINE_SERVICE_HOST", "x"},
                              {"TINE_API_SERVICE_PORT", "80"},
                              {"TINE_PORT", "x"},
                              {"TINE_PORT_80_TCP_ADDR", "x"},
                              {"TINE_STRESS_SEED", "1"},
                              {"TINE_BUILD_TESTS", "ON"},
                              {"tine_ROOT", "/opt"},
                              {"TINE_BLANK", ""},
                              {"TINE_SEED", "1"}};
  const auto add_tags_late = [] {
    EXPECT_EQ(warnings_at_first_uses(), strings());
    for (const char* name : {"db", "io2", "compute2"}) {
      registry().add(tag{name}, std::make_shared<fifo_executor>());
    }
  };
  in_fresh_process(variables, add_tags_late, "^$");
}

TEST(unknown_variables, of_a_tag_that_is_never_added_are_described_and_reported_at_exit) {
  const auto add_database = [] {
    EXPECT_EQ(warnings_at_first_uses(), strings());
    registry().add(tag{"database"}, std::make_shared<fifo_executor>());
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "did you mean TINE_DATABASE_THREADS?",
                        describe_settings());
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "adds the tag \"db\"\n", describe_settings());
  };
  in_fresh_process({{"TINE_DATABSE_THREADS", "4"}, {"TINE_DB_THREADS", "4"}}, add_database,
                   "adds the tag \"databse\"; did you mean TINE_DATABASE_THREADS");
}

TEST(unknown_variables, are_reported_at_exit_if_the_registry_is_never_used) {
  in_fresh_process(
      {{"TINE_REPROT", "report.html"}}, [] {}, "did you mean TINE_REPORT");
}

}  // namespace
}  // namespace tine::test
