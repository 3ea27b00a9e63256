// Bounded queues, thread caps, managed_block, and what the arrival-order executors add.

#include <atomic>
#include <chrono>
#include <ctime>
#include <latch>
#include <memory>
#include <set>
#include <thread>
#include <vector>

#include "executors/contract.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

const auto capacity = static_cast<std::size_t>(sized(5, 1000));

executor_options bounded(int threads, when_full policy) {
  executor_options options = with_exactly(threads);
  options.queue_capacity = capacity;
  options.when_full = policy;
  return options;
}

void fill(executor& target) {
  for (std::size_t task = 0; task < capacity; ++task) {
    post(target, nothing);
  }
}

// Occupies the threads one at a time, so that the queue never overflows on the way.
std::vector<std::unique_ptr<occupation>> occupy(executor& target, int threads) {
  std::vector<std::unique_ptr<occupation>> busy;
  busy.reserve(static_cast<std::size_t>(threads));
  for (int thread = 0; thread < threads; ++thread) {
    busy.push_back(std::make_unique<occupation>(target, 1));
  }
  return busy;
}

TEST_P(contract, a_full_queue_refuses_until_there_is_room) {
  const auto target = make(bounded(threads(), when_full::refuse));
  for (int round = 0; round < 3; ++round) {
    auto busy = occupy(*target, threads());
    fill(*target);
    EXPECT_THROW(post(*target, nothing), rejected_execution);
    EXPECT_THROW(submit(*target, nothing), rejected_execution);
    EXPECT_THROW(async(*target, nothing).get(), rejected_execution);
    EXPECT_EQ(target->stats().queued, capacity);
    busy.clear();
    target->wait_idle();
  }
  EXPECT_EQ(target->stats().refused, 9U);
}

TEST_P(contract, a_full_queue_can_run_the_task_in_its_caller) {
  const lost_exceptions lost;
  const auto target = make(bounded(threads(), when_full::run_in_caller));
  const auto busy = occupy(*target, threads());
  fill(*target);
  const auto this_id = [] { return std::this_thread::get_id(); };
  EXPECT_EQ(submit(*target, this_id).get(), this_id());
  EXPECT_EQ(async(*target, this_id).get(), this_id());
  post(*target, throw_error, "in the caller");
  EXPECT_EQ(lost.messages(), strings{"in the caller"});
  EXPECT_EQ(target->stats().queued, capacity);
  target->shutdown();
  EXPECT_THROW(post(*target, nothing), rejected_execution);
}

TEST_P(contract, blocked_producers_never_overfill_the_queue) {
  constexpr int tasks_each = 300;
  std::atomic<int> accepted{0};
  const auto target = make(bounded(threads(), when_full::block));
  auto busy = occupy(*target, threads());
  fill(*target);
  {
    const auto produce = [&] {
      for (int task = 0; task < tasks_each; ++task) {
        post(*target, nothing);
        ++accepted;
      }
    };
    const std::jthread first(produce);
    const std::jthread second(produce);
    std::this_thread::sleep_for(5ms);  // Time for a wrong acceptance to show.
    EXPECT_EQ(accepted, 0);
    EXPECT_EQ(target->stats().queued, capacity);
    busy.clear();
    spin_until([&] {
      EXPECT_LE(target->stats().queued, capacity);
      return accepted == 2 * tasks_each;
    });
  }
  target->wait_idle();
  EXPECT_EQ(target->stats().completed, threads() + static_cast<int>(capacity) + 2 * tasks_each);
}

TEST_P(contract, shutdown_refuses_a_blocked_producer) {
  const auto target = make(bounded(threads(), when_full::block));
  const auto busy = occupy(*target, threads());
  fill(*target);
  const std::jthread producer([&] { EXPECT_THROW(post(*target, nothing), rejected_execution); });
  std::this_thread::sleep_for(2ms);  // Either order is legal; this favours the harder one.
  target->shutdown();
}

TEST_P(contract, a_full_queue_refuses_its_own_threads_but_not_their_forks) {
  const auto target = make(bounded(threads(), when_full::block));
  const auto others = occupy(*target, threads() - 1);
  submit(*target, [&] {
    fill(*target);
    EXPECT_THROW(post(*target, nothing), rejected_execution);
    EXPECT_EQ(join([] { return 1; }, [] { return 2; }), std::pair(1, 2));
  }).get();
}

TEST_P(contract, managed_block_with_nothing_queued_starts_no_thread) {
  const auto target = make();
  const occupation others(*target, threads() - 1);
  submit(*target, [&] {
    const auto before = target->stats().started_threads;
    managed_block([] { std::this_thread::sleep_for(5ms); });
    EXPECT_EQ(target->stats().started_threads, before);
  }).get();
}

TEST_P(contract, managed_block_counts_once_however_it_nests_or_ends) {
  const auto target = make();
  const auto blocked = [&] { return target->stats().blocked_threads; };
  submit(*target, [&] {
    managed_block([&] {
      EXPECT_EQ(managed_block(blocked), 1);
      EXPECT_THROW(managed_block([] { throw_error("inner"); }), std::runtime_error);
      EXPECT_EQ(blocked(), 1);
    });
    EXPECT_THROW(managed_block([] { throw_error("outer"); }), std::runtime_error);
  }).get();
  target->wait_idle();
  EXPECT_EQ(blocked(), 0);
}

// Returns once `count` tasks have been inside managed_block at the same time.
void meet_in_managed_block(executor& target, int count) {
  std::latch everyone(count);
  for (int task = 0; task < count; ++task) {
    post(target, [&] { managed_block([&] { everyone.arrive_and_wait(); }); });
  }
  target.wait_idle();
}

TEST_P(contract, work_that_arrives_during_a_block_gets_full_parallelism) {
  std::latch release(1);
  std::atomic<int> computing{0};
  const auto target = make();
  for (int task = 0; task < threads(); ++task) {
    post(*target, [&] { managed_block([&] { release.wait(); }); });
  }
  wait_for_count(*target, &executor_stats::blocked_threads, threads());
  for (int task = 0; task < threads(); ++task) {
    post(*target, [&] {
      ++computing;
      spin_until([&] { return computing == threads(); });
    });
  }
  wait_for_count(*target, &executor_stats::completed, threads());
  EXPECT_GE(target->stats().peak_threads, 2 * threads());
  release.count_down();
}

TEST_P(contract, spares_are_reused) {
  executor_options options = with_threads(threads());
  options.keep_alive = 1h;
  const auto target = make(options);
  constexpr int burst = 20;
  for (int round = 0; round < 10; ++round) {
    meet_in_managed_block(*target, burst);
  }
  EXPECT_LE(target->stats().started_threads, 2 * burst);
}

TEST_P(contract, spares_retire_although_a_trickle_of_work_continues) {
  executor_options options = with_threads(threads());
  options.keep_alive = 30ms;
  const auto target = make(options);
  const int burst = sized(40, 200);
  for (int round = 0; round < 2; ++round) {
    meet_in_managed_block(*target, burst);
    wait_until([&] {
      submit(*target, nothing).get();
      return target->stats().threads <= threads() + 2;
    });
    wait_for_count(*target, &executor_stats::threads, threads());
  }
  EXPECT_GE(target->stats().peak_threads, burst);
}

// So the others stay idle for their whole keep-alive, and retire at its first end.
TEST_P(contract, a_trickle_of_work_keeps_to_one_thread) {
  executor_options options = with_threads(threads());
  options.keep_alive = 1h;
  const auto target = make(options);
  meet_in_managed_block(*target, 20);
  std::set<std::thread::id> runners;
  for (int task = 0; task < 50; ++task) {
    runners.insert(submit(*target, std::this_thread::get_id).get());
    target->wait_idle();
  }
  EXPECT_LE(runners.size(), 2U);  // The first to find a task may wake a second to search.
}

TEST_P(contract, compensation_stops_at_the_cap_and_says_so) {
  const lost_exceptions lost;
  const captured_log log;
  const int cap = threads() + 3;
  executor_options options = with_threads(threads());
  options.max_threads = cap;
  std::latch release(1);
  const auto target = make(options);
  const int tasks = sized(200, 5000);
  for (int task = 0; task < tasks; ++task) {
    post(*target, [&, task] {
      managed_block([&] {
        managed_block([&] { release.wait(); });
        if (task % 4 == 0) {
          throw_error("leaves the block");
        }
      });
    });
  }
  wait_for_count(*target, &executor_stats::blocked_threads, cap);
  wait_until([&] { return target->stats().uncompensated > 0; });
  wait_until([&] { return log.contains("max_threads"); });
  release.count_down();
  target->wait_idle();
  EXPECT_EQ(target->stats().peak_threads, cap);
  EXPECT_EQ(target->stats().completed, tasks);
  EXPECT_EQ(target->stats().blocked_threads, 0);
  EXPECT_EQ(lost.messages().size(), tasks / 4);
}

// Polls until the process has spent a whole window at under 1% of one core. Before that it may use
// 100 ms of CPU time, which a busy machine does not add to.
void wait_for_quiet() {
  const std::clock_t start = std::clock();
  wait_until([] {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(40ms);
    return std::clock() - before < CLOCKS_PER_SEC * 40 / 1000 / 100;
  });
  EXPECT_LT(std::clock() - start, CLOCKS_PER_SEC / 10);
}

TEST_P(contract, idle_and_waiting_threads_use_no_cpu) {
  const auto target = make();
  occupation(*target, threads()).release();
  wait_for_quiet();

  std::latch stolen(1);
  std::latch release(1);
  auto joiner = submit(*target, [&] {
    join([&] { stolen.wait(); },
         [&] {
           stolen.count_down();
           release.wait();
         });
  });
  stolen.wait();
  wait_for_quiet();
  EXPECT_FALSE(joiner.is_ready());
  release.count_down();
  joiner.get();
}

TEST_P(contract, one_free_thread_starts_outside_submissions_in_order) {
  std::vector<int> order;
  const auto target = make_fixed();
  const occupation others(*target, threads() - 1);
  occupation last(*target, 1);
  for (int task = 0; task < 1000; ++task) {
    post(*target, [&order, task] { order.push_back(task); });
  }
  auto final_task = submit(*target, nothing);
  last.release();
  final_task.get();
  EXPECT_EQ(order, first_integers(1000));
}

TEST(arrival_order, holds_for_tasks_that_a_task_submits) {
  for (const kind queueing : {kind::fifo, kind::blocking}) {
    std::vector<int> order;
    const auto target = make_executor(queueing, with_exactly(1));
    post(*target, [&] {
      for (int task = 0; task < 100; ++task) {
        post(*target, [&order, task] { order.push_back(task); });
      }
    });
    target->wait_idle();
    EXPECT_EQ(order, first_integers(100));
  }
}

TEST(arrival_order, a_waiter_leaves_its_task_to_another_thread_while_one_can_start) {
  for (const kind queueing : {kind::fifo, kind::blocking}) {
    const auto target = make_executor(queueing, with_threads(1));
    const auto this_id = [] { return std::this_thread::get_id(); };
    EXPECT_TRUE(submit(*target, [&] { return submit(*target, this_id).get() != this_id(); }).get());
  }
}

TEST(fifo_executor, runs_no_more_tasks_at_once_than_its_size) {
  peak_counter running;
  fifo_executor target(with_threads(2));
  meet_in_managed_block(target, 10);  // Leaves spares that must not all take part.
  for (int task = 0; task < 100; ++task) {
    post(target, [&] {
      running.enter();
      std::this_thread::sleep_for(100us);
      running.leave();
    });
  }
  target.wait_idle();
  EXPECT_LE(running.peak(), 2);
}

TEST(blocking_executor, grows_for_unannounced_blocking_and_shrinks_to_nothing) {
  executor_options options;
  options.keep_alive = 5ms;
  blocking_executor target(options);
  for (int round = 0; round < 3; ++round) {
    occupation(target, 50).release();
    wait_for_count(target, &executor_stats::threads, 0);
  }
  EXPECT_EQ(target.stats().completed, 150U);
}

TEST(options, only_a_blocking_executor_may_have_zero_threads) {
  EXPECT_THROW(work_stealing_pool{with_threads(0)}, std::invalid_argument);
  EXPECT_THROW(fifo_executor{with_threads(0)}, std::invalid_argument);
  EXPECT_NO_THROW(blocking_executor{with_threads(0)});
}

TEST(options, defaults_are_as_documented_and_move_to_fit) {
  EXPECT_EQ(work_stealing_pool().stats().name, "pool");
  EXPECT_EQ(fifo_executor().stats().name, "fifo");
  EXPECT_EQ(blocking_executor().stats().name, "blocking");
  EXPECT_EQ(work_stealing_pool().stats().max_threads, 4096);
  EXPECT_EQ(blocking_executor().stats().max_threads, 512);
  EXPECT_GE(fifo_executor().stats().parallelism, 2);
  EXPECT_GE(blocking_executor(with_threads(600)).stats().max_threads, 600);
  executor_options capped;
  capped.max_threads = 1;
  EXPECT_EQ(fifo_executor(capped).stats().parallelism, 1);
}

}  // namespace
}  // namespace tine::test
