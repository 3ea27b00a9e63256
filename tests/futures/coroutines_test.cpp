// tine::task, co_await, resume_on, spawn and sync_wait.

#include <atomic>
#include <chrono>
#include <coroutine>
#include <latch>
#include <memory>
#include <thread>

#include "executors/contract.hpp"
#include "futures/chains.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

template <class T>
task<T> give(T value) {
  co_return std::forward<T>(value);
}

template <class T>
task<T> await(future<T> awaited) {
  co_return co_await awaited;
}

task<executor*> move_to(executor& target) {
  co_await resume_on(target);
  co_return current_executor();
}

task<int> travel(executor& home, executor& away) {
  EXPECT_EQ(current_executor(), &home);
  const int first = co_await submit_after(away, 1ms, [] { return 1; });
  EXPECT_EQ(current_executor(), &home);
  EXPECT_EQ(co_await move_to(away), &away);
  EXPECT_EQ(current_executor(), &away);
  try {
    co_await submit(home, throw_error, "caught");
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(), "caught");
    co_return first + 1;
  }
  co_return 0;
}

TEST_P(contract, a_coroutine_resumes_where_it_was_unless_it_moves) {
  const auto home = make();
  const auto away = make();
  EXPECT_EQ(spawn(*home, travel(*home, *away)).get(), 2);
  EXPECT_EQ(sync_wait(move_to(*away)), away.get());
  EXPECT_EQ(submit(*home, [&] { return sync_wait(move_to(*home)); }).get(), home.get());
}

task<> reschedule_until(const std::atomic<bool>& is_over, std::atomic<int>& rounds) {
  for (; !is_over; ++rounds) {
    co_await resume_on(*current_executor());
  }
}

TEST_P(contract, a_coroutine_that_reschedules_itself_lets_others_run_and_counts_as_tasks) {
  const auto target = make_fixed();
  const occupation others(*target, threads() - 1);
  std::atomic<bool> is_over{false};
  std::atomic<int> rounds{0};
  future<void> yielding = spawn(*target, reschedule_until(is_over, rounds));
  wait_until([&] { return rounds > 100; });
  submit(*target, [&] { is_over = true; }).get();
  yielding.get();
  wait_for_count(*target, &executor_stats::completed, rounds + 2);
}

TEST_P(contract, a_coroutine_that_reschedules_itself_hears_of_shutdown_now) {
  const auto target = make_fixed();
  const std::atomic<bool> never{false};
  std::atomic<int> rounds{0};
  future<void> yielding = spawn(*target, reschedule_until(never, rounds));
  wait_until([&] { return rounds > 100; });
  target->shutdown_now();
  EXPECT_THROW(yielding.get(), std::runtime_error);
}

TEST_P(contract, suspended_coroutines_hold_no_thread) {
  const auto target = make_fixed();
  std::vector<promise<int>> sources(100);
  std::vector<future<int>> results;
  results.reserve(sources.size());
  for (promise<int>& source : sources) {
    results.push_back(spawn(*target, await(source.get_future())));
  }
  target->wait_idle();
  for (int value = 0; promise<int> & source : sources) {
    source.set_value(value++);
  }
  EXPECT_EQ(when_all(std::move(results)).get(), first_integers(100));
}

TEST_P(contract, a_coroutine_whose_executor_stops_is_resumed_with_an_exception) {
  auto target = make_fixed();
  promise<int> source;
  auto suspended = spawn(*target, await(source.get_future()));
  target->wait_idle();
  occupation busy(*target, threads());
  auto queued = spawn(io, move_to(*target));
  wait_for_count(*target, &executor_stats::queued, 1);
  target->shutdown_now();
  EXPECT_THROW(queued.get(), task_cancelled);
  EXPECT_THROW(sync_wait(move_to(*target)), rejected_execution);
  EXPECT_THROW(spawn(*target, give(1)), rejected_execution);
  busy.release();
  target.reset();
  source.set_value(1);
  EXPECT_THROW(suspended.get(), rejected_execution);
}

TEST_P(contract, cancelling_a_coroutine_stops_its_start_or_what_it_waits_for) {
  const lost_exceptions lost;
  const auto target = make_fixed();
  auto sleeping = spawn(*target, await(submit_after(*target, 1h, [] {})));
  target->wait_idle();
  occupation busy(*target, threads());
  const auto captured = std::make_shared<int>();
  auto unstarted = spawn(*target, give(captured));
  EXPECT_TRUE(unstarted.cancel());
  EXPECT_EQ(captured.use_count(), 1);
  EXPECT_FALSE(sleeping.cancel());
  EXPECT_EQ(target->stats().delayed, 0U);
  sleeping = {};
  busy.release();
  target->wait_idle();
  EXPECT_EQ(lost.messages(), strings{});
}

TEST(coroutine, is_lazy_and_returns_any_kind_of_value) {
  const auto captured = std::make_shared<int>();
  {
    const task<std::shared_ptr<int>> unstarted = give(captured);
    EXPECT_EQ(captured.use_count(), 2);
  }
  EXPECT_EQ(captured.use_count(), 1);
  EXPECT_EQ(*sync_wait(give(std::make_unique<int>(3))), 3);
  EXPECT_EQ(&spawn(give<int&>(*captured)).get(), captured.get());
  EXPECT_THROW_WITH(sync_wait(await(submit(throw_error, "thrown"))), std::runtime_error, "thrown");
  EXPECT_THROW(sync_wait(await(future<int>())), std::future_error);
  EXPECT_THROW(sync_wait(task<>()), std::future_error);
}

task<int> descend(int levels, bool fails) {
  if (levels > 0) {
    co_return co_await descend(levels - 1, fails) + 1;
  }
  if (fails) {
    throw_error("at the bottom");
  }
  co_return 0;
}

task<int> wrap(task<int> inner) { co_return co_await inner + 1; }

/// Another library's awaitable, which resumes the coroutine without tine.
struct through_post : std::suspend_always {
  void await_suspend(std::coroutine_handle<> suspended) const {
    post(*current_executor(), suspended);
  }
};

/// Another library's awaitable, whose callback comes before it has returned.
struct completes_at_once : std::suspend_always {
  explicit completes_at_once(int& depth) : nesting(&depth) {}
  void await_suspend(std::coroutine_handle<> suspended) const {
    int* const depth = nesting;
    ++*depth;
    suspended.resume();
    --*depth;
  }
  int* nesting;
};

task<> unwind_after_each_callback(int& depth) {
  for (int round = 0; round < 10; ++round) {
    co_await completes_at_once(depth);
    co_await resume_on(*current_executor());
    EXPECT_EQ(depth, 0);
  }
}

TEST(coroutine, that_reschedules_itself_leaves_the_callback_that_resumed_it) {
  int depth = 0;
  work_stealing_pool pool(with_exactly(1));
  spawn(pool, unwind_after_each_callback(depth)).get();
}

task<int> await_in_a_loop(int rounds) {
  co_await through_post{};
  int sum = 0;
  for (int round = 0; round < rounds; ++round) {
    sum += co_await give(1);
    sum += co_await submit(*current_executor(), [] { return 1; });
  }
  co_return sum;
}

TEST(long_chain, of_awaits_runs_fails_and_is_destroyed_on_a_small_stack) {
  work_stealing_pool pool(small_stack());
  const int length = chain_length();
  EXPECT_EQ(spawn(pool, await_in_a_loop(length / 2)).get(), length);
  EXPECT_EQ(spawn(pool, descend(length, false)).get(), length);
  EXPECT_THROW_WITH(spawn(pool, descend(length / 10, true)).get(), std::runtime_error, "bottom");
  const auto nest = [length] {
    task<int> outermost = give(0);
    for (int level = 0; level < length; ++level) {
      outermost = wrap(std::move(outermost));
    }
    return outermost;
  };
  submit(pool, [&] { EXPECT_TRUE(nest().valid()); }).get();
}

TEST(coroutines, cancel_is_false_for_one_that_had_started_even_if_it_ends_at_once) {
  fifo_executor target;
  promise<int> never;
  future<int> result = spawn(target, await(never.get_future()));
  target.wait_idle();
  target.shutdown();  // So the canceller resumes it.
  EXPECT_FALSE(result.cancel());
  EXPECT_TRUE(result.is_ready());
  EXPECT_THROW(result.get(), task_cancelled);
}

struct waiting_link {
  std::shared_ptr<void> destroyed_last;
  task<void> inner;
};

task<void> keep(waiting_link /*link*/) { co_return; }

TEST(coroutines, a_chain_of_frames_whose_members_wait_is_dropped_on_a_bounded_stack) {
  // ThreadSanitizer limits the number of frames, which only a large stack can exceed.
  fifo_executor target(has_thread_sanitizer() ? with_threads(2) : small_stack());
  promise<void> never;
  const future<void> pending = never.get_future();
  int waits = 0;
  const auto look = [&] { waits += pending.wait_for(0s) == std::future_status::timeout ? 1 : 0; };
  submit(target, [&] {
    task<void> chain;
    for (int link = 0; link < 50'000; ++link) {
      chain = keep({on_destruction(look), std::move(chain)});
    }
  }).get();
  EXPECT_EQ(waits, 50'000);
}

}  // namespace
}  // namespace tine::test
