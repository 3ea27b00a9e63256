// Submitting tasks, and what their futures deliver.

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <future>
#include <latch>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "executors/contract.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;
using std::chrono::system_clock;

INSTANTIATE_TEST_SUITE_P(all, contract, every_executor(), name_of);

TEST_P(contract, submit_post_and_async_pass_arguments) {
  const auto target = make();
  const auto subtract = [](int from, int amount) { return from - amount; };
  EXPECT_EQ(submit(*target, subtract, 9, 2).get(), 7);
  EXPECT_EQ(async(*target, subtract, 9, 3).get(), 6);
  int written = 0;
  post(
      *target, [](int& out, std::unique_ptr<int> in) { out = *in; }, std::ref(written),
      std::make_unique<int>(5));
  target->wait_idle();
  EXPECT_EQ(written, 5);
}

TEST_P(contract, tasks_run_on_the_executors_own_threads) {
  const auto target = make();
  EXPECT_EQ(submit(*target, current_executor).get(), target.get());
  EXPECT_EQ(async(*target, current_executor).get(), target.get());
  EXPECT_EQ(current_executor(), nullptr);
}

TEST_P(contract, every_task_of_many_submitters_runs_once) {
  constexpr std::size_t submitters = 4;
  std::vector<int> runs(submitters * 1000);
  const auto target = make_fixed();
  {
    std::vector<std::jthread> outsiders;
    outsiders.reserve(submitters);
    for (std::size_t first = 0; first < submitters; ++first) {
      outsiders.emplace_back([&, first] {
        for (std::size_t task = first; task < runs.size(); task += submitters) {
          post(*target, [&runs, task] { ++runs[task]; });
        }
      });
    }
  }
  target->wait_idle();
  EXPECT_EQ(runs, std::vector<int>(runs.size(), 1));
}

TEST_P(contract, results_may_be_void_references_or_move_only) {
  const auto target = make();
  int value = 0;
  submit(*target, [&] { value = 1; }).get();
  EXPECT_EQ(value, 1);
  EXPECT_EQ(&submit(*target, [&]() -> int& { return value; }).get(), &value);
  EXPECT_EQ(
      *submit(*target, [held = std::make_unique<int>(4)]() mutable { return std::move(held); })
           .get(),
      4);
}

struct alignas(256) over_aligned {
  over_aligned() { check(); }
  over_aligned(const over_aligned& /*other*/) { check(); }
  void check() const {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(this) % alignof(over_aligned), 0U);
  }
};

TEST_P(contract, callables_and_results_may_be_large_or_over_aligned) {
  const auto target = make();
  std::array<int, 5000> large{};
  large.back() = 8;
  EXPECT_EQ(submit(*target, [large] { return large; }).get(), large);
  submit(*target, [held = over_aligned{}] { return held; }).get().check();
}

TEST_P(contract, captures_and_arguments_are_gone_when_get_returns) {
  const auto target = make();
  const auto shared = std::make_shared<int>();
  for (int round = 0; round < 200; ++round) {
    submit(
        *target, [shared](const std::shared_ptr<int>& /*argument*/) {}, shared)
        .get();
    ASSERT_EQ(shared.use_count(), 1);
    async(*target, [shared] {}).get();
    ASSERT_EQ(shared.use_count(), 1);
    submit(*target, [copy = shared] { return copy; }).get();
    ASSERT_EQ(shared.use_count(), 1);
  }
}

TEST_P(contract, a_throwing_copy_accepts_nothing) {
  struct uncopyable {
    uncopyable() = default;
    uncopyable(const uncopyable& /*other*/) { throw_error("no copy"); }
    void operator()() const {}
  };
  const auto target = make();
  const uncopyable callable;
  EXPECT_THROW_WITH(submit(*target, callable), std::runtime_error, "no copy");
  EXPECT_THROW_WITH(post(*target, callable), std::runtime_error, "no copy");
  EXPECT_EQ(target->stats().submitted, 0U);
}

TEST_P(contract, a_future_without_a_task_throws) {
  const auto target = make();
  future<int> source = submit(*target, [] { return 1; });
  future<int> spent = std::move(source);
  EXPECT_EQ(spent.get(), 1);
  future<int> empty;
  for (future<int>* invalid : {&source, &spent, &empty}) {  // NOLINT(bugprone-use-after-move)
    EXPECT_FALSE(invalid->valid());
    EXPECT_THROW(invalid->get(), std::future_error);
    EXPECT_THROW(invalid->wait(), std::future_error);
    EXPECT_THROW(invalid->wait_for(1s), std::future_error);
    EXPECT_THROW(invalid->wait_until(steady_clock::now()), std::future_error);
  }
}

TEST_P(contract, timed_waits_give_up_no_earlier_than_asked) {
  std::latch release(1);
  const auto target = make();
  const future<void> stuck = submit(*target, [&] { release.wait(); });
  const auto start = steady_clock::now();
  for (const std::future_status status :
       {stuck.wait_for(0s), stuck.wait_for(-1h), stuck.wait_for(std::chrono::hours::min()),
        stuck.wait_until(steady_clock::time_point::min()), stuck.wait_for(3ms),
        stuck.wait_until(steady_clock::now() + 3ms), stuck.wait_until(system_clock::now() + 1ms)}) {
    EXPECT_EQ(status, std::future_status::timeout);
  }
  EXPECT_GE(steady_clock::now() - start, 6ms);
  // Long enough that a busy machine cannot hide a wait which ends early.
  const auto long_start = steady_clock::now();
  EXPECT_EQ(stuck.wait_for(50ms), std::future_status::timeout);
  EXPECT_GE(steady_clock::now() - long_start, 50ms);
  EXPECT_FALSE(stuck.is_ready());
  release.count_down();
  stuck.wait();
  EXPECT_EQ(stuck.wait_for(-1s), std::future_status::ready);
  EXPECT_EQ(stuck.wait_until(steady_clock::time_point::min()), std::future_status::ready);
}

TEST_P(contract, huge_timeouts_do_not_overflow) {
  const auto target = make();
  const auto slow = [&] { return submit(*target, [] { std::this_thread::sleep_for(2ms); }); };
  for (const std::future_status status : {slow().wait_for(std::chrono::hours::max()),
                                          slow().wait_for(std::chrono::nanoseconds::max()),
                                          slow().wait_for(std::chrono::duration<double>::max()),
                                          slow().wait_until(steady_clock::time_point::max()),
                                          slow().wait_until(system_clock::time_point::max())}) {
    EXPECT_EQ(status, std::future_status::ready);
  }
}

TEST_P(contract, several_threads_may_wait_on_one_future) {
  const auto target = make_fixed();
  occupation busy(*target, threads());
  const future<void> queued = submit(*target, [] {});
  std::vector<std::jthread> waiters;
  waiters.reserve(3);
  for (int waiter = 0; waiter < 3; ++waiter) {
    waiters.emplace_back([&] {
      queued.wait();
      EXPECT_TRUE(queued.is_ready());
    });
  }
  EXPECT_EQ(queued.wait_for(2ms), std::future_status::timeout);
  busy.release();
}

TEST_P(contract, a_future_outlives_its_executor) {
  future<int> result = submit(*make(), [] { return 3; });
  EXPECT_TRUE(result.is_ready());
  EXPECT_EQ(result.get(), 3);
}

TEST_P(contract, dropping_an_async_future_waits_for_its_call) {
  simulation world;
  const auto target = make();
  int borrowed = 0;
  static_cast<void>(async(*target, [&] {
    world.advance(1h);
    borrowed = 1;
  }));
  EXPECT_EQ(borrowed, 1);
}

TEST_P(contract, an_exception_reaches_its_waiter_and_no_one_else) {
  const lost_exceptions lost;
  auto target = make();
  EXPECT_THROW_WITH(submit(*target, throw_error, "submitted").get(), std::runtime_error,
                    "submitted");
  EXPECT_THROW_WITH(async(*target, throw_error, "called").get(), std::runtime_error, "called");
  EXPECT_THROW(submit(*target, [] { throw 1; }).get(), int);
  target.reset();
  EXPECT_EQ(lost.messages(), strings{});
}

TEST_P(contract, an_exception_without_a_waiter_reaches_the_handler) {
  const lost_exceptions lost;
  auto target = make_fixed();
  post(*target, throw_error, "posted");
  target->wait_idle();
  EXPECT_EQ(lost.messages(), strings{"posted"});
  submit(*target, throw_error, "unheard").wait();
  {
    const occupation busy(*target, threads());
    submit(*target, throw_error, "unheard");  // Dropped before it starts.
  }
  target.reset();
  EXPECT_EQ(lost.messages(), (strings{"posted", "unheard", "unheard"}));
}

TEST_P(contract, the_default_handler_logs) {
  const captured_log log;
  post(*make(), throw_error, "nobody listens");
  EXPECT_TRUE(log.contains("nobody listens"));
}

TEST_P(contract, a_throwing_handler_does_not_stop_the_executor) {
  const captured_log log;
  set_exception_handler([](const std::exception_ptr& error) { std::rethrow_exception(error); });
  const auto target = make_fixed();
  post(*target, throw_error, "thrown twice");
  target->wait_idle();
  EXPECT_NE(set_exception_handler({}), nullptr);
  EXPECT_EQ(submit(*target, [] { return 1; }).get(), 1);
  EXPECT_TRUE(log.contains("thrown twice"));
}

int nested_depth(executor& target, int levels) {
  return levels == 0 ? 0 : 1 + submit(target, nested_depth, std::ref(target), levels - 1).get();
}

TEST_P(contract, tasks_that_poll_later_calls_do_not_starve_them) {
  const auto target = make();
  std::latch all_running(threads());
  const auto poll = [&] {
    all_running.arrive_and_wait();
    std::future<int> later = async(*target, [] { return 1; });
    while (later.wait_for(1ms) != std::future_status::ready) {
    }
    return later.get();
  };
  std::vector<future<int>> pollers(static_cast<std::size_t>(threads()));
  for (future<int>& poller : pollers) {
    poller = submit(*target, poll);
  }
  for (future<int>& poller : pollers) {
    EXPECT_EQ(poller.get(), 1);
  }
}

TEST_P(contract, tasks_wait_for_later_tasks_with_or_without_spares) {
  const captured_log quiet;
  for (const auto& options : {with_threads(threads()), with_exactly(threads())}) {
    const auto target = make(options);
    std::vector<future<int>> outer;
    outer.reserve(4 * static_cast<std::size_t>(threads()));
    for (int task = 0; task < 4 * threads(); ++task) {
      outer.push_back(submit(*target, nested_depth, std::ref(*target), 3));
    }
    for (future<int>& depth : outer) {
      EXPECT_EQ(depth.get(), 3);
    }
  }
}

TEST_P(contract, timed_and_async_waits_leave_the_task_to_another_thread) {
  const auto target = make();
  const auto this_id = [] { return std::this_thread::get_id(); };
  submit(*target, [&] {
    auto later = submit(*target, this_id);
    EXPECT_EQ(later.wait_for(1h), std::future_status::ready);
    EXPECT_NE(later.get(), this_id());
    EXPECT_NE(async(*target, this_id).get(), this_id());
  }).get();
}

TEST_P(contract, a_task_that_nobody_waits_for_still_wakes_a_thread) {
  std::atomic<int> finished{0};
  const auto target = make();
  const int rounds = sized(300, 1'000'000);
  for (int round = 1; round <= rounds; ++round) {
    post(*target, [&] { ++finished; });
    spin_until([&] { return finished == round; });
    // The gaps sweep across the moment at which an idle thread parks.
    const auto resume = steady_clock::now() + std::chrono::microseconds{round * 37 % 150};
    while (steady_clock::now() < resume) {
    }
  }
  target->wait_idle();
  EXPECT_EQ(target->stats().completed, rounds);
}

}  // namespace
}  // namespace tine::test
