// Calls and outside callers of a join beside a pool's other work: who runs, and who may not starve.

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <latch>
#include <optional>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "faults/faults.hpp"
#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/toolchain.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using action = std::function<void()>;

const environment one_worker{{"TINE_COMPUTE_THREADS", "1"}};
const environment two_workers{{"TINE_COMPUTE_THREADS", "2"}};

/// Threads that repeat `step` for as long as this lives.
std::vector<std::jthread> repeat_on_threads(int count, const action& step) {
  std::vector<std::jthread> threads(static_cast<std::size_t>(count));
  for (std::jthread& thread : threads) {
    thread = std::jthread([step](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        step();
      }
    });
  }
  return threads;
}

void expect_tasks_and_timers_to_run() {
  for (int round = 0; round < 5; ++round) {
    EXPECT_EQ(submit(current_executor).get(), &registry().get(compute));
    EXPECT_EQ(submit_after(compute, 1ms, current_executor).get(), &registry().get(compute));
  }
}

void stay_awake_for(std::chrono::nanoseconds time) {
  const auto end = std::chrono::steady_clock::now() + time;
  spin_until([&] { return std::chrono::steady_clock::now() >= end; });
}

TEST(tasks, run_beside_calls_that_never_pause) {
  in_fresh_process(two_workers, [] {
    std::atomic<bool> stop{false};
    std::vector<std::future<void>> loops(6);
    for (std::future<void>& loop : loops) {
      loop = tine::async(action{[&] { spin_until_set(stop); }});
    }
    wait_for_count(registry().get(compute), &executor_stats::running, 6);
    expect_tasks_and_timers_to_run();
    stop = true;
  });
}

TEST(tasks, run_beside_a_steady_stream_of_long_calls) {
  in_fresh_process(two_workers, [] {
    const auto clients =
        repeat_on_threads(12, [] { tine::async(action{[] { stay_awake_for(40ms); }}).get(); });
    wait_until([] { return registry().get(compute).stats().running >= 6; });
    expect_tasks_and_timers_to_run();
  });
}

TEST(tasks, run_beside_such_a_stream_at_max_threads) {
  for (const char* most : {"2", "4"}) {
    in_fresh_process({{"TINE_COMPUTE_THREADS", "2"}, {"TINE_COMPUTE_MAX_THREADS", most}}, [] {
      const auto clients =
          repeat_on_threads(6, [] { tine::async(action{[] { stay_awake_for(25ms); }}).get(); });
      wait_until([] { return registry().get(compute).stats().completed >= 6; });
      expect_tasks_and_timers_to_run();
    });
  }
}

TEST(tasks, that_leave_a_block_together_and_then_sleep_are_all_replaced) {
  constexpr int count = 40;
  std::latch all_blocked(count + 1);
  std::latch all_returned(count);
  std::latch opened(1);
  work_stealing_pool pool(with_threads(2));
  for (int task = 0; task < count; ++task) {
    post(pool, [&] {
      managed_block([&] { all_blocked.arrive_and_wait(); });
      all_returned.count_down();
      opened.wait();
    });
  }
  all_blocked.arrive_and_wait();
  all_returned.wait();
  submit(pool, [&] { opened.count_down(); }).get();
  pool.wait_idle();
  EXPECT_EQ(pool.stats().completed, count + 1U);
}

TEST(tasks, run_while_outside_joins_take_every_place) {
  for (const environment& size : {one_worker, two_workers}) {
    in_fresh_process(size, [] {
      std::atomic<int> joining{0};
      std::atomic<bool> stop{false};
      const auto callers =
          repeat_on_threads(3, [&] { join([&] { ++joining, spin_until_set(stop); }, nothing); });
      wait_until([&] { return joining == 3; });
      expect_tasks_and_timers_to_run();
      stop = true;
    });
  }
}

/// How many bodies of a loop start before one ends. Later there can be one more for a moment, since
/// a thread that has waited for a thief goes on without waiting for a place.
int count_the_first_bodies(int at_least) {
  std::atomic<int> started{0};
  std::atomic<int> started_by_first_end{0};
  const auto body = [&](int /*item*/) {
    ++started;
    wait_until([&] { return started >= at_least; });
    std::this_thread::sleep_for(1ms);  // Time for one too many to show.
    int none = 0;
    started_by_first_end.compare_exchange_strong(none, started);
  };
  parallel_for(0, 12, body, grain{1});
  return started_by_first_end;
}

TEST(an_outside_loop, takes_a_workers_place) {
  for (const int threads : {1, 2, 3}) {
    in_fresh_process([&] {
      executor_options options = with_threads(threads);
      options.rescue_blocked = false;  // So that the bodies can sleep, and overlap on any machine.
      registry().configure(compute, options);
      for (int round = 0; round < 10; ++round) {
        submit(nothing).get();  // Its worker is still awake as the loop begins.
        EXPECT_EQ(count_the_first_bodies(threads), threads);
      }
    });
  }
}

TEST(an_outside_join, has_its_fork_stolen_if_it_blocks_in_the_only_place) {
  for (const bool is_announced : {true, false}) {
    in_fresh_process([&] {
      executor_options options = with_threads(1);
      options.rescue_blocked = !is_announced;
      registry().configure(compute, options);
      std::latch stolen(1);
      const action wait = [&] { stolen.wait(); };
      join([&] { is_announced ? managed_block(wait) : wait(); }, [&] { stolen.count_down(); });
      EXPECT_EQ(registry().get(compute).stats().rescues > 0, !is_announced);
    });
  }
}

/// Returns the number of calls, having counted in `started` those that have not yet ended.
int call_in_a_tree(int depth, peak_counter& started) {
  started.enter();
  int calls = 1;
  if (depth > 0) {
    std::future<int> left = tine::async(call_in_a_tree, depth - 1, std::ref(started));
    std::future<int> right = tine::async(call_in_a_tree, depth - 1, std::ref(started));
    calls += left.get();
    calls += right.get();
  }
  started.leave();
  return calls;
}

TEST(recursive_calls, go_depth_first) {
  in_fresh_process(two_workers, [] {
    constexpr int depth = 11;
    peak_counter started;
    EXPECT_EQ(call_in_a_tree(depth, started), (2 << depth) - 1);
    EXPECT_TRUE(!has_libstdcxx || started.peak() <= 20 * depth) << started.peak();
  });
}

TEST(refused_calls, run_on_their_waiter_if_their_policy_allows_it) {
  for (const int allowed : {2, 3, 8}) {
    in_fresh_process(two_workers, [&] {
      silence_log();
      const thread_shortage shortage(allowed);
      peak_counter started;
      EXPECT_EQ(call_in_a_tree(9, started), 1023);
      EXPECT_GT(thread_shortage::refusals(), 0);
    });
  }
}

TEST(refused_calls, never_run_on_their_waiter_if_their_policy_forbids_it) {
  in_fresh_process(one_worker, [] {
    silence_log();
    const occupation only_worker(registry().get(compute), 1);
    std::optional<thread_shortage> shortage;
    std::latch is_short(1);
    const std::jthread relief([&] {
      is_short.wait();
      const int before = thread_shortage::refusals();
      wait_until([&] { return thread_shortage::refusals() >= before + 3; });
      shortage.reset();
    });
    shortage.emplace();
    EXPECT_EQ(tine::async(std::this_thread::get_id).get(), std::this_thread::get_id());
    is_short.count_down();
    EXPECT_NE(tine::async(std::launch::async, std::this_thread::get_id).get(),
              std::this_thread::get_id());
  });
}

}  // namespace
}  // namespace tine::test
