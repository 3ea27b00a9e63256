#include "metrics/hidden_fork_estimate.hpp"

#include <chrono>

#include <gtest/gtest.h>

namespace tine::test {
namespace {

using namespace std::chrono_literals;

TEST(hidden_forks, are_estimated_from_the_pace_before) {
  const detail::clock::time_point start;
  detail::hidden_fork_estimate hidden;
  hidden.begin_hiding(start, 20ns);
  EXPECT_EQ(hidden.read(start + 1us), 50U);
  hidden.end_hiding(start + 2us);
  EXPECT_EQ(hidden.read(start + 1s), 100U);
  hidden.begin_hiding(start + 1s, 1ms);
  EXPECT_EQ(hidden.read(start + 2s), 1100U);
}

}  // namespace
}  // namespace tine::test
