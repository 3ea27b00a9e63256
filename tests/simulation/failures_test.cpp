// Waits that cannot end, and what cannot be simulated.

#include <future>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>

#include <tine/compat/ForkJoinPool.hpp>

#include "simulation/outcomes.hpp"

namespace tine::test {
namespace {

task<> wait_labelled(future<void> awaited) {
  const task_label label("the forgotten one");
  co_await awaited;
}

TEST(stuck, throws_with_a_dump_and_the_test_can_go_on) {
  simulation world(7);
  promise<void> forgotten;
  future<void> waiting = spawn(wait_labelled(forgotten.get_future()));
  world.advance(5s);
  const std::string message = message_of<simulation_stuck>([&] { waiting.get(); });
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "seed 7 is stuck at time 5s", message);
  EXPECT_PRED_FORMAT2(testing::IsSubstring,
                      "1 coroutine on \"compute\", waiting for a future, age 5s\n"
                      "    labelled \"the forgotten one\"\n    at " __FILE__,
                      message);
  forgotten.set_value();
  EXPECT_NO_THROW(waiting.get());
}

TEST(stuck, throws_from_every_kind_of_wait) {
  const auto for_ever = [] {
    promise<void> never;
    never.get_future().get();
  };
  const lost_exceptions lost;
  const simulation world;
  EXPECT_THROW(submit(for_ever).get(), simulation_stuck);
  EXPECT_THROW(registry().get(compute).wait_idle(), simulation_stuck);
  EXPECT_THROW(sleep_for(std::chrono::hours::max()).get(), simulation_stuck);
  EXPECT_THROW(join(for_ever, for_ever), simulation_stuck);
  EXPECT_THROW(tine::async(for_ever).get(), simulation_stuck);
  EXPECT_THROW(registry().shutdown(), simulation_stuck);
}

TEST(stuck, is_also_a_wait_that_a_periodic_task_keeps_from_ever_being_idle) {
  const simulation world;
  promise<void> never;
  post_every(compute, 24h * 365, nothing);
  EXPECT_THROW(never.get_future().get(), simulation_stuck);
}

TEST(stuck, is_also_a_loop_of_timed_waits_but_one_that_can_end_does) {
  const simulation world;
  const auto poll = [](const future<void>& polled, std::chrono::milliseconds interval) {
    while (polled.wait_for(interval) != std::future_status::ready) {
    }
  };
  poll(submit(nothing), 0ms);
  poll(sleep_for(1s), 10ms);
  promise<void> never;
  EXPECT_THROW_WITH(poll(never.get_future(), 10ms), simulation_stuck, "timed waits in a row");
}

TEST(unsimulated, a_second_simulation_and_one_in_a_task_are_refused) {
  const auto start = [] { const simulation another; };
  EXPECT_THROW_WITH(submit(start).get(), std::logic_error, "in a task");
  simulation world;
  EXPECT_THROW_WITH(start(), std::logic_error, "already");
  std::thread([&] {
    EXPECT_THROW_WITH(start(), std::logic_error, "another thread");
    EXPECT_THROW_WITH(world.run_until_idle(), std::logic_error, "only the thread");
  }).join();
}

TEST(unsimulated, another_thread_cannot_queue_simulated_work) {
  const simulation world;
  promise<void> source;
  future<void> step = source.get_future().then([] { ADD_FAILURE(); });
  std::thread([&] { source.set_value(); }).join();
  EXPECT_THROW_WITH(step.get(), rejected_execution, "belongs to a simulation");
}

TEST(unsimulated, the_java_layer_is_refused) {
  const simulation world;
  EXPECT_THROW_WITH(compat::ForkJoinPool::commonPool(), std::logic_error, "compat");
  EXPECT_THROW_WITH(compat::ForkJoinPool pool(1), std::logic_error, "compat");
}

void wait_on_a_promise() {
  arm_watchdog();
  const simulation world(3);
  std::promise<void> done;
  post([&] { done.set_value(); });
  done.get_future().wait();
}

void lock_what_a_waiting_task_holds() {
  arm_watchdog();
  const simulation world;
  std::mutex mutex;
  const auto hold = [&] {
    const std::lock_guard lock(mutex);
    sleep_for(1s).get();
  };
  when_all(submit(hold), submit(hold)).get();
}

TEST(unsimulated, blocking_the_thread_aborts_with_the_cause_and_a_dump) {
  EXPECT_DEATH(wait_on_a_promise(),
               "seed 3 cannot go on: .* a latch.*\n.*\n1 task on .compute., queued");
  EXPECT_DEATH(lock_what_a_waiting_task_holds(), "a mutex, which a waiting task probably holds");
}

}  // namespace
}  // namespace tine::test
