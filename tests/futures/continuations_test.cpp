// then, promise, when_all and when_any.

#include <atomic>
#include <chrono>
#include <latch>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "executors/contract.hpp"
#include "futures/chains.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

int add_one(int value) { return value + 1; }

std::exception_ptr error_saying(const char* message) {
  return std::make_exception_ptr(std::runtime_error(message));
}

TEST_P(contract, then_runs_on_the_executor_of_its_source_or_on_its_target) {
  const auto source = make();
  const auto other = make();
  auto ready = submit(*source, [] { return std::make_unique<int>(1); });
  ready.wait();
  auto last = ready
                  .then([&](std::unique_ptr<int> value) {
                    EXPECT_EQ(current_executor(), source.get());
                    return *value;
                  })
                  .then(*other, add_one)
                  .then([&](int value) {
                    EXPECT_EQ(current_executor(), other.get());
                    EXPECT_EQ(value, 2);
                  })
                  .then(io, current_executor);
  EXPECT_FALSE(ready.valid());
  EXPECT_THROW(ready.then([](future<std::unique_ptr<int>>) {}), std::future_error);
  EXPECT_EQ(last.get(), &registry().get(io));
}

TEST_P(contract, an_exception_skips_to_the_continuation_that_takes_the_future) {
  const auto target = make();
  auto recovered = submit(*target, throw_error, "first")
                       .then([] { ADD_FAILURE(); })
                       .then([](future<void> ended) {
                         return message_of<std::runtime_error>([&] { ended.get(); });
                       });
  EXPECT_EQ(recovered.get(), "first");

  const lost_exceptions lost;
  submit(*target, [] {}).then([] { throw_error("unheard"); }).then([] {});
  wait_until([&] { return !lost.messages().empty(); });
  EXPECT_EQ(lost.messages(), strings{"unheard"});
}

TEST_P(contract, a_returned_future_is_unwrapped) {
  const auto target = make();
  const auto start = [&] { return submit(*target, [] { return 1; }); };
  EXPECT_EQ(start().then([&](int one) { return submit_after(*target, 1ms, add_one, one); }).get(),
            2);
  EXPECT_THROW_WITH(start().then([&](int) { return submit(*target, throw_error, "inner"); }).get(),
                    std::runtime_error, "inner");
  EXPECT_THROW(start().then([](int) { return future<int>(); }).get(), std::future_error);
}

TEST_P(contract, a_continuation_passes_a_full_queue) {
  executor_options options = with_exactly(threads());
  options.queue_capacity = threads();
  const auto target = make(options);
  occupation busy(*target, threads());
  for (int slot = 0; slot < threads(); ++slot) {
    post(*target, [] {});
  }
  promise<int> source;
  auto next = source.get_future().then(*target, add_one);
  source.set_value(1);
  busy.release();
  EXPECT_EQ(next.get(), 2);
}

TEST_P(contract, a_continuation_settles_whatever_became_of_its_executor) {
  auto target = make_fixed();
  auto before_shutdown = submit(*target, add_one, 0);
  auto before_destruction = submit(*target, add_one, 0);
  target->wait_idle();
  occupation busy(*target, threads());
  auto draining = submit(*target, add_one, 0).then(add_one);
  target->shutdown();
  EXPECT_THROW_WITH(before_shutdown.then(add_one).get(), rejected_execution, "shut down");
  busy.release();
  EXPECT_EQ(draining.get(), 2);

  target.reset();
  target = make_fixed();  // Probably at the same address.
  EXPECT_THROW_WITH(before_destruction.then(add_one).get(), rejected_execution, "destroyed");

  const occupation still_busy(*target, threads());
  auto queued = when_all().then(*target, [] { ADD_FAILURE(); });
  target->shutdown_now();
  EXPECT_THROW(queued.get(), task_cancelled);
}

TEST_P(contract, cancelling_a_chain_reaches_its_source) {
  const lost_exceptions lost;
  const auto target = make_fixed();
  const occupation busy(*target, threads());
  const auto captured = std::make_shared<int>();
  auto last = submit(*target, [captured] {}).then([captured] { return submit([] {}); });
  EXPECT_TRUE(last.cancel());
  EXPECT_EQ(captured.use_count(), 1);
  EXPECT_EQ(target->stats().cancelled, 1U);
  EXPECT_THROW(last.get(), task_cancelled);
  EXPECT_EQ(lost.messages(), strings{});
}

TEST_P(contract, chains_that_race_with_their_sources_and_with_cancel_all_settle) {
  const auto target = make();
  const auto captured = std::make_shared<int>();
  for (int round = 0; round < 500; ++round) {
    const auto step = [captured](int value) { return value + 1; };
    auto first = when_any(submit(*target, step, 0), submit(*target, step, 0).then(step));
    auto last = first.then([&, step](auto any) { return std::get<1>(any.futures).then(step); });
    if (round % 2 == 0) {
      EXPECT_EQ(last.get(), 3);
    } else {
      std::this_thread::yield();
      last.cancel();
      last.wait();
    }
  }
  target->wait_idle();
  EXPECT_EQ(captured.use_count(), 1);
}

TEST_P(contract, a_worker_that_waits_for_a_promise_is_replaced_and_runs_no_stranger) {
  const auto target = make();
  std::vector<future<void>> waiters;
  waiters.reserve(2 * static_cast<std::size_t>(threads()));
  for (int index = 0; index < 2 * threads(); ++index) {
    waiters.push_back(submit(*target, [&] {
      static thread_local bool is_waiting = false;
      promise<int> answer;
      auto awaited = answer.get_future().then(*target, [](int value) {
        EXPECT_FALSE(is_waiting);
        return value;
      });
      post(*target, [answer = std::move(answer)]() mutable {
        EXPECT_FALSE(is_waiting);
        answer.set_value(5);
      });
      is_waiting = true;
      EXPECT_EQ(awaited.get(), 5);
      is_waiting = false;
    }));
  }
  when_all(std::move(waiters)).get();
}

TEST(promise, the_first_result_wins) {
  promise<std::string> source;
  auto result = source.get_future();
  EXPECT_THROW(static_cast<void>(source.get_future()), std::future_error);
  EXPECT_THROW(source.set_exception(nullptr), std::invalid_argument);
  EXPECT_FALSE(result.is_ready());
  EXPECT_TRUE(source.set_value("first"));
  EXPECT_FALSE(source.set_value("second") || source.set_exception(error_saying("third")));
  EXPECT_EQ(result.get(), "first");

  int referred = 0;
  promise<int&> reference;
  reference.set_value(referred);
  EXPECT_EQ(reference.get_future().then([](int& same) { return &same; }).get(), &referred);
}

TEST(promise, can_be_broken_or_cancelled) {
  promise<void> source;
  auto broken = source.get_future();
  source = promise<void>();
  EXPECT_THROW(broken.get(), std::future_error);

  auto cancelled = source.get_future();
  EXPECT_FALSE(source.is_cancelled());
  EXPECT_TRUE(cancelled.cancel());
  EXPECT_TRUE(source.is_cancelled());
  EXPECT_FALSE(source.set_value());
  EXPECT_THROW(cancelled.get(), task_cancelled);
}

TEST(when_all, keeps_the_order_of_its_inputs) {
  std::vector<promise<int>> sources(3);
  std::vector<future<int>> inputs;
  inputs.reserve(sources.size());
  for (promise<int>& source : sources) {
    inputs.push_back(source.get_future());
  }
  auto all = when_all(std::move(inputs));
  for (int index = 2; index >= 0; --index) {
    EXPECT_FALSE(all.is_ready());
    sources[static_cast<std::size_t>(index)].set_value(index);
  }
  EXPECT_EQ(all.get(), first_integers(3));
  EXPECT_TRUE(when_all(std::vector<future<int>>()).get().empty());
  EXPECT_EQ(when_all(submit(add_one, 1), submit(io, [] {})).get(), std::tuple(2, std::monostate()));
  EXPECT_THROW(when_all(future<int>()), std::future_error);
}

TEST(when_all, waits_for_every_input_and_throws_the_first_exception) {
  const lost_exceptions lost;
  promise<int> left;
  promise<void> right;
  auto all = when_all(left.get_future(), right.get_future());
  right.set_exception(error_saying("right"));
  EXPECT_FALSE(all.is_ready());
  left.set_exception(error_saying("left"));
  EXPECT_THROW_WITH(all.get(), std::runtime_error, "left");
  EXPECT_EQ(lost.messages(), strings{"right"});
}

TEST(when_any, gives_back_inputs_that_can_be_used_again) {
  promise<int> slow;
  promise<int> quick;
  std::vector<future<int>> inputs;
  inputs.push_back(slow.get_future());
  inputs.push_back(quick.get_future());
  auto any = when_any(std::move(inputs));
  EXPECT_FALSE(any.is_ready());
  quick.set_value(1);
  auto [index, futures] = any.get();
  EXPECT_EQ(index, 1U);
  EXPECT_EQ(futures[1].get(), 1);

  future<int> loser = std::move(futures[0]);
  for (int round = 0; round < 1000; ++round) {
    auto again = when_any(std::move(loser), submit([] {})).get();
    EXPECT_EQ(again.index, 1U);
    loser = std::move(std::get<0>(again.futures));
  }
  auto next = loser.then(add_one);
  slow.set_value(2);
  EXPECT_EQ(next.get(), 3);
  EXPECT_THROW(when_any(std::vector<future<int>>()), std::invalid_argument);
}

TEST(long_chain, of_continuations_runs_fails_and_is_cancelled_on_a_small_stack) {
  work_stealing_pool pool(small_stack());
  const auto chain_from = [&](promise<int>& source) {
    future<int> last = source.get_future();
    for (int link = 0; link < chain_length(); ++link) {
      last = last.then(pool, add_one);
    }
    return last;
  };
  submit(pool, [&] {
    std::vector<promise<int>> sources(4);
    auto last = chain_from(sources[0]);
    sources[0].set_value(0);
    EXPECT_EQ(last.get(), chain_length());

    last = chain_from(sources[1]);
    sources[1].set_exception(error_saying("far away"));
    EXPECT_THROW_WITH(last.get(), std::runtime_error, "far away");

    EXPECT_TRUE(chain_from(sources[2]).cancel());
    EXPECT_TRUE(sources[2].is_cancelled());

    chain_from(sources[3]);  // Dropped at both ends.
  }).get();
}

future<int> count_down_from(executor& target, int left) {
  return submit(target, [] {}).then([&target, left] {
    return left == 0 ? submit(target, add_one, 0) : count_down_from(target, left - 1);
  });
}

TEST(long_chain, of_unwrapped_futures_settles_on_a_small_stack) {
  work_stealing_pool pool(small_stack());
  EXPECT_EQ(count_down_from(pool, chain_length()).get(), 1);
}

TEST(registry_shutdown, waits_for_a_chain_that_crosses_executors) {
  in_fresh_process([] {
    future<int> last = submit(add_one, 0);
    for (int link = 0; link < 1000; ++link) {
      last = last.then(link % 2 == 0 ? io : latency, add_one);
    }
    registry().shutdown();
    EXPECT_EQ(last.get(), 1001);
  });
}

TEST_P(contract, a_capture_may_wait_for_a_step_however_deep_a_failure_has_passed) {
  const auto made = make();
  executor& target = *made;
  int waits = 0;
  const auto wait_for_a_step = [&] {
    promise<int> ready;
    ready.set_value(waits);
    waits = ready.get_future().then(target, add_one).get();
  };
  promise<void> source;
  future<void> last = source.get_future();
  for (int link = 0; link < 30; ++link) {
    last = last.then(target, [capture = on_destruction(wait_for_a_step)] {});
  }
  post(target, [&] { source.set_exception(error_saying("first")); });
  EXPECT_THROW_WITH(last.get(), std::runtime_error, "first");
  EXPECT_EQ(waits, 30);
  target.wait_idle();
}

}  // namespace
}  // namespace tine::test
