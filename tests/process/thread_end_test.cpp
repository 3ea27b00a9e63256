// Work that ends its own thread, as pthread_exit and pthread_cancel do. Whoever waits for it gets
// a broken promise, and the executor goes on.

#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <latch>
#include <memory>
#include <thread>
#include <utility>  // Before Asio, because Boost 1.74 uses it without including it.

#include <pthread.h>
#include <unistd.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <gtest/gtest.h>

#include <tine/asio/poller.hpp>
#include <tine/compat/ForkJoinPool.hpp>
#include <tine/tine.hpp>

#include "support/capture.hpp"
#include "support/toolchain.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

void exit_this_thread() { pthread_exit(nullptr); }

void cancel_this_thread() {
  pthread_cancel(pthread_self());
  pthread_testcancel();
}

class ending_a_thread : public testing::TestWithParam<void (*)()> {
 protected:
  ~ending_a_thread() override {
    EXPECT_EQ(submit(pool, [] { return 7; }).get(), 7);
    pool.wait_idle();
    EXPECT_EQ(pool.stats().running, 0U);
    EXPECT_EQ(lost.messages(), strings{});
  }

  template <class Future>
  static void expect_broken(Future result) {
    EXPECT_THROW_WITH(result.get(), std::future_error, "Broken promise");
  }

  void (*const end_thread)() = GetParam();
  const lost_exceptions lost;
  work_stealing_pool pool{with_threads(2)};
};

INSTANTIATE_TEST_SUITE_P(, ending_a_thread,
                         testing::ValuesIn(can_tasks_end_threads
                                               ? std::vector{exit_this_thread, cancel_this_thread}
                                               : std::vector<void (*)()>{}));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(ending_a_thread);

TEST_P(ending_a_thread, in_a_posted_task_destroys_its_captures) {
  fifo_executor lane(with_exactly(1));
  blocking_executor blocking;
  for (executor* target : std::initializer_list<executor*>{&pool, &lane, &blocking}) {
    std::atomic<int> destroyed{0};
    for (int task = 0; task < 3; ++task) {
      post(*target, [this, capture = on_destruction([&] { ++destroyed; })] { end_thread(); });
    }
    target->wait_idle();
    EXPECT_EQ(destroyed, 3);
    EXPECT_EQ(target->stats().completed, 3U);
  }
}

TEST_P(ending_a_thread, breaks_the_promise_of_a_task_a_call_a_continuation_or_a_delayed_task) {
  expect_broken(submit(pool, end_thread));
  expect_broken(tine::async(pool, end_thread));
  expect_broken(submit(pool, nothing).then(end_thread));
  expect_broken(submit(pool, end_thread).then([] { ADD_FAILURE(); }));
  expect_broken(submit_after(pool, 0s, end_thread));
}

TEST_P(ending_a_thread, in_a_periodic_task_does_not_end_the_series) {
  const auto runs = std::make_shared<std::atomic<int>>(0);
  const timer series = post_every(pool, 1ms, [runs, end = end_thread] {
    ++*runs;
    end();
  });
  wait_until([&] { return *runs >= 3; });
  EXPECT_TRUE(series.cancel());
}

task<> end_thread_below(int depth, void (*end_thread)(), std::atomic<int>& unwound) {
  const auto local = on_destruction([&unwound] { ++unwound; });
  co_await submit(*current_executor(), nothing);
  if (depth == 0) {
    end_thread();
  } else {
    co_await end_thread_below(depth - 1, end_thread, unwound);
  }
}

TEST_P(ending_a_thread, in_a_coroutine_unwinds_those_that_await_it) {
  std::atomic<int> unwound{0};
  expect_broken(spawn(pool, end_thread_below(2, end_thread, unwound)));
  EXPECT_EQ(unwound, 3);
}

TEST_P(ending_a_thread, in_a_stolen_fork_fails_its_join_or_group) {
  std::atomic<bool> is_stolen{false};
  const auto await_thief = [&] { spin_until([&] { return is_stolen.exchange(false); }); };
  const auto stolen = [&] {
    is_stolen = true;
    end_thread();
  };
  const auto fork_in_both_ways = [&] {
    EXPECT_THROW(join(await_thief, stolen), std::future_error);
    task_group group;
    group.fork(stolen);
    await_thief();
    EXPECT_THROW(group.join(), std::future_error);
  };
  submit(pool, fork_in_both_ways).get();
}

TEST_P(ending_a_thread, in_the_left_side_of_a_join_waits_for_a_thief) {
  std::atomic<bool> is_stolen{false};
  std::atomic<bool> has_right_ended{false};
  const auto left = [&] {
    spin_until_set(is_stolen);
    end_thread();
  };
  const auto right = [&] {
    is_stolen = true;
    wait_for_count(pool, &executor_stats::blocked_threads, 1);
    has_right_ended = true;
  };
  expect_broken(submit(pool, [&] { join(left, right); }));
  EXPECT_TRUE(has_right_ended);
}

TEST_P(ending_a_thread, in_every_piece_of_a_join_group_or_algorithm_fails_the_whole) {
  const lost_exceptions of_pieces_whose_joiner_has_ended;
  const auto group_of = [&](int children) {
    task_group group;
    for (int child = 0; child < children; ++child) {
      group.fork([&] { end_thread(); });
    }
    group.join();
  };
  for (int round = 0; round < 20; ++round) {
    expect_broken(submit(pool, [&] { join(end_thread, end_thread); }));
    expect_broken(submit(pool, [&] { parallel_invoke(end_thread, end_thread, end_thread); }));
    expect_broken(submit(pool, [&] { parallel_for(0, 1000, [&](int) { end_thread(); }); }));
    expect_broken(submit(pool, group_of, 3));
    expect_broken(submit(pool, group_of, 100));
  }
}

TEST_P(ending_a_thread, in_a_polled_handler_leaves_the_poller_to_another) {
  boost::asio::io_context events;
  const asio_poller poller(pool, events);
  std::latch handled(3);
  for (int handler = 0; handler < 3; ++handler) {
    boost::asio::post(events, [&] {
      handled.count_down();
      end_thread();
    });
  }
  handled.wait();
}

TEST_P(ending_a_thread, in_a_ported_task_fails_it) {
  compat::ForkJoinPool ported(2);
  const auto fork_and_join = [&] { compat::ForkJoinTask<>::adapt(end_thread)->fork()->join(); };
  EXPECT_THROW(ported.submit(end_thread)->join(), std::future_error);
  EXPECT_THROW(ported.submit(fork_and_join)->join(), std::future_error);
  EXPECT_EQ(ported.submit([] { return 7; })->join(), 7);
}

}  // namespace
}  // namespace tine::test
