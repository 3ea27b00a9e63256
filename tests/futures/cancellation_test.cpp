// future::cancel, tokens and deadlines.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <latch>
#include <memory>
#include <set>
#include <stop_token>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "executors/contract.hpp"
#include "futures/cpp17/cpp17_user.hpp"
#include "support/sanitizers.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

static_assert(sizeof(detail::task) == 32);

TEST_P(contract, cancel_removes_a_queued_task_and_signals_a_running_one) {
  const auto target = make_fixed();
  const occupation others(*target, threads() - 1);
  std::latch started(1);
  auto running = submit(
      *target,
      [&](const std::stop_token& stop, int answer) {
        std::latch stopped(1);
        const std::stop_callback on_stop(stop, [&] { stopped.count_down(); });
        started.count_down();
        stopped.wait();
        return answer;
      },
      42);
  started.wait();
  const auto captured = std::make_shared<int>();
  auto queued = submit(*target, [captured] { ADD_FAILURE(); });

  EXPECT_TRUE(queued.cancel());
  EXPECT_EQ(captured.use_count(), 1);
  EXPECT_EQ(target->stats().queued, 0U);
  EXPECT_EQ(target->stats().cancelled, 1U);
  EXPECT_FALSE(queued.cancel());
  EXPECT_THROW_WITH(queued.get(), task_cancelled, "cancelled");
  EXPECT_THROW(queued.cancel(), std::future_error);

  EXPECT_FALSE(running.cancel());
  EXPECT_EQ(running.get(), 42);
}

TEST_P(contract, a_token_is_set_only_by_a_cancel_that_comes_in_time) {
  const auto target = make();
  const auto keep = [](cancel_token token) { return token; };
  auto ended = submit(*target, keep);
  ended.wait();
  EXPECT_FALSE(ended.cancel());
  EXPECT_FALSE(ended.get().is_cancelled());

  std::latch started(2);
  const auto poll = [&](const cancel_token& token) {
    started.count_down();
    managed_block([&] { wait_until([&] { return token.is_cancelled(); }); });
  };
  auto both = when_all(submit_after(*target, 0s, poll),
                       submit_with_deadline(*target, steady_clock::now() + 1h, poll));
  started.wait();
  EXPECT_FALSE(both.cancel());
  both.get();
}

TEST_P(contract, cancel_gives_back_the_queue_slot_and_wakes_waiters) {
  executor_options options = with_exactly(threads());
  options.queue_capacity = threads();
  options.when_full = when_full::block;
  const auto target = make(options);
  occupation busy(*target, threads());
  for (int slot = 1; slot < threads(); ++slot) {
    post(*target, [] {});
  }
  auto queued = submit(*target, [] {});
  const std::jthread waiter([&] { queued.wait(); });
  std::jthread producer([&] { post(*target, [] {}); });
  EXPECT_TRUE(queued.cancel());
  producer.join();
  EXPECT_EQ(target->stats().queued, static_cast<unsigned>(threads()));
}

TEST_P(contract, a_task_that_races_with_cancel_either_runs_or_is_cancelled) {
  const lost_exceptions lost;
  const auto target = make();
  std::atomic<unsigned> ran{0};
  unsigned cancelled = 0;
  constexpr unsigned tasks = 2000;
  for (unsigned index = 0; index < tasks; ++index) {
    auto racing = submit(*target, [&](const cancel_token& /*token*/) { ++ran; });
    if (index % 3 == 0) {
      std::this_thread::yield();
    }
    cancelled += racing.cancel() ? 1U : 0U;
  }
  target->wait_idle();
  EXPECT_EQ(ran + cancelled, tasks);
  EXPECT_EQ(target->stats().completed, ran);
  EXPECT_EQ(target->stats().cancelled, cancelled);
  EXPECT_EQ(lost.messages(), strings{});
}

TEST_P(contract, a_task_expires_at_its_deadline_while_the_executor_is_full) {
  const auto target = make_fixed();
  occupation busy(*target, threads());
  const auto captured = std::make_shared<int>();
  const auto deadline = steady_clock::now() + 5ms;
  auto patient = submit_with_deadline(*target, steady_clock::time_point::max(), [] { return 1; });
  auto expiring = submit_with_deadline(*target, deadline, [captured] { ADD_FAILURE(); }).then([] {
    ADD_FAILURE();
  });
  EXPECT_THROW_WITH(expiring.get(), deadline_exceeded, "deadline");
  EXPECT_GE(steady_clock::now(), deadline);
  EXPECT_EQ(captured.use_count(), 1);
  EXPECT_EQ(target->stats().expired, 1U);
  EXPECT_EQ(target->stats().queued, 1U);
  busy.release();
  EXPECT_EQ(patient.get(), 1);
}

TEST_P(contract, a_task_past_its_deadline_never_runs_on_an_idle_executor) {
  const auto target = make();
  const auto submit_late = [&] {
    EXPECT_THROW(
        submit_with_deadline(*target, steady_clock::time_point::min(), [] { ADD_FAILURE(); }).get(),
        deadline_exceeded);
  };
  for (int round = 0; round < 50; ++round) {
    submit_late();
    submit(*target, submit_late).get();
  }
  EXPECT_EQ(target->stats().expired, 100U);
}

/// A task that tells where its block is.
struct address_recorder {
  explicit address_recorder(std::set<const void*>& into) : addresses(into) {}
  address_recorder(const address_recorder& other) : addresses(other.addresses) {
    addresses.insert(this);
  }
  void operator()() const { ADD_FAILURE(); }

  std::set<const void*>& addresses;
};

TEST_P(contract, cancelled_tasks_do_not_pile_up_behind_a_stuck_executor) {
  const auto target = make_fixed();
  occupation busy(*target, threads());
  shared_list<int> survivors;
  std::set<const void*> addresses;
  constexpr int tasks = 5000;
  for (int index = 0; index < tasks; ++index) {
    submit(*target, address_recorder(addresses)).cancel();
    if (index % 100 == 0) {
      post(*target, [&survivors, index] { survivors.add(index / 100); });
    }
  }
  if (!has_address_sanitizer()) {  // It reuses no memory.
    EXPECT_LT(addresses.size(), tasks / 2U);
  }
  busy.release();
  target->wait_idle();
  std::vector<int> ran = survivors.items();
  if (threads() > 1) {
    std::ranges::sort(ran);
  }
  EXPECT_EQ(ran, first_integers(tasks / 100));
}

TEST(cancellation, a_token_made_in_cpp17_is_a_stop_token_in_cpp20) {
  std::latch started(1);
  future<bool> running = submit_from_cpp17([&](const std::stop_token& stop) {
    started.count_down();
    wait_until([&] { return stop.stop_requested(); });
  });
  started.wait();
  EXPECT_FALSE(running.cancel());
  EXPECT_TRUE(running.get());
}

TEST(group_cancellation, reaches_running_children_and_ends_with_the_join) {
  work_stealing_pool pool(with_threads(3));
  submit(pool, [] {
    task_group group;
    std::latch started(2);
    const auto until = [&](const auto& condition) {
      started.count_down();
      wait_until(condition);
    };
    group.fork([&](const cancel_token& token) { until([&] { return token.is_cancelled(); }); });
    group.fork([&](const std::stop_token& stop) { until([&] { return stop.stop_requested(); }); });
    started.wait();
    group.cancel();
    group.join();
    bool was_cancelled = true;
    group.fork([&](const cancel_token& token) { was_cancelled = token.is_cancelled(); });
    group.join();
    EXPECT_FALSE(was_cancelled);
  }).get();
}

TEST_P(contract, termination_waits_for_a_thread_that_is_cancelling_a_task) {
  std::latch is_destroying(1);
  std::latch release(1);
  const auto target = make_fixed();
  occupation busy(*target, threads());
  auto doomed = submit(*target, [slow = on_destruction([&] {
                                   is_destroying.count_down();
                                   release.wait();
                                 })] {});
  const std::jthread canceller([&] { EXPECT_TRUE(doomed.cancel()); });
  is_destroying.wait();
  busy.release();
  wait_for_count(*target, &executor_stats::idle_threads, threads());
  target->shutdown();
  EXPECT_FALSE(target->await_termination(5ms));
  release.count_down();
  EXPECT_TRUE(target->await_termination(1h));
}

TEST_P(contract, a_step_follows_a_task_that_is_withdrawn_after_shutdown) {
  const auto target = make_fixed();
  occupation busy(*target, threads());
  std::latch is_shut_down(1);
  // Its capture holds the timer thread back, so the step is queued only after the shutdown.
  auto step = submit_with_deadline(*target, steady_clock::now() + 1ms, [gate = on_destruction([&] {
                                                                          is_shut_down.wait();
                                                                        })] {
              }).then([](future<void> source) { EXPECT_THROW(source.get(), deadline_exceeded); });
  target->shutdown();
  is_shut_down.count_down();
  wait_until(
      [&] { return step.is_ready() || std::cmp_equal(target->stats().submitted, threads() + 2); });
  busy.release();
  EXPECT_NO_THROW(step.get());
}

TEST_P(contract, a_task_that_a_worker_cancels_elsewhere_may_own_that_workers_executor) {
  fifo_executor elsewhere(with_exactly(1));
  const occupation busy(elsewhere, 1);
  std::shared_ptr<executor> own = make();
  executor& borrowed = *own;
  post(elsewhere, [own = std::move(own)] {});
  std::latch is_posted(1);
  auto stopped = submit(borrowed, [&] {
    is_posted.wait();
    return elsewhere.shutdown_now();
  });
  is_posted.count_down();
  EXPECT_EQ(stopped.get(), 1U);
}

TEST_P(contract, an_executor_that_a_cancelled_task_owned_waits_for_its_other_tasks) {
  std::atomic<int> finished{0};
  std::shared_ptr<executor> target = make_fixed();
  executor& borrowed = *target;
  occupation busy(borrowed, threads());
  const future<void> until_shutdown = submit_after(borrowed, 1h, nothing);
  post(borrowed, [&] {
    wait_until([&] { return until_shutdown.is_ready(); });
    ++finished;
  });
  auto owner = submit(borrowed, [last = on_destruction([&] {
                                   busy.release();
                                   target.reset();
                                   EXPECT_EQ(finished, 1);
                                 })] {});
  EXPECT_TRUE(owner.cancel());
}

TEST(cancelled_captures, may_wait_until_their_executor_is_idle_but_not_for_the_registry) {
  in_fresh_process([] {
    registry().configure(compute, with_exactly(1));
    executor& target = registry().get(compute);
    occupation busy(target, 1);
    auto doomed = submit(target, [last = on_destruction([&] {
                                    EXPECT_THROW(registry().shutdown(), std::system_error);
                                    busy.release();
                                    target.wait_idle();
                                  })] {});
    EXPECT_TRUE(doomed.cancel());
  });
}

TEST(cancelled_captures, of_a_skipped_step_leave_a_task_for_the_registry_to_report) {
  in_fresh_process([] {
    std::latch is_chained(1);
    std::latch is_destroying(1);
    std::latch release(1);
    registry().configure(compute, with_exactly(1));
    occupation busy(registry().get(compute), 1);
    const auto linger = [&] {
      is_destroying.count_down();
      release.wait();
    };
    auto last = submit_with_deadline(compute, steady_clock::now() + 1ms,
                                     [gate = on_destruction([&] { is_chained.wait(); })] {})
                    .then([slow = on_destruction(linger)] {})
                    .then(io, [](future<void> /*skipped*/) { return 1; });
    is_chained.count_down();
    is_destroying.wait();
    busy.release();
    wait_for_count(registry().get(compute), &executor_stats::completed, 1);
    EXPECT_EQ(registry().shutdown(1ms), 1U);
    release.count_down();
    EXPECT_EQ(last.get(), 1);
  });
}

}  // namespace
}  // namespace tine::test
