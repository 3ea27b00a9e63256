// The monitor's rules, which need no thread and no clock.

#include <algorithm>
#include <chrono>
#include <vector>

#include <gtest/gtest.h>

#include "monitor/call_rule.hpp"
#include "monitor/replacement_rule.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using detail::call_rule;
using detail::replacement_rule;
using counts = std::vector<int>;

class waiting_calls : public testing::Test {
 protected:
  waiting_calls() { rule.threads_to_send({.now = seen.now}); }

  /// What the rule decides at looks that are `tick` apart, and that each see `seen`.
  counts decisions(int looks, std::chrono::nanoseconds tick) {
    counts made;
    while (looks-- > 0) {
      seen.now += tick;
      seen.oldest += is_oldest_passed_over ? 0 : seen.started;
      made.push_back(rule.threads_to_send(seen));
    }
    return made;
  }

  void compute_in_calls(int threads, std::chrono::nanoseconds cpu_time) {
    seen.awake = threads;
    seen.cpu_time = cpu_time;
    seen.started = seen.ended = 1;
  }

  call_rule rule;
  detail::call_observation seen{.now = {}, .overdue = 1000, .parallelism = 2};
  bool is_oldest_passed_over = false;
};

TEST_F(waiting_calls, get_doubling_batches_while_the_started_ones_sleep) {
  EXPECT_EQ(decisions(8, 200us), (counts{1, 2, 4, 8, 16, 32, 64, 64}));
}

TEST_F(waiting_calls, get_no_more_threads_than_there_are_calls) {
  decisions(8, 200us);
  seen.overdue = 5;
  seen.on_their_way = 2;
  EXPECT_EQ(decisions(1, 200us), counts{3});
  seen.overdue = 0;
  EXPECT_EQ(decisions(1, 200us), counts{0});
}

TEST_F(waiting_calls, get_none_while_short_calls_fill_the_cpus) {
  compute_in_calls(2, 4ms);
  EXPECT_EQ(decisions(100, 2ms), counts(100, 0));
}

TEST_F(waiting_calls, get_none_while_calls_start_faster_than_threads_could) {
  seen.started = 1000;
  EXPECT_EQ(decisions(100, 2ms), counts(100, 0));
}

TEST_F(waiting_calls, get_a_bounded_number_while_other_threads_take_the_cpus) {
  compute_in_calls(2, call_rule::window);
  EXPECT_EQ(decisions(4, call_rule::window), (counts{0, 0, 2, 2}));
  seen.awake = 2 * call_rule::most_threads_per_cpu;
  EXPECT_EQ(decisions(1, call_rule::window), counts{0});
}

TEST_F(waiting_calls, get_many_once_the_started_ones_have_computed_for_long_without_an_end) {
  seen.awake = 2;
  seen.cpu_time = call_rule::longest_short_call;
  EXPECT_EQ(decisions(2, 2ms), (counts{0, call_rule::most_at_once}));
}

TEST_F(waiting_calls, that_a_recursion_passes_over_get_a_thread_ever_more_seldom) {
  is_oldest_passed_over = seen.is_recursing = true;
  EXPECT_EQ(decisions(10, call_rule::first_patience), (counts{1, 0, 0, 0, 0, 0, 0, 0, 1, 0}));
  decisions(10, call_rule::longest_patience);
  EXPECT_EQ(decisions(3, call_rule::longest_patience), counts(3, 1));
}

TEST_F(waiting_calls, that_go_to_sleep_beside_a_recursion_get_doubling_batches) {
  is_oldest_passed_over = seen.is_recursing = true;
  EXPECT_EQ(decisions(1, call_rule::lasting_sleep), counts{1});
  for (const int batch : {1, 2, 4, 8}) {
    seen.asleep += batch;
    EXPECT_EQ(decisions(2, call_rule::lasting_sleep), (counts{0, 2 * batch}));
  }
}

TEST_F(waiting_calls, get_no_more_threads_because_a_recursion_queues_for_a_lock_at_times) {
  is_oldest_passed_over = seen.is_recursing = true;
  decisions(10, call_rule::longest_patience);
  for (int queued = 1; queued <= 20; ++queued) {
    seen.asleep = queued;
    EXPECT_EQ(decisions(3, call_rule::first_patience), counts(3, 0));
    seen.asleep = 0;
    EXPECT_EQ(decisions(1, call_rule::first_patience), counts{0});
  }
}

TEST_F(waiting_calls, get_no_more_threads_for_sleepers_that_have_woken) {
  is_oldest_passed_over = seen.is_recursing = true;
  seen.asleep = 20;
  decisions(3, call_rule::lasting_sleep);
  seen.asleep = seen.overdue = 0;
  decisions(1, 1ms);
  seen.overdue = 1000;
  EXPECT_EQ(decisions(1, call_rule::first_patience), counts{1});
}

class sleeping_workers : public testing::Test {
 protected:
  /// Lets whole windows pass, in each of which the limit is used up. Returns how many were
  /// replaced.
  std::size_t replaced_after(std::chrono::nanoseconds time) {
    for (; time > 0ns; time -= seen.elapsed) {
      rule.review(seen);
      seen.other_threads += threads_per_task * (rule.limit() > seen.replaced ? 1 : 0);
      seen.replaced = std::max(seen.replaced, rule.limit());
    }
    return seen.replaced;
  }

  static constexpr std::size_t usual = replacement_rule::usual_limit;
  static constexpr std::size_t growth = replacement_rule::growth;
  replacement_rule rule{2};
  detail::load_observation seen{.elapsed = replacement_rule::window,
                                .cpus = 2,
                                .parallelism = 2,
                                .has_task_ended = true,
                                .was_limit_binding = true,
                                .replaced = rule.limit()};
  int threads_per_task = 0;
};

TEST_F(sleeping_workers, are_replaced_a_few_at_first_and_more_while_the_cpus_stay_idle) {
  EXPECT_EQ(rule.limit(), replacement_rule::first_limit);
  EXPECT_EQ(replaced_after(replacement_rule::window), usual);
  EXPECT_EQ(replaced_after(replacement_rule::patience), growth * usual);
  EXPECT_EQ(replaced_after(replacement_rule::patience), growth * growth * usual);
}

TEST_F(sleeping_workers, are_replaced_no_further_once_the_pools_cpus_are_busy) {
  seen.cpus = 64;
  seen.busy_cpus = 2;
  EXPECT_EQ(replaced_after(10s), usual);
  seen.has_task_ended = false;
  EXPECT_EQ(replaced_after(replacement_rule::patience), growth * usual);
}

TEST_F(sleeping_workers, are_not_replaced_while_the_cpus_are_full_and_tasks_end) {
  seen.busy_cpus = 1.9;
  EXPECT_EQ(replaced_after(10s), replacement_rule::first_limit);
  EXPECT_EQ(rule.limit(), 0U);
}

TEST_F(sleeping_workers, that_stall_the_pool_are_replaced_even_while_the_cpus_are_full) {
  seen.busy_cpus = 2;
  seen.has_task_ended = false;
  EXPECT_GT(replaced_after(2s), 1000U);
}

TEST_F(sleeping_workers, that_wait_for_threads_of_their_own_are_seldom_replaced) {
  seen.busy_cpus = 2;
  seen.has_task_ended = false;
  threads_per_task = 2;
  EXPECT_LE(replaced_after(60s), replacement_rule::first_limit + 2);
}

}  // namespace
}  // namespace tine::test
