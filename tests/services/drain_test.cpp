// The registry's drain, and what its shutdown counts. Each test needs a registry of its own.

#include <system_error>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

#include "services/coroutines.hpp"
#include "support/process.hpp"
#include "support/sanitizers.hpp"
#include "support/waiting.hpp"

namespace tine::test {
namespace {

void wait_until_all_are_idle() {
  for (const tag& name : {io, compute, latency}) {
    registry().get(name).wait_idle();
  }
}

task<int> sleep_and_give(std::chrono::nanoseconds delay) {
  co_await sleep_for(delay);
  co_return 1;
}

task<int> request(shared_future<void> gate) {
  co_await gate;
  co_await sleep_for(1ms);
  co_await submit_after(io, 1ms, nothing);
  co_await resume_on(latency);
  EXPECT_THROW(co_await with_timeout(1ms, sleep_and_give(an_age)), timed_out);
  co_return co_await retry({.first_delay = 1ms}, [tries = 0]() mutable {
    return ++tries < 2 ? failing("once") : giving(1);
  });
}

TEST(drain, lets_accepted_work_finish_whatever_it_waits_for) {
  in_fresh_process([] {
    const task_queue queue(compute, limited_to(1));
    promise<void> opened;
    const shared_future<void> gate = opened.get_future().share();
    auto accepted =
        when_all(spawn(request(gate)), spawn(queue, request(gate)), spawn(queue, request(gate)),
                 gate.then(queue, [] { return 1; }), gate.then([] { return 1; }));
    const std::jthread outsider([&] {
      wait_until_tasks_are_refused();
      EXPECT_THROW(post(queue, nothing), rejected_execution);
      EXPECT_THROW(post_after(io, 0s, nothing), rejected_execution);
      EXPECT_THROW(make_ready_future().then(nothing).get(), rejected_execution);
      EXPECT_THROW(with_timeout(an_age, giving(1)).get(), rejected_execution);
      opened.set_value();
    });
    EXPECT_EQ(registry().drain(an_age), 0U);
    ASSERT_TRUE(accepted.is_ready());
    EXPECT_EQ(accepted.get(), std::make_tuple(1, 1, 1, 1, 1));
    EXPECT_TRUE(registry().get(compute).await_termination(0s));
  });
}

TEST(drain, waits_for_delayed_tasks_but_not_for_periodic_ones) {
  in_fresh_process([] {
    std::atomic<bool> has_run{false};
    post_after(io, 20ms, [&] { has_run = true; });
    post_every(compute, fixed_rate(1ns), nothing);
    post_every(compute, an_age, nothing);
    EXPECT_EQ(registry().drain(an_age), 0U);
    EXPECT_TRUE(has_run);
  });
}

TEST(drain, counts_what_is_left_and_lets_it_go_on) {
  in_fresh_process([] {
    const task_queue queue(compute, limited_to(1));
    promise<int> source;
    future<int> suspended = spawn(queue, awaiting(source.get_future()));
    future<void> backlog = submit(queue, nothing);
    future<int> asleep = spawn(sleep_and_give(an_age));
    const timer delayed = post_after(io, an_age, nothing);
    wait_until_all_are_idle();
    EXPECT_EQ(registry().drain(1ms), 4U);
    source.set_value(1);
    asleep.cancel();
    delayed.cancel();
    EXPECT_EQ(registry().drain(an_age), 0U);
    EXPECT_EQ(suspended.get(), 1);
    EXPECT_NO_THROW(backlog.get());
    EXPECT_EQ(registry().shutdown(0s), 0U);
  });
}

TEST(drain, counts_a_queues_task_once_while_it_waits_for_a_thread) {
  in_fresh_process([] {
    registry().configure(latency, with_exactly(1));
    const occupation busy(registry().get(latency), 1);
    const task_queue queue(latency, limited_to(4));
    for (int posted = 0; posted < 4; ++posted) {
      post(queue, nothing);
    }
    EXPECT_EQ(registry().drain(0s), 5U);
    EXPECT_EQ(registry().shutdown(0s), 5U);
  });
}

TEST(drain, leaves_other_executors_out_and_refuses_to_wait_for_itself) {
  in_fresh_process([] {
    fifo_executor own;
    future<int> elsewhere = spawn(own, sleep_and_give(an_age));
    EXPECT_THROW(submit([] { registry().drain(1s); }).get(), std::system_error);
    EXPECT_EQ(registry().drain(an_age), 0U);
    elsewhere.cancel();
    elsewhere.wait();
  });
}

TEST(registry_shutdown, counts_once_what_it_cuts_off) {
  in_fresh_process([] {
    const lost_exceptions lost;
    promise<int> source;
    future<int> asleep = spawn(sleep_and_give(an_age));
    future<void> on_a_timer = spawn(awaiting(submit_after(io, an_age, nothing)));
    future<int> suspended = spawn(awaiting(source.get_future()));
    post_after(io, an_age, nothing);
    post_every(io, an_age, nothing);
    wait_until_all_are_idle();
    EXPECT_EQ(registry().shutdown(an_age), 4U);
    EXPECT_THROW(asleep.get(), task_cancelled);
    source.set_value(1);
    EXPECT_THROW(suspended.get(), rejected_execution);
    EXPECT_EQ(registry().shutdown(an_age), 0U);
  });
}

TEST(registry_shutdown, counts_a_coroutine_that_it_refuses_a_sleep_or_a_resumption) {
  in_fresh_process([] {
    promise<int> source;
    future<int> suspended = spawn(awaiting(source.get_future()));
    wait_until_all_are_idle();
    std::latch released{1};
    const auto sleep_late = [&]() -> task<int> {
      released.wait();
      co_return co_await sleep_and_give(1ms);
    };
    future<int> late = spawn(sleep_late());
    future<void> first_timer = sleep_for(an_age);
    const std::jthread outsider([&] {
      first_timer.wait();
      source.set_value(1);
      released.count_down();
    });
    EXPECT_EQ(registry().shutdown(an_age), 3U);
    EXPECT_THROW(suspended.get(), rejected_execution);
    EXPECT_THROW(late.get(), rejected_execution);
  });
}

TEST(fork, the_child_can_use_idle_queues_and_drains_only_its_own_work) {
  if (has_thread_sanitizer()) {
    GTEST_SKIP() << "ThreadSanitizer starts no thread after a fork()";
  }
  in_fresh_process([] {
    const task_queue idle(io);
    const task_queue busy(compute);
    future<int> in_parent = spawn(busy, sleep_and_give(an_age));
    wait_until_all_are_idle();
    const pid_t child = fork();
    if (child == 0) {
      arm_watchdog();
      const bool is_refused =
          message_of<rejected_execution>([&] { post(busy, nothing); }).ends_with("fork()");
      _exit(is_refused && spawn(idle, sleep_and_give(1ms)).get() == 1 &&
                    registry().drain(an_age) == 0
                ? 0
                : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    in_parent.cancel();
    in_parent.wait();
  });
}

}  // namespace
}  // namespace tine::test
