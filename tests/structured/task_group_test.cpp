#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

#include "structured/placement.hpp"

namespace tine::test {
namespace {

using counter = std::atomic<int>;

void fork_increments(task_group& group, counter& runs, int count) {
  for (int child = 0; child < count; ++child) {
    group.fork([&runs] { ++runs; });
  }
}

TEST_P(anywhere, a_group_runs_each_child_once_and_can_be_reused) {
  run([] {
    task_group group;
    group.join();
    std::vector<int> runs(2000);
    for (int round = 1; round <= 3; ++round) {
      for (int& slot : runs) {
        group.fork([&slot] { ++slot; });
      }
      group.join();
      ASSERT_EQ(runs, std::vector<int>(runs.size(), round));
    }
  });
}

// Were the join to dig past the second group's children each time, this would outlast the watchdog.
TEST(task_group_on_one_worker, children_that_fork_into_a_second_group_take_linear_time) {
  constexpr int children = 300'000;
  work_stealing_pool pool(with_exactly(1));
  counter runs{0};
  submit(pool, [&] {
    task_group first;
    task_group second;
    for (int child = 0; child < children; ++child) {
      first.fork([&] { fork_increments(second, runs, 1); });
    }
    first.join();
    EXPECT_EQ(runs, 0);
    second.join();
  }).get();
  EXPECT_EQ(runs, children);
}

TEST_P(anywhere, children_may_be_move_only_or_large_and_are_destroyed_before_join_returns) {
  run([] {
    const auto total = std::make_shared<counter>(0);
    std::array<int, 1000> large{};
    large.back() = 2;
    task_group group;
    group.fork([total, owned = std::make_unique<int>(1)] { *total += *owned; });
    group.fork([total, large] { return *total += large.back(); });
    group.join();
    EXPECT_EQ(*total, 3);
    EXPECT_EQ(total.use_count(), 1);
  });
}

TEST_P(anywhere, a_childs_constructor_may_fork_or_throw) {
  struct meddler {
    explicit meddler(const std::function<void()>& action) : when_copied(action) {}
    meddler(const meddler& other) : when_copied(other.when_copied) { when_copied(); }
    void operator()() const {}
    const std::function<void()>& when_copied;
  };
  run([] {
    counter runs{0};
    task_group group;
    const std::function<void()> refuse = [] { throw std::range_error("no copy"); };
    EXPECT_THROW(group.fork(meddler(refuse)), std::range_error);
    group.join();
    // Whatever room the deque has, one of these counts fills it exactly.
    for (int count = 1; count <= 300; ++count) {
      const std::function<void()> fill = [&] { fork_increments(group, runs, count); };
      group.fork(meddler(fill));
      group.join();
      ASSERT_EQ(runs.exchange(0), count);
    }
  });
}

/// Each child that does not throw first calls `take_time`.
void join_four_failures_and_eight_successes(void (*take_time)()) {
  counter ended{0};
  task_group group;
  for (int child = 0; child < 12; ++child) {
    group.fork([&ended, child, take_time] {
      if (child % 3 == 0) {
        throw_error("child");
      }
      take_time();
      ++ended;
    });
  }
  EXPECT_THROW_WITH(group.join(), std::runtime_error, "child");
  EXPECT_EQ(ended, 8);
  fork_increments(group, ended, 1);
  EXPECT_NO_THROW(group.join());
  EXPECT_EQ(ended, 9);
}

TEST_P(anywhere, join_throws_one_exception_after_all_children_and_reports_the_rest) {
  const lost_exceptions lost;
  run([] { join_four_failures_and_eight_successes(std::this_thread::yield); });
  EXPECT_EQ(lost.messages(), strings(3, "child"));
}

TEST(task_group, join_throws_only_after_children_that_end_long_after_the_failure) {
  const lost_exceptions lost;
  try_seeds(20, [] {
    join_four_failures_and_eight_successes([] { sleep_for(std::chrono::hours(1)).get(); });
  });
  EXPECT_EQ(lost.messages(), strings(60, "child"));
}

TEST_P(anywhere, the_destructor_joins_and_reports_what_join_never_threw) {
  const lost_exceptions lost;
  run([&] {
    counter runs{0};
    {
      task_group group;
      group.fork([] { throw_error("unjoined"); });
      fork_increments(group, runs, 50);
    }
    EXPECT_EQ(runs, 50);
    EXPECT_EQ(lost.messages(), strings{"unjoined"});
  });
}

TEST_P(anywhere, cancel_skips_children_until_the_next_join) {
  run([] {
    const auto runs = std::make_shared<counter>(0);
    task_group group;
    group.cancel();
    group.fork([runs] { ++*runs; });
    group.join();
    EXPECT_EQ(*runs, 0);
    EXPECT_EQ(runs.use_count(), 1);
    EXPECT_FALSE(group.is_cancelled());
    fork_increments(group, *runs, 1);
    group.join();
    EXPECT_EQ(*runs, 1);
  });
}

TEST_P(anywhere, unwinding_cancels_and_waits_for_started_children) {
  run([] {
    counter started{0};
    counter ended{0};
    const auto abandon = [&] {
      task_group group;
      for (int child = 0; child < 5000; ++child) {
        group.fork([&] {
          ++started;
          spin_until([&] { return group.is_cancelled(); });
          ++ended;
        });
      }
      throw_error("unwinding");
    };
    EXPECT_THROW(abandon(), std::runtime_error);
    EXPECT_EQ(started, ended);
    EXPECT_LT(started, 5000);
  });
}

TEST_P(anywhere, a_group_made_during_unwinding_is_not_cancelled) {
  struct cleanup {
    ~cleanup() {
      task_group group;
      fork_increments(group, runs, 20);
    }
    counter& runs;
  };
  run([] {
    counter runs{0};
    const auto fail = [&] {
      const cleanup on_exit{runs};
      throw_error("unwinding");
    };
    EXPECT_THROW(fail(), std::runtime_error);
    EXPECT_EQ(runs, 20);
  });
}

TEST_P(anywhere, both_sides_of_a_join_may_fork_into_an_outer_group) {
  run([] {
    for (int round = 0; round < 100; ++round) {
      counter runs{0};
      task_group outer;
      const auto side = [&] {
        fork_increments(outer, runs, 3);
        return 1;
      };
      const auto nested = join([&] { return join(side, side).second; }, side);
      ASSERT_EQ(nested, std::pair(1, 1));
      outer.join();
      ASSERT_EQ(runs, 9);
    }
  });
}

TEST_P(anywhere, a_side_of_a_join_may_join_an_outer_group) {
  run([] {
    for (int round = 0; round < 100; ++round) {
      counter runs{0};
      task_group outer;
      fork_increments(outer, runs, 3);
      const auto join_outer = [&] {
        outer.join();
        return runs.load();
      };
      ASSERT_EQ(join(join_outer, nothing).first, 3);
      fork_increments(outer, runs, 3);
      ASSERT_EQ(join(nothing, join_outer).second, 6);
    }
  });
}

TEST_P(anywhere, two_groups_may_interleave_in_one_frame) {
  run([] {
    for (std::size_t round = 0; round < 100; ++round) {
      std::array<counter, 2> runs{};
      std::array<task_group, 2> groups;
      for (std::size_t child = 0; child < 20; ++child) {
        fork_increments(groups.at(child % 2), runs.at(child % 2), 1);
      }
      for (const std::size_t next : {round % 2, 1 - round % 2}) {
        groups.at(next).join();
        ASSERT_EQ(runs.at(next), 10);
      }
    }
  });
}

void fork_tree(task_group& group, counter& leaves, int depth) {
  if (depth == 0) {
    ++leaves;
    return;
  }
  for (int child = 0; child < 2; ++child) {
    group.fork([&group, &leaves, depth] { fork_tree(group, leaves, depth - 1); });
  }
}

TEST_P(anywhere, children_may_fork_into_their_own_group_on_the_stack_or_the_heap) {
  run([] {
    task_group local;
    const auto on_heap = std::make_unique<task_group>();
    for (task_group* group : {&local, on_heap.get()}) {
      counter leaves{0};
      fork_tree(*group, leaves, 11);
      group->join();
      EXPECT_EQ(leaves, 2048);
    }
  });
}

int count_nested_leaves(int depth) {
  if (depth == 0) {
    return 1;
  }
  std::array<int, 3> leaves{};
  task_group group;
  for (int& subtotal : leaves) {
    group.fork([&subtotal, depth] { subtotal = count_nested_leaves(depth - 1); });
  }
  group.join();
  return leaves[0] + leaves[1] + leaves[2];
}

TEST_P(anywhere, groups_nest) {
  run([] { EXPECT_EQ(count_nested_leaves(8), 6561); });
}

TEST_P(anywhere, a_group_may_outlive_the_task_that_forked_into_it) {
  counter runs{0};
  std::unique_ptr<task_group> group;
  run([&] {
    group = std::make_unique<task_group>();
    fork_increments(*group, runs, 100);
  });
  group->join();
  EXPECT_EQ(runs, 100);
}

TEST_P(anywhere, other_threads_may_fork_into_a_group) {
  run([] {
    counter runs{0};
    task_group group;
    const auto fork_some = [&] { fork_increments(group, runs, 200); };
    {
      const std::jthread first(fork_some);
      const std::jthread second(fork_some);
      fork_some();
    }
    group.join();
    EXPECT_EQ(runs, 600);
  });
}

TEST_P(anywhere, a_task_may_join_a_group_that_an_outsider_filled) {
  counter runs{0};
  task_group group;
  fork_increments(group, runs, 100);
  run([&] { group.join(); });
  EXPECT_EQ(runs, 100);
}

TEST_P(with_thieves, another_thread_may_join_a_local_group) {
  run([] {
    counter runs{0};
    task_group group;
    fork_increments(group, runs, 100);
    std::thread([&] { group.join(); }).join();
    EXPECT_EQ(runs, 100);
  });
}

TEST_P(anywhere, a_group_may_be_freed_the_moment_it_is_joined) {
  run([] {
    counter runs{0};
    for (int round = 0; round < 1000; ++round) {
      fork_increments(*std::make_unique<task_group>(), runs, 2);
    }
    EXPECT_EQ(runs, 2000);
  });
}

TEST(task_group, a_lone_worker_runs_children_newest_first_and_none_after_cancel) {
  work_stealing_pool pool(with_exactly(1));
  std::vector<int> order;
  submit(pool, [&] {
    task_group group;
    for (int child = 0; child < 6; ++child) {
      group.fork([&, child] {
        order.push_back(child);
        if (child == 2) {
          group.cancel();
        }
      });
    }
  }).get();
  EXPECT_EQ(order, (std::vector{5, 4, 3, 2}));
}

}  // namespace
}  // namespace tine::test
