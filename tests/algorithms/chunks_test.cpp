#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstdint>
#include <forward_list>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include <tine/tine.hpp>

#include "algorithms/algorithm_test.hpp"
#include "support/capture.hpp"
#include "support/sanitizers.hpp"

namespace tine::test {
namespace {

using Chunks = algorithm_test;
INSTANTIATE_TEST_SUITE_P(Workers, Chunks, every_place());

void append_letters(std::string& into, std::string::const_iterator from,
                    std::string::const_iterator to) {
  into.append(from, to);
}

TEST_P(Chunks, CoverTheRangeOnceAndAreNeverEmpty) {
  in_place([&] {
    for (const std::size_t size : sizes(100'000)) {
      for (const grain cut : {grain(), grain(7), deterministic}) {
        std::vector<int> visits(size);
        const auto visit = [](auto from, auto to) {
          ASSERT_NE(from, to);
          std::for_each(from, to, [](int& count) { ++count; });
        };
        parallel_for_chunks(visits, visit, cut);
        parallel_for_chunks(
            0, size,
            [&](std::size_t from, std::size_t to) { visit(&visits[from], visits.data() + to); },
            cut);
        parallel_for(
            visits.begin(), visits.end(), [](int& count) { ++count; }, cut);
        ASSERT_EQ(std::ranges::count(visits, 3), size);
      }
    }
  });
}

TEST_P(Chunks, AreFewHoweverLongEachTakesToSetUp) {
  in_place([] {
    std::atomic<int> chunks{0};
    parallel_for_chunks(0, INT_MAX, [&](int /*from*/, int /*to*/) {
      chunks += std::vector<char>(has_thread_sanitizer() ? 1 << 14 : 1 << 20).back() + 1;
    });
    EXPECT_LE(chunks, 128 * max_concurrency());
    parallel_for_chunks(
        0, 100, [](int from, int to) { EXPECT_LE(to - from, 7); }, grain(7));
  });
}

TEST_P(Chunks, TakeEmptyReversedAndExtremeBounds) {
  in_place([] {
    const auto count = [](auto first, auto last) {
      return parallel_fold(
          first, last, std::uint64_t{0},
          [](std::uint64_t& into, auto from, auto to) {
            into += static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
          },
          std::plus());
    };
    EXPECT_EQ(count(5, 5), 0U);
    EXPECT_EQ(count(5, -5), 0U);
    EXPECT_EQ(count(std::int8_t{INT8_MIN}, std::int8_t{INT8_MAX}), 255U);
    EXPECT_EQ(count(INT64_MIN, INT64_MAX), UINT64_MAX);
    EXPECT_EQ(count(UINT64_MAX - 3, UINT64_MAX), 3U);
    EXPECT_THROW(count(-1, 1U), std::invalid_argument);

    std::vector<int> items{2, 1};
    const auto never = [](auto&&... /*any*/) { return ADD_FAILURE(), true; };
    parallel_for_chunks(items.end(), items.begin(), never);
    parallel_for(items.end(), items.begin(), never);
    parallel_sort(items.end(), items.begin(), never);
    parallel_stable_sort(items.end(), items.begin(), never);
    EXPECT_EQ(parallel_find_if(items.end(), items.begin(), never), items.begin());
    parallel_for_chunks(std::array{0, 9}, std::array{9, 0}, never);
    EXPECT_THROW_WITH(parallel_for_chunks(std::array{0L, 0L}, std::array{LONG_MAX, 3L}, never),
                      std::invalid_argument, "more points");
  });
}

TEST_P(Chunks, TileABoxOnce) {
  in_place([&] {
    for (int round = 0; round < 30; ++round) {
      const auto side = [&] {
        return static_cast<int>(1 + random() % (random() % 3 == 0 ? 200 : 8));
      };
      const std::array first{-3, INT_MAX - 200, 0};
      const std::array last{first[0] + side(), first[1] + side(), first[2] + side() % 50 + 1};
      const auto extent = [&](std::size_t at) {
        return static_cast<std::size_t>(last[at] - first[at]);
      };
      std::vector<int> visits(extent(0) * extent(1) * extent(2));
      const auto visit = [&](int& points, std::array<int, 3> from, std::array<int, 3> to) {
        for (int x = from[0]; x < to[0]; ++x) {
          for (int y = from[1]; y < to[1]; ++y) {
            const std::size_t row = static_cast<std::size_t>(x - first[0]) * extent(1) +
                                    static_cast<std::size_t>(y - first[1]);
            for (int z = from[2]; z < to[2]; ++z, ++points) {
              ++visits[row * extent(2) + static_cast<std::size_t>(z)];
            }
          }
        }
      };
      ASSERT_EQ(parallel_fold(first, last, 0, visit, std::plus()), visits.size());
      parallel_for_chunks(
          first, last,
          [&](auto from, auto to) {
            int points = 0;
            visit(points, from, to);
            EXPECT_TRUE(points > 0 && points <= 100);
          },
          grain(100));
      ASSERT_EQ(std::ranges::count(visits, 2), visits.size());
    }
  });
}

TEST_P(Chunks, FoldInOrderWithEitherKindOfCombine) {
  in_place([&] {
    for (const std::size_t size : sizes(50'000)) {
      std::string letters(size, ' ');
      std::ranges::generate(letters, [&] { return static_cast<char>(random()); });
      const std::forward_list<char> listed(letters.begin(), letters.end());
      for (const grain cut : {grain(), grain(30), deterministic}) {
        ASSERT_EQ(parallel_fold(letters, std::string(), append_letters, std::plus(), cut), letters);
        ASSERT_EQ(parallel_fold(
                      listed, std::string(),
                      [](std::string& into, auto from, auto to) { into.append(from, to); },
                      [](std::string& left, const std::string& right) { left += right; }, cut),
                  letters);
      }
    }
  });
}

TEST_P(Chunks, PassOnAnExceptionFromAnyCallback) {
  struct uncopyable {
    uncopyable() = default;
    uncopyable(const uncopyable& /*other*/) { throw std::runtime_error("copy"); }
    uncopyable& operator=(const uncopyable&) = default;
  };
  const lost_exceptions later_ones;
  in_place([] {
    const auto quiet = [](auto&&... /*any*/) {};
    const auto failing = [](auto&&... /*any*/) { throw std::runtime_error("callback"); };
    EXPECT_THROW_WITH(parallel_for_chunks(0, 100, failing), std::runtime_error, "callback");
    EXPECT_THROW_WITH(parallel_fold(0, 100, 0, failing, quiet), std::runtime_error, "callback");
    EXPECT_THROW_WITH(parallel_fold(0, 100, 0, quiet, failing, grain(10)), std::runtime_error,
                      "callback");
    EXPECT_THROW_WITH(parallel_fold(0, 100, uncopyable(), quiet, quiet), std::runtime_error,
                      "copy");
  });
}

TEST(Fold, CopiesItsIdentityOnceOnOneThread) {
  work_stealing_pool pool(with_exactly(1));
  const auto count_copies = [](std::array<int, 2>& into, int /*from*/, int /*to*/) { into[0] = 1; };
  const auto add = [](std::array<int, 2>& left, std::array<int, 2> right) { left[0] += right[0]; };
  EXPECT_EQ(run_on(pool,
                   [&] {
                     return parallel_fold(0, 1'000, std::array{0, 0}, count_copies, add);
                   })[0],
            1);
}

TEST(LargeValues, DoNotPileUpOnTheStack) {
  using histogram = std::array<int, 16'384>;
  executor_options options = with_threads(2);
  options.stack_size = (has_thread_sanitizer() ? 64 : 24) * sizeof(histogram);
  work_stealing_pool pool(options);
  const auto add = [](histogram sum, const histogram& more) { return sum[0] += more[0], sum; };
  for (const grain cut : {grain(), grain(1)}) {
    run_on(pool, [&] {
      const auto one = [](int /*item*/) { return histogram{1}; };
      EXPECT_EQ(parallel_reduce(0, 1'000, histogram{}, one, add, cut)[0], 1'000);
    });
    run_on(pool, [&] {
      const auto count = [](histogram& into, int from, int to) { into[0] += to - from; };
      EXPECT_EQ(parallel_fold(0, 1'000, histogram{}, count, add, cut)[0], 1'000);
    });
  }
}

}  // namespace
}  // namespace tine::test
