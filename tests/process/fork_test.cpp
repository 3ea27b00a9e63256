// What the child of a fork() finds.

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <future>
#include <latch>
#include <memory>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "support/process.hpp"
#include "support/sanitizers.hpp"
#include "support/toolchain.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using action = std::function<void()>;

class forked_child : public testing::Test {
 protected:
  void SetUp() override {
    // One cannot start threads in the child, and the allocator of the other can stay locked there.
    if (has_thread_sanitizer() || has_address_sanitizer()) {
      GTEST_SKIP() << "the sanitizer does not survive a multi-threaded fork";
    }
  }

  /// Runs `body` in a child, which must pass its assertions and exit normally.
  static void in_child(const action& body) {
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      arm_watchdog(80s);
      // GoogleTest prints nothing here, but with this flag a failure throws its message.
      GTEST_FLAG_SET(throw_on_failure, true);
      [&]() noexcept { body(); }();
      std::exit(EXIT_SUCCESS);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
  }

  static void expect_working_executors() {
    for (const tag& where : registry().tags()) {
      EXPECT_EQ(submit(where, current_executor).get(), &registry().get(where));
    }
    EXPECT_EQ(tine::async(current_executor).get(), &registry().get(compute));
    EXPECT_EQ(join(getpid, getpid), std::pair(getpid(), getpid()));
  }
};

TEST_F(forked_child, has_timers_of_its_own_and_none_of_its_parents) {
  in_fresh_process([] {
    std::atomic<int> ticks{0};
    fifo_executor inherited;
    const timer ticking = post_every(inherited, 10us, [&] { ++ticks; });
    future<void> pending = submit_after(compute, 1h, [] {});
    future<void> ended = submit(inherited, [] {});
    ended.wait();
    in_child([&] {
      const int ticks_at_fork = ticks;
      EXPECT_FALSE(pending.cancel() || ticking.cancel());
      EXPECT_THROW(pending.then([] {}), std::future_error);
      EXPECT_THROW(pending.get(), std::future_error);
      EXPECT_THROW(ended.then([] {}).get(), rejected_execution);
      EXPECT_EQ(submit_after(inherited, 0s, getpid).get(), getpid());
      EXPECT_EQ(submit_after(compute, 2ms, getpid).get(), getpid());
      EXPECT_EQ(ticks, ticks_at_fork);
    });
    EXPECT_TRUE(pending.cancel() && ticking.cancel());
  });
}

TEST_F(forked_child, has_new_executors_with_the_same_options) {
  in_fresh_process([] {
    const tag disk{"disk"};
    registry().configure(compute, with_threads(5));
    registry().add(disk, std::make_shared<fifo_executor>(with_threads(3)));
    expect_working_executors();
    in_child([&] {
      EXPECT_EQ(registry().get(compute).stats().submitted, 0U);
      EXPECT_EQ(registry().get(compute).stats().parallelism, 5);
      EXPECT_EQ(registry().get(disk).stats().parallelism, 3);
      expect_working_executors();
      in_child(expect_working_executors);
    });
    expect_working_executors();
  });
}

TEST_F(forked_child, uses_older_executors_and_can_destroy_them) {
  in_fresh_process([] {
    executor& registered = registry().get(compute);
    std::optional<work_stealing_pool> owned{std::in_place, with_threads(1)};
    std::optional<fifo_executor> unused_in_child{std::in_place};
    const occupation busy(*owned, 1);
    const occupation also_busy(*unused_in_child, 1);
    expect_working_executors();
    const action use_and_destroy = [&] {
      EXPECT_EQ(submit(registered, current_executor).get(), &registry().get(compute));
      EXPECT_EQ(submit(*owned, current_executor).get(), &*owned);
      std::atomic<int> runs{0};
      post(*owned, [&] { ++runs; });
      owned.reset();
      EXPECT_EQ(runs, 1);
      unused_in_child.reset();
    };
    in_child([&] {
      in_child(use_and_destroy);  // Its parent has not used them.
      submit(*owned, [] {}).get();
      in_child(use_and_destroy);
      use_and_destroy();
    });
  });
}

TEST_F(forked_child, finds_an_executor_shut_down_if_it_was) {
  in_fresh_process([] {
    fifo_executor closed;
    closed.shutdown();
    in_child([&] {
      EXPECT_THROW(post(closed, [] {}), rejected_execution);
      EXPECT_TRUE(closed.await_termination(1h));
    });
  });
}

TEST_F(forked_child, has_one_scheduler_for_threads_that_race_to_an_older_executor) {
  in_fresh_process([] {
    constexpr int racers = 8;
    fifo_executor inherited(with_threads(1));
    in_child([&] {
      std::latch start(racers);
      std::vector<std::jthread> threads(racers);
      for (std::jthread& racer : threads) {
        racer = std::jthread([&] {
          start.arrive_and_wait();
          submit(inherited, [] {}).get();
        });
      }
      threads.clear();
      EXPECT_EQ(inherited.stats().submitted, racers);
    });
  });
}

TEST_F(forked_child, never_runs_or_awaits_the_parents_tasks) {
  in_fresh_process({{"TINE_COMPUTE_MAX_THREADS", "1"}, {"TINE_EXIT_TIMEOUT", "1h"}}, [] {
    std::atomic<int> runs{0};
    const action count = [&] { ++runs; };
    std::future<void> finished = tine::async(action{[] {}});
    finished.wait();
    occupation busy(registry().get(compute), 1);
    future<void> task = submit(count);
    std::future<void> call = tine::async(count);
    std::future<void> dropped = tine::async(count);
    in_child([&] {
      finished.get();
      EXPECT_THROW(task.get(), std::future_error);
      if (has_libstdcxx) {
        EXPECT_THROW(call.get(), std::future_error);
      }
      dropped = {};
      expect_working_executors();
      registry().get(compute).wait_idle();
      EXPECT_EQ(runs, 0);
    });
    busy.release();
    registry().get(compute).wait_idle();
    EXPECT_EQ(runs, 3);
  });
}

TEST_F(forked_child, of_a_task_is_no_worker_and_can_use_the_executors) {
  in_fresh_process([] {
    const action body = [] {
      EXPECT_EQ(current_executor(), nullptr);
      expect_working_executors();
    };
    tine::async(in_child, body).get();
  });
}

TEST_F(forked_child, inherits_no_lock_from_busy_executors) {
  in_fresh_process([] {
    const std::jthread traffic([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        expect_working_executors();
        static_cast<void>(registry().stats());
      }
    });
    wait_until([] { return registry().get(io).stats().completed > 1; });
    for (int child = 0; child < 50; ++child) {
      in_child(expect_working_executors);
    }
  });
}

}  // namespace
}  // namespace tine::test
