// What a waiting worker may run, and what it must not.

#include <array>
#include <atomic>
#include <chrono>
#include <latch>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "stealing/pool.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

INSTANTIATE_TEST_SUITE_P(with, stealing, testing::Values(1, 2, 8),
                         testing::PrintToStringParamName());

thread_local bool inside_outer_task = false;

// Runs `body` as a task that no other such task may start on top of.
template <class Body>
void as_outer_task(Body body) {
  ASSERT_FALSE(std::exchange(inside_outer_task, true));
  body();
  inside_outer_task = false;
}

TEST_P(stealing, a_lock_may_be_held_across_every_kind_of_wait) {
  const captured_log quiet;
  for (const int cap : {workers(), workers() + 4}) {
    executor_options options = with_threads(workers());
    options.max_threads = cap;
    std::mutex shared;
    std::atomic<int> children{0};
    const auto child = [&] {
      if (++children % 5 == 0) {
        std::this_thread::sleep_for(20us);  // Lets a thief in, or leaves a joiner waiting.
      }
    };
    work_stealing_pool pool(options);
    const auto locked_work = [&] {
      const std::lock_guard lock(shared);
      join(child, [&] { join(child, child); });
      task_group group;
      group.fork(child);
      group.fork(child);
      group.join();
      submit(pool, child).get();
    };
    const auto outer = [&] { as_outer_task(locked_work); };
    const int tasks = sized(50, 334);
    for (int task = 0; task < tasks; ++task) {
      post(pool, [&] {
        post(pool, outer);
        join(outer, outer);
      });
    }
    pool.wait_idle();
    EXPECT_EQ(children, tasks * 3 * 6);
  }
}

TEST_P(stealing, call_once_may_fork_and_join) {
  const captured_log quiet;
  std::once_flag once;
  std::atomic<int> children{0};
  work_stealing_pool pool(with_threads(workers()));
  const auto outer = [&] {
    as_outer_task([&] {
      std::call_once(once, [&] {
        parallel_for(
            0, 10'000, [&](int /*item*/) { ++children; }, grain{1});
      });
    });
  };
  for (int task = 0; task < 500; ++task) {
    post(pool, [&] { join(outer, outer); });
  }
  pool.wait_idle();
  EXPECT_EQ(children, 10'000);
}

TEST_P(stealing, a_wait_returns_while_a_stuck_stranger_is_queued) {
  std::latch release(1);
  work_stealing_pool pool(with_threads(workers()));
  const auto post_stranger = [&] { post(pool, [&] { release.wait(); }); };
  const auto brief = [&] {
    post_stranger();
    std::this_thread::sleep_for(1ms);
  };
  submit(pool, [&] {
    auto awaited = submit(pool, brief);
    post_stranger();
    awaited.get();
    join(post_stranger, brief);
    task_group group;
    group.fork(brief);
    post_stranger();
    group.join();
    async(pool, brief).get();
    submit(io, brief).get();
  }).get();
  EXPECT_GT(pool.stats().submitted, pool.stats().completed);
  release.count_down();
}

TEST(lone_worker, runs_only_the_awaited_task_and_none_in_a_timed_wait) {
  const captured_log quiet;
  work_stealing_pool pool(with_exactly(1));
  submit(pool, [&] {
    const auto older = submit(pool, nothing);
    auto awaited = submit(pool, std::this_thread::get_id);
    const auto newer = submit(pool, nothing);
    EXPECT_EQ(awaited.wait_for(2ms), std::future_status::timeout);
    EXPECT_EQ(awaited.get(), std::this_thread::get_id());
    EXPECT_FALSE(older.is_ready());
    EXPECT_FALSE(newer.is_ready());
  }).get();
}

TEST(lone_worker, leaves_another_groups_children_alone_while_it_joins) {
  work_stealing_pool pool(with_exactly(1));
  int strangers = 0;
  submit(pool, [&] {
    task_group other;
    task_group joined;
    const auto fork_stranger = [&] { other.fork([&] { ++strangers; }); };
    fork_stranger();
    joined.fork(nothing);
    fork_stranger();
    joined.join();
    EXPECT_EQ(strangers, 0);
    join(fork_stranger, nothing);
    EXPECT_EQ(strangers, 0);
  }).get();
  EXPECT_EQ(strangers, 3);
}

TEST_P(stealing, a_worker_does_not_run_another_pools_task) {
  work_stealing_pool waiting(with_threads(workers()));
  work_stealing_pool other(with_exactly(1));
  occupation busy(other, 1);
  auto ran_on = submit(waiting, [&] { return submit(other, current_executor).get(); });
  wait_for_count(waiting, &executor_stats::blocked_threads, 1);
  busy.release();
  EXPECT_EQ(ran_on.get(), &other);
}

TEST(joiner, helps_its_thief) {
  work_stealing_pool pool(with_exactly(2));
  submit(pool, [] {
    std::atomic<bool> forked{false};
    std::atomic<bool> helped{false};
    const auto joiner = std::this_thread::get_id();
    const auto hold_thief = [&] {
      forked = true;
      spin_until_set(helped);
    };
    const auto grandchild = [&] {
      EXPECT_EQ(std::this_thread::get_id(), joiner);
      helped = true;
    };
    join([&] { spin_until_set(forked); }, [&] { join(hold_thief, grandchild); });
  }).get();
}

executor_options with_small_stacks(int threads) {
  executor_options options = with_threads(threads);
  options.stack_size = 256 * 1024;
  return options;
}

TEST_P(stealing, tasks_that_wait_on_another_executor_never_pile_up) {
  const captured_log quiet;
  executor_options options = with_small_stacks(workers());
  options.max_threads = workers() + 8;
  fifo_executor second(with_threads(2));
  work_stealing_pool pool(options);
  const int tasks = sized(2000, 1'000'000);
  for (int task = 0; task < tasks; ++task) {
    post(pool, [&] { as_outer_task([&] { submit(second, nothing).get(); }); });
  }
  pool.wait_idle();
  second.wait_idle();
  EXPECT_EQ(second.stats().completed, tasks);
}

thread_local int level_on_this_thread = 0;

// Each node must start above one of its ancestors, or on an empty stack.
int leaves_between(int level, int last_level) {
  const int below = std::exchange(level_on_this_thread, level);
  EXPECT_LT(below, level);
  std::pair<int, int> leaves{1, 0};
  if (level < last_level) {
    const auto side = [=] { return leaves_between(level + 1, last_level); };
    leaves = join(side, side);
  }
  level_on_this_thread = below;
  return leaves.first + leaves.second;
}

TEST_P(stealing, helping_nests_no_deeper_than_the_users_recursion) {
  work_stealing_pool pool(with_small_stacks(workers()));
  const int levels = sized(16, 20);
  std::vector<future<int>> trees;
  trees.reserve(4);
  for (int tree = 0; tree < 4; ++tree) {
    trees.push_back(submit(pool, leaves_between, 1, levels));
  }
  pool.shutdown();  // The trees are still unfolding.
  for (future<int>& leaves : trees) {
    EXPECT_EQ(leaves.get(), 1 << (levels - 1));
  }
}

int chain_length(executor& pool, int links) {
  std::array<volatile int, 1024> ballast{};  // So that a few dozen links fill a stack.
  const int rest = links == 0 ? 0 : 1 + submit(pool, chain_length, std::ref(pool), links - 1).get();
  return rest + ballast.back();
}

TEST_P(stealing, a_long_chain_of_waits_moves_on_before_the_stack_runs_out) {
  work_stealing_pool pool(with_small_stacks(workers()));
  EXPECT_EQ(submit(pool, chain_length, std::ref(pool), 150).get(), 150);
}

TEST_P(stealing, unannounced_sleepers_are_replaced) {
  work_stealing_pool pool(with_threads(workers()));
  const occupation sleepers(pool, 4 * workers() + 1);
  EXPECT_GT(pool.stats().rescues, 0U);
}

}  // namespace
}  // namespace tine::test
