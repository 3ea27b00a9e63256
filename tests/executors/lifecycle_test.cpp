// Starting, counting and shutting down.

#include <atomic>
#include <chrono>
#include <cstdint>
#include <latch>
#include <memory>
#include <system_error>
#include <thread>
#include <vector>

#include "executors/contract.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

TEST_P(contract, an_unused_executor_has_no_thread) {
  const int before = process_threads();
  const auto target = make();
  target->wait_idle();
  EXPECT_LE(process_threads(), before);
  EXPECT_FALSE(target->await_termination(1ms));
  target->shutdown();
  EXPECT_TRUE(target->await_termination(0s));
  EXPECT_EQ(target->stats().started_threads, 0U);
}

TEST_P(contract, options_out_of_range_are_named) {
  const auto expect_refused = [](auto member, auto value, const char* name) {
    executor_options options = with_threads(threads());
    options.*member = value;
    EXPECT_THROW_WITH(make(options), std::invalid_argument, name);
  };
  expect_refused(&executor_options::threads, -1, "threads");
  expect_refused(&executor_options::threads, 32'768, "threads");
  expect_refused(&executor_options::max_threads, threads() - 1, "max_threads");
  expect_refused(&executor_options::max_threads, 32'768, "max_threads");
  expect_refused(&executor_options::keep_alive, 0s, "keep_alive");
  expect_refused(&executor_options::stack_size, (64U << 10U) - 1, "stack_size");
  expect_refused(&executor_options::stack_size, (1U << 30U) + 1, "stack_size");
  expect_refused(&executor_options::queue_capacity, 0U, "queue_capacity");
}

TEST_P(contract, options_at_their_limits_work) {
  executor_options options = with_threads(threads());
  options.max_threads = 32'767;
  options.keep_alive = std::chrono::nanoseconds::max();
  options.queue_capacity = PTRDIFF_MAX;
  EXPECT_EQ(submit(*make(options), [] { return 1; }).get(), 1);
}

TEST_P(contract, stats_follow_tasks_through_their_states) {
  const lost_exceptions lost;
  executor_options options = with_exactly(threads());
  options.name = "counted";
  const auto target = make(options);
  occupation busy(*target, threads());
  post(*target, nothing);
  post(*target, throw_error, "counts as completed");
  executor_stats seen = target->stats();
  EXPECT_EQ(seen.name, "counted");
  EXPECT_EQ(seen.parallelism, threads());
  EXPECT_EQ(seen.max_threads, threads());
  EXPECT_EQ(seen.threads, threads());
  EXPECT_EQ(seen.idle_threads, 0);
  EXPECT_EQ(seen.running, threads());
  EXPECT_EQ(seen.queued, 2U);
  EXPECT_EQ(seen.completed, 0U);

  busy.release();
  target->wait_idle();
  wait_for_count(*target, &executor_stats::idle_threads, threads());
  seen = target->stats();
  EXPECT_EQ(seen.submitted, threads() + 2);
  EXPECT_EQ(seen.completed, threads() + 2);
  EXPECT_EQ(seen.queued + seen.running + seen.cancelled + seen.refused, 0U);
  EXPECT_EQ(seen.blocked_threads, 0);
  EXPECT_EQ(seen.peak_threads, threads());
  EXPECT_EQ(seen.started_threads, threads());
}

TEST_P(contract, hooks_bracket_each_threads_tasks) {
  static thread_local bool prepared = false;
  std::atomic<int> exits{0};
  executor_options options = with_exactly(threads());
  options.on_thread_start = [] { EXPECT_FALSE(std::exchange(prepared, true)); };
  options.on_thread_exit = [&] { exits += std::exchange(prepared, false) ? 1 : 0; };
  const auto target = make(options);
  occupation(*target, threads()).release();
  EXPECT_TRUE(submit(*target, [] { return prepared; }).get());
  target->shutdown();
  EXPECT_TRUE(target->await_termination(1h));
  EXPECT_EQ(exits, threads());
  EXPECT_EQ(target->stats().threads, 0);
}

TEST_P(contract, exceptions_from_hooks_reach_the_handler) {
  const lost_exceptions lost;
  executor_options options = with_exactly(threads());
  options.on_thread_start = options.on_thread_exit = [] { throw_error("hook"); };
  auto target = make(options);
  occupation(*target, threads()).release();
  target.reset();
  EXPECT_EQ(lost.messages(), strings(2 * static_cast<std::size_t>(threads()), "hook"));
}

void unfold(executor& target, std::atomic<int>& leaves, int depth) {
  if (depth == 0) {
    ++leaves;
    return;
  }
  for (int child = 0; child < 2; ++child) {
    post(target, unfold, std::ref(target), std::ref(leaves), depth - 1);
  }
}

TEST_P(contract, wait_idle_covers_tasks_posted_by_tasks_and_leaves_the_executor_usable) {
  std::atomic<int> leaves{0};
  const auto target = make_fixed();
  for (int round = 1; round <= 20; ++round) {
    unfold(*target, leaves, 5);
    target->wait_idle();
    ASSERT_EQ(leaves, round * 32);
  }
}

TEST_P(contract, wait_idle_from_an_own_task_throws) {
  const auto target = make();
  EXPECT_THROW(submit(*target, [&] { target->wait_idle(); }).get(), std::system_error);
}

TEST_P(contract, shutdown_refuses_outsiders_and_lets_a_queued_tree_unfold) {
  std::atomic<int> leaves{0};
  const auto target = make_fixed();
  occupation busy(*target, threads());
  const int depth = sized(11, 16);
  unfold(*target, leaves, depth);
  target->shutdown();
  target->shutdown();
  const auto capture = std::make_shared<int>();
  EXPECT_THROW(post(*target, [capture] {}), rejected_execution);
  EXPECT_THROW(submit(*target, [capture] {}), rejected_execution);
  EXPECT_THROW(async(*target, [capture] {}).get(), rejected_execution);
  EXPECT_EQ(capture.use_count(), 1);
  EXPECT_FALSE(target->await_termination(1ms));
  EXPECT_FALSE(target->await_termination(-1s));
  busy.release();
  EXPECT_TRUE(target->await_termination(std::chrono::hours::max()));
  EXPECT_EQ(leaves, 1 << depth);
  EXPECT_EQ(target->stats().refused, 3U);
}

TEST_P(contract, a_task_can_still_wait_for_a_later_one_during_shutdown) {
  const auto target = make();
  EXPECT_EQ(submit(*target,
                   [&] {
                     target->shutdown();
                     return async(*target, [] { return 4; }).get();
                   })
                .get(),
            4);
}

TEST_P(contract, shutdown_now_cancels_queued_tasks_and_lets_running_ones_end) {
  const lost_exceptions lost;
  const auto runs = std::make_shared<int>(0);
  const auto target = make_fixed();
  occupation busy(*target, threads());
  post(*target, [runs] { ++*runs; });
  submit(*target, [runs] { ++*runs; });
  auto submitted = submit(*target, [runs] { ++*runs; });
  auto called = async(*target, [runs] { ++*runs; });
  EXPECT_EQ(target->shutdown_now(), 4U);
  EXPECT_EQ(target->shutdown_now(), 0U);
  EXPECT_THROW(submitted.get(), task_cancelled);
  EXPECT_THROW(called.get(), task_cancelled);
  EXPECT_FALSE(target->await_termination(0s));
  busy.release();
  EXPECT_TRUE(target->await_termination(1h));
  EXPECT_EQ(*runs, 0);
  EXPECT_EQ(runs.use_count(), 1);
  EXPECT_EQ(target->stats().cancelled, 4U);
  EXPECT_EQ(target->stats().completed, threads());
  EXPECT_EQ(lost.messages(), strings{});
}

TEST_P(contract, shutdown_now_cancels_and_refuses_the_executors_own_submissions) {
  const auto target = make_fixed();
  const occupation others(*target, threads() - 1);
  submit(*target, [&] {
    auto own = submit(*target, nothing);
    EXPECT_EQ(target->shutdown_now(), 1U);
    EXPECT_THROW(own.get(), task_cancelled);
    EXPECT_THROW(post(*target, nothing), rejected_execution);
    EXPECT_EQ(join([] { return 1; }, [] { return 2; }), std::pair(1, 2));
  }).get();
}

// Submits until it is refused, and returns how many of its tasks were accepted and not cancelled.
int submit_until_refused(executor& target, std::atomic<int>& runs) {
  int delivered = 0;
  try {
    for (;;) {
      submit(target, [&] { ++runs; }).get();
      ++delivered;
    }
  } catch (const rejected_execution&) {
    return delivered;
  } catch (const task_cancelled&) {
    return delivered;
  }
}

TEST_P(contract, a_submission_that_races_with_shutdown_runs_or_says_why_not) {
  for (int round = 0; round < 30; ++round) {
    std::atomic<int> runs{0};
    std::atomic<int> delivered{0};
    const auto target = make_fixed();
    {
      const auto submitter = [&] { delivered += submit_until_refused(*target, runs); };
      const std::jthread first(submitter);
      const std::jthread second(submitter);
      wait_until([&] { return runs >= round / 2; });
      if (round % 2 == 0) {
        target->shutdown();
      } else {
        target->shutdown_now();
      }
    }
    ASSERT_TRUE(target->await_termination(1h));
    const executor_stats seen = target->stats();
    ASSERT_EQ(runs, delivered);
    ASSERT_EQ(seen.completed, runs.load());
    ASSERT_EQ(seen.submitted, seen.completed + seen.cancelled);
  }
}

TEST_P(contract, destruction_runs_accepted_tasks_and_ends_every_thread) {
  std::atomic<int> alive{0};
  executor_options options = with_threads(threads());
  options.on_thread_start = [&] {
    alive += 2;
    // Destroyed after the exit hook, as the last thing that the thread does.
    thread_local const std::shared_ptr<void> last_act = on_destruction([&] { --alive; });
  };
  options.on_thread_exit = [&] { --alive; };
  post(*make(options), nothing);  // A sanitizer starts its own thread now.
  const int before = process_threads();
  for (int round = 0; round < sized(150, 100'000); ++round) {
    int runs = 0;
    auto target = make(options);
    if (round % 3 != 0) {
      post(*target, [&] { ++runs; });
    }
    if (round % 3 == 2) {
      target->wait_idle();
    }
    target.reset();
    ASSERT_EQ(runs, round % 3 == 0 ? 0 : 1);
    ASSERT_EQ(alive, 0);
  }
  wait_until([&] { return process_threads() <= before; });
}

TEST_P(contract, a_cancelled_task_may_own_its_executor_and_the_future_of_a_later_call) {
  std::shared_ptr<executor> target = make(with_exactly(threads()));
  executor& alive_until_cancelled = *target;
  const occupation busy(*target, threads());
  auto later = std::make_shared<std::future<void>>();
  post(alive_until_cancelled, [target, later] {});
  *later = async(alive_until_cancelled, [] {});
  const std::weak_ptr<executor> watched = target;
  target.reset();
  later.reset();
  EXPECT_EQ(alive_until_cancelled.shutdown_now(), 2U);
  EXPECT_TRUE(watched.expired());
}

TEST_P(contract, a_task_may_destroy_its_own_executor) {
  post(*make(), nothing);
  const int before = process_threads();
  std::latch submitted(1);
  auto target = make_fixed();
  auto destroyer = submit(*target, [&] {
    submitted.wait();
    target.reset();
  });
  auto later = submit(*target, [] { return 2; });
  submitted.count_down();
  destroyer.get();
  EXPECT_EQ(later.get(), 2);
  wait_until([&] { return process_threads() <= before; });
}

}  // namespace
}  // namespace tine::test
