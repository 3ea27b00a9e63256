#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <latch>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

#include <absl/strings/match.h>
#include <gtest/gtest.h>

#include <tine/settings.hpp>
#include <tine/tine.hpp>

#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/sanitizers.hpp"
#include "support/waiting.hpp"
#include "trace/capture.hpp"

namespace tine {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;
namespace fs = std::filesystem;

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

std::string contents_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

/// The events of a trace whose `field` is `value`. Parsing checks the JSON and its UTF-8.
std::vector<json> events_in(const fs::path& trace, const char* field, const std::string& value) {
  auto events = json::parse(contents_of(trace)).at("traceEvents").get<std::vector<json>>();
  std::erase_if(events, [&](const json& event) { return event.value(field, "") != value; });
  return events;
}

executor_options pool_of(int threads, const std::string& name = "traced") {
  executor_options options;
  options.threads = threads;
  options.name = name;
  return options;
}

void run_labelled(executor& target, const std::string& label, int tasks = 1) {
  for (int task = 0; task < tasks; ++task) {
    post(target, [&label] { const task_label named(label); });
  }
  target.wait_idle();
}

class recordings : public testing::Test {
 protected:
  // A fresh copy of the process finds the folder in its environment, and leaves it to its parent.
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment
  static fs::path make_folder() {
    if (const char* inherited = std::getenv("TRACE_TEST_FOLDER")) {
      return inherited;
    }
    std::string name = fs::temp_directory_path() / "tine-trace-XXXXXX";
    setenv("TRACE_TEST_FOLDER", mkdtemp(name.data()), 1);
    return name;
  }
  ~recordings() override {
    unsetenv("TRACE_TEST_FOLDER");
    fs::remove_all(folder);
  }
  // NOLINTEND(concurrency-mt-unsafe)

  const fs::path folder = make_folder();
  const std::string trace = folder / "trace.json";
  const std::string report = folder / "report.html";
  const std::string unwritable = folder / "missing" / "file";
  recording_options both{.trace_path = trace, .report_path = report};
};

TEST_F(recordings, hold_the_tasks_between_start_and_stop_and_no_others) {
  work_stealing_pool pool(pool_of(4));
  run_labelled(pool, "early");
  recording session(both);
  run_labelled(pool, "timely", 100);
  const recording_summary summary = session.stop();
  run_labelled(pool, "late");

  EXPECT_EQ(events_in(trace, "name", "timely").size(), 100U);
  EXPECT_EQ(events_in(trace, "cat", "task").size(), 100U);
  EXPECT_EQ(summary.events, 100 + events_in(trace, "ph", "i").size());
  EXPECT_EQ(summary.dropped_events, 0U);
  EXPECT_EQ(events_in(trace, "name", "process_name").at(0)["args"]["name"], "traced");
  EXPECT_CONTAINS(contents_of(report), "timely</bdi><td>100<");
  EXPECT_EQ(session.stop().events, 0U);
}

TEST_F(recordings, show_a_steal_and_the_block_inside_its_task_after_the_pool_is_gone) {
  recording session(both);
  {
    work_stealing_pool pool(pool_of(2));
    std::latch stolen(1);
    post(pool, [&] {
      const task_label named("forker");
      join([&] { managed_block([&] { stolen.wait(); }); }, [&] { stolen.count_down(); });
    });
    pool.wait_idle();
  }
  session.stop();

  const json forker = events_in(trace, "name", "forker").at(0);
  const json blocked = events_in(trace, "cat", "blocked").at(0);
  EXPECT_EQ(blocked["tid"], forker["tid"]);
  EXPECT_GE(blocked["ts"], forker["ts"]);
  EXPECT_LT(blocked["dur"], forker["dur"]);
  EXPECT_TRUE(std::ranges::any_of(events_in(trace, "cat", "steal"), [&](const json& steal) {
    return steal["tid"] != forker["tid"];
  }));
  EXPECT_CONTAINS(contents_of(report), "tasks completed: 1 ");
}

TEST_F(recordings, show_the_work_of_an_outside_thread_in_a_join) {
  test::in_fresh_process([&] {
    recording session(both);
    join([] {}, [] {});
    session.stop();
    EXPECT_FALSE(events_in(trace, "cat", "task").empty());
  });
}

TEST_F(recordings, show_a_task_that_outlasts_them_and_the_queue_behind_it) {
  executor_options single = pool_of(1);
  single.max_threads = 1;
  fifo_executor lone(single);
  std::latch release(1);
  post(lone, [&] {
    const task_label named("endless");
    managed_block([&] { release.wait(); });
  });
  test::wait_for_count(lone, &executor_stats::blocked_threads, 1);
  for (int queued = 0; queued < 7; ++queued) {
    post(lone, [] {});
  }
  recording(both).stop();
  release.count_down();
  lone.wait_idle();

  EXPECT_EQ(events_in(trace, "name", "endless").size(), 1U);
  EXPECT_EQ(events_in(trace, "name", "queued").at(0)["args"]["tasks"], 7);
  EXPECT_EQ(events_in(trace, "ph", "X").at(0)["name"], "endless") << "the outer slice comes first";
}

TEST_F(recordings, show_a_task_that_outlasts_them_around_what_it_does_meanwhile) {
  fifo_executor lone(pool_of(1));
  std::latch has_begun(1);
  std::latch is_recording(1);
  std::latch release(1);
  post(lone, [&] {
    const task_label named("endless");
    has_begun.count_down();
    is_recording.wait();
    managed_block([&] { release.wait(); });
  });
  has_begun.wait();
  recording session(both);
  is_recording.count_down();
  test::wait_for_count(lone, &executor_stats::blocked_threads, 1);
  session.stop();
  release.count_down();
  lone.wait_idle();

  const std::vector<json> tasks = events_in(trace, "name", "endless");
  ASSERT_EQ(tasks.size(), 1U);
  EXPECT_EQ(tasks[0]["ts"], 0);
}

TEST_F(recordings, drop_events_beyond_the_limit_and_say_so_everywhere) {
  const test::captured_log log;
  both.max_events = 10;
  work_stealing_pool pool(pool_of(1));
  recording session(both);
  run_labelled(pool, "many", 1210);
  const recording_summary summary = session.stop();

  EXPECT_EQ(summary.events, 10U);
  EXPECT_GE(summary.dropped_events, 1200U);
  EXPECT_LE(events_in(trace, "cat", "task").size(), 10U);
  EXPECT_EQ(json::parse(contents_of(trace))["otherData"]["dropped_events"], summary.dropped_events);
  EXPECT_TRUE(log.contains("the first 10 events"));
  EXPECT_CONTAINS(contents_of(report), "events are missing from the trace, which holds 10.");
  EXPECT_CONTAINS(contents_of(report), "many</bdi><td>1,210<");
}

TEST_F(recordings, follow_a_bounded_number_of_executors_labels_and_profiles) {
  recording session(both);
  for (std::size_t made = 0; made < detail::capture::max_executors + 3; ++made) {
    work_stealing_pool pool(pool_of(1));
    for (int request = 0; request < (made == 0 ? 200 : 1); ++request) {
      run_labelled(pool, "request " + std::to_string(request));
    }
  }
  for (std::size_t made = 0; made < detail::capture::max_profiles + 2; ++made) {
    profile_parallelism("nothing", [] {});
  }
  session.stop();
  const std::string page = contents_of(report);
  EXPECT_CONTAINS(page, "executors came after the first 64");
  EXPECT_CONTAINS(page, "2 profiles came after the first 16");
  EXPECT_CONTAINS(page, "all others</i><td>188<");
}

TEST_F(recordings, keep_quotes_markup_and_invalid_utf8_as_text) {
  const std::string hostile = "\"'</svg><script>x&amp;\\\n%s\xff\xc3";
  const std::string repaired = "\"'</svg><script>x&amp;\\\n%s\uFFFD\uFFFD";
  const std::string escaped = "&quot;&#39;&lt;/svg&gt;&lt;script&gt;x&amp;amp;\\ %s\uFFFD\uFFFD";
  recording session(both);
  work_stealing_pool pool(pool_of(1, hostile));
  run_labelled(pool, hostile);
  profile_parallelism(hostile, [] {});
  session.stop();

  EXPECT_EQ(events_in(trace, "name", repaired).size(), 1U);
  EXPECT_EQ(events_in(trace, "name", "process_name").at(0)["args"]["name"], repaired);
  const std::string page = contents_of(report);
  EXPECT_CONTAINS(page, "<bdi>" + escaped + "</bdi>");
  EXPECT_CONTAINS(page, "<h3>" + escaped + " <small>work");
  EXPECT_FALSE(absl::StrContains(page, "<script"));
  EXPECT_NO_THROW(static_cast<void>(json(page).dump())) << "the page is not UTF-8";
}

TEST_F(recordings, overlap_and_come_and_go_while_tasks_run) {
  work_stealing_pool pool(pool_of(4));
  recording outer({.trace_path = trace, .report_path = ""});
  std::jthread visitor([&] {
    for (int round = 0; round < 10; ++round) {
      submit(pool, [&] { const recording inner({.trace_path = "", .report_path = report}); }).get();
    }
  });
  run_labelled(pool, "steady", 2000);
  visitor.join();
  outer.stop();
  EXPECT_EQ(events_in(trace, "name", "steady").size(), 2000U);
  EXPECT_CONTAINS(contents_of(report), "</html>");
}

TEST_F(recordings, refuse_bad_paths_at_the_start) {
  EXPECT_THROW_WITH(recording({trace, unwritable}), std::system_error,
                    "cannot write the report to \"" + unwritable + "\": No such file");
  EXPECT_THROW_WITH(recording({folder, ""}), std::system_error, "Is a directory");
  EXPECT_THROW_WITH(recording({"", ""}), std::invalid_argument, "needs a trace_path");
  EXPECT_THROW_WITH(recording({trace, folder / "." / "trace.json"}), std::invalid_argument,
                    "cannot both go to");
}

TEST_F(recordings, write_one_file_when_the_other_fails) {
  EXPECT_THROW_WITH(recording({"/dev/full", report}).stop(), std::system_error, "No space left");
  EXPECT_CONTAINS(contents_of(report), "</html>");
  const test::captured_log log;
  { const recording unstopped({"", "/dev/full"}); }
  EXPECT_TRUE(log.contains("cannot write the report to \"/dev/full\""));
}

TEST_F(recordings, from_the_environment_include_the_tasks_that_exit_waits_for) {
  test::in_fresh_process({{"TINE_TRACE", " trace.json "}, {"TINE_REPORT", report}}, [&] {
    fs::current_path(folder);
    submit([] {}).get();
    fs::current_path("/");
    post([] {
      const task_label named("straggler");
      std::this_thread::sleep_for(5ms);
    });
  });
  EXPECT_EQ(events_in(trace, "name", "straggler").size(), 1U);
  EXPECT_CONTAINS(contents_of(report), "straggler");
}

TEST_F(recordings, from_the_environment_survive_bad_values) {
  test::in_fresh_process(
      {{"TINE_TRACE", unwritable}, {"TINE_REPORT", report}, {"TINE_TRACE_EVENTS", "lots"}},
      [] { EXPECT_EQ(submit([] { return 7; }).get(), 7); },
      "TINE_TRACE is ignored: cannot write the trace to .*No such file.*"
      "TINE_TRACE_EVENTS=\"lots\" is not a whole number");
  EXPECT_CONTAINS(contents_of(report), "tasks completed: 1 ");
}

TEST_F(recordings, from_the_environment_write_no_file_for_a_word_that_means_off) {
  for (const char* off : {"false", "OFF", "0", "'no'", "\"\"", "none\r"}) {
    test::in_fresh_process({{"TINE_TRACE", off}, {"TINE_REPORT", off}}, [&] {
      fs::current_path(folder);
      submit([] {}).get();
    });
  }
  EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(recordings, from_the_environment_take_a_quoted_path_or_a_word_that_means_on) {
  test::in_fresh_process({{"TINE_TRACE", "\"My Trace.json\"\r"}, {"TINE_REPORT", "True"}}, [&] {
    fs::current_path(folder);
    submit([] {}).get();
  });
  EXPECT_TRUE(fs::remove(folder / "My Trace.json"));
  ASSERT_FALSE(fs::is_empty(folder));
  const fs::path named_by_tine = *fs::directory_iterator(folder);
  EXPECT_CONTAINS(named_by_tine.filename().string(), "tine-report-");
  EXPECT_CONTAINS(contents_of(named_by_tine), "</html>");
}

TEST_F(recordings, from_the_environment_are_checked_without_making_a_file) {
  test::in_fresh_process({{"TINE_TRACE", trace}, {"TINE_REPORT", report}}, check_settings);
  test::in_fresh_process({{"TINE_TRACE", unwritable}, {"TINE_REPORT", folder}}, [] {
    EXPECT_THROW_WITH(check_settings(), std::invalid_argument,
                      "TINE_TRACE: cannot write the trace");
    EXPECT_THROW_WITH(check_settings(), std::invalid_argument,
                      "TINE_REPORT: cannot write the report");
  });
  test::in_fresh_process({{"TINE_TRACE", trace}, {"TINE_REPORT", trace}}, [] {
    EXPECT_THROW_WITH(check_settings(), std::invalid_argument, "name the same file");
  });
  EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(recordings, from_the_environment_obey_the_limit) {
  test::in_fresh_process(
      {{"TINE_TRACE", trace}, {"TINE_TRACE_EVENTS", "3"}},
      [] { run_labelled(registry().get(latency), "request", 50); }, "the first 3 events");
  EXPECT_EQ(json::parse(contents_of(trace))["otherData"]["events"], 3);
}

TEST_F(recordings, of_a_parent_are_left_alone_by_its_child) {
  if (test::has_thread_sanitizer() || test::has_address_sanitizer()) {
    GTEST_SKIP() << "the sanitizer does not survive a multi-threaded fork";
  }
  test::in_fresh_process({{"TINE_TRACE", folder / "%p.json"}, {"TINE_REPORT", report}}, [&] {
    run_labelled(registry().get(compute), "parent");
    recording inherited({.trace_path = trace, .report_path = ""});
    const pid_t child = fork();
    if (child == 0) {
      run_labelled(registry().get(compute), "child");
      inherited.stop();
      std::exit(0);  // NOLINT(concurrency-mt-unsafe): exit is what is tested
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    EXPECT_EQ(contents_of(trace) + contents_of(report), "");
    const fs::path childs_own = folder / (std::to_string(child) + ".json");
    EXPECT_EQ(events_in(childs_own, "name", "child").size(), 1U);
    EXPECT_EQ(events_in(childs_own, "name", "parent").size(), 0U);
  });
  EXPECT_CONTAINS(contents_of(report), "<bdi>parent");
}

}  // namespace
}  // namespace tine
