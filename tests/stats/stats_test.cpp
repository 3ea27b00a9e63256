// What stats() shows, and the stall warning. Times are only ever given lower bounds that a loaded
// machine cannot break, or compared with the test's own clock.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <latch>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <type_traits>
#include <vector>

#include <sys/resource.h>
#include <unistd.h>

#include <gtest/gtest.h>

#include <tine/tine.hpp>

#include "support/capture.hpp"
#include "support/hidden_forks.hpp"
#include "support/process.hpp"
#include "support/sanitizers.hpp"
#include "support/waiting.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

static_assert(sizeof(detail::task) <= 32);

/// Which worker takes a task is not promised, so tests find theirs by what it shows.
template <class Field>
worker_stats worker_with(const executor& target, Field worker_stats::*field,
                         const std::type_identity_t<Field>& wanted) {
  const std::vector<worker_stats> workers = target.stats().workers;
  const auto found = std::ranges::find(workers, wanted, field);
  return found != workers.end() ? *found : worker_stats{.number = -1, .label = "no such worker"};
}

worker_stats only_worker(const executor& target) {
  const std::vector<worker_stats> workers = target.stats().workers;
  EXPECT_EQ(workers.size(), 1U);
  return workers.at(0);
}

void await_state(const executor& target, worker_state wanted) {
  wait_until([&] { return only_worker(target).state == wanted; });
}

void await_a_task_older_than(const executor& target, std::chrono::nanoseconds age) {
  wait_until([&] {
    return std::ranges::any_of(target.stats().workers,
                               [&](const worker_stats& each) { return each.running_for > age; });
  });
}

TEST(worker_times, follow_a_worker_through_its_states_and_add_up_to_its_life) {
  work_stealing_pool pool(with_exactly(1));
  const auto began = steady_clock::now();
  std::atomic<bool> may_block{false};
  std::latch may_end(1);
  post(pool, [&] {
    spin_until_set(may_block);
    managed_block([&] { may_end.wait(); });
  });
  wait_until([&] { return pool.stats().time.busy >= 20ms; });
  EXPECT_EQ(only_worker(pool).state, worker_state::busy);
  EXPECT_EQ(pool.stats().time.blocked, 0ms);
  may_block = true;
  await_state(pool, worker_state::blocked);
  wait_until([&] { return pool.stats().time.blocked >= 50ms; });
  may_end.count_down();
  await_state(pool, worker_state::parked);
  wait_until([&] { return pool.stats().time.parked >= 20ms; });

  const thread_times time = pool.stats().time;
  const auto coarse_tick = 10ms;
  EXPECT_LE(time.busy + time.searching + time.parked + time.blocked,
            steady_clock::now() - began + 2 * coarse_tick);
  EXPECT_EQ(only_worker(pool).running_for, 0ms);
  EXPECT_EQ(only_worker(pool).completed, 1U);
}

TEST(worker_times, show_unannounced_sleep_and_its_rescue) {
  work_stealing_pool pool(with_threads(1));
  const occupation asleep(pool, 1);
  std::atomic<bool> may_end{false};
  post(pool, [&] { spin_until_set(may_end); });
  wait_for_count(pool, &executor_stats::running, 2);
  wait_until([&] { return pool.stats().time.asleep >= 30ms; });
  const executor_stats stats = pool.stats();
  EXPECT_EQ(std::ranges::count(stats.workers, worker_state::rescued, &worker_stats::state), 1);
  EXPECT_EQ(stats.rescued_threads, 1);
  EXPECT_EQ(stats.compensating_threads, 1);
  may_end = true;
  wait_for_count(pool, &executor_stats::completed, 1);
}

TEST(worker_times, count_an_outside_threads_join_apart) {
  const executor& pool = registry().get(compute);
  const auto before = pool.stats().guest_time;
  join([&] { wait_until([&] { return pool.stats().guest_time >= before + 20ms; }); }, nothing);
  const auto after = pool.stats().guest_time;
  std::this_thread::sleep_for(20ms);
  EXPECT_EQ(pool.stats().guest_time, after);
}

TEST(worker_queues, show_their_depth_and_then_the_steals) {
  work_stealing_pool pool(with_exactly(2));
  occupation thief(pool, 1);
  await_a_task_older_than(pool, 0ns);
  const worker_stats before =
      std::ranges::max(pool.stats().workers, {}, &worker_stats::running_for);
  submit(pool, [&] {
    const task_label label("victim");
    std::latch stolen(4);
    const auto count = [&] { stolen.count_down(); };
    for (int task = 0; task < 3; ++task) {
      post(pool, count);
    }
    join(
        [&] {
          const worker_stats self = worker_with(pool, &worker_stats::label, "victim");
          EXPECT_EQ(self.queued, 3U);
          EXPECT_EQ(self.submitted, 3U);
          EXPECT_EQ(self.queued_forks, 1U);
          EXPECT_EQ(pool.stats().queued_forks, 1U);
          thief.release();
          stolen.wait();
        },
        count);
    pool.shutdown();
  }).get();
  pool.wait_idle();
  const worker_stats after = worker_with(pool, &worker_stats::number, before.number);
  EXPECT_EQ(after.steals - before.steals, 4U);
  EXPECT_GE(after.steal_attempts - before.steal_attempts, 4U);
  EXPECT_GE(pool.stats().steals, after.steals);
}

void join_to_depth(int depth) {
  if (depth > 0) {
    join([=] { join_to_depth(depth - 1); }, [=] { join_to_depth(depth - 1); });
  }
}

void fork_children(task_group& group, int count) {
  while (count-- > 0) {
    group.fork(nothing);
  }
  group.join();
}

/// 63 joins and 150 children of every kind, which is too few for any to be hidden.
void make_213_forks() {
  join_to_depth(6);
  task_group local;
  fork_children(local, 100);
  fork_children(*std::make_unique<task_group>(), 50);
}

TEST(forks, are_each_counted_once_by_the_worker_that_made_them) {
  work_stealing_pool pool(with_exactly(1));
  submit(pool, make_213_forks).get();
  EXPECT_EQ(only_worker(pool).forks, 213U);
  EXPECT_EQ(pool.stats().forks, 213U);
  EXPECT_EQ(pool.stats().submitted, 1U);
}

TEST(forks, go_on_rising_while_they_are_hidden) {
  work_stealing_pool pool(with_exactly(1));
  submit(pool, [&] {
    const bool is_hiding = fork_until_hiding();
    const std::uint64_t before = pool.stats().forks;
    while (pool.stats().forks == before) {
      join(nothing, nothing);
    }
    EXPECT_EQ(detail::this_fork_context->mode.load() == detail::fork_mode::hiding, is_hiding);
  }).get();
}

TEST(forks, of_an_outside_thread_count_for_compute) {
  const executor& pool = registry().get(compute);
  const std::uint64_t before = pool.stats().forks;
  make_213_forks();
  EXPECT_EQ(pool.stats().forks - before, 213U);
}

/// Offers tasks that cannot start, until `totals` shows a spell. The gap between them is too long
/// for a batch.
overload_totals offer_until_overloaded(const executor& stuck, auto& target,
                                       overload_totals executor_stats::*totals) {
  wait_until([&] {
    try {
      post(target, nothing);
    } catch (const rejected_execution&) {  // The totals count it.
    }
    return (stuck.stats().*totals).time > 0ns;
  });
  return stuck.stats().*totals;
}

TEST(overload, is_counted_while_a_backlog_grows) {
  fifo_executor fifo(with_exactly(1));
  const occupation stuck(fifo, 1);
  const overload_totals seen = offer_until_overloaded(fifo, fifo, &executor_stats::overload);
  EXPECT_GE(seen.time, 100ms);
  EXPECT_GT(seen.arrived, 0U);
  EXPECT_LT(seen.arrived, fifo.stats().queued);
  EXPECT_EQ(seen.started + seen.dropped, 0U);
}

TEST(overload, is_counted_while_a_full_queue_refuses) {
  executor_options options = with_exactly(1);
  options.queue_capacity = 1;
  work_stealing_pool pool(options);
  const occupation stuck(pool, 1);
  const overload_totals seen = offer_until_overloaded(pool, pool, &executor_stats::overload);
  EXPECT_GT(seen.dropped, 0U);
  EXPECT_EQ(seen.dropped, seen.arrived);
}

TEST(overload, of_a_task_queue_is_counted_apart) {
  fifo_executor fifo(with_exactly(1));
  const occupation stuck(fifo, 1);
  const task_queue queue(fifo, {.capacity = 1});
  const overload_totals seen =
      offer_until_overloaded(fifo, queue, &executor_stats::task_queue_overload);
  EXPECT_GT(seen.dropped, 0U);
  EXPECT_EQ(seen.dropped, seen.arrived);
  EXPECT_EQ(fifo.stats().overload.time, 0ns);
}

TEST(histograms, time_every_slow_task) {
  fifo_executor fifo(with_exactly(1));
  std::thread([&] {  // A new thread has not been sampling.
    occupation gate(fifo, 1);
    for (int task = 0; task < 10; ++task) {
      std::this_thread::sleep_for(100us);
      post(fifo, [] { std::this_thread::sleep_for(3ms); });
    }
    std::this_thread::sleep_for(5ms);
  })
      .join();
  fifo.wait_idle();
  const executor_stats stats = fifo.stats();
  EXPECT_EQ(stats.task_duration.count(), 11U);
  EXPECT_GE(stats.task_duration.quantile(0), 3ms);
  EXPECT_GE(stats.task_duration.sum, 35ms);
  EXPECT_EQ(stats.queue_delay.count(), 11U);
  EXPECT_GE(stats.queue_delay.quantile(0.2), 5ms);
}

TEST(histograms, scale_their_samples_of_tiny_tasks) {
  constexpr int tasks = 200'000;
  work_stealing_pool pool(with_threads(2));
  for (int task = 0; task < tasks; ++task) {
    post(pool, nothing);
  }
  pool.wait_idle();
  EXPECT_NEAR(static_cast<double>(pool.stats().task_duration.count()), tasks, tasks / 20.0);
  EXPECT_NEAR(static_cast<double>(pool.stats().queue_delay.count()), tasks, tasks / 20.0);
}

TEST(histograms, give_quantiles_as_bucket_bounds) {
  duration_histogram histogram;
  EXPECT_EQ(histogram.quantile(0.5), 0ns);
  histogram.counts[1] = 9;
  const duration_histogram earlier = histogram;
  histogram.counts.back() = 1;
  EXPECT_EQ(histogram.quantile(0.9), 128ns);
  EXPECT_EQ(histogram.quantile(7), std::chrono::nanoseconds::max());
  EXPECT_EQ((histogram -= earlier).count(), 1U);
}

TEST(labels, nest_are_cut_between_characters_and_end_with_their_task) {
  blocking_executor pool(with_exactly(1));
  const task_label outside("does nothing");
  std::optional<task_label> outliving;
  submit(pool, [&] {
    const task_label outer(std::string("outer \"<b>\""));
    {
      std::string too_long(62, 'x');
      const task_label inner(too_long.append("é"));
      EXPECT_EQ(only_worker(pool).label, std::string(62, 'x'));
    }
    EXPECT_EQ(only_worker(pool).label, "outer \"<b>\"");
  }).get();
  submit(pool, [&] { outliving.emplace("as across a co_await"); }).get();
  submit(pool, [&] {
    EXPECT_EQ(only_worker(pool).label, "");
    const task_label next("next");
    outliving.reset();
    EXPECT_EQ(only_worker(pool).label, "next");
  }).get();
}

TEST(snapshots, never_fall_or_tear_while_threads_come_and_go) {
  executor_options options = with_threads(8);
  options.min_threads = 0;
  options.keep_alive = 100us;
  work_stealing_pool pool(options);
  executor_stats last = pool.stats();
  for (std::size_t round = 0; round < 500; ++round) {
    post(pool, [round] {
      const task_label label(std::string(round % 60, static_cast<char>('A' + round % 60)));
      parallel_for(0, 8, [](int) { managed_block([] { std::this_thread::sleep_for(20us); }); });
    });
    const executor_stats now = pool.stats();
    for (const auto state : {&thread_times::busy, &thread_times::searching, &thread_times::parked,
                             &thread_times::blocked, &thread_times::asleep}) {
      ASSERT_GE(now.time.*state, last.time.*state);
    }
    for (const worker_stats& worker : now.workers) {
      const std::size_t size = worker.label.size();
      ASSERT_EQ(worker.label, std::string(size, static_cast<char>('A' + size)));
    }
    last = now;
  }
}

executor_options stalling_after(std::chrono::nanoseconds limit) {
  executor_options options = with_threads(2);
  options.name = "render";
  options.stall_after = limit;
  return options;
}

TEST(stalls, are_named_once_each_and_a_second_apart_while_other_work_goes_on) {
  const captured_log log;
  const auto began = steady_clock::now();
  work_stealing_pool pool(stalling_after(200ms));
  std::atomic<bool> may_end{false};
  std::atomic<pid_t> thread{0};
  post(pool, [&] {
    const task_label label("frame \"7\"");
    thread = gettid();
    spin_until_set(may_end);
  });
  wait_until([&] { return !log.lines().empty(); });
  const worker_stats stuck = worker_with(pool, &worker_stats::label, "frame \"7\"");
  EXPECT_GE(stuck.running_for, 200ms);
  EXPECT_TRUE(log.contains(R"(executor "render", worker )" + std::to_string(stuck.number) +
                           R"(: task "frame \"7\"" has been running for )"));
  EXPECT_TRUE(log.contains("thread " + std::to_string(thread) + " is computing;"));

  std::mutex mutex;
  std::unique_lock held(mutex);
  post(pool, [&] {
    const task_label label("younger");
    const std::lock_guard lock(mutex);
  });
  wait_until([&] { return log.lines().size() > 1; });
  EXPECT_GE(steady_clock::now() - began, 1200ms);
  // Were the first task still a candidate, this line would name it, as the older.
  EXPECT_PRED_FORMAT2(testing::IsSubstring, R"(task "younger")", log.lines().at(1));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "is waiting for a mutex; if", log.lines().at(1));
  held.unlock();
  may_end = true;
  pool.wait_idle();
}

TEST(stalls, are_found_after_tiny_tasks) {
  const captured_log log;
  fifo_executor fifo(stalling_after(100ms));
  for (int task = 0; task < 10'000; ++task) {
    post(fifo, nothing);
  }
  const occupation stuck(fifo, 2);
  wait_until([&] { return log.contains("a task with no label"); });
}

TEST(stalls, are_found_after_an_idle_spell_that_has_no_wake_ups) {
  in_fresh_process({{"TINE_COMPUTE_STALL_AFTER", " 50 MS"}}, [] {
    const captured_log log;
    submit(nothing).get();
    const auto sleeps_of = [](int who) {
      rusage usage{};
      getrusage(who, &usage);
      return usage.ru_nvcsw;
    };
    // Longer than two of the monitor's looks, and ThreadSanitizer's own thread wakes as often.
    const auto wake_ups_in_a_while = [&] {
      const long before = sleeps_of(RUSAGE_SELF) - sleeps_of(RUSAGE_THREAD);
      std::this_thread::sleep_for(250ms);
      return sleeps_of(RUSAGE_SELF) - sleeps_of(RUSAGE_THREAD) - before;
    };
    wait_until([&] { return wake_ups_in_a_while() == 0 || has_thread_sanitizer(); });
    const occupation stuck(registry().get(compute), 1);
    wait_until([&] { return log.contains("executor \"compute\", worker"); });
  });
}

TEST(stalls, can_be_turned_off_but_not_made_negative) {
  const captured_log log;
  work_stealing_pool pool(stalling_after(0s));
  const occupation stuck(pool, 1);
  await_a_task_older_than(pool, 250ms);
  EXPECT_EQ(log.lines(), strings{});
  EXPECT_THROW_WITH(work_stealing_pool{stalling_after(-1s)}, std::invalid_argument,
                    "stall_after is -1s, but must not be negative");
}

}  // namespace
}  // namespace tine::test
