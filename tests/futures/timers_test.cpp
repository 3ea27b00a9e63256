// Delayed and periodic tasks.

#include <atomic>
#include <chrono>
#include <latch>
#include <memory>
#include <thread>
#include <vector>

#include "executors/contract.hpp"
#include "support/process.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

INSTANTIATE_TEST_SUITE_P(futures, contract, every_executor(), name_of);

TEST_P(contract, a_delayed_task_runs_on_its_executor_and_not_early) {
  const auto target = make();
  const auto started = steady_clock::now();
  const auto later = submit_after(*target, 1h, [] {});
  auto sooner = submit_after(
      *target, 5ms,
      [&](std::unique_ptr<int> value) {
        EXPECT_GE(steady_clock::now() - started, 5ms);
        EXPECT_EQ(current_executor(), target.get());
        EXPECT_FALSE(blocks_sigterm());
        return *value;
      },
      std::make_unique<int>(7));
  EXPECT_EQ(sooner.get(), 7);
  EXPECT_FALSE(later.is_ready());
  EXPECT_EQ(target->stats().delayed, 1U);
  EXPECT_THROW_WITH(submit_after(*target, -1s, throw_error, "late").get(), std::runtime_error,
                    "late");
}

TEST_P(contract, a_worker_that_waits_for_a_delayed_task_does_not_run_it_early) {
  const auto target = make();
  const auto waited = [&] {
    const auto started = steady_clock::now();
    return submit_after(*target, 5ms, steady_clock::now).get() - started;
  };
  EXPECT_GE(submit(*target, waited).get(), 5ms);
}

TEST_P(contract, cancelling_removes_the_timer_and_frees_the_captures) {
  const auto target = make();
  const auto captured = std::make_shared<int>();
  const auto never = [captured] { ADD_FAILURE(); };
  auto submitted = submit_after(*target, std::chrono::hours::max(), never);
  const timer once = post_after(*target, 1h, never);
  const timer repeated = post_every(*target, 1h, never);
  EXPECT_EQ(target->stats().delayed, 3U);
  EXPECT_TRUE(submitted.cancel() && once.cancel() && repeated.cancel());
  EXPECT_FALSE(submitted.cancel() || once.cancel() || repeated.cancel() || timer().cancel());
  EXPECT_EQ(target->stats().delayed, 0U);
  EXPECT_EQ(captured.use_count(), 2);
  EXPECT_THROW(submitted.get(), task_cancelled);
}

TEST_P(contract, a_due_task_passes_a_full_queue_and_can_still_be_cancelled) {
  executor_options options = with_exactly(threads());
  options.queue_capacity = threads();
  const auto target = make(options);
  occupation busy(*target, threads());
  for (int slot = 0; slot < threads(); ++slot) {
    post(*target, [] {});
  }
  auto kept = submit_after(*target, 0s, [] { return 1; });
  auto submitted = submit_after(*target, 0s, [] { ADD_FAILURE(); });
  const timer posted = post_after(*target, 0s, [] { ADD_FAILURE(); });
  wait_for_count(*target, &executor_stats::queued, threads() + 3);
  EXPECT_TRUE(submitted.cancel() && posted.cancel());
  busy.release();
  EXPECT_EQ(kept.get(), 1);
}

TEST_P(contract, periodic_runs_never_overlap_and_stop_when_cancelled) {
  const auto target = make();
  for (const cadence when : {cadence(1ns), fixed_rate(1ns), fixed_delay(1ns)}) {
    peak_counter overlap;
    std::atomic<int> runs{0};
    const auto captured = std::make_shared<int>(0);
    const timer handle = post_every(
        *target, when,
        [&](std::shared_ptr<int>& plain) {
          overlap.enter();
          EXPECT_EQ((*plain)++, runs++);
          std::this_thread::yield();
          overlap.leave();
        },
        captured);
    wait_until([&] { return runs >= 20; });
    EXPECT_TRUE(handle.cancel());
    target->wait_idle();
    EXPECT_EQ(captured.use_count(), 1);
    EXPECT_EQ(target->stats().delayed, 0U);
    EXPECT_EQ(overlap.peak(), 1);
  }
}

TEST_P(contract, every_kind_of_shutdown_cancels_pending_timers) {
  using ending = void (*)(std::unique_ptr<executor>&);
  for (const ending end : std::initializer_list<ending>{[](auto& ended) { ended->shutdown(); },
                                                        [](auto& ended) { ended->shutdown_now(); },
                                                        [](auto& ended) { ended.reset(); }}) {
    auto target = make();
    const auto captured = std::make_shared<int>();
    auto pending = submit_after(*target, 1h, [captured] {});
    const timer repeated = post_every(*target, 1h, [captured] {});
    end(target);
    EXPECT_TRUE(pending.is_ready());
    EXPECT_THROW_WITH(pending.get(), task_cancelled, "shut down");
    EXPECT_FALSE(repeated.cancel());
    if (target != nullptr) {
      EXPECT_TRUE(target->await_termination(1h));
      EXPECT_THROW(submit_after(*target, 0s, [captured] {}), rejected_execution);
      EXPECT_THROW(post_every(*target, 1s, [captured] {}), rejected_execution);
    }
    EXPECT_EQ(captured.use_count(), 1);
  }
}

TEST_P(contract, timers_that_race_with_destruction_all_settle) {
  for (int round = 0; round < 30; ++round) {
    auto target = make();
    const auto captured = std::make_shared<int>();
    std::vector<future<void>> pending;
    post_every(*target, 1us, [captured] {});
    pending.reserve(20);
    for (int index = 0; index < 20; ++index) {
      pending.push_back(submit_after(*target, index * 10us, [captured] {}));
    }
    target.reset();
    for (const future<void>& each : pending) {
      EXPECT_TRUE(each.is_ready());
    }
    EXPECT_EQ(captured.use_count(), 1);
  }
}

TEST_P(contract, a_cancelled_timer_may_own_its_executor) {
  std::shared_ptr<executor> target = make();
  executor& borrowed = *target;
  const std::weak_ptr<executor> observer = target;
  post_after(borrowed, 1h, [owner = std::move(target)] {});
  auto other = submit_after(borrowed, 2h, [] {});
  borrowed.shutdown();
  EXPECT_TRUE(observer.expired());
  EXPECT_THROW(other.get(), task_cancelled);
}

TEST(timers, fire_beside_a_full_executor) {
  fifo_executor target(with_exactly(1));
  const occupation busy(target, 1);
  auto late = submit_with_deadline(target, steady_clock::now() + 1ms, [] { ADD_FAILURE(); });
  EXPECT_THROW(late.get(), deadline_exceeded);
}

TEST(timers, fire_in_order_of_due_time) {
  fifo_executor target(with_exactly(1));
  shared_list<int> order;
  for (const int index : first_integers(200)) {
    post_after(target, 1ms, [&order, index] { order.add(index); });
  }
  submit_after(target, 1ms, [] {}).get();
  EXPECT_EQ(order.items(), first_integers(200));
}

/// The start of each run in the first 40 ms. The first run takes 18 ms, and the others no time.
std::vector<std::chrono::milliseconds> starts_of(cadence when) {
  std::vector<std::chrono::milliseconds> starts;
  simulation world;
  post_every(latency, when, [&, pause = 18ms]() mutable {
    starts.push_back(std::chrono::floor<std::chrono::milliseconds>(world.elapsed()));
    world.advance(std::exchange(pause, 0ms));
  });
  world.advance(40ms);
  return starts;
}

TEST(timers, a_slow_run_delays_later_ones_unless_the_rate_is_fixed) {
  EXPECT_EQ(starts_of(fixed_delay(8ms)), (std::vector{8ms, 34ms}));
  EXPECT_EQ(starts_of(8ms), (std::vector{8ms, 32ms, 40ms}));
  EXPECT_EQ(starts_of(fixed_rate(8ms)), (std::vector{8ms, 26ms, 26ms, 32ms, 40ms}));
  EXPECT_EQ(starts_of(fixed_rate(1h).starting_after(0s)), std::vector{0ms});
}

TEST(timers, a_periodic_task_survives_an_exception_and_can_cancel_itself) {
  const lost_exceptions lost;
  std::promise<timer> handle;
  fifo_executor target;
  std::latch ended(1);
  handle.set_value(post_every(target, 1ms, [&, runs = 0, self = handle.get_future()]() mutable {
    if (++runs < 3) {
      throw_error("tick");
    }
    EXPECT_TRUE(self.get().cancel());
    ended.count_down();
  }));
  ended.wait();
  target.wait_idle();
  EXPECT_EQ(target.stats().delayed, 0U);
  EXPECT_EQ(lost.messages(), (strings{"tick", "tick"}));
  EXPECT_THROW_WITH(post_every(target, 0s, [] {}), std::invalid_argument, "period");
}

TEST(timers, registry_shutdown_cancels_them) {
  in_fresh_process([] {
    auto pending = submit_after(io, 1h, [] {});
    post_every(compute, fixed_rate(1ns), [] {});
    registry().shutdown();
    EXPECT_THROW(pending.get(), task_cancelled);
  });
}

TEST(timers, do_not_hold_up_exit) {
  in_fresh_process(
      {{"TINE_EXIT_TIMEOUT", "1h"}},
      [] {
        post_every(latency, fixed_rate(1ns), [] {});
        post(io, [pending = submit_after(compute, 1h, [] {})]() mutable { pending.get(); });
      },
      "shut down before the task started");
}

}  // namespace
}  // namespace tine::test
