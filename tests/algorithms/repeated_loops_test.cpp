// A loop that a thread outside the pool runs again and again, for which the workers stay awake.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include <pthread.h>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "support/process.hpp"
#include "support/waiting.hpp"

namespace tine::test {
namespace {

class RepeatedLoop : public testing::TestWithParam<int> {
 protected:
  static void on_compute(const std::function<void()>& scenario) {
    in_fresh_process({{"TINE_COMPUTE_THREADS", std::to_string(GetParam())}}, scenario);
  }
};
INSTANTIATE_TEST_SUITE_P(Workers, RepeatedLoop, testing::Values(1, 2, 3, 7));

TEST_P(RepeatedLoop, VisitsEachIndexOnceWhateverItsSizeWasBefore) {
  on_compute([] {
    constexpr int steps = 200;
    for (const std::size_t size : {1U, 5U, 1001U, 2U, 4099U, 13U}) {
      std::vector<int> visits(size);
      for (int step = 0; step < steps; ++step) {
        parallel_for(0, size, [&](std::size_t index) { ++visits[index]; });
      }
      EXPECT_EQ(std::ranges::count(visits, steps), size);
    }
  });
}

TEST_P(RepeatedLoop, ReducesInOrder) {
  on_compute([] {
    std::string expected;
    const auto letter = [](int index) {
      return std::string(1, static_cast<char>('a' + index % 26));
    };
    for (int size = 1; size <= 400; ++size) {
      expected += letter(size - 1);
      ASSERT_EQ(parallel_reduce(0, size, std::string(), letter, std::plus{}), expected);
    }
  });
}

TEST_P(RepeatedLoop, LetsTheWorkersParkWhenItIsOver) {
  on_compute([] {
    std::vector<double> cells(5000, 1.0);
    for (int step = 0; step < 500; ++step) {
      parallel_for(cells, [](double& cell) { cell += 1; });
    }
    EXPECT_EQ(std::ranges::count(cells, 501.0), cells.size());
    wait_until([] {
      const executor_stats now = registry().get(compute).stats();
      return now.idle_threads == now.threads;
    });
  });
}

TEST_P(RepeatedLoop, LeavesAPendingCancellationToItsThread) {
  on_compute([] {
    std::vector<int> visits(100'000);
    const auto step = [&] { parallel_for(visits, [](int& count) { ++count; }); };
    step();
    std::thread([&] {
      pthread_cancel(pthread_self());
      for (int repeat = 1; repeat < 50; ++repeat) {
        step();
      }
      pthread_testcancel();
      ADD_FAILURE() << "The thread outlived its cancellation.";
    }).join();
    EXPECT_EQ(std::ranges::count(visits, 50), visits.size());
  });
}

// Timing decides whether the last step is cut into equal shares, so this must hold for any cut:
// the thread of item 0 turns slow, and has to let go of the end of the first half.
TEST(RepeatedLoopThatTurnsSlow, IsSplitAgain) {
  in_fresh_process({{"TINE_COMPUTE_THREADS", "2"}}, [] {
    constexpr int size = 6000;
    static thread_local bool is_slow_thread = false;
    bool is_slow = false;
    std::latch end_of_first_half(1);
    std::vector<int> visits(size);
    const auto slow_item = [&](int index) {
      if (index == 0) {
        is_slow_thread = true;
        spin_until([] { return registry().get(compute).stats().queued_forks == 0; });
      }
      if (index == size / 2 - 1) {
        end_of_first_half.count_down();
      } else if (is_slow_thread && index == size / 4 + 50) {
        end_of_first_half.wait();
      } else if (is_slow_thread && !end_of_first_half.try_wait()) {
        std::this_thread::sleep_for(std::chrono::microseconds(300));  // The slowness under test.
      }
    };
    const auto body = [&](int index) {
      ++visits[static_cast<std::size_t>(index)];
      if (is_slow) {
        slow_item(index);
      }
    };
    for (int step = 0; step <= 300; ++step) {
      is_slow = step == 300;
      parallel_for(0, size, body);
    }
    EXPECT_EQ(std::ranges::count(visits, 301), size);
  });
}

}  // namespace
}  // namespace tine::test
