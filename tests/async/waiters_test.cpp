// Waits for a call that could hang, above all where the standard library does not announce them.

#include <atomic>
#include <future>
#include <latch>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "faults/faults.hpp"
#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

int seven() { return 7; }

class a_lone_fifo_worker : public testing::Test {
 protected:
  fifo_executor lane{with_threads(1)};
};

TEST_F(a_lone_fifo_worker, keeps_its_place_when_it_launches_a_call) {
  std::atomic<bool> has_call_run{false};
  std::future<void> call;
  submit(lane, [&] {
    call = tine::async(lane, [&] { has_call_run = true; });
    const executor_stats now = lane.stats();
    EXPECT_EQ(now.threads, 1);
    EXPECT_FALSE(has_call_run);
  }).get();
  call.get();
}

TEST_F(a_lone_fifo_worker, can_wait_for_a_call_after_another_wait) {
  const auto launch_block_and_wait = [&] {
    std::latch has_place_again(1);
    post(lane, [&] { spin_until([&] { return has_place_again.try_wait(); }); });
    std::future<int> call = tine::async(lane, seven);
    managed_block(nothing);
    has_place_again.count_down();
    return call.get();
  };
  EXPECT_EQ(submit(lane, launch_block_and_wait).get(), 7);
}

TEST_F(a_lone_fifo_worker, can_wait_for_a_call_in_a_queue_of_its_executor) {
  task_queue queue{lane};
  EXPECT_EQ(submit(lane, [&] { return tine::async(queue, seven).get(); }).get(), 7);
}

TEST_F(a_lone_fifo_worker, can_wait_for_a_call_elsewhere_that_calls_back) {
  const auto call_back = [&] { return tine::async(lane, seven).get(); };
  EXPECT_EQ(tine::async(lane, [&] { return tine::async(call_back).get(); }).get(), 7);
}

int count_leaves(int depth) {
  if (depth == 0) {
    return 1;
  }
  std::future<int> left = tine::async(count_leaves, depth - 1);
  std::future<int> right = tine::async(count_leaves, depth - 1);
  return left.get() + right.get();
}

TEST(a_recursion_of_calls, ends_with_fewer_threads_than_it_has_branches) {
  in_fresh_process({{"TINE_COMPUTE_THREADS", "2"}, {"TINE_COMPUTE_MAX_THREADS", "200"}}, [] {
    silence_log();
    EXPECT_EQ(count_leaves(10), 1024);
  });
}

TEST(a_task, runs_its_own_call_if_the_system_refuses_a_thread) {
  in_fresh_process({{"TINE_COMPUTE_THREADS", "1"}}, [] {
    silence_log();
    const auto call_in_a_shortage = [] {
      const thread_shortage shortage;
      return tine::async(seven).get();
    };
    EXPECT_EQ(submit(call_in_a_shortage).get(), 7);
  });
}

}  // namespace
}  // namespace tine::test
