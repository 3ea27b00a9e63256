#pragma once

#include <cstddef>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <tine/submit.hpp>
#include <tine/work_stealing_pool.hpp>

#include "support/workloads.hpp"

namespace tine::test {

/// The parameter is a number of workers, or 0 for a caller outside any pool.
class algorithm_test : public testing::TestWithParam<int> {
 protected:
  static void in_place(const std::function<void()>& body) {
    if (GetParam() == 0) {
      body();
    } else {
      work_stealing_pool pool(with_threads(GetParam()));
      submit(pool, body).get();
    }
  }

  /// The edge cases, then sizes of every magnitude up to `largest`.
  std::vector<std::size_t> sizes(std::size_t largest) {
    std::vector<std::size_t> all{0, 1, 2, 3, 16, 17, largest};
    for (std::size_t bound = 8; bound < largest; bound *= 2) {
      all.push_back(bound + random() % bound);
    }
    return all;
  }

  /// --gtest_shuffle varies the seed, and --gtest_random_seed repeats one.
  std::mt19937_64 random{static_cast<unsigned>(
      testing::GTEST_FLAG(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1)};
};

inline auto every_place() { return testing::Values(0, 1, 2, 8); }

}  // namespace tine::test
