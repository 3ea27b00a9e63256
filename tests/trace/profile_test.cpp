// Computations whose work and span are known. All but the last few tests use a clock that moves
// only when they say so, which makes the figures exact on any machine.

#include <chrono>
#include <ctime>
#include <functional>
#include <latch>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <tine/profile.hpp>
#include <tine/tine.hpp>

#include "forkjoin/span_profiler.hpp"
#include "forkjoin/structured_pool.hpp"
#include "support/capture.hpp"

namespace tine {
namespace {

using namespace std::chrono_literals;

class scripted_clock final : public detail::strand_clock {
 public:
  void begin_strand() noexcept override { spent = 0; }
  std::chrono::nanoseconds end_strand() noexcept override {
    return std::chrono::nanoseconds(std::exchange(spent, 0));
  }
  std::int64_t spent = 0;
};

class profile : public testing::Test {
 protected:
  void spend(std::int64_t ticks) { timer_.spent += ticks; }
  auto step(std::int64_t ticks) {
    return [this, ticks] { spend(ticks); };
  }

  parallelism_profile measure(const std::function<void()>& computation) {
    return detail::span_profiler::measure(detail::structured_pool(), timer_, computation);
  }

  void expect(std::int64_t work, std::int64_t span, const std::function<void()>& computation) {
    const parallelism_profile measured = measure(computation);
    EXPECT_EQ(measured.work.count(), work);
    EXPECT_EQ(measured.span.count(), span);
  }

  int fibonacci(int n) {
    spend(1);
    if (n < 2) {
      return n;
    }
    const auto [a, b] = join([&] { return fibonacci(n - 1); }, [&] { return fibonacci(n - 2); });
    return a + b;
  }

 private:
  scripted_clock timer_;
};

TEST_F(profile, a_join_costs_the_sum_of_its_sides_and_lasts_as_long_as_the_longer) {
  expect(7, 7, step(7));
  expect(110, 100, [&] { join(step(100), step(10)); });
  expect(1111, 1101, [&] {
    spend(1);
    join(step(10), step(100));
    spend(1000);
  });
}

TEST_F(profile, fibonacci_has_exponential_work_and_linear_span) {
  const parallelism_profile measured = measure([&] { EXPECT_EQ(fibonacci(20), 6765); });
  EXPECT_EQ(measured.work.count(), 2 * 10946 - 1);
  EXPECT_EQ(measured.span.count(), 20);
  EXPECT_EQ(measured.forks, 10945U);
}

TEST_F(profile, a_child_starts_where_it_was_forked_and_runs_beside_its_parent) {
  expect(186, 151, [&] {
    task_group group;
    group.fork(step(30));
    spend(50);
    group.fork(step(100));
    spend(5);
    group.join();
    spend(1);
  });
}

TEST_F(profile, groups_are_joined_one_by_one) {
  expect(160, 100, [&] {
    task_group slow;
    task_group quick;
    slow.fork(step(100));
    quick.fork(step(10));
    quick.join();
    spend(50);
  });
}

TEST_F(profile, a_fork_into_an_outer_group_outlives_the_join_and_the_child_that_made_it) {
  expect(162, 110, [&] {
    task_group group;
    join(step(2), [&] {
      group.fork([&] {
        spend(10);
        group.fork(step(100));
      });
    });
    spend(50);
  });
}

TEST_F(profile, children_of_a_group_that_outlives_the_profile_run_before_it_ends) {
  task_group group;
  expect(12, 9, [&] {
    group.fork(step(9));
    spend(3);
  });
  group.join();
}

TEST_F(profile, waits_for_children_that_other_threads_forked_without_measuring_them) {
  std::atomic<int> ran{0};
  expect(4, 4, [&] {
    task_group group;
    group.fork(step(4));
    std::thread([&] { group.fork([&] { join([&] { ++ran; }, [&] { ++ran; }); }); }).join();
    group.join();
    EXPECT_EQ(ran, 2);
  });
}

TEST_F(profile, a_loop_spans_one_piece) {
  const auto item = [&](int /*index*/) { spend(3); };
  expect(3072, 24, [&] { parallel_for(0, 1024, item, grain(8)); });
  expect(60, 30, [&] { parallel_invoke(step(10), step(30), step(20)); });
}

TEST_F(profile, sort_and_scan_show_their_parallelism_on_a_pool_of_one_thread) {
  executor_options one_thread;
  one_thread.threads = 1;
  work_stealing_pool pool(one_thread);
  std::vector<unsigned> values(50'000);
  std::generate(values.begin(), values.end(),
                [next = 1U]() mutable { return next = next * 1664525U + 1013904223U; });
  const auto counted = [this](auto operation) {
    return [this, operation](unsigned a, unsigned b) {
      spend(1);
      return operation(a, b);
    };
  };
  submit(pool, [&] {
    EXPECT_GT(measure([&] { parallel_sort(values, counted(std::less())); }).parallelism(), 2);
    EXPECT_TRUE(std::is_sorted(values.begin(), values.end()));
    const auto scan = [&] { parallel_scan(values, values.begin(), 0U, counted(std::plus())); };
    EXPECT_GT(measure(scan).forks, 0U);
  }).get();
}

TEST_F(profile, exceptions_and_cancellation_behave_as_usual) {
  const auto fail = [] { throw std::runtime_error("failed"); };
  expect(12, 12, [&] {
    EXPECT_THROW(join(fail, step(5)), std::runtime_error);
    EXPECT_THROW(join(step(7), fail), std::runtime_error);
    task_group group;
    group.fork(fail);
    EXPECT_THROW(group.join(), std::runtime_error);
    group.fork(step(100));
    group.cancel();
  });
}

TEST_F(profile, forks_are_shared_again_after_a_profile_that_threw) {
  EXPECT_THROW_WITH(measure([&] { measure([] {}); }), std::logic_error, "inside a profile");
  std::latch both(2);
  const auto meet = [&] { managed_block([&] { both.arrive_and_wait(); }); };
  join(meet, meet);
}

TEST(profile_bounds, follow_from_work_and_span) {
  const parallelism_profile tenfold{.work = 100ms, .span = 10ms};
  EXPECT_DOUBLE_EQ(tenfold.max_speedup(4), 4);
  EXPECT_DOUBLE_EQ(tenfold.max_speedup(256), 10);
  EXPECT_DOUBLE_EQ(tenfold.min_speedup(1), 1);
  EXPECT_DOUBLE_EQ(tenfold.min_speedup(9), 5);
  EXPECT_DOUBLE_EQ(parallelism_profile().min_speedup(8), 1);
  EXPECT_THROW_WITH(static_cast<void>(tenfold.max_speedup(0)), std::invalid_argument, "not 0");
}

std::chrono::nanoseconds cpu_time_of_this_thread() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

// Both sides of each comparison are CPU times of this thread, which load does not stretch apart.
TEST(profile_clock, counts_computing_and_not_sleeping) {
  const auto compute_and_sleep = [] {
    const std::chrono::nanoseconds until = cpu_time_of_this_thread() + 10ms;
    while (cpu_time_of_this_thread() < until) {
    }
    std::this_thread::sleep_for(30ms);
  };
  const std::chrono::nanoseconds before = cpu_time_of_this_thread();
  const parallelism_profile measured =
      profile_parallelism("naps", [&] { join(compute_and_sleep, compute_and_sleep); });
  EXPECT_LT(measured.work, 2 * (cpu_time_of_this_thread() - before));
  EXPECT_GT(measured.work, 0ms);
  EXPECT_LE(measured.span, measured.work);
  EXPECT_EQ(measured.forks, 1U);
}

}  // namespace
}  // namespace tine
