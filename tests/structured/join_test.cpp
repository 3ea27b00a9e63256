#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <latch>
#include <memory>
#include <string>
#include <thread>
#include <type_traits>
#include <variant>
#include <vector>

#include "structured/placement.hpp"
#include "support/process.hpp"
#include "support/sanitizers.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

std::string name_of(const testing::TestParamInfo<caller>& run) {
  const std::array names{"outsider",    "fifo_thread", "lone_worker",
                         "worker_of_1", "worker_of_2", "worker_of_8"};
  return names.at(static_cast<std::size_t>(run.param));
}

INSTANTIATE_TEST_SUITE_P(from, anywhere,
                         testing::Values(caller::outsider, caller::fifo_thread, caller::lone_worker,
                                         caller::worker_of_1, caller::worker_of_2,
                                         caller::worker_of_8),
                         name_of);
INSTANTIATE_TEST_SUITE_P(from, with_thieves,
                         testing::Values(caller::outsider, caller::fifo_thread, caller::worker_of_2,
                                         caller::worker_of_8),
                         name_of);

int fibonacci(int n) {
  if (n < 2) {
    return n;
  }
  const auto [left, right] =
      join([n] { return fibonacci(n - 1); }, [n] { return fibonacci(n - 2); });
  return left + right;
}

TEST_P(anywhere, recursive_joins_compute_the_serial_answer) {
  run([] { EXPECT_EQ(fibonacci(22), 17711); });
}

// `joiner` is tine::join, or something that behaves as it does.
template <class Joiner>
void check_result_types(Joiner joiner) {
  static_assert(std::is_void_v<decltype(joiner(nothing, nothing))>);
  const auto one = [] { return 1; };
  EXPECT_TRUE(joiner(one, nothing) == std::pair(1, std::monostate{}));
  EXPECT_TRUE(joiner(nothing, one) == std::pair(std::monostate{}, 1));
  const auto [text, owned] =
      joiner([] { return std::string(40, 'x'); }, [] { return std::make_unique<int>(2); });
  EXPECT_EQ(text, std::string(40, 'x'));
  EXPECT_EQ(*owned, 2);
  int left = 0;
  const int right = 0;
  const auto references =
      joiner([&]() -> int& { return left; }, [&]() -> const int& { return right; });
  EXPECT_EQ(&references.first, &left);
  EXPECT_EQ(&references.second, &right);
}

TEST_P(anywhere, join_returns_void_values_and_references) {
  run([] { check_result_types([](auto left, auto right) { return join(left, right); }); });
}

TEST_P(with_thieves, a_stolen_side_returns_void_values_and_references) {
  run([] { check_result_types([](auto left, auto right) { return join_stolen(left, right); }); });
}

TEST_P(anywhere, join_calls_its_callables_in_place_and_left_on_the_caller) {
  run([] {
    auto count = [calls = std::make_unique<int>(0)] { return ++*calls; };
    EXPECT_EQ(join(std::this_thread::get_id, count).first, std::this_thread::get_id());
    EXPECT_EQ(count(), 2);
  });
}

/// A side that does not throw first calls `take_time`.
template <class Joiner>
void check_exceptions(Joiner joiner, void (*take_time)() = std::this_thread::yield) {
  const lost_exceptions lost;
  const auto result = std::make_shared<int>(0);
  const auto succeed = [&] {
    take_time();
    ++*result;
    return std::shared_ptr<int>(result);
  };
  const auto left = [] { throw_error("left"); };
  const auto right = [] { throw_error("right"); };
  EXPECT_THROW_WITH(joiner(left, succeed), std::runtime_error, "left");
  EXPECT_EQ(*result, 1);
  EXPECT_THROW_WITH(joiner(succeed, right), std::runtime_error, "right");
  EXPECT_EQ(*result, 2);
  EXPECT_EQ(result.use_count(), 1);
  EXPECT_EQ(lost.messages(), strings{});
  EXPECT_THROW_WITH(joiner(left, right), std::runtime_error, "left");
  EXPECT_EQ(lost.messages(), strings{"right"});
}

TEST_P(anywhere, both_sides_end_and_the_left_exception_wins) {
  run([] { check_exceptions([](auto left, auto right) { return join(left, right); }); });
}

TEST_P(with_thieves, a_stolen_side_ends_and_the_left_exception_wins) {
  run([] { check_exceptions([](auto left, auto right) { return join_stolen(left, right); }); });
}

TEST(join, a_side_that_ends_long_after_the_other_has_thrown_is_waited_for) {
  try_seeds(20, [] {
    check_exceptions([](auto left, auto right) { return join(left, right); },
                     [] { sleep_for(1h).get(); });
  });
}

void throw_from_leaves(int depth) {
  if (depth == 0) {
    throw_error("leaf");
  }
  const auto side = [depth] { throw_from_leaves(depth - 1); };
  join(side, side);
}

TEST_P(anywhere, no_exception_of_a_tree_is_lost) {
  const lost_exceptions lost;
  run([] { EXPECT_THROW(throw_from_leaves(7), std::runtime_error); });
  EXPECT_EQ(lost.messages(), strings(127, "leaf"));
}

int count_down_left(int depth) {
  if (depth == 0) {
    return 0;
  }
  const auto [left, right] = join([depth] { return count_down_left(depth - 1); }, [] { return 1; });
  return left + right;
}

TEST_P(anywhere, a_thousand_joins_may_be_open_at_once) {
  run([] { EXPECT_EQ(count_down_left(1000), 1000); });
}

// Under ThreadSanitizer this shows that forks and joins order plain accesses.
TEST_P(with_thieves, plain_data_passes_to_a_thief_and_back) {
  run([] {
    int plain = 0;
    for (int round = 0; round < 50; ++round) {
      ++plain;
      join_stolen(nothing, [&] { ++plain; });
      std::atomic<bool> stolen{false};
      task_group group;
      group.fork([&] {
        stolen = true;
        ++plain;
      });
      spin_until_set(stolen);
      group.join();
    }
    EXPECT_EQ(plain, 150);
  });
}

// The flags are relaxed, so only tine could order the two writes, and it must not seem to.
void race_between_the_sides_of_a_join() {
  std::atomic<int> turn{0};
  const auto await_turn = [&](int mine) {
    spin_until([&] { return turn.load(std::memory_order_relaxed) == mine; });
  };
  int plain = 0;
  join(
      [&] {
        await_turn(1);
        plain = 1;
        turn.store(2, std::memory_order_relaxed);
      },
      [&] {
        turn.store(1, std::memory_order_relaxed);
        await_turn(2);
        plain = 2;
      });
}

TEST_P(with_thieves, a_race_between_the_sides_is_still_reported) {
  if (!has_thread_sanitizer()) {
    GTEST_SKIP() << "it needs ThreadSanitizer";
  }
  EXPECT_DEATH(
      {
        run(race_between_the_sides_of_a_join);
        std::abort();
      },
      "ThreadSanitizer: data race");
}

TEST_P(with_thieves, forks_run_on_the_callers_pool_or_else_on_compute) {
  run([] {
    executor* const own = dynamic_cast<work_stealing_pool*>(current_executor());
    EXPECT_EQ(join_stolen(nothing, current_executor).second,
              own != nullptr ? own : &registry().get(compute));
  });
}

TEST_P(anywhere, a_fork_is_taken_while_its_forker_blocks) {
  if (GetParam() == caller::lone_worker) {
    GTEST_SKIP() << "no other thread exists";
  }
  run([] {
    std::latch right_ran(1);
    join([&] { managed_block([&] { right_ran.wait(); }); }, [&] { right_ran.count_down(); });
    EXPECT_TRUE(right_ran.try_wait());
  });
}

TEST_P(anywhere, managed_block_returns_throws_and_may_fork) {
  run([] {
    int value = 0;
    EXPECT_EQ(&managed_block([&]() -> int& { return value; }), &value);
    EXPECT_EQ(*managed_block([] { return std::make_unique<int>(3); }), 3);
    EXPECT_THROW_WITH(managed_block([] { throw_error("blocked"); }), std::runtime_error, "blocked");
    EXPECT_EQ(managed_block([] { return fibonacci(16); }), 987);
    managed_block([&] {
      task_group group;
      group.fork([&] { value = managed_block([] { return fibonacci(10); }); });
    });
    EXPECT_EQ(value, 55);
  });
}

TEST(join, many_outsiders_share_compute) {
  std::vector<std::jthread> outsiders;
  outsiders.reserve(12);
  for (int thread = 0; thread < 12; ++thread) {
    outsiders.emplace_back([] {
      for (int round = 0; round < 20; ++round) {
        EXPECT_EQ(fibonacci(12), 144);
      }
    });
  }
}

TEST(join, an_outsider_finishes_alone_when_compute_is_stuck_or_shut_down) {
  in_fresh_process([] {
    const auto check = [] {
      EXPECT_EQ(fibonacci(12), 144);
      int runs = 0;
      task_group group;
      group.fork([&] { ++runs; });
      group.join();
      EXPECT_EQ(runs, 1);
    };
    registry().configure(compute, with_exactly(1));
    occupation busy(registry().get(compute), 1);
    const auto stranger = submit(nothing);
    check();
    EXPECT_FALSE(stranger.is_ready());
    busy.release();
    registry().shutdown();
    check();
  });
}

TEST(join, shutdown_never_cancels_a_fork) {
  for (const int threads : {1, 2, 8}) {
    work_stealing_pool pool(with_threads(threads));
    std::atomic<int> children{0};
    const auto results = submit(pool, [&] {
                           task_group group;
                           group.fork([&] { ++children; });
                           const auto shut_down = [&] {
                             const std::size_t cancelled = pool.shutdown_now();
                             group.fork([&] { ++children; });
                             return cancelled;
                           };
                           return join(shut_down, [] { return fibonacci(18); });
                         }).get();
    EXPECT_EQ(results.first, 0U);
    EXPECT_EQ(results.second, 2584);
    EXPECT_EQ(children, 2);
  }
}

}  // namespace
}  // namespace tine::test
