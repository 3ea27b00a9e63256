// The rules of diagnose(), on snapshots that `./dev bench diagnosis --rounds=1 --record=FILE`
// took.

#include <algorithm>
#include <chrono>
#include <fstream>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <tine/diagnose.hpp>

#include "stats/recording.hpp"
#include "support/capture.hpp"

namespace tine::test {
namespace {

std::vector<recorded_run> recordings() {
  std::vector<recorded_run> all;
  std::ifstream file(RECORDINGS);
  for (recorded_run next; read(file, next);) {
    all.push_back(next);
  }
  return all;
}

recorded_run recorded(const std::string& workload) {
  for (const recorded_run& each : recordings()) {
    if (each.workload == workload) {
      return each;
    }
  }
  throw std::out_of_range(workload);
}

strings kinds_in(const recorded_run& seen) {
  strings kinds;
  for (const finding& found : diagnose(seen.before, seen.after)) {
    kinds.emplace_back(to_string(found.kind));
  }
  return kinds;
}

finding first_finding_in(const recorded_run& seen) {
  return diagnose(seen.before, seen.after).at(0);
}

double figure_of(const finding& found, const std::string& name) {
  const auto named = std::ranges::find(found.figures, name, &finding::figure::name);
  return named != found.figures.end() ? named->value : throw std::out_of_range(name);
}

TEST(diagnosis, names_each_recorded_fault_first_and_nothing_in_a_healthy_run) {
  std::set<std::string> faults;
  for (const recorded_run& each : recordings()) {
    const strings kinds = kinds_in(each);
    EXPECT_EQ(kinds.empty() ? "none" : kinds.front(), each.fault) << each.workload;
    faults.insert(each.fault);
  }
  EXPECT_EQ(faults.size(), 7U);
}

TEST(diagnosis, has_several_faulty_and_several_similar_healthy_recordings_for_each_rule) {
  struct rule {
    strings faulty;
    strings healthy;
  };
  const std::multimap<std::string, rule> rules = {
      {"blocked_workers",
       {{"short_sleeps", "lock_convoy", "no_spares"},
        {"announced_blocking", "brief_locks", "service_loop", "listener_posts_requests"}}},
      {"tasks_too_fine",
       {{"post_per_item", "tree_to_the_leaves", "task_per_step"},
        {"small_tasks", "tiny_tasks_in_batches", "tiny_tasks_now_and_then"}}},
      {"tasks_too_fine",
       {{"joins_to_the_leaves", "groups_to_the_leaves", "child_per_item_from_main"},
        {"joins_with_a_cutoff", "groups_with_a_cutoff", "batches_from_main",
         "loop_of_tiny_items"}}},
      {"tasks_too_coarse",
       {{"one_long_task", "stragglers", "serial_first_stage"},
        {"long_task_each", "long_tasks_now_and_then", "long_task_that_divides", "sort_from_main"}}},
      {"steal_contention",
       {{"tiny_joins", "parallel_inner_loop", "one_dispatcher"},
        {"large_joins_in_turn", "wide_inner_loops", "dispatcher_keeps_up"}}},
      {"unfair_waits",
       {{"busy_actors", "pumps_starve_requests", "uneven_sessions"},
        {"actors_in_order", "requests_that_fan_out", "one_batch_from_a_task"}}},
      {"overloaded",
       {{"steady_excess", "excess_on_fifo", "excess_on_blocking", "refusals"},
        {"batch_seen_midway", "busy_and_keeping_up", "burst_amid_traffic", "bursts_overflow"}}},
      {"overloaded",
       {{"limit_too_low", "task_queue_refuses", "deadlines_pass_in_a_queue"},
        {"batch_in_a_queue", "queue_keeps_up", "bursts_overflow_a_queue"}}},
  };
  for (const auto& [fault, programs] : rules) {
    for (const std::string& name : programs.faulty) {
      EXPECT_EQ(recorded(name).fault, fault) << name;
    }
    for (const std::string& name : programs.healthy) {
      const recorded_run healthy = recorded(name);
      EXPECT_EQ(healthy.fault, "none") << name;
      // A shorter one gives no finding whatever it holds.
      EXPECT_GE(healthy.after.taken_at - healthy.before.taken_at, std::chrono::milliseconds(20))
          << name;
    }
  }
}

TEST(diagnosis, tells_fine_forks_from_fine_tasks) {
  const finding forks = first_finding_in(recorded("joins_to_the_leaves"));
  EXPECT_EQ(figure_of(forks, "forks"), 15'999'999);
  EXPECT_LT(figure_of(forks, "mean_fork_seconds"), 1e-7);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "cutoff", forks.remedy);
  EXPECT_LT(figure_of(first_finding_in(recorded("post_per_item")), "mean_task_seconds"), 1e-6);
  EXPECT_EQ(kinds_in(recorded("child_per_item")), (strings{"steal_contention", "tasks_too_fine"}));
}

TEST(diagnosis, gives_the_rates_of_an_overload_even_after_its_backlog_has_gone) {
  // Two threads got a task of 400 us every 100 us.
  for (const char* workload : {"steady_excess", "excess_seen_midway", "refusals"}) {
    const finding found = first_finding_in(recorded(workload));
    EXPECT_NEAR(figure_of(found, "arrivals_per_second"), 10'000, 500) << workload;
    EXPECT_NEAR(figure_of(found, "starts_per_second"), 5000, 750) << workload;
  }
  EXPECT_EQ(figure_of(first_finding_in(recorded("steady_excess")), "dropped_share"), 0);
  EXPECT_NEAR(figure_of(first_finding_in(recorded("refusals")), "dropped_share"), 0.5, 0.1);
}

TEST(diagnosis, fits_the_remedy_for_an_overload_to_what_holds_the_tasks_back) {
  for (const auto& [workload, advice] : {std::pair{"steady_excess", "set queue_capacity"},
                                         {"excess_on_fifo", "raise threads"},
                                         {"excess_on_blocking", "raise max_threads"},
                                         {"refusals", "A longer queue would only"},
                                         {"limit_too_low", "Raise the limit"},
                                         {"excess_behind_a_queue", "raise threads"}}) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, advice, first_finding_in(recorded(workload)).remedy);
  }
}

TEST(diagnosis, puts_an_overload_after_its_cause_however_severe_it_is) {
  recorded_run seen = recorded("sleepers_fall_behind");
  seen.after.overload.started /= 100;
  seen.after.time.asleep = seen.after.time.asleep * 2 / 3;
  const std::vector<finding> found = diagnose(seen.before, seen.after);
  ASSERT_EQ(kinds_in(seen), (strings{"blocked_workers", "overloaded"}));
  EXPECT_LE(found[1].severity, found[0].severity);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "earlier findings first", found[1].remedy);
}

TEST(diagnosis, passes_over_an_overload_that_fills_little_of_the_interval) {
  for (const char* workload : {"steady_excess", "limit_too_low"}) {
    recorded_run seen = recorded(workload);
    seen.after.taken_at += 9 * (seen.after.taken_at - seen.before.taken_at);
    EXPECT_EQ(kinds_in(seen), strings{}) << workload;
  }
}

TEST(diagnosis, gives_the_figures_and_the_remedy) {
  const recorded_run capped = recorded("no_spares");
  const finding found = diagnose(capped.before, capped.after).at(0);
  EXPECT_EQ(found.executor, "no_spares");
  EXPECT_EQ(found.figures.at(1).name, "max_threads");
  EXPECT_EQ(found.figures.at(1).value, capped.after.max_threads);
  EXPECT_NEAR(found.severity, 0.9, 0.1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "Raise max_threads", found.remedy);
}

TEST(diagnosis, tells_a_queue_for_a_mutex_from_other_sleep) {
  const auto remedy_for = [](const char* workload) {
    const recorded_run seen = recorded(workload);
    return diagnose(seen.before, seen.after).at(0).remedy;
  };
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "More threads cannot help", remedy_for("lock_convoy"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "tine::io", remedy_for("sleeping_loop"));
}

TEST(diagnosis, blames_a_sleeper_only_for_waits_that_fill_much_of_the_interval) {
  recorded_run seen = recorded("lone_sleeper");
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
  recorded_run both = recorded("busy_actors");
  both.after.time.busy *= 100;
  both.after.time.asleep = both.after.time.busy * 99 / 100;
  both.after.taken_at += 4 * (both.after.taken_at - both.before.taken_at);
  EXPECT_EQ(kinds_in(both), (strings{"blocked_workers", "unfair_waits"}));
  both.after.taken_at = both.before.taken_at +
                        std::max<std::chrono::nanoseconds>(both.after.queue_delay.quantile(0.999),
                                                           std::chrono::milliseconds(20));
  both.after.time.busy = 2 * (both.after.taken_at - both.before.taken_at);
  both.after.time.asleep = both.after.time.busy * 3 / 10;
  EXPECT_EQ(kinds_in(both), (strings{"unfair_waits", "blocked_workers"}));
}

TEST(diagnosis, allows_for_the_kind_of_executor) {
  recorded_run sleepers = recorded("foreign_futures");
  sleepers.before.kind = sleepers.after.kind = executor_kind::blocking;
  EXPECT_EQ(kinds_in(sleepers), strings{});
  recorded_run actors = recorded("busy_actors");
  actors.after.local_order = local_order::oldest_first;
  EXPECT_EQ(kinds_in(actors), strings{});
}

TEST(diagnosis, looks_only_between_the_snapshots) {
  for (recorded_run idle_since : recordings()) {
    idle_since.before = idle_since.after;
    EXPECT_EQ(kinds_in(idle_since), strings{}) << idle_since.workload;
    idle_since.after.taken_at += std::chrono::seconds(1);
    EXPECT_EQ(kinds_in(idle_since), strings{}) << idle_since.workload;
  }
}

TEST(diagnosis, refuses_snapshots_that_do_not_belong_together) {
  const recorded_run one = recorded("idle");
  EXPECT_THROW_WITH(diagnose(one.after, one.before), std::invalid_argument, "earlier snapshot");
  EXPECT_THROW_WITH(diagnose(one.before, recorded("backlog").after), std::invalid_argument,
                    R"(got "idle" and "backlog")");
}

}  // namespace
}  // namespace tine::test
