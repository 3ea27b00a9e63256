// The service layer: a cancellation, a timeout or a close against the thing that it would prevent.

#include <chrono>
#include <memory>
#include <optional>
#include <utility>

#include <tine/channel.hpp>
#include <tine/coroutine.hpp>
#include <tine/fifo_executor.hpp>
#include <tine/promise.hpp>
#include <tine/registry.hpp>
#include <tine/scope.hpp>
#include <tine/semaphore.hpp>
#include <tine/shared_future.hpp>
#include <tine/sleep.hpp>
#include <tine/task_queue.hpp>
#include <tine/timeout.hpp>
#include <tine/when_succeed.hpp>

#include "scenarios/pools.hpp"

namespace tine::model {
namespace {

constexpr std::chrono::nanoseconds at_once{0};

/// The value, or nothing if the future throws an Error.
template <class Error, class T>
std::optional<detail::value_of<T>> value_unless(future<T>& result) try {
  return detail::invoke_for_value([&] { return result.get(); });
} catch (const Error&) {
  return std::nullopt;
}

SCENARIO(services, a_permit_goes_to_a_waiter_or_past_its_cancellation, 2) {
  semaphore permits(1);
  chores<2> guarded;
  permit held = permits.acquire().get();
  future<permit> first = permits.acquire();
  {
    const spawn holder("holder", [&] {
      guarded[0].run();
      held.release();
    });
    const spawn second("second", [&] {
      const permit next = permits.acquire().get();
      EXPECT(guarded[0].has_run());
      guarded[1].run();
    });
    const bool is_cancelled = first.cancel();
    EXPECT(value_unless<task_cancelled>(first).has_value() != is_cancelled);
  }
  EXPECT(permits.available() == 1);
}

SCENARIO(services, a_free_mutex_hands_its_data_over, 2) {
  async_mutex mutex;
  chores<1> guarded;
  const auto run_once = [&] {
    const permit locked = mutex.lock().get();
    if (!guarded[0].has_run()) {
      guarded[0].run();
    }
  };
  const spawn other("other", run_once);
  run_once();
}

SCENARIO(services, a_semaphore_ends_while_its_permit_returns_and_a_wait_is_cancelled, 2) {
  auto permits = std::make_unique<semaphore>(1);
  permit held = permits->acquire().get();
  future<permit> waiter = permits->acquire();
  const spawn holder("holder", [&] { held.release(); });
  const spawn canceller("canceller", [&] { waiter.cancel(); });
  permits.reset();
  waiter.wait();
}

SCENARIO(services, a_send_arrives_or_fails_against_close_and_cancel, 2) {
  channel<int> numbers(1);
  numbers.send(1).get();
  future<void> waiting = numbers.send(2);
  int sent = 1;
  int received = 0;
  {
    const spawn sender("sender", [&] {
      future<void> late = numbers.send(4);
      sent += value_unless<channel_closed>(late) ? 4 : 0;
    });
    const spawn receiver("receiver", [&] {
      while (const std::optional<int> number = numbers.receive().get()) {
        received += *number;
      }
    });
    waiting.cancel();
    numbers.close();
  }
  EXPECT(received == sent + (value_unless<std::runtime_error>(waiting) ? 2 : 0));
}

SCENARIO(services, an_item_reaches_a_receiver_or_stays_against_a_timeout, 2) {
  allow_timeouts(plenty);
  const timer_session session;
  channel<int> numbers(1);
  const spawn sender("sender", [&] { numbers.send(7).get(); });
  future<std::optional<int>> timed = with_timeout(at_once, numbers.receive());
  const auto first = value_unless<timed_out>(timed);
  EXPECT((first ? *first : numbers.receive().get()) == 7);
  EXPECT(numbers.size() == 0);
}

SCENARIO(services, a_send_that_times_out_has_not_sent, 2) {
  allow_timeouts(plenty);
  const timer_session session;
  channel<int> numbers(1);
  numbers.send(1).get();
  bool is_sent = false;
  {
    const spawn receiver("receiver", [&] { EXPECT(numbers.try_receive() == 1); });
    future<void> timed = with_timeout(at_once, numbers.send(2));
    is_sent = value_unless<timed_out>(timed).has_value();
  }
  EXPECT(numbers.try_receive().has_value() == is_sent);
}

SCENARIO(services, the_loser_of_two_receives_gives_its_item_back, 2) {
  channel<int> left(1);
  channel<int> right(1);
  const spawn one("one", [&] { left.send(1).get(); });
  const spawn other("other", [&] { right.send(2).get(); });
  const int winner = when_any_succeeds(left.receive(), right.receive()).get().value_or(0);
  EXPECT((winner == 1 ? right : left).receive().get() == 3 - winner);
}

SCENARIO(services, a_timeout_a_cancellation_and_a_result_race, 2) {
  allow_timeouts(plenty);
  const timer_session session;
  chores<1> work;
  promise<chore*> source;
  future<chore*> timed = with_timeout(at_once, source.get_future());
  const spawn producer("producer", [&] {
    work[0].run();
    source.set_value(work.data());
  });
  timed.cancel();
  if (const auto result = value_unless<std::runtime_error>(timed)) {
    EXPECT((*result)->has_run());
  }
}

SCENARIO(services, a_failure_ends_a_gathering_while_the_other_input_succeeds, 2) {
  promise<int> failing;
  promise<int> succeeding;
  const spawn other("other", [&] { succeeding.set_value(1); });
  const spawn failer("failer",
                     [&] { failing.set_exception(std::make_exception_ptr(timed_out(""))); });
  auto both = when_all_succeed(failing.get_future(), succeeding.get_future());
  EXPECT(!value_unless<timed_out>(both));
}

SCENARIO(services, a_shared_result_reaches_waiters_that_come_and_go, 2) {
  promise<int> source;
  const shared_future<int> shared = source.get_future().share();
  const spawn producer("producer", [&] { source.set_value(7); });
  const spawn quitter("quitter", [&] { shared.to_future().cancel(); });
  EXPECT(shared.to_future().get() == 7);
}

SCENARIO(services, a_queue_passes_its_place_on_past_a_cancellation, 1) {
  chores<2> work;
  chore optional;
  fifo_executor pool(with_threads(2));
  const task_queue serial(pool, {.limit = 1});
  post(serial, [&] { work[0].run(); });
  future<void> middle = submit(serial, [&] { optional.run(); });
  const bool is_cancelled = middle.cancel();
  submit(serial, [&] {
    EXPECT(work[0].has_run() && optional.has_run() != is_cancelled);
    work[1].run();
  }).get();
}

task<> move_into(const task_queue& queue) { co_await resume_on(queue); }

SCENARIO(services, a_coroutine_is_cancelled_as_a_queue_gives_it_a_place, 2) {
  fifo_executor pool(with_threads(1));
  const task_queue serial(pool);
  countdown released;
  fifo_executor other(with_threads(1));
  post(serial, [&] { released.wait(); });
  future<void> mover = tine::spawn(other, move_into(serial));
  other.wait_idle();
  end_setup();
  released.arrive();
  mover.cancel();
  mover.wait();
  submit(serial, [] {}).get();
}

SCENARIO(services, a_queue_runs_or_refuses_a_task_against_shutdown, 1) {
  fifo_executor pool(with_threads(1));
  const task_queue serial(pool);
  const auto offer = [&] {
    future<void> accepted;
    try {
      accepted = submit(serial, [] {});
    } catch (const rejected_execution&) {
      return;
    }
    accepted.get();
  };
  const spawn one("one", offer);
  const spawn other("other", offer);
  pool.shutdown();
}

SCENARIO(services, a_queues_backlog_ends_against_shutdown_now, 1) {
  fifo_executor pool(with_threads(1));
  const task_queue serial(pool);
  future<void> first = submit(serial, [] {});
  future<void> second = submit(serial, [] {});
  const spawn canceller("canceller", [&] { second.cancel(); });
  pool.shutdown_now();
  first.wait();
  second.wait();
}

SCENARIO(services, a_key_keeps_order_while_it_is_forgotten, 1) {
  chores<2> work;
  fifo_executor pool(with_threads(2));
  const keyed_queue<int> keys(pool);
  post(keys[1], [&] { work[0].run(); });
  post(keys[1], [&] {
    EXPECT(work[0].has_run());
    work[1].run();
  });
  pool.wait_idle();
  EXPECT(keys.size() == 0);
}

SCENARIO(services, a_scope_outlasts_a_child_that_spawns_against_its_cancellation, 1) {
  fifo_executor pool(with_threads(2));
  chore child;
  {
    scope all;
    all.spawn(pool, [&] { all.spawn(pool, [&] { child.run(); }); });
  }
  if (!child.has_run()) {
    child.run();  // It races with a child that the scope has not waited for.
  }
}

SCENARIO(services, a_failure_comes_out_of_join_once, 1) {
  fifo_executor pool(with_threads(1));
  scope all;
  all.spawn(pool, [] { throw timed_out(""); });
  future<void> joined = all.join();
  EXPECT(!value_unless<timed_out>(joined));
  all.join().get();
}

SCENARIO(services, a_drain_waits_for_a_step_that_an_outsider_releases, 1) {
  const timer_session session;
  chores<1> work;
  registry().configure(latency, with_threads(1));
  promise<void> source;
  source.get_future().then(latency, [] { return sleep_for(at_once); }).then(latency, [&] {
    work[0].run();
  });
  const spawn outsider("outsider", [&] { source.set_value(); });
  EXPECT(registry().drain(detail::longest_timeout) == 0);
  EXPECT(work[0].has_run());
}

}  // namespace
}  // namespace tine::model
