// The report and the trace, written from made-up events.

#include <chrono>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>

#include <gtest/gtest.h>

#include "trace/capture.hpp"
#include "trace/chrome_trace.hpp"
#include "trace/report.hpp"

namespace tine {
namespace {

using namespace std::chrono_literals;

detail::activity_slice total_of(const detail::lane& worker) {
  detail::activity_slice total;
  for (const detail::activity_slice& slice : worker.activity.slices()) {
    total.absorb(slice);
  }
  return total;
}

TEST(report_page, opens_with_the_findings) {
  detail::capture captured;
  captured.length = 1s;
  detail::executor_capture& slow = captured.executors[detail::executor_id{1}];
  slow.depth.cover(captured.length);
  slow.before.name = slow.after.name = "<fine>";
  slow.after.taken_at += 1s;
  slow.after.parallelism = slow.after.max_threads = 1;
  slow.after.completed = 10'000'000;
  slow.after.time.busy = 1s;
  slow.after.time.asleep = 250ms;
  std::ostringstream out;
  detail::write_report(out, captured);

  const std::string page = out.str();
  const std::size_t finding = page.find("Tasks too fine <small>&lt;fine&gt;");
  EXPECT_LT(finding, page.find("What to change"));
  EXPECT_LT(page.find("What to change"), page.find("<h2>Workers"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "750 ms computing", page);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "250 ms asleep in tasks", page);
}

TEST(report_timeline, loses_no_time_as_its_slices_widen) {
  detail::event_budget none(0);
  detail::lane worker(none);
  worker.note(detail::worker_event::task_begin, {}, 1us);
  worker.note(detail::worker_event::block_begin, {}, 3ms);
  worker.note(detail::worker_event::block_end, {}, 2h);
  worker.note(detail::worker_event::task_end, {}, 2h + 5s);
  worker.close(100h);
  const detail::activity_slice total = total_of(worker);
  EXPECT_EQ(total.in_tasks, 3ms - 1us + 5s);
  EXPECT_EQ(total.blocked, 2h - 3ms);
  EXPECT_EQ(worker.activity.at(1h).blocked, worker.activity.width());
  EXPECT_EQ(worker.activity.at(3h).blocked, 0s);
}

TEST(report_timeline, counts_all_of_a_task_that_began_earlier) {
  detail::event_budget none(0);
  detail::lane worker(none);
  worker.note(detail::worker_event::block_begin, {}, 3ms);
  worker.note(detail::worker_event::block_end, {}, 4ms);
  worker.note(detail::worker_event::task_end, {}, 10ms);
  EXPECT_EQ(total_of(worker).in_tasks, 9ms);
  EXPECT_EQ(total_of(worker).blocked, 1ms);
}

TEST(trace_times, come_back_exactly_when_multiplied_and_truncated) {
  constexpr int steals = 5000;
  detail::event_budget budget(steals);
  detail::capture captured;
  detail::lane& worker =
      captured.executors[detail::executor_id{1}].lanes.try_emplace(0, budget).first->second;
  for (int time = 0; time < steals; ++time) {
    worker.note(detail::worker_event::steal, {}, detail::elapsed(time));
  }
  std::ostringstream out;
  detail::write_trace(out, captured);

  const auto written = nlohmann::json::parse(out.str());
  std::int64_t expected = 0;
  for (const auto& event : written.at("traceEvents")) {
    if (event.contains("ts")) {
      ASSERT_EQ(static_cast<std::int64_t>(event["ts"].get<double>() * 1000), expected++);
    }
  }
  EXPECT_EQ(expected, steals);
}

}  // namespace
}  // namespace tine
