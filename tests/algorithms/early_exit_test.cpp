#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <list>
#include <stdexcept>
#include <vector>

#include <tine/tine.hpp>

#include "algorithms/algorithm_test.hpp"
#include "support/capture.hpp"

namespace tine::test {
namespace {

using EarlyExit = algorithm_test;
INSTANTIATE_TEST_SUITE_P(Workers, EarlyExit, every_place());

TEST_P(EarlyExit, FindsTheFirstMatch) {
  const auto is_zero = [](std::uint64_t number) { return number == 0; };
  in_place([&] {
    for (const std::size_t size : sizes(100'000)) {
      for (const std::size_t rarity : {std::size_t{3}, size / 4 + 1, 4 * size + 1}) {
        std::vector<std::uint64_t> numbers(size);
        std::ranges::generate(numbers, [&] { return random() % rarity; });
        const auto first = std::ranges::find(numbers, 0U);
        ASSERT_EQ(parallel_find_if(numbers, is_zero), first);
        ASSERT_EQ(parallel_find_if(
                      0, size, [&](std::size_t at) { return numbers[at] == 0; }, grain(9)),
                  first - numbers.begin());
        ASSERT_EQ(parallel_any_of(numbers, is_zero), first != numbers.end());
      }
    }
    const std::list<std::uint64_t> listed{1, 0, 0};
    EXPECT_EQ(parallel_find_if(listed, is_zero), ++listed.begin());
  });
}

TEST_P(EarlyExit, LeavesAnEndlessRangeAtAMatch) {
  in_place([] {
    EXPECT_EQ(parallel_find_if(INT64_MIN, INT64_MAX,
                               [](std::int64_t at) { return at > INT64_MIN + 999; }),
              INT64_MIN + 1'000);
    EXPECT_TRUE(parallel_any_of(0, INT64_MAX, [](std::int64_t at) { return at == 1'000; }));
    EXPECT_THROW(
        parallel_any_of(0, 9, [](int at) { return at == 5 ? throw std::range_error("") : false; }),
        std::range_error);
  });
}

TEST_P(EarlyExit, ATokenStopsAnEndlessLoop) {
  using body = std::function<bool(std::int64_t)>;
  const std::vector<std::function<void(const body&, const cancel_token&)>> loops{
      [](const body& each, const cancel_token& token) { parallel_for(0, INT64_MAX, each, token); },
      [](const body& each, const cancel_token& token) {
        parallel_for_chunks(0, INT64_MAX, [&](auto from, auto /*to*/) { each(from); },
                            {grain(4), token});
      },
      [](const body& each, const cancel_token& token) {
        parallel_reduce(0, INT64_MAX, 0, each, std::plus(), token);
      },
      [](const body& each, const cancel_token& token) {
        parallel_find_if(0, INT64_MAX, each, token);
      },
      [](const body& each, const cancel_token& token) {
        const auto endless = [&](int at, feeder<int>& more) {
          each(at), more.add(at), more.add(at);
        };
        parallel_walk({0}, endless, token);
      }};
  in_place([&] {
    for (const auto& loop : loops) {
      const cancel_source stop;
      std::atomic<int> calls{0};
      const auto cancel_soon = [&](std::int64_t /*at*/) {
        if (++calls == 100) {
          stop.cancel();
        }
        return false;
      };
      EXPECT_THROW(loop(cancel_soon, stop.token()), task_cancelled);
      calls = 0;
      EXPECT_THROW(loop(cancel_soon, stop.token()), task_cancelled);
      EXPECT_EQ(calls, 0);
    }
  });
}

TEST_P(EarlyExit, ACancellationThatSkipsNothingOrMeetsAnExceptionIsNotReported) {
  in_place([] {
    const cancel_source late;
    parallel_for(
        0, 1, [&](int /*only*/) { late.cancel(); }, late.token());
    parallel_for(
        0, 0, [](int /*none*/) {}, late.token());

    const cancel_source with_failure;
    const auto fail = [&](int at) {
      if (at == 0) {
        with_failure.cancel();
        throw std::range_error("first");
      }
    };
    EXPECT_THROW(parallel_for(0, 1'000, fail, with_failure.token()), std::range_error);
  });
}

}  // namespace
}  // namespace tine::test
