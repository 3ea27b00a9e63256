#include <algorithm>
#include <atomic>
#include <climits>
#include <cmath>
#include <cstdint>
#include <functional>
#include <latch>
#include <list>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <tine/concurrency.hpp>
#include <tine/parallel_for.hpp>
#include <tine/parallel_invoke.hpp>
#include <tine/parallel_reduce.hpp>
#include <tine/parallel_scan.hpp>

#include "algorithms/algorithm_test.hpp"
#include "support/capture.hpp"

namespace tine::test {
namespace {

using Loops = algorithm_test;
INSTANTIATE_TEST_SUITE_P(Workers, Loops, every_place());

/// x -> scale * x + shift. Composing these is associative and not commutative.
struct affine {
  std::uint64_t scale;
  std::uint64_t shift;
  friend bool operator==(const affine&, const affine&) = default;
};

affine compose(const affine& first, const affine& second) {
  return {first.scale * second.scale, first.shift * second.scale + second.shift};
}

std::vector<affine> random_maps(std::size_t size, std::mt19937_64& random) {
  std::vector<affine> maps(size);
  std::ranges::generate(maps, [&] { return affine{random() | 1, random()}; });
  return maps;
}

using boxed = std::unique_ptr<int>;
boxed add_boxes(const boxed& left, const boxed& right) {
  return std::make_unique<int>(*left + *right);
}

TEST_P(Loops, ForVisitsEachIndexOnce) {
  in_place([&] {
    for (const std::size_t size : sizes(200'000)) {
      for (const grain cut : {grain(), grain(7), deterministic}) {
        std::vector<int> visits(size);
        parallel_for(
            0, size, [&](std::size_t index) { ++visits[index]; }, cut);
        ASSERT_EQ(std::ranges::count(visits, 1), size);
      }
    }
  });
}

TEST_P(Loops, ForTakesAnyIntegerBounds) {
  in_place([] {
    const auto sum_of = [](auto first, auto last) {
      std::atomic<std::int64_t> sum{0};
      parallel_for(first, last, [&](auto index) { sum += static_cast<std::int64_t>(index); });
      return sum.load();
    };
    EXPECT_EQ(sum_of(-5, 3L), -12);
    EXPECT_EQ(sum_of(5, 2), 0);
    EXPECT_EQ(sum_of(std::size_t{0}, -1), 0);
    EXPECT_EQ(sum_of(INT_MAX - 1, INT_MAX), INT_MAX - 1);
    EXPECT_EQ(sum_of(std::int8_t{-128}, std::int8_t{127}), -255);
    EXPECT_THROW(sum_of(-1, std::size_t{3}), std::invalid_argument);
    EXPECT_THROW(grain(0), std::invalid_argument);
  });
}

TEST_P(Loops, ForTakesRangesWithAndWithoutRandomAccess) {
  in_place([] {
    std::vector<boxed> boxes(100);
    parallel_for(boxes, [](boxed& box) { box = std::make_unique<int>(1); });
    EXPECT_EQ(std::count(boxes.begin(), boxes.end(), nullptr), 0);
    std::list<int> linked(100, 1);
    parallel_for(linked, [](int& number) { ++number; });
    EXPECT_EQ(linked, std::list<int>(100, 2));
  });
}

TEST_P(Loops, Nest) {
  in_place([] {
    const auto row = [](int outer) {
      return parallel_reduce(
          0, 300, 0L, [=](int inner) { return outer * inner; }, std::plus{});
    };
    EXPECT_EQ(parallel_reduce(0, 300, 0L, row, std::plus{}), 44'850L * 44'850L);
  });
}

TEST_P(Loops, StopEarlyAfterAnException) {
  const lost_exceptions lost;
  in_place([] {
    // This many could not all run before the watchdog fires.
    const auto body = [](std::int64_t index) { index == 1000 ? throw_error("item") : void(); };
    EXPECT_THROW_WITH(parallel_for(0, INT64_MAX, body), std::runtime_error, "item");
    EXPECT_THROW_WITH(parallel_for(0, INT64_MAX, body, grain(64)), std::runtime_error, "item");
    const auto failing_sum = [](int left, int right) {
      return left + right == 500 ? throw std::runtime_error("sum") : left + right;
    };
    EXPECT_THROW_WITH(parallel_reduce(std::vector<int>(500, 1), 0, failing_sum), std::runtime_error,
                      "sum");
  });
  EXPECT_EQ(lost.messages(), strings{});
}

TEST_P(Loops, ReduceKeepsOrderAndUsesInitOnce) {
  in_place([&] {
    for (const std::size_t size : sizes(100'000)) {
      const std::vector<affine> maps = random_maps(size, random);
      const affine init{3, 5};
      const affine expected = std::accumulate(maps.begin(), maps.end(), init, compose);
      ASSERT_EQ(parallel_reduce(maps, init, compose), expected) << size;
      ASSERT_EQ(parallel_reduce(maps, init, compose, deterministic), expected) << size;
      ASSERT_EQ(parallel_reduce(maps, init, std::identity{}, compose, grain(5)), expected) << size;
    }
  });
}

TEST_P(Loops, ScanMatchesInclusiveScanAlsoInPlace) {
  in_place([&] {
    for (const std::size_t size : sizes(50'000)) {
      for (const grain cut : {grain(), grain(1), grain(SIZE_MAX), deterministic}) {
        std::vector<affine> maps = random_maps(size, random);
        std::vector<affine> expected(size);
        std::vector<affine> scanned(size);
        const affine init{3, 5};
        std::inclusive_scan(maps.begin(), maps.end(), expected.begin(), compose, init);
        ASSERT_EQ(parallel_scan(maps, scanned.begin(), init, compose, cut), scanned.end());
        ASSERT_TRUE(scanned == expected) << size;
        parallel_scan(maps.begin(), maps.end(), maps.begin(), init, compose, cut);
        ASSERT_TRUE(maps == expected) << size;
      }
    }
  });
}

TEST_P(Loops, SumInTheTypeOfInit) {
  in_place([] {
    const std::vector<int> large(1000, INT_MAX);
    std::vector<std::int64_t> sums(large.size());
    parallel_scan(large, sums.begin(), std::int64_t{0}, std::plus{});
    EXPECT_EQ(sums.back(), std::int64_t{INT_MAX} * 1000);
    EXPECT_EQ(parallel_reduce(large, std::int64_t{0}, std::plus{}), sums.back());
  });
}

TEST_P(Loops, ScanElementsThatMayBeMovedFrom) {
  in_place([] {
    std::vector<std::string> letters{"a", "b", "c", "d", "e", "f"};
    std::vector<std::string> words(letters.size());
    parallel_scan(
        std::move_iterator(letters.begin()), std::move_iterator(letters.end()), words.begin(),
        std::string(),
        [](std::string left, std::string right) { return std::move(left) + std::move(right); },
        grain{2});
    EXPECT_EQ(words, (strings{"a", "ab", "abc", "abcd", "abcde", "abcdef"}));
  });
}

TEST_P(Loops, TakeMoveOnlyValues) {
  in_place([] {
    std::vector<boxed> ones(1000);
    std::ranges::generate(ones, [] { return std::make_unique<int>(1); });
    std::vector<boxed> sums(ones.size());
    parallel_scan(ones, sums.begin(), std::make_unique<int>(5), add_boxes);
    EXPECT_EQ(*sums.front(), 6);
    EXPECT_EQ(*sums.back(), 1005);
    EXPECT_EQ(*parallel_reduce(ones, std::make_unique<int>(5), add_boxes), 1005);
  });
}

TEST_P(Loops, DeterministicResultsDoNotDependOnTheThreads) {
  std::vector<double> numbers(100'003);
  std::ranges::generate(numbers, [&] {
    return std::ldexp(static_cast<double>(random()), -static_cast<int>(random() % 40));
  });
  const auto results = [&] {
    std::vector<double> sums(numbers.size());
    parallel_scan(numbers, sums.begin(), 0.0, std::plus{}, deterministic);
    sums.push_back(parallel_reduce(numbers, 0.0, std::plus{}, deterministic));
    return sums;
  };
  work_stealing_pool three(with_threads(3));
  const std::vector<double> expected = submit(three, results).get();
  EXPECT_NE(expected.back(),
            std::accumulate(numbers.begin(), numbers.end(), 0.0));  // Order matters.
  in_place([&] { EXPECT_TRUE(results() == expected); });
}

TEST_P(Loops, InvokeCallsEachOnce) {
  in_place([] {
    std::vector<int> calls(5);
    parallel_invoke();
    parallel_invoke([&] { ++calls[0]; });
    parallel_invoke([&] { return ++calls[1]; }, [&] { ++calls[2]; },
                    [&, box = std::make_unique<int>(1)] { calls[3] += *box; }, [&] { ++calls[4]; });
    EXPECT_EQ(calls, std::vector<int>(5, 1));
  });
}

TEST(Invoke, SkipsWhatHasNotStartedAfterAnException) {
  work_stealing_pool pool(with_exactly(1));
  bool ran = false;
  auto invoked =
      submit(pool, [&] { parallel_invoke([] { throw_error("first"); }, [&] { ran = true; }); });
  EXPECT_THROW_WITH(invoked.get(), std::runtime_error, "first");
  EXPECT_FALSE(ran);
}

TEST(Splitting, GivesEachOfAFewSlowItemsItsOwnWorker) {
  constexpr int workers = 8;
  work_stealing_pool pool(with_exactly(workers));
  std::latch all_running(workers);
  submit(pool, [&] {
    parallel_for(0, workers, [&](int) { all_running.arrive_and_wait(); });
  }).get();
  EXPECT_TRUE(all_running.try_wait());
}

/// A loop on a lone worker, from which nothing is stolen, so that what it offers stays on offer.
/// Each `Site` has a body type of its own, and so its own memory of earlier calls.
template <class Site>
class loop_that_turns_slow {
 public:
  /// Items are slow from `first_slow` on, until one finds later items on offer. Returns that one.
  int first_slow_item_with_an_offer(int size, int first_slow) {
    int found = size;
    run_on(pool_, [&] {
      parallel_for(0, size, [&](int index) {
        if (index < first_slow || found < size) {
          return;
        }
        if (index > first_slow && !detail::this_fork_context->has_no_forks_left()) {
          found = index;
        }
        std::this_thread::sleep_for(std::chrono::microseconds(300));  // The slowness under test.
      });
    });
    return found;
  }

  void run_quickly(int size, int times) {
    for (int call = 0; call < times; ++call) {
      first_slow_item_with_an_offer(size, size);
    }
  }

 private:
  work_stealing_pool pool_{with_exactly(1)};
};

TEST(Splitting, OffersAShortLoopWhereverItTurnsSlow) {
  loop_that_turns_slow<struct short_loop> loop;
  for (const int first_slow : {32, 300, 700}) {
    loop.run_quickly(100'000, 1);
    loop.run_quickly(1'000, 20);
    EXPECT_LT(loop.first_slow_item_with_an_offer(1'000, first_slow), first_slow + 150);
  }
}

TEST(Splitting, OffersASlowTailCallAfterCall) {
  loop_that_turns_slow<struct slow_tail> loop;
  for (int call = 0; call < 3; ++call) {
    EXPECT_LT(loop.first_slow_item_with_an_offer(2'000, 1'800), 1'870);
  }
}

TEST(Splitting, OffersALoopThatUsedToBeShort) {
  loop_that_turns_slow<struct ten_items> loop;
  loop.run_quickly(10, 100);
  EXPECT_EQ(loop.first_slow_item_with_an_offer(10, 0), 1);
}

}  // namespace
}  // namespace tine::test
