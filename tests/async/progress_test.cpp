// When a pool adds threads for code that announces nothing, when it does not, and how it shrinks.

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <future>
#include <latch>
#include <mutex>
#include <thread>
#include <vector>

#include <pthread.h>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "async/byte_pipe.hpp"
#include "faults/faults.hpp"
#include "support/capture.hpp"
#include "support/process.hpp"
#include "support/sanitizers.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using action = std::function<void()>;

std::vector<std::future<void>> start_calls(int count, const action& body,
                                           executor* target = nullptr) {
  std::vector<std::future<void>> futures;
  futures.reserve(static_cast<std::size_t>(count));
  for (int call = 0; call < count; ++call) {
    futures.push_back(target != nullptr ? tine::async(*target, body) : tine::async(body));
  }
  return futures;
}

/// Returns how often the barrier opened, once `count` calls have met at it.
int meet_at_barrier(int count, executor* target = nullptr) {
  std::atomic<int> openings{0};
  pthread_barrier_t
      barrier;  // The std::barrier of libc++ polls, and thousands would fill the CPUs.
  pthread_barrier_init(&barrier, nullptr, static_cast<unsigned>(count));
  const action meet = [&] { openings += pthread_barrier_wait(&barrier) != 0 ? 1 : 0; };
  start_calls(count, meet, target);
  pthread_barrier_destroy(&barrier);
  return openings;
}

class progress : public testing::TestWithParam<int> {
 protected:
  static executor_options options() {
    executor_options quick_to_shrink = with_threads(GetParam());
    quick_to_shrink.keep_alive = 20ms;
    return quick_to_shrink;
  }

  void post_many(int count, const action& body) {
    for (int task = 0; task < count; ++task) {
      post(pool, body);
    }
  }

  // These are posted tasks: a call would get its thread even if nothing noticed the blocking.
  void expect_rescue(const action& block, const action& release) {
    std::latch started(crowd);
    post_many(crowd, [&] {
      started.count_down();
      block();
    });
    started.wait();
    release();
    pool.wait_idle();
    EXPECT_GT(pool.stats().rescues, 0U);
    EXPECT_GE(pool.stats().peak_threads, crowd);
  }

  void expect_a_call_to_stop_spinning_workers(int backlog) {
    std::atomic<bool> stop{false};
    post_many(workers + backlog, [&] { spin_until_set(stop); });
    wait_for_count(pool, &executor_stats::running, workers);
    tine::async(pool, action{[&] { stop = true; }}).get();
    pool.wait_idle();
    EXPECT_GT(pool.stats().peak_threads, workers);
  }

  const int workers = GetParam();
  const int crowd = 4 * workers + 1;
  work_stealing_pool pool{options()};
};

INSTANTIATE_TEST_SUITE_P(workers, progress, testing::Values(1, 2, 8),
                         testing::PrintToStringParamName());

TEST_P(progress, sleeps_are_compensated) {
  std::atomic<bool> released{false};
  expect_rescue(
      [&] {
        while (!released) {
          std::this_thread::sleep_for(20ms);
        }
      },
      [&] { released = true; });
}

TEST_P(progress, lock_waits_are_compensated) {
  std::mutex mutex;
  std::unique_lock held(mutex);
  expect_rescue([&] { const std::lock_guard lock(mutex); }, [&] { held.unlock(); });
}

TEST_P(progress, reads_are_compensated) {
  const byte_pipe pipe;
  expect_rescue([&] { pipe.write(pipe.read()); }, [&] { pipe.write('x'); });
}

TEST_P(progress, timed_waits_on_a_std_future_are_compensated) {
  std::latch release(1);
  const std::shared_future<void> awaited = tine::async(io, action{[&] { release.wait(); }});
  expect_rescue([&] { EXPECT_EQ(awaited.wait_for(1h), std::future_status::ready); },
                [&] { release.count_down(); });
}

TEST_P(progress, a_call_gets_a_thread_while_every_worker_spins) {
  expect_a_call_to_stop_spinning_workers(0);
}

TEST_P(progress, a_call_gets_a_thread_from_behind_tasks_that_would_spin_too) {
  expect_a_call_to_stop_spinning_workers(10);
}

TEST_P(progress, a_call_made_by_a_spinning_worker_gets_a_thread) {
  std::atomic<int> started{0};
  std::atomic<int> answered{0};
  post_many(workers, [&] {
    ++started;
    spin_until([&] { return started == workers; });
    const std::future<void> call = tine::async(pool, action{[&] { ++answered; }});
    spin_until([&] { return answered == workers; });
  });
  pool.wait_idle();
  EXPECT_GT(pool.stats().peak_threads, workers);
}

TEST_P(progress, tasks_that_compute_do_not_grow_the_pool) {
  post_many(3 * workers, [] {
    const auto end = std::chrono::steady_clock::now() + 30ms;  // Longer than a call would wait.
    spin_until([&] { return std::chrono::steady_clock::now() >= end; });
  });
  pool.wait_idle();
  EXPECT_LE(pool.stats().peak_threads, workers);
}

TEST_P(progress, threads_go_back_down_and_can_go_up_again) {
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(meet_at_barrier(crowd, &pool), 1);
    wait_until([&] { return pool.stats().threads <= workers; });
  }
  EXPECT_GE(pool.stats().started_threads, static_cast<unsigned>(2 * crowd - workers));
}

TEST_P(progress, calls_get_threads_without_proc) {
  in_fresh_process([this] {
    move_proc_below("/dev/null");
    expect_a_call_to_stop_spinning_workers(0);
    EXPECT_EQ(meet_at_barrier(crowd, &pool), 1);
    EXPECT_GT(moved_proc_lookups(), 0);
  });
}

TEST_P(progress, calls_queue_at_a_cap_that_the_user_set_and_the_stall_is_reported) {
  const captured_log log;
  executor_options capped = options();
  capped.max_threads = workers + 1;
  work_stealing_pool small{capped};
  std::latch release(1);
  const action block = [&] { release.wait(); };
  const auto calls = start_calls(crowd, block, &small);
  wait_for_count(small, &executor_stats::running, workers + 1);
  wait_until([&] { return small.stats().uncompensated > 0 && log.contains("max_threads"); });
  EXPECT_EQ(small.stats().queued, static_cast<unsigned>(crowd - workers - 1));
  release.count_down();
  small.wait_idle();
  EXPECT_EQ(small.stats().peak_threads, workers + 1);
}

TEST_P(progress, counts_stay_exact_as_spares_come_and_go) {
  executor_options fleeting = with_threads(workers);
  fleeting.keep_alive = 1us;
  work_stealing_pool churned{fleeting};
  const int cycles = sized(200, 100'000);
  const int tasks = workers + 2;
  for (int cycle = 0; cycle < cycles; ++cycle) {
    std::latch met(tasks);
    const action meet = [&] { managed_block([&] { met.arrive_and_wait(); }); };
    start_calls(tasks, meet, &churned);
    wait_until([&] { return churned.stats().threads <= workers; });
  }
  churned.wait_idle();
  wait_until([&] { return churned.stats().idle_threads == churned.stats().threads; });
  const executor_stats stats = churned.stats();
  EXPECT_GE(stats.started_threads, 2 * cycles);
  EXPECT_EQ(stats.completed, static_cast<unsigned>(cycles * tasks));
  EXPECT_EQ(stats.queued + stats.running, 0U);
  EXPECT_EQ(stats.blocked_threads, 0);
}

TEST(untagged_calls, ignore_queue_capacity) {
  in_fresh_process({{"TINE_COMPUTE_THREADS", "1"}, {"TINE_COMPUTE_QUEUE_CAPACITY", "1"}},
                   [] { EXPECT_EQ(meet_at_barrier(50), 1); });
}

TEST(untagged_calls, are_bound_by_a_max_threads_that_the_user_set) {
  const auto body = [] {
    executor& pool = registry().get(compute);
    std::latch release(1);
    const auto calls = start_calls(10, [&] { release.wait(); });
    wait_until([&] { return pool.stats().uncompensated > 0; });
    release.count_down();
    pool.wait_idle();
    EXPECT_EQ(pool.stats().peak_threads, 3);
  };
  in_fresh_process({{"TINE_COMPUTE_MAX_THREADS", "3"}}, body, "max_threads");
}

// A sanitizer's state for each thread would take gigabytes at the full count.
int thousands_unless_sanitized(int count) {
  return has_thread_sanitizer() || has_address_sanitizer() ? count / 20 : count;
}

TEST(untagged_calls, meet_in_their_thousands_at_one_barrier_and_then_the_threads_end) {
  in_fresh_process({{"TINE_COMPUTE_THREADS", "2"}, {"TINE_COMPUTE_KEEP_ALIVE", "50ms"}}, [] {
    const int count = thousands_unless_sanitized(5000);
    EXPECT_EQ(meet_at_barrier(count), 1);
    EXPECT_GE(registry().get(compute).stats().peak_threads, count);
    wait_until([] { return process_threads() <= 5; });  // Main, monitor, a sanitizer's, workers.
  });
}

int nest_with_large_frames(int depth) {
  std::array<volatile char, std::size_t{64} * 1024> frame;
  for (std::size_t byte = 0; byte < frame.size(); byte += 4096) {
    frame[byte] = 1;
  }
  return depth == 0 ? 0 : tine::async(nest_with_large_frames, depth - 1).get() + frame[0];
}

TEST(untagged_calls, nest_in_a_long_chain_of_large_frames_without_overflowing_a_stack) {
  in_fresh_process([] {
    const int depth = thousands_unless_sanitized(2000);
    EXPECT_EQ(nest_with_large_frames(depth), depth);
  });
}

}  // namespace
}  // namespace tine::test
