// Virtual time.

#include <chrono>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "simulation/outcomes.hpp"

namespace tine::test {
namespace {

task<std::thread::id> nap(std::chrono::hours length) {
  co_await sleep_for(length);
  co_return std::this_thread::get_id();
}

TEST(virtual_time, jumps_to_the_next_timer_and_the_clock_follows) {
  const auto real_start = std::chrono::steady_clock::now();
  {
    const simulation world;
    const timer_clock::time_point start = timer_clock::now();
    EXPECT_EQ(spawn(nap(24h)).get(), std::this_thread::get_id());
    EXPECT_EQ(world.elapsed(), 24h);
    EXPECT_EQ(timer_clock::now() - start, 24h);
  }
  EXPECT_GE(timer_clock::now().time_since_epoch(), real_start.time_since_epoch());
  EXPECT_LE(timer_clock::now().time_since_epoch(), real_start.time_since_epoch() + 1h);
}

TEST(virtual_time, passes_only_as_the_test_says) {
  simulation world;
  std::vector<std::chrono::nanoseconds> ticks;
  bool has_run = false;
  post([&] { has_run = true; });
  post_every(latency, 1min, [&] { ticks.push_back(world.elapsed()); });
  EXPECT_FALSE(has_run);
  world.run_until_idle();
  EXPECT_TRUE(has_run);
  EXPECT_EQ(world.elapsed(), 0s);
  world.advance(150s);
  EXPECT_EQ(world.elapsed(), 150s);
  world.advance(30s);
  EXPECT_EQ(ticks, (std::vector<std::chrono::nanoseconds>{1min, 2min, 3min}));
}

TEST(virtual_time, a_timed_wait_ends_at_its_time_by_any_clock) {
  const simulation world;
  future<int> late = submit_after(io, 10h, [] { return 1; });
  EXPECT_EQ(late.wait_for(1h), std::future_status::timeout);
  EXPECT_EQ(late.wait_until(timer_clock::now() + 1h), std::future_status::timeout);
  EXPECT_EQ(world.elapsed(), 2h);
  EXPECT_EQ(late.wait_until(std::chrono::system_clock::now() + 1h), std::future_status::timeout);
  sleep_until(std::chrono::steady_clock::now() + 1h).get();
  EXPECT_EQ(std::chrono::round<std::chrono::hours>(world.elapsed()), 4h);
  EXPECT_EQ(late.wait_until(timer_clock::time_point::max()), std::future_status::ready);
  EXPECT_EQ(world.elapsed(), 10h);
}

TEST(virtual_time, times_out_and_retries) {
  const simulation world;
  EXPECT_THROW(with_timeout(30s, nap(1h)).get(), timed_out);
  EXPECT_EQ(world.elapsed(), 30s);
  retry_policy policy;
  policy.attempts = 3;
  policy.first_delay = policy.max_delay = 1h;
  policy.jitter = 0;
  EXPECT_THROW(retry(policy, [] { return failing("again"); }).get(), std::runtime_error);
  EXPECT_EQ(world.elapsed(), 2h + 30s);
}

TEST(virtual_time, a_deadline_counts_from_the_virtual_present_on_either_clock) {
  simulation world;
  world.advance(24h);
  task_queue one_lane(compute, limited_to(1));
  post(one_lane, [&] { world.advance(1h); });
  auto by_timer_clock = submit_with_deadline(one_lane, timer_clock::now() + 1min, nothing);
  auto by_real_clock =
      submit_with_deadline(one_lane, std::chrono::steady_clock::now() + 2h, [] { return 1; });
  EXPECT_THROW(by_timer_clock.get(), deadline_exceeded);
  EXPECT_EQ(world.elapsed(), 24h + 1min);
  EXPECT_EQ(by_real_clock.get(), 1);
  EXPECT_EQ(world.elapsed(), 25h);
}

TEST(virtual_time, tasks_that_block_go_on_in_any_order) {
  const story crossing = [](std::string& events) {
    promise<void> handed_over;
    future<void> first = submit([&] {
      sleep_for(1h).get();
      events += 'a';
      handed_over.set_value();
    });
    future<void> second = submit([&] {
      handed_over.get_future().get();
      events += 'b';
    });
    if (second.wait_for(1min) == std::future_status::timeout) {
      events += '-';
    }
    second.get();
  };
  EXPECT_EQ(outcomes_of(crossing), std::set<std::string>{"-ab"});
}

TEST(virtual_time, a_drain_waits_for_sleepers_and_shuts_down_only_the_simulation) {
  for (int round = 0; round < 2; ++round) {
    const simulation world;
    const future<std::thread::id> sleeper = spawn(nap(2h));
    EXPECT_EQ(registry().drain(1h), 1U);
    EXPECT_THROW(post(io, nothing), rejected_execution);
    EXPECT_EQ(registry().drain(5h), 0U);
    EXPECT_EQ(world.elapsed(), 2h);
  }
  EXPECT_NE(submit(io, std::this_thread::get_id).get(), std::this_thread::get_id());
}

}  // namespace
}  // namespace tine::test
