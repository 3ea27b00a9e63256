// Sleeps, timeouts, races and retries.

#include <cmath>
#include <string>
#include <vector>

#include "services/coroutines.hpp"
#include "support/waiting.hpp"

namespace tine::test {
namespace {

using steady = std::chrono::steady_clock;

TEST(sleep, ends_no_sooner_than_asked_and_on_the_sleepers_executor) {
  fifo_executor home(with_exactly(1));
  const auto nap = []() -> task<executor*> {
    co_await sleep_for(2ms);
    co_await sleep_until(steady::now() + 2ms);
    co_await sleep_until(std::chrono::system_clock::now() + 2ms);
    co_await sleep_for(-1s);
    co_await sleep_until(steady::time_point::min());
    co_return current_executor();
  };
  const steady::time_point start = steady::now();
  EXPECT_EQ(spawn(home, nap()).get(), &home);
  EXPECT_GE(steady::now() - start, 5ms);
}

TEST(sleep, holds_no_thread_and_cancelling_it_removes_its_timer) {
  fifo_executor home(with_exactly(1));
  const auto nap = []() -> task<> { co_await sleep_until(steady::time_point::max()); };
  future<void> sleeper = spawn(home, nap());
  submit(home, nothing).get();
  EXPECT_EQ(home.stats().delayed, 1U);
  sleeper.cancel();
  EXPECT_THROW(sleeper.get(), task_cancelled);
  EXPECT_EQ(home.stats().delayed, 0U);
}

TEST(sleep, ends_with_its_executor) {
  future<void> slept;
  {
    fifo_executor home;
    slept = submit(home, [] { return sleep_for(an_age); }).get();
  }
  EXPECT_THROW_WITH(slept.get(), task_cancelled, "shut down");
}

TEST(ready_futures, give_their_results_at_once) {
  EXPECT_TRUE(make_ready_future().is_ready());
  EXPECT_EQ(*make_ready_future(std::make_unique<int>(7)).get(), 7);
  EXPECT_EQ(make_ready_future(20).then([](int value) { return value + 1; }).get(), 21);
  EXPECT_THROW_WITH(sync_wait(awaiting(failed("so"))), std::runtime_error, "so");
  EXPECT_THROW(make_failed_future(nullptr), std::invalid_argument);
}

TEST(with_timeout, passes_on_a_result_that_comes_in_time) {
  EXPECT_EQ(with_timeout(an_age, giving(1)).get(), 1);
  EXPECT_EQ(with_timeout(0s, make_ready_future(2)).get(), 2);
  EXPECT_THROW_WITH(with_timeout(an_age, failing("own")).get(), std::runtime_error, "own");
  int referred_to = 0;
  EXPECT_EQ(&with_timeout(an_age, submit([&]() -> int& { return referred_to; })).get(),
            &referred_to);
}

TEST(with_timeout, waits_for_a_task_to_unwind) {
  const lost_exceptions lost;
  slow_to_unwind slow;
  future<int> result = with_timeout(1ms, slow.run());
  slow.expect_to_hold_up(result);
  EXPECT_THROW(result.get(), timed_out);
  EXPECT_EQ(lost.messages(), strings{});
}

TEST(with_timeout, waits_for_the_tasks_of_an_inner_combinator) {
  slow_to_unwind slow;
  future<std::tuple<int, int>> result = with_timeout(-1ms, when_all_succeed(slow.run(), giving(1)));
  slow.expect_to_hold_up(result);
  EXPECT_THROW(result.get(), timed_out);
}

TEST(with_timeout, cancels_a_future_and_lets_it_go) {
  fifo_executor home;
  std::latch started{1};
  std::latch released{1};
  cancel_token seen;
  future<void> running = submit(home, [&](cancel_token token) {
    seen = std::move(token);
    started.count_down();
    released.wait();
  });
  started.wait();
  EXPECT_THROW(with_timeout(1ms, std::move(running)).get(), timed_out);
  EXPECT_TRUE(seen.is_cancelled());
  released.count_down();
  home.wait_idle();
}

TEST(with_timeout, keeps_the_value_or_error_of_a_late_task) {
  const auto late = [](task<int> ending) -> task<int> {
    const cancel_token token = co_await this_cancel_token;
    spin_until([&] { return token.is_cancelled(); });
    co_return co_await ending;
  };
  EXPECT_EQ(with_timeout(1ms, late(giving(7))).get(), 7);
  EXPECT_THROW_WITH(with_timeout(1ms, late(failing("own"))).get(), std::runtime_error, "own");
}

TEST(with_timeout, passes_a_cancellation_on) {
  slow_to_unwind slow;
  future<int> result = with_timeout(an_age, slow.run());
  EXPECT_FALSE(result.cancel());
  slow.expect_to_hold_up(result);
  EXPECT_THROW(result.get(), task_cancelled);
}

task<int> nested_timeouts(int depth, std::latch& at_the_bottom) {
  if (depth == 0) {
    at_the_bottom.count_down();
    co_await sleep_for(an_age);
    co_return 0;
  }
  co_return co_await with_timeout(an_age, nested_timeouts(depth - 1, at_the_bottom));
}

TEST(with_timeout, nests_to_any_depth) {
  std::latch at_the_bottom{1};
  future<int> outermost = spawn(nested_timeouts(20'000, at_the_bottom));
  at_the_bottom.wait();
  outermost.cancel();
  EXPECT_THROW(outermost.get(), task_cancelled);
}

TEST(when_all_succeed, gives_the_values_in_order) {
  EXPECT_EQ(
      when_all_succeed(giving(1), submit([] { return std::string("two"); }), sleep_for(0s)).get(),
      std::make_tuple(1, std::string("two"), std::monostate()));
  std::vector<task<int>> tasks;
  for (const int value : first_integers(50)) {
    tasks.push_back(giving(value));
  }
  EXPECT_EQ(when_all_succeed(std::move(tasks)).get(), first_integers(50));
  EXPECT_TRUE(when_all_succeed(std::vector<future<void>>()).is_ready());
  EXPECT_TRUE(when_all_succeed().is_ready());
}

TEST(when_all_succeed, cancels_the_rest_at_the_first_failure) {
  const lost_exceptions lost;
  slow_to_unwind slow;
  promise<int> never;
  auto result = when_all_succeed(slow.run(), never.get_future(), failing("first"));
  slow.expect_to_hold_up(result);
  EXPECT_THROW_WITH(result.get(), std::runtime_error, "first");
  EXPECT_TRUE(never.is_cancelled());
  EXPECT_EQ(lost.messages(), strings{});
}

TEST(when_all_succeed, reports_a_second_failure) {
  const lost_exceptions lost;
  EXPECT_THROW_WITH(when_all_succeed(failed("first"), failed("second")).get(), std::runtime_error,
                    "first");
  EXPECT_EQ(lost.messages(), strings{"second"});
}

TEST(when_all_succeed, starts_nothing_if_an_input_is_not_valid) {
  fifo_executor home(with_exactly(1));
  bool has_run = false;
  const auto note = [&]() -> task<> {
    has_run = true;
    co_return;
  };
  submit(home, [&] {
    EXPECT_THROW(when_all_succeed(note(), future<int>()), std::future_error);
  }).get();
  home.wait_idle();
  EXPECT_FALSE(has_run);
}

TEST(when_all_succeed, runs_tasks_in_parallel_on_the_callers_executor_past_its_capacity) {
  executor_options options = with_exactly(3);
  options.queue_capacity = 1;
  fifo_executor home(options);
  std::latch meeting{3};
  const auto meet = [&]() -> task<executor*> {
    meeting.arrive_and_wait();
    co_return current_executor();
  };
  const auto all = [&]() -> task<std::tuple<executor*, executor*, executor*>> {
    co_return co_await when_all_succeed(meet(), meet(), meet());
  };
  EXPECT_EQ(spawn(home, all()).get(), std::make_tuple(&home, &home, &home));
}

TEST(when_all_succeed, gives_a_refusal_as_its_result) {
  fifo_executor home(with_exactly(1));
  const auto after_the_stop = [&] {
    home.shutdown_now();
    return when_all_succeed(giving(1));
  };
  EXPECT_THROW(submit(home, after_the_stop).get().get(), rejected_execution);
}

TEST(when_any_succeeds, passes_over_failures_and_cancels_the_losers_in_silence) {
  const lost_exceptions lost;
  slow_to_unwind slow;
  future<int> result = when_any_succeeds(failed("early"), slow.run(), giving(3));
  slow.expect_to_hold_up(result);
  EXPECT_EQ(result.get(), 3);
  EXPECT_EQ(lost.messages(), strings{});
}

TEST(when_any_succeeds, throws_the_first_failure_if_all_fail) {
  promise<int> later;
  std::vector<future<int>> inputs;
  inputs.push_back(later.get_future());
  inputs.push_back(failed("first"));
  future<int> result = when_any_succeeds(std::move(inputs));
  EXPECT_FALSE(result.is_ready());
  later.set_exception(std::make_exception_ptr(std::runtime_error("second")));
  EXPECT_THROW_WITH(result.get(), std::runtime_error, "first");
  EXPECT_THROW(when_any_succeeds(std::vector<task<int>>()), std::invalid_argument);
}

TEST(cancellation, that_was_asked_for_is_not_reported) {
  const lost_exceptions lost;
  work_stealing_pool pool(with_threads(4));
  std::latch started{4};
  const auto obey = [&](const cancel_token& token) {
    started.count_down();
    spin_until([&] { return token.is_cancelled(); });
    throw task_cancelled("obeyed");
  };
  future<void> loser = submit(pool, obey);
  future<void> chained = submit(pool, obey).then([](future<void> ended) { ended.get(); });
  future<void> grouped = submit(pool, [&] {
    task_group group;
    group.fork(obey);
    group.fork(obey);
    managed_block([&] { started.wait(); });
    group.cancel();
  });
  started.wait();
  loser.cancel();
  chained.cancel();
  loser = {};
  chained = {};
  pool.wait_idle();
  EXPECT_EQ(lost.messages(), strings{});

  submit(pool, [] { throw task_cancelled("unasked"); });
  pool.wait_idle();
  EXPECT_EQ(lost.messages(), strings{"unasked"});
}

TEST(this_cancel_token, follows_the_coroutine_across_suspensions_and_into_its_children) {
  promise<cancel_token> of_parent;
  promise<cancel_token> of_child;
  const auto tell = [](promise<cancel_token>& told) -> task<> {
    cancel_token token = co_await this_cancel_token;
    co_await sleep_for(0s);
    told.set_value(std::move(token));
  };
  const auto child = [&]() -> task<> {
    co_await tell(of_child);
    co_await sleep_for(an_age);
  };
  const auto parent = [&]() -> task<> {
    co_await tell(of_parent);
    co_await when_all_succeed(child());
  };
  future<void> running = spawn(parent());
  const cancel_token parents = of_parent.get_future().get();
  const cancel_token childs = of_child.get_future().get();
  EXPECT_FALSE(parents.is_cancelled() || childs.is_cancelled());
  running.cancel();
  EXPECT_THROW(running.get(), task_cancelled);
  EXPECT_TRUE(parents.is_cancelled() && childs.is_cancelled());
}

TEST(shutdown_now, sets_the_token_of_each_kind_of_running_work_on_that_executor_only) {
  work_stealing_pool pool(with_threads(6));
  fifo_executor other;
  const task_queue queue(pool);
  std::latch started{7};
  const auto wait_for_token = [&](const cancel_token& token) {
    started.count_down();
    wait_until([&] { return token.is_cancelled(); });
  };
  const auto coroutine = [&]() -> task<> { wait_for_token(co_await this_cancel_token); };
  auto stopped =
      when_all(submit(pool, wait_for_token), submit_after(pool, 0s, wait_for_token),
               submit_with_deadline(pool, steady::now() + an_age, wait_for_token),
               submit(queue, wait_for_token), spawn(pool, coroutine()), submit(pool, [&] {
                 task_group group;
                 group.fork(wait_for_token);
                 group.join();
               }));
  future<void> spared = submit(other, wait_for_token);
  started.wait();
  pool.shutdown_now();
  stopped.get();
  EXPECT_FALSE(spared.is_ready());
  spared.cancel();
  spared.get();
}

retry_policy without_pauses(int attempts) {
  retry_policy policy;
  policy.attempts = attempts;
  policy.first_delay = 0s;
  return policy;
}

TEST(retry, tries_until_an_attempt_succeeds_or_none_is_left) {
  const lost_exceptions lost;
  int tries = 0;
  const auto third_time_lucky = [&] {
    if (++tries == 1) {
      throw_error("before it began");
    }
    return tries == 2 ? failing("second") : giving(tries);
  };
  EXPECT_EQ(retry(without_pauses(5), third_time_lucky).get(), 3);
  tries = 0;
  EXPECT_THROW_WITH(retry(without_pauses(2), third_time_lucky).get(), std::runtime_error, "second");
  EXPECT_EQ(tries, 2);
  EXPECT_EQ(lost.messages(), strings{});
}

TEST(retry, asks_which_errors_are_worth_it) {
  retry_policy policy = without_pauses(9);
  policy.should_retry = [](const std::exception_ptr& error) {
    return message_of<std::runtime_error>([&] { std::rethrow_exception(error); }) == "passing";
  };
  int tries = 0;
  EXPECT_THROW_WITH(
      retry(policy, [&] { return failed(++tries < 3 ? "passing" : "lasting"); }).get(),
      std::runtime_error, "lasting");
  EXPECT_EQ(tries, 3);
}

TEST(retry, backs_off_up_to_the_longest_pause) {
  retry_policy policy{.attempts = 4, .first_delay = 2ms, .multiplier = 1e9, .max_delay = 8ms};
  std::vector<steady::time_point> tries;
  const auto note = [&] {
    tries.push_back(steady::now());
    return failed("again");
  };
  EXPECT_THROW(retry(policy, note).get(), std::runtime_error);
  ASSERT_EQ(tries.size(), 4U);
  EXPECT_GE(tries[1] - tries[0], 1ms);  // The jitter takes off no more than half.
  EXPECT_GE(tries[2] - tries[1], 4ms);
  EXPECT_GE(tries[3] - tries[2], 4ms);
}

TEST(retry, stops_when_cancelled_in_an_attempt_or_in_a_pause) {
  slow_to_unwind slow;
  future<int> in_attempt = retry(without_pauses(9), [&] { return slow.run(); });
  slow.started.wait();
  in_attempt.cancel();
  slow.expect_to_hold_up(in_attempt);
  EXPECT_THROW(in_attempt.get(), task_cancelled);

  fifo_executor home(with_exactly(1));
  const retry_policy patient{.first_delay = an_age, .max_delay = an_age};
  future<int> in_pause =
      submit(home, [&] { return retry(patient, [] { return failed("once"); }); }).get();
  wait_for_count(home, &executor_stats::delayed, 1);
  in_pause.cancel();
  EXPECT_THROW(in_pause.get(), task_cancelled);
}

TEST(retry, names_a_bad_field) {
  const auto try_with = [](const retry_policy& policy) { retry(policy, [] { return giving(1); }); };
  EXPECT_THROW_WITH(try_with({.attempts = 0}), std::invalid_argument, "attempts is 0");
  EXPECT_THROW_WITH(try_with({.first_delay = -1s}), std::invalid_argument, "first_delay is -1");
  EXPECT_THROW_WITH(try_with({.multiplier = 0.5}), std::invalid_argument, "multiplier is 0.5");
  EXPECT_THROW_WITH(try_with({.max_delay = -1s}), std::invalid_argument, "max_delay is -1");
  EXPECT_THROW_WITH(try_with({.jitter = std::nan("")}), std::invalid_argument, "jitter is nan");
}

TEST(shared_future, gives_every_waiter_the_result_and_lets_one_give_up_alone) {
  promise<std::string> source;
  const shared_future<std::string> shared = source.get_future().share();
  const auto wait = [shared]() -> task<std::string> { co_return co_await shared; };
  future<std::string> coroutine = spawn(wait());
  future<std::size_t> chained =
      shared.then(io, [](const std::string& text) { return text.size(); });
  future<const std::string*> blocked = submit([shared] { return &shared.get(); });
  EXPECT_THROW(with_timeout(0s, shared).get(), timed_out);
  EXPECT_TRUE(source.set_value("text"));
  EXPECT_EQ(coroutine.get(), "text");
  EXPECT_EQ(chained.get(), 4U);
  EXPECT_EQ(blocked.get(), &shared.get());
  EXPECT_EQ(sync_wait(wait()), "text");
}

TEST(shared_future, reports_an_exception_only_if_nobody_saw_it) {
  const lost_exceptions lost;
  {
    const shared_future<int> seen = failed("seen").share();
    const shared_future<int> unseen = failed("unseen").share();
    EXPECT_THROW_WITH(seen.get(), std::runtime_error, "seen");
    EXPECT_THROW_WITH(seen.to_future().get(), std::runtime_error, "seen");
  }
  EXPECT_EQ(lost.messages(), strings{"unseen"});
}

TEST(shared_future, can_cancel_the_work_and_hold_a_move_only_value) {
  const shared_future<void> slept = sleep_for(an_age).share();
  future<void> waiter = slept.to_future();
  EXPECT_TRUE(slept.cancel());
  EXPECT_THROW(waiter.get(), task_cancelled);
  EXPECT_EQ(*make_ready_future(std::make_unique<int>(7)).share().get(), 7);
  EXPECT_TRUE(make_ready_future(std::vector<std::unique_ptr<int>>()).share().get().empty());
  EXPECT_THROW(shared_future<int>().get(), std::future_error);
}

}  // namespace
}  // namespace tine::test
