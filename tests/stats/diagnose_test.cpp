// The rules of diagnose(), on snapshots that `./dev bench diagnosis --rounds=1 --record=FILE`
// took.

#include <chrono>
#include <fstream>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <tine/diagnose.hpp>

#include "stats/recording.hpp"
#include "support/capture.hpp"

namespace tine::test {
namespace {

std::vector<recording> recordings() {
  std::vector<recording> all;
  std::ifstream file(RECORDINGS);
  for (recording next; read(file, next);) {
    all.push_back(next);
  }
  return all;
}

recording recorded(const std::string& workload) {
  for (const recording& each : recordings()) {
    if (each.workload == workload) {
      return each;
    }
  }
  throw std::out_of_range(workload);
}

strings kinds_in(const recording& seen) {
  strings kinds;
  for (const finding& found : diagnose(seen.before, seen.after)) {
    kinds.emplace_back(to_string(found.kind));
  }
  return kinds;
}

TEST(diagnosis, names_each_recorded_fault_first_and_nothing_in_a_healthy_run) {
  std::set<std::string> faults;
  for (const recording& each : recordings()) {
    const strings kinds = kinds_in(each);
    EXPECT_EQ(kinds.empty() ? "none" : kinds.front(), each.fault) << each.workload;
    faults.insert(each.fault);
  }
  EXPECT_EQ(faults.size(), 6U);
}

TEST(diagnosis, gives_the_figures_and_the_remedy) {
  const recording capped = recorded("no_spares");
  const finding found = diagnose(capped.before, capped.after).at(0);
  EXPECT_EQ(found.executor, "no_spares");
  EXPECT_EQ(found.figures.at(1).name, "max_threads");
  EXPECT_EQ(found.figures.at(1).value, capped.after.max_threads);
  EXPECT_NEAR(found.severity, 0.9, 0.1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "Raise max_threads", found.remedy);
}

TEST(diagnosis, tells_a_queue_for_a_mutex_from_other_sleep) {
  const auto remedy_for = [](const char* workload) {
    const recording seen = recorded(workload);
    return diagnose(seen.before, seen.after).at(0).remedy;
  };
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "More threads cannot help", remedy_for("lock_convoy"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "tine::io", remedy_for("sleeping_loop"));
}

TEST(diagnosis, blames_a_sleeper_only_for_waits_that_fill_much_of_the_interval) {
  recording seen = recorded("lone_sleeper");
  const auto length = seen.after.taken_at - seen.before.taken_at;
  seen.after.queue_delay.sum = length / 10;  // As when its own thread was slow to start.
  EXPECT_EQ(kinds_in(seen), strings{});
  seen.after.queue_delay.sum = length;
  EXPECT_EQ(kinds_in(seen), strings{"blocked_workers"});
  for (const std::uint64_t rescues : {1U, 20U}) {
    seen.after.rescues = rescues;
    EXPECT_EQ(kinds_in(seen), strings{}) << rescues;
  }
}

TEST(diagnosis, puts_the_worst_first) {
  recording both = recorded("busy_actors");
  both.after.time.busy *= 100;
  both.after.time.asleep = both.after.time.busy * 99 / 100;
  both.after.taken_at += 4 * (both.after.taken_at - both.before.taken_at);
  EXPECT_EQ(kinds_in(both), (strings{"blocked_workers", "unfair_waits"}));
  both.after.taken_at = both.before.taken_at + both.after.queue_delay.quantile(0.999);
  both.after.time.busy = 2 * (both.after.taken_at - both.before.taken_at);
  both.after.time.asleep = both.after.time.busy * 3 / 10;
  EXPECT_EQ(kinds_in(both), (strings{"unfair_waits", "blocked_workers"}));
}

TEST(diagnosis, allows_for_the_kind_of_executor) {
  recording sleepers = recorded("foreign_futures");
  sleepers.before.kind = sleepers.after.kind = executor_kind::blocking;
  EXPECT_EQ(kinds_in(sleepers), strings{});
  recording actors = recorded("busy_actors");
  actors.after.local_order = local_order::oldest_first;
  EXPECT_EQ(kinds_in(actors), strings{});
}

TEST(diagnosis, looks_only_between_the_snapshots) {
  for (recording idle_since : recordings()) {
    idle_since.before = idle_since.after;
    EXPECT_EQ(kinds_in(idle_since), strings{}) << idle_since.workload;
    idle_since.after.taken_at += std::chrono::seconds(1);
    EXPECT_EQ(kinds_in(idle_since), strings{}) << idle_since.workload;
  }
}

TEST(diagnosis, refuses_snapshots_that_do_not_belong_together) {
  const recording one = recorded("idle");
  EXPECT_THROW_WITH(diagnose(one.after, one.before), std::invalid_argument, "earlier snapshot");
  EXPECT_THROW_WITH(diagnose(one.before, recorded("backlog").after), std::invalid_argument,
                    R"(got "idle" and "backlog")");
}

}  // namespace
}  // namespace tine::test
