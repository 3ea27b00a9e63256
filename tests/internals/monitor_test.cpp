// The monitor's judgements, which take their time from the test.

#include <chrono>
#include <deque>
#include <future>
#include <latch>
#include <memory>
#include <mutex>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "core/options.hpp"
#include "monitor/convoy_watch.hpp"
#include "scheduler/executor_access.hpp"
#include "scheduler/scheduler.hpp"
#include "support/capture.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using detail::convoy_watch;
using detail::platform::mutex_address;

class convoys : public testing::Test {
 protected:
  /// Offers new waiters until one is not replaced, and returns how many were.
  std::size_t fill(mutex_address mutex = {}) {
    std::size_t replaced = 0;
    while (replaced < 1000 && watch.may_replace(waiters.emplace_back(scheduler, 0), mutex, now)) {
      ++replaced;
    }
    return replaced;
  }

  void end_a_task_and_be_patient() {
    post(pool, nothing);
    pool.wait_idle();
    now += convoy_watch::patience;
  }

  static constexpr std::size_t usual = convoy_watch::usual_limit;
  static constexpr std::size_t growth = convoy_watch::growth;
  work_stealing_pool pool{with_exactly(1)};
  detail::scheduler& scheduler = detail::executor_access::scheduler_of(pool);
  convoy_watch watch{scheduler.threads};
  std::deque<detail::worker> waiters;
  detail::clock::time_point now = detail::clock::now();
};

TEST_F(convoys, stay_short_for_each_mutex_while_tasks_end) {
  EXPECT_EQ(fill(), usual);
  end_a_task_and_be_patient();
  EXPECT_EQ(fill(), 0U);
  EXPECT_EQ(fill(mutex_address{8}), usual);
  waiters.front().meter.end_turn();
  EXPECT_EQ(fill(), 1U);
}

TEST_F(convoys, grow_while_no_task_ends) {
  EXPECT_EQ(fill(), usual);
  now += convoy_watch::patience - 1ns;
  EXPECT_EQ(fill(), 0U);
  EXPECT_FALSE(watch.is_stuck({}));
  now += 1ns;
  EXPECT_EQ(usual + fill(), growth * usual);
  EXPECT_TRUE(watch.is_stuck({}));
  now += convoy_watch::patience;
  EXPECT_EQ(growth * usual + fill(), growth * growth * usual);
  end_a_task_and_be_patient();
  EXPECT_EQ(fill(), 0U);
}

TEST_F(convoys, grow_while_only_calls_end) {
  EXPECT_EQ(fill(), usual);
  tine::async(pool, nothing).get();
  pool.wait_idle();
  now += convoy_watch::patience;
  EXPECT_EQ(usual + fill(), growth * usual);
}

TEST(a_convoy, does_not_hold_up_the_task_that_its_mutex_waits_for) {
  work_stealing_pool pool(with_threads(2));
  std::mutex mutex;
  std::unique_lock held(mutex);
  constexpr int waiters = 3 * convoy_watch::usual_limit;
  for (int task = 0; task < waiters; ++task) {
    post(pool, [&] { const std::lock_guard lock(mutex); });
  }
  wait_for_count(pool, &executor_stats::running, waiters);
  held.unlock();
  pool.wait_idle();
  EXPECT_GT(pool.stats().lock_waits, convoy_watch::usual_limit);
}

TEST(long_calls, are_stalls_only_among_fixed_threads_or_if_stall_after_is_set) {
  executor_options options;
  EXPECT_FALSE(detail::resolve_options(executor_kind::stealing, options).calls_can_stall);
  EXPECT_FALSE(detail::resolve_options(executor_kind::blocking, options).calls_can_stall);
  EXPECT_TRUE(detail::resolve_options(executor_kind::fifo, options).calls_can_stall);
  options.stall_after = 10s;
  EXPECT_TRUE(detail::resolve_options(executor_kind::stealing, options).calls_can_stall);
}

TEST(long_calls, are_passed_over_for_a_younger_task) {
  const captured_log log;
  work_stealing_pool pool;
  detail::settings hasty = detail::resolve_options(executor_kind::stealing, with_threads(2));
  hasty.stall_after = 1ms;
  ASSERT_TRUE(detail::executor_access::scheduler_of(pool).threads.reconfigure(hasty));
  std::latch has_started(1);
  std::latch may_end(1);
  const std::future<void> service = tine::async(pool, [&] {
    const task_label label("service");
    has_started.count_down();
    may_end.wait();
  });
  has_started.wait();
  const occupation stuck(pool, 1);
  wait_until([&] { return !log.lines().empty(); });
  may_end.count_down();
  EXPECT_TRUE(log.contains("a task with no label"));
  EXPECT_FALSE(log.contains("task \"service\"") || log.contains("more stalled"));
}

}  // namespace
}  // namespace tine::test
