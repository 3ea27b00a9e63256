// Which readings of a queue count as an overload. The meter needs no thread and no clock.

#include "metrics/overload_meter.hpp"

#include <chrono>
#include <cstdint>

#include <gtest/gtest.h>

namespace tine::test {
namespace {

using namespace std::chrono_literals;

/// What happens between two readings.
struct traffic {
  std::int64_t arrived = 0;
  std::int64_t started = 0;
  std::int64_t dropped = 0;
  std::chrono::milliseconds time = 25ms;
};

constexpr traffic twice_too_much{200, 100};

class overload_spells : public testing::Test {
 protected:
  overload_spells() { meter.record(queue); }

  void pass(int readings, traffic each) {
    while (readings-- > 0) {
      queue.when += each.time;
      queue.waiting += each.arrived - each.started - each.dropped;
      queue.started += each.started;
      queue.dropped += each.dropped;
      meter.record(queue);
    }
  }

  [[nodiscard]] std::int64_t milliseconds_counted() const { return meter.read().time / 1ms; }

  detail::overload_meter meter;
  detail::load_reading queue;
};

TEST_F(overload_spells, count_from_their_second_window_once_they_have_lasted) {
  pass(4, twice_too_much);
  EXPECT_EQ(milliseconds_counted(), 0);
  pass(1, twice_too_much);
  EXPECT_EQ(milliseconds_counted(), 100);
  pass(1, {.arrived = 200, .started = 100, .dropped = 100});
  pass(9, {.arrived = 20, .started = 50});
  const overload_totals totals = meter.read();
  EXPECT_EQ(totals.time, 125ms);
  EXPECT_EQ(totals.arrived, 1000U);
  EXPECT_EQ(totals.started, 500U);
  EXPECT_EQ(totals.dropped, 100U);
}

TEST_F(overload_spells, are_not_made_of_separate_bursts) {
  for (int burst = 0; burst < 20; ++burst) {
    pass(4, twice_too_much);
    pass(1, {100, 100});
  }
  EXPECT_EQ(milliseconds_counted(), 0);
}

TEST_F(overload_spells, are_not_made_of_a_few_batches_far_apart) {
  pass(3, {.arrived = 5000, .started = 1000, .time = 1s});
  EXPECT_EQ(milliseconds_counted(), 0);
}

TEST_F(overload_spells, need_more_than_a_slight_excess) {
  pass(100, {160, 150});
  EXPECT_EQ(milliseconds_counted(), 0);
  pass(5, {160, 149});
  EXPECT_EQ(milliseconds_counted(), 100);
}

TEST_F(overload_spells, need_more_than_a_handful_of_tasks_left_over) {
  pass(16, {16, 14});
  EXPECT_EQ(milliseconds_counted(), 0);
}

TEST_F(overload_spells, are_found_among_slow_tasks_that_often_keep_up) {
  for (int round = 0; round < 64; ++round) {
    pass(1, {.arrived = 1, .started = 0, .time = 1s});
    pass(1, {.arrived = 1, .started = 1, .time = 1s});
  }
  EXPECT_EQ(milliseconds_counted(), 112'000);
}

TEST_F(overload_spells, leave_out_a_posting_loop_unless_it_goes_on) {
  pass(80, {100'000, 10'000});
  EXPECT_EQ(milliseconds_counted(), 0);
  pass(1, {100'000, 10'000});
  EXPECT_EQ(milliseconds_counted(), 2000);
}

TEST_F(overload_spells, end_when_the_queue_has_been_idle) {
  queue.was_idle = true;
  pass(20, {.arrived = 200, .started = 20, .dropped = 180});
  EXPECT_EQ(milliseconds_counted(), 0);
}

TEST_F(overload_spells, start_afresh_when_the_counts_do) {
  pass(5, twice_too_much);
  queue = {.when = queue.when, .waiting = 2000};
  pass(5, twice_too_much);
  EXPECT_EQ(milliseconds_counted(), 100);
  pass(1, twice_too_much);
  EXPECT_EQ(milliseconds_counted(), 200);
}

TEST_F(overload_spells, outlast_a_reading_that_comes_late) {
  const detail::load_reading late = queue;
  pass(3, twice_too_much);
  meter.record(late);
  pass(2, twice_too_much);
  EXPECT_EQ(milliseconds_counted(), 100);
}

TEST_F(overload_spells, are_looked_for_by_one_caller_at_a_time) {
  const detail::clock::time_point first(1s);
  EXPECT_FALSE(meter.claim_look(first));
  EXPECT_FALSE(meter.claim_look(first + 24ms));
  EXPECT_TRUE(meter.claim_look(first + 25ms));
  EXPECT_FALSE(meter.claim_look(first + 25ms));
}

}  // namespace
}  // namespace tine::test
