// Work runs in the floating-point mode of its maker, whichever thread runs it.

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <future>
#include <limits>
#include <ostream>
#include <thread>
#include <vector>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include <gtest/gtest.h>

#include <tine/compat/ForkJoinPool.hpp>
#include <tine/tine.hpp>

#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

/// What the arithmetic itself shows.
struct arithmetic {
  bool rounds_up = false;
  bool rounds_long_double_up = false;
  bool flushes_to_zero = false;

  bool operator==(const arithmetic&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const arithmetic& seen) {
    return out << seen.rounds_up << seen.rounds_long_double_up << seen.flushes_to_zero;
  }
};

constexpr arithmetic usual_arithmetic{};
constexpr arithmetic unusual_arithmetic{true, true, true};

arithmetic observe_arithmetic() {
  const volatile double tiny = std::numeric_limits<double>::min();
  const volatile long double one = 1;
  const volatile double half_of_tiny = tiny / 2;
  return {1 + tiny > 1, one + tiny > one, half_of_tiny == 0};
}

void use_unusual_arithmetic() {
  std::fesetround(FE_UPWARD);
#if defined(__x86_64__)
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#else
  std::fenv_t changed;
  std::fegetenv(&changed);
  changed.__fpcr |= 1U << 24;
  std::fesetenv(&changed);
#endif
}

/// Its pool has started all its threads in the usual mode.
class floating_point : public testing::Test {
 protected:
  floating_point() {
    occupation(pool, 2).release();
    submit(compute, nothing).get();
  }
  ~floating_point() override { std::fesetenv(FE_DFL_ENV); }

  /// What a thief sees, as the second of two pieces that `run_both` is given.
  template <class RunBoth>
  static arithmetic seen_by_thief(RunBoth run_both) {
    std::atomic<bool> is_stolen{false};
    arithmetic seen;
    run_both([&] { spin_until_set(is_stolen); },
             [&] {
               seen = observe_arithmetic();
               is_stolen = true;
             });
    return seen;
  }

  static void expect_in_algorithms(arithmetic expected) {
    EXPECT_EQ(seen_by_thief([](auto first, auto second) { parallel_invoke(first, second); }),
              expected);
    for (const grain cut : {grain{}, deterministic}) {
      const auto at_both_ends_of_a_loop = [cut](auto first, auto second) {
        constexpr int last = 1 << 20;  // Too long ever to be left to the caller alone.
        const auto body = [&](int item) { item == 0 ? first() : item == last ? second() : void(); };
        parallel_for(0, last + 1, body, cut);
      };
      EXPECT_EQ(seen_by_thief(at_both_ends_of_a_loop), expected);
    }
    std::vector<int> items = first_integers(100'000);
    std::ranges::reverse(items);
    std::atomic<int> wrong{0};
    parallel_sort(items, [&](int left, int right) {
      wrong += left % 64 == 0 && observe_arithmetic() != expected ? 1 : 0;
      return left < right;
    });
    EXPECT_EQ(wrong, 0);
  }

  static void expect_in_all_forks(arithmetic expected) {
    EXPECT_EQ(seen_by_thief([](auto first, auto second) { join(first, second); }), expected);
    EXPECT_EQ(seen_by_thief([](auto first, auto second) {
                task_group group;
                group.fork(second);
                first();
                group.join();
              }),
              expected);
    expect_in_algorithms(expected);
  }

  work_stealing_pool pool{with_exactly(2)};
};

TEST_F(floating_point, mode_goes_with_every_kind_of_task) {
  promise<void> start;
  promise<arithmetic> posted;
  promise<arithmetic> repeated;
  future<arithmetic> from_post = posted.get_future();
  future<arithmetic> from_timer = repeated.get_future();
  use_unusual_arithmetic();
  ASSERT_EQ(observe_arithmetic(), unusual_arithmetic);
  std::future<arithmetic> call = tine::async(observe_arithmetic);
  future<arithmetic> submitted = submit(pool, observe_arithmetic);
  future<arithmetic> delayed = submit_after(pool, 1ms, observe_arithmetic);
  future<arithmetic> continued = start.get_future().then(pool, observe_arithmetic);
  post(pool, [&] { posted.set_value(observe_arithmetic()); });
  const timer series = post_every(pool, 1ms, [&, runs = 0]() mutable {
    ++runs < 2 ? std::fesetenv(FE_DFL_ENV) == 0 : repeated.set_value(observe_arithmetic());
  });
  std::fesetenv(FE_DFL_ENV);
  start.set_value();
  EXPECT_EQ(call.get(), unusual_arithmetic);
  for (future<arithmetic>* seen : {&submitted, &delayed, &continued, &from_post, &from_timer}) {
    EXPECT_EQ(seen->get(), unusual_arithmetic);
  }
  pool.shutdown();
  EXPECT_TRUE(pool.await_termination(1h));
}

TEST_F(floating_point, mode_of_an_outside_thread_or_of_a_task_reaches_its_stolen_forks) {
  use_unusual_arithmetic();
  expect_in_all_forks(unusual_arithmetic);
  submit(pool, expect_in_all_forks, unusual_arithmetic).get();
  std::fesetenv(FE_DFL_ENV);
  expect_in_all_forks(usual_arithmetic);
  submit(pool, expect_in_all_forks, usual_arithmetic).get();
}

TEST_F(floating_point, mode_that_a_task_sets_reaches_its_algorithms) {
  const auto change_and_change_back = [] {
    use_unusual_arithmetic();
    expect_in_algorithms(unusual_arithmetic);
    std::fesetenv(FE_DFL_ENV);
    expect_in_all_forks(usual_arithmetic);
  };
  submit(pool, change_and_change_back).get();
}

TEST_F(floating_point, mode_that_a_task_sets_reaches_no_later_work) {
  arithmetic in_exit_hook = unusual_arithmetic;
  {
    executor_options options = with_exactly(1);
    options.on_thread_exit = [&] { in_exit_hook = observe_arithmetic(); };
    work_stealing_pool single(options);
    post(single, use_unusual_arithmetic);
    EXPECT_EQ(submit(single, observe_arithmetic).get(), usual_arithmetic);
    const auto run_one_inside = [&] {
      submit(single, use_unusual_arithmetic).get();
      return observe_arithmetic();
    };
    EXPECT_EQ(submit(single, run_one_inside).get(), usual_arithmetic);
    post(single, use_unusual_arithmetic);
  }
  EXPECT_EQ(in_exit_hook, usual_arithmetic);

  compat::ForkJoinPool ported(1);
  submit(ported, use_unusual_arithmetic).get();
  EXPECT_EQ(ported.submit(observe_arithmetic)->join(), usual_arithmetic);
}

TEST_F(floating_point, mode_of_a_deferred_call_is_its_waiters) {
  std::future<arithmetic> deferred = tine::async(std::launch::deferred, observe_arithmetic);
  use_unusual_arithmetic();
  EXPECT_EQ(deferred.get(), unusual_arithmetic);
}

task<arithmetic> change_mode_and_hop(executor& target) {
  use_unusual_arithmetic();
  co_await resume_on(target);
  co_await submit_after(target, 1ms, nothing);
  co_return observe_arithmetic();
}

TEST_F(floating_point, mode_of_a_coroutine_lasts_across_its_suspensions) {
  EXPECT_EQ(spawn(change_mode_and_hop(pool)).get(), unusual_arithmetic);
}

}  // namespace
}  // namespace tine::test
