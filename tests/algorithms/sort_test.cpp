#include <algorithm>
#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <tine/parallel_sort.hpp>
#include <tine/parallel_stable_sort.hpp>

#include "algorithms/algorithm_test.hpp"
#include "support/capture.hpp"
#include "support/sanitizers.hpp"

namespace tine::test {
namespace {

using Sort = algorithm_test;
INSTANTIATE_TEST_SUITE_P(Workers, Sort, every_place());

template <class Container, class Compare = std::less<>>
bool sorts_as_the_standard_does(Container items, Compare less = {}) {
  Container expected = items;
  std::sort(expected.begin(), expected.end(), less);
  parallel_sort(items, less);
  return items == expected;
}

TEST_P(Sort, IntegersOfEveryShape) {
  using shape = std::function<std::uint64_t(std::size_t, std::size_t)>;
  const std::vector<shape> shapes{
      [&](std::size_t, std::size_t) { return random(); },
      [&](std::size_t, std::size_t) { return random() % 3; },
      [](std::size_t index, std::size_t size) { return size - index; },
      [](std::size_t index, std::size_t size) { return std::min(index, size - index); },
      [](std::size_t index, std::size_t size) { return (index + 1) % size; }};
  in_place([&] {
    for (const std::size_t size : sizes(20'000)) {
      for (const shape& value_at : shapes) {
        std::vector<std::uint64_t> numbers;
        numbers.reserve(size);
        for (std::size_t index = 0; index < size; ++index) {
          numbers.push_back(value_at(index, size));
        }
        ASSERT_TRUE(sorts_as_the_standard_does(numbers))
            << size << " " << &value_at - shapes.data();
      }
    }
  });
}

TEST_P(Sort, RecordsStablyAndNot) {
  using record = std::pair<std::uint64_t, std::string>;
  const auto by_key = [](const record& left, const record& right) {
    return left.first < right.first;
  };
  in_place([&] {
    for (const std::size_t size :
         sizes(has_thread_sanitizer() || has_address_sanitizer() ? 9'000 : 20'000)) {
      for (const std::size_t keys : {std::size_t{3}, size + 1}) {
        std::deque<record> records;
        for (std::size_t index = 0; index < size; ++index) {
          records.emplace_back(random() % keys, std::to_string(index));
        }
        ASSERT_TRUE(sorts_as_the_standard_does(records));
        std::deque<record> expected = records;
        std::ranges::stable_sort(expected, by_key);
        parallel_stable_sort(records, by_key);
        ASSERT_EQ(records, expected);
      }
    }
  });
}

TEST_P(Sort, StablyLeaksNothingWhenTheComparisonThrows) {
  const auto shared = std::make_shared<int>();
  std::vector<std::pair<std::uint64_t, std::shared_ptr<int>>> records(10'000, {0, shared});
  for (const int comparisons : {10, 50'000, 115'000}) {
    std::ranges::for_each(records, [&](auto& record) { record.first = random(); });
    std::atomic<int> left{comparisons};
    const auto less = [&](const auto& one, const auto& other) {
      return --left == 0 ? throw std::range_error("less") : one.first < other.first;
    };
    in_place([&] { EXPECT_THROW(parallel_stable_sort(records, less), std::range_error); });
  }
  records.clear();
  EXPECT_EQ(shared.use_count(), 1);
}

TEST_P(Sort, RangesLargeEnoughToPartitionInParallel) {
  std::vector<std::uint64_t> numbers(600'000);
  std::ranges::generate(numbers, [&] { return random() % 1000; });
  const std::uint64_t sum = std::reduce(numbers.begin(), numbers.end());
  in_place([&] { parallel_sort(numbers.begin(), numbers.end()); });
  EXPECT_TRUE(std::ranges::is_sorted(numbers));
  EXPECT_EQ(std::reduce(numbers.begin(), numbers.end()), sum);
}

TEST_P(Sort, StringsWithSharedPrefixesAndAnyBytes) {
  const std::string alphabet("\0a\xff", 3);
  in_place([&] {
    for (const std::size_t size : sizes(3000)) {
      std::deque<std::string> texts(size);
      for (std::string& text : texts) {
        text.assign(random() % 8 == 0 ? 300 : random() % 3 * 7, 'a');
        for (std::size_t length = random() % 10; length > 0; --length) {
          text += alphabet[random() % alphabet.size()];
        }
      }
      ASSERT_TRUE(sorts_as_the_standard_does(texts)) << size;
      ASSERT_TRUE(sorts_as_the_standard_does(texts, std::greater{})) << size;
    }
  });
}

TEST_P(Sort, MoveOnlyElements) {
  std::vector<std::unique_ptr<int>> boxes;
  for (const int number : first_integers(5000)) {
    boxes.push_back(std::make_unique<int>(number));
  }
  std::ranges::shuffle(boxes, random);
  in_place([&] { parallel_sort(boxes, [](auto& left, auto& right) { return *left < *right; }); });
  EXPECT_TRUE(std::ranges::equal(boxes, first_integers(5000), {}, [](auto& box) { return *box; }));
}

TEST_P(Sort, PassesOnTheComparisonsException) {
  std::vector<int> numbers = first_integers(50'000);
  std::ranges::shuffle(numbers, random);
  std::atomic<int> comparisons{0};
  const auto less = [&](int left, int right) {
    return ++comparisons == 200'000 ? throw std::runtime_error("compare") : left < right;
  };
  in_place([&] { EXPECT_THROW_WITH(parallel_sort(numbers, less), std::runtime_error, "compare"); });
}

// The comparison decides the values as it goes, always so that the likely pivot comes out small.
TEST(SortAgainstAnAdversary, StaysLogLinear) {
  constexpr int size = 5000;
  constexpr std::size_t undecided = size;
  std::vector<std::size_t> values(size, undecided);
  std::vector<std::size_t> items(size);
  std::iota(items.begin(), items.end(), 0);
  values[0] = 1;  // So that the input is not sorted already.
  values[1] = 0;
  std::size_t decided = 2;
  std::size_t likely_pivot = 0;
  int comparisons = 0;
  const auto less = [&](std::size_t left, std::size_t right) {
    ++comparisons;
    if (values[left] == undecided && values[right] == undecided) {
      values[left == likely_pivot ? left : right] = decided++;
    }
    if (values[left] == undecided || values[right] == undecided) {
      likely_pivot = values[left] == undecided ? left : right;
    }
    return values[left] < values[right];
  };
  work_stealing_pool pool(with_exactly(1));
  submit(pool, [&] { parallel_sort(items, less); }).get();
  EXPECT_TRUE(std::ranges::is_sorted(items, {}, [&](std::size_t item) { return values[item]; }));
  EXPECT_LT(comparisons, size * 13 * 8);
}

}  // namespace
}  // namespace tine::test
