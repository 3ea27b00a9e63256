// Where the algorithms run, on how many threads, and what each thread keeps.

#include <atomic>
#include <chrono>
#include <functional>
#include <latch>
#include <memory>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <thread>
#include <vector>

#include <tine/tine.hpp>

#include "algorithms/algorithm_test.hpp"
#include "support/capture.hpp"
#include "support/process.hpp"

namespace tine::test {
namespace {

/// Each algorithm, as something that calls `step` several times.
std::vector<std::function<void(const std::function<void()>&)>> every_algorithm() {
  using step_type = const std::function<void()>&;
  const auto sort_with = [](auto sort) {
    return [sort](step_type step) {
      std::vector<int> numbers = first_integers(5'000);
      std::ranges::reverse(numbers);
      sort(numbers, [&](int left, int right) {
        if (left % 512 == 0 && right % 4 == 1) {
          step();
        }
        return left < right;
      });
    };
  };
  return {[](step_type step) {
            parallel_for(0, 8,
                         [&](int /*row*/) { parallel_for(0, 8, [&](int /*column*/) { step(); }); });
          },
          [](step_type step) {
            parallel_for_chunks(
                0, 64, [&](int /*from*/, int /*to*/) { step(); }, grain(1));
          },
          [](step_type step) { parallel_invoke(step, step, step, step, step, step); },
          sort_with([](auto& numbers, auto less) { parallel_sort(numbers, less); }),
          sort_with([](auto& numbers, auto less) { parallel_stable_sort(numbers, less); }),
          [](step_type step) {
            parallel_walk({5}, [&](int depth, feeder<int>& more) {
              if (depth > 0) {
                more.add(depth - 1), more.add(depth - 1);
              }
              parallel_invoke(step, step);
            });
          },
          [](step_type step) {
            const auto count = [left = 64]() mutable {
              return left-- > 0 ? std::optional(0) : std::nullopt;
            };
            parallel_pipeline(16, in_order_stage(io, count),
                              parallel_stage([&](int /*item*/) { step(); }));
          },
          [](step_type step) {
            task_graph graph;
            for (int task = 0; task < 64; ++task) {
              graph.add(step);
            }
            graph.run();
          }};
}

TEST(Cap, HoldsForEveryAlgorithmOnTheChosenPool) {
  work_stealing_pool pool(with_threads(8));
  for (const int limit : {1, 2, 3}) {
    for (const auto& algorithm : every_algorithm()) {
      peak_counter running;
      const auto step = [&] {
        running.enter();
        EXPECT_EQ(current_executor(), &pool);
        EXPECT_EQ(max_concurrency(), limit);
        std::this_thread::yield();
        running.leave();
      };
      with_max_concurrency(
          limit, [&] { with_max_concurrency(5, [&] { run_on(pool, [&] { algorithm(step); }); }); });
      EXPECT_LE(running.peak(), limit);
    }
  }
}

TEST(Cap, IsReached) {
  work_stealing_pool pool(with_exactly(8));
  std::latch in_loop(3);
  std::latch in_walk(3);
  run_on(pool, [&] {
    with_max_concurrency(3, [&] {
      parallel_for(0, 3, [&](int /*index*/) { in_loop.arrive_and_wait(); });
      parallel_walk({0, 1, 2},
                    [&](int /*item*/, feeder<int>& /*more*/) { in_walk.arrive_and_wait(); });
    });
    EXPECT_EQ(max_concurrency(), 8);
  });
}

TEST(RunOn, GivesTheResultOrSaysWhatIsWrong) {
  work_stealing_pool pool(with_threads(3));
  EXPECT_EQ(*run_on(pool, [] { return std::make_unique<int>(max_concurrency()); }), 3);
  EXPECT_EQ(run_on(compute, current_executor), nullptr);
  EXPECT_THROW(run_on(pool, [] { throw std::range_error("inside"); }), std::range_error);
  EXPECT_THROW_WITH(run_on(io, nothing), std::invalid_argument, "\"io\" is not");
  EXPECT_THROW_WITH(with_max_concurrency(0, nothing), std::invalid_argument, "at least 1");
  pool.shutdown();
  EXPECT_THROW(run_on(pool, nothing), rejected_execution);
}

TEST(MaxConcurrency, LeavesThePoolOpenToConfiguration) {
  in_fresh_process([] {
    EXPECT_GE(max_concurrency(), 1);
    registry().configure(compute, with_threads(5));
    EXPECT_EQ(max_concurrency(), 5);
  });
}

int sum_of(const per_thread<int>& counts) {
  return std::accumulate(counts.begin(), counts.end(), 0);
}

TEST(PerThread, CountsRightWithSparesNestedLoopsAndOutsideCallers) {
  executor_options options = with_threads(4);
  options.keep_alive = std::chrono::microseconds(1);
  work_stealing_pool pool(options);
  per_thread<int> counts;
  const auto count = [&] {
    parallel_for(0, 100, [&](int /*row*/) {
      int& own = counts.local();
      managed_block([] { std::this_thread::yield(); });
      parallel_for(0, 100, [&](int /*column*/) { ++counts.local(); });
      EXPECT_EQ(&own, &counts.local());
    });
  };
  {
    std::vector<std::jthread> callers;
    callers.reserve(20);
    for (int caller = 0; caller < 20; ++caller) {
      callers.emplace_back([&, caller] { caller % 2 == 0 ? count() : run_on(pool, count); });
    }
  }
  EXPECT_EQ(sum_of(counts), 20 * 100 * 100);
}

TEST(PerThread, HasNoMoreValuesThanThreadsAtOnce) {
  per_thread<int> counts(10);
  for (int thread = 0; thread < 50; ++thread) {
    std::jthread([&] { ++counts.local(); }).join();
  }
  EXPECT_EQ(counts.size(), 1U);
  EXPECT_EQ(sum_of(counts), 60);
  counts.clear();
  EXPECT_TRUE(counts.empty());
  EXPECT_EQ(counts.local(), 10);
}

TEST(PerThread, TakesAFactoryOfImmovableValuesThatMayThrow) {
  int calls = 0;
  per_thread<std::atomic<int>> values(
      [&] { return ++calls == 1 ? throw std::range_error("once") : std::atomic(7); });
  EXPECT_THROW(values.local(), std::range_error);
  EXPECT_EQ(values.local(), 7);
  EXPECT_EQ(values.size(), 1U);
}

TEST(PerThread, GivesEachSimulatedThreadItsOwn) {
  try_seeds(20, [] {
    per_thread<int> scratch;
    const auto keeps = [&](int mark) {
      scratch.local() = mark;
      sleep_for(std::chrono::seconds(1)).get();
      return scratch.local() == mark;
    };
    future<bool> other = submit(keeps, 1);
    return keeps(2) && other.get();
  });
}

}  // namespace
}  // namespace tine::test
