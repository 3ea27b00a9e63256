// Workers that drive an io_context.

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <latch>
#include <memory>
#include <optional>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include <sys/resource.h>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/steady_timer.hpp>

#include "asio/each_executor.hpp"
#include "support/capture.hpp"
#include "support/waiting.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

/// Calls `handler` through the reactor, so that only a poll or a wait can find it.
void after_a_timer(const asio::any_io_executor& home, std::function<void()> handler) {
  const auto timer = std::make_shared<asio::steady_timer>(home, 100us);
  timer->async_wait([timer, call = std::move(handler)](auto) { call(); });
}

void wait_until_all_idle(const executor& target) {
  wait_until([&] {
    const executor_stats now = target.stats();
    return now.idle_threads == now.threads;
  });
}

class Poller : public OnEachExecutor {
 protected:
  void start(const executor_options& options = with_threads(threads())) {
    target = make(options);
    poller.emplace(*target, loop);
    wait_until_all_idle(*target);
  }

  /// The poller's executor, and the io_context's own.
  std::vector<asio::any_io_executor> homes() {
    return {poller->get_executor(), loop.get_executor()};
  }

  /// Returns once `handler` has run.
  void handle(const asio::any_io_executor& home, const std::function<void()>& handler) {
    std::atomic<bool> is_done = false;
    after_a_timer(home, [&] {
      handler();
      is_done = true;
    });
    wait_until([&] { return is_done.load(); });
  }

  std::unique_ptr<executor> target;
  asio::io_context loop;
  std::optional<asio_poller> poller;
};
INSTANTIATE_TEST_SUITE_P(each, Poller, each_executor);

TEST_P(Poller, handlers_run_on_workers_and_may_fork_and_wait_for_tasks) {
  start();
  for (const auto& home : homes()) {
    handle(home, [&] {
      EXPECT_EQ(current_executor(), target.get());
      EXPECT_EQ(join([] { return 1; }, [] { return 2; }), std::pair(1, 2));
      EXPECT_EQ(submit(*target, [] { return 3; }).get(), 3);
    });
  }
}

TEST_P(Poller, a_handler_that_throws_is_reported_and_polling_goes_on) {
  const lost_exceptions lost;
  start();
  for (const auto& home : homes()) {
    after_a_timer(home, [] { throw_error("from a handler"); });
  }
  wait_until([&] { return lost.messages().size() == 2; });
  handle(loop.get_executor(), [] {});
  poller.reset();
  EXPECT_EQ(lost.messages(), strings(2, "from a handler"));
}

TEST_P(Poller, a_handler_that_announces_a_block_hands_the_poller_on) {
  start();
  for (const auto& home : homes()) {
    handle(home, [&] { managed_block([&] { handle(home, [] {}); }); });
  }
}

TEST_P(Poller, a_handler_that_blocks_unannounced_holds_up_neither_tasks_nor_completions) {
  if (kind() == "fifo" && threads() == 1) {
    GTEST_SKIP() << "a FIFO executor replaces only the threads that announce a block";
  }
  start();
  handle(poller->get_executor(), [&] { handle(poller->get_executor(), [] {}); });

  // The waiter runs this one unnoticed, and must not be mistaken for a thread on its way.
  wait_until_all_idle(*target);
  std::latch started(1);
  std::latch task_has_run(1);
  after_a_timer(loop.get_executor(), [&] {
    started.count_down();
    task_has_run.wait();
  });
  started.wait();
  submit(*target, [&] { task_has_run.count_down(); }).get();
  poller.reset();
}

TEST_P(Poller, handlers_run_side_by_side_on_every_thread) {
  start(with_exactly(threads()));
  std::latch all_inside(threads());
  for (int index = 0; index < threads(); ++index) {
    after_a_timer(poller->get_executor(), [&] { all_inside.arrive_and_wait(); });
  }
  poller->join();
  EXPECT_TRUE(all_inside.try_wait());
}

TEST_P(Poller, no_wake_up_is_lost_between_tasks_and_completions) {
  start(with_exactly(threads()));
  const auto all_homes = homes();
  for (std::size_t round = 0; round < 600; ++round) {
    // Needs every thread, the waiter too, while others are polling and may take its interrupt.
    const auto all_inside = std::make_shared<std::latch>(threads() + 1);
    const auto handled = std::make_shared<std::latch>(3);
    for (int index = 0; index < 3; ++index) {
      asio::post(loop, [handled] { handled->count_down(); });
    }
    for (int index = 0; index < threads(); ++index) {
      post(*target, [all_inside] { all_inside->arrive_and_wait(); });
    }
    all_inside->arrive_and_wait();
    handled->wait();
    if (round % 16 < 2) {
      handle(all_homes[round % 2], [] {});
    }
  }
}

TEST_P(Poller, a_pool_that_never_runs_dry_still_polls) {
  start(with_exactly(threads()));
  std::atomic<bool> is_over = false;
  std::function<void()> keep_busy = [&] {
    if (!is_over) {
      post(*target, std::cref(keep_busy));
    }
  };
  for (int chain = 0; chain < 16 * threads(); ++chain) {
    post(*target, std::cref(keep_busy));
  }
  for (const auto& home : homes()) {
    handle(home, [] {});
    handle(home, [] {});
  }
  is_over = true;
  target->wait_idle();
}

TEST_P(Poller, endless_completions_do_not_starve_tasks_or_a_shutdown) {
  start(with_exactly(threads()));
  std::function<void()> again = [&] { asio::post(loop, [&] { again(); }); };
  again();
  for (int round = 0; round < 20; ++round) {
    EXPECT_EQ(submit(*target, current_executor).get(), target.get());
  }
  target->shutdown();
  EXPECT_TRUE(target->await_termination(1h));
}

TEST_P(Poller, an_idle_pool_sleeps_with_the_poller_open_or_stopped) {
  const auto activity = [] {
    rusage used{};
    getrusage(RUSAGE_SELF, &used);
    const auto time_in = [](timeval part) { return part.tv_sec * 1s + part.tv_usec * 1us; };
    return std::pair(used.ru_nvcsw, time_in(used.ru_utime) + time_in(used.ru_stime));
  };
  const auto wait_for_silence = [&] {
    wait_until([&] {
      const auto before = activity();
      std::this_thread::sleep_for(20ms);
      const auto after = activity();
      return after.first - before.first <= 1 && after.second - before.second < 1ms;
    });
  };
  start();
  handle(poller->get_executor(), [] {});
  wait_for_silence();
  loop.stop();
  wait_for_silence();
  EXPECT_EQ(submit(*target, current_executor).get(), target.get());
}

TEST_P(Poller, spares_retire_and_one_thread_stays_to_poll) {
  executor_options options = with_threads(kind() == "blocking" ? 0 : 1);
  options.keep_alive = 1ms;
  start(options);
  const auto all_blocked = std::make_shared<std::latch>(threads() + 1);
  for (int index = 0; index < threads(); ++index) {
    post(*target, [all_blocked] { managed_block([&] { all_blocked->arrive_and_wait(); }); });
  }
  all_blocked->arrive_and_wait();
  target->wait_idle();
  wait_for_count(*target, &executor_stats::threads, 1);
  handle(poller->get_executor(), [] {});
}

TEST_P(Poller, polling_outlasts_a_shutdown_while_an_accepted_task_needs_it) {
  start();
  std::latch is_shut_down(1);
  post(*target, [&] {
    managed_block([&] {
      is_shut_down.wait();
      handle(poller->get_executor(), [] {});
    });
  });
  target->shutdown();
  is_shut_down.count_down();
  EXPECT_TRUE(target->await_termination(1h));
  EXPECT_EQ(target->stats().threads, 0);
}

TEST_P(Poller, destruction_waits_for_a_running_handler_and_frees_the_io_context) {
  start();
  for (int round = 0; round < 50; ++round) {
    std::latch started(1);
    bool has_ended = false;
    asio::post(loop, [&] {
      started.count_down();
      std::this_thread::sleep_for(100us);
      has_ended = true;
    });
    started.wait();
    poller.reset();
    EXPECT_TRUE(has_ended);
    loop.restart();
    poller.emplace(*target, loop);
  }
  after_a_timer(poller->get_executor(), [] {});
  poller.reset();
  bool ran_here = false;
  asio::post(loop, [&] { ran_here = current_executor() == nullptr; });
  loop.restart();
  loop.run();
  EXPECT_TRUE(ran_here);
}

/// Its first poll() stays inside until an interrupt comes, and takes it from the waiter.
class thieving_poller final : public detail::poller {
 public:
  bool poll() override {
    if (has_polled_.exchange(true)) {
      return false;
    }
    is_lurking = true;
    wait_until([&] { return is_interrupted_.exchange(false); });
    is_lurking = false;
    return true;
  }
  bool wait() override {
    wait_until([&] { return !is_lurking && is_interrupted_.exchange(false); });
    return true;
  }
  void interrupt() noexcept override { is_interrupted_ = true; }

  std::atomic<bool> is_lurking = false;

 private:
  std::atomic<bool> has_polled_ = false;
  std::atomic<bool> is_interrupted_ = false;
};

TEST(polling, a_worker_that_takes_the_waiters_interrupt_repeats_it) {
  thieving_poller source;
  fifo_executor target(with_exactly(2));
  occupation busy(target, 1);
  detail::attach_poller(target, source);
  source.interrupt();  // The second thread leaves its wait, and polls.
  wait_until([&] { return source.is_lurking.load(); });
  busy.release();
  wait_for_count(target, &executor_stats::idle_threads, 1);
  occupation(target, 2).release();
  detail::detach_poller(target, source);
  EXPECT_FALSE(source.is_lurking);
}

TEST(asio_poller, refuses_a_second_poller_and_an_executor_that_has_shut_down) {
  fifo_executor first;
  fifo_executor second;
  asio::io_context taken;
  asio::io_context spare;
  const asio_poller poller(first, taken);
  EXPECT_THROW_WITH(asio_poller(first, spare), std::logic_error, "\"fifo\" already has a poller");
  EXPECT_THROW_WITH(asio_poller(second, taken), std::logic_error, "already has an asio_poller");
  second.shutdown();
  EXPECT_THROW_WITH(asio_poller(second, spare), rejected_execution, "it has been shut down");
}

}  // namespace
}  // namespace tine::test
