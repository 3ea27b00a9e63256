// dump_tasks(), and the labels that it shows.

#include <algorithm>
#include <atomic>
#include <latch>
#include <regex>
#include <string>
#include <thread>
#include <vector>

#include "services/coroutines.hpp"
#include "support/process.hpp"

namespace tine::test {
namespace {

#define EXPECT_HAS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)
#define EXPECT_LACKS(text, part) EXPECT_PRED_FORMAT2(testing::IsNotSubstring, part, text)

executor_options named(const char* name, int threads = 1) {
  executor_options options = with_exactly(threads);
  options.name = name;
  return options;
}

std::string line_of(int number, const char* function) {
  return __FILE__ ":" + std::to_string(number) + ", in " + function + "\n";
}

/// The first dump that has `part`.
std::string dump_with(const std::string& part) {
  std::string dump;
  wait_until([&] { return (dump = dump_tasks()).find(part) != std::string::npos; });
  return dump;
}

constexpr int fetch_line = __LINE__ + 1;
task<> fetch(future<void> row) { co_await row; }

constexpr int serve_line = __LINE__ + 3;
task<> serve(std::string name, future<void> row) {
  const task_label label(name);
  co_await fetch(std::move(row));
}

TEST(dump, shows_a_coroutines_label_age_line_and_chain) {
  simulation world;
  EXPECT_EQ(dump_tasks(), "No task is running, queued or waiting.\n");
  future<void> served = spawn(latency, serve("GET \"/\"\n", sleep_for(1h)));
  world.advance(90s);
  EXPECT_EQ(dump_tasks(),
            "Tasks: 0 running, 0 queued and 1 waiting.\n"
            "1 coroutine on \"latency\", waiting for a timer, age 90s\n"
            "    labelled \"GET \\\"/\\\"\\n\"\n"
            "    at " +
                line_of(fetch_line, "fetch") + "    awaited at " + line_of(serve_line, "serve") +
                "1 timer is pending on \"compute\"\n");
  served.get();
  EXPECT_EQ(dump_tasks(), "No task is running, queued or waiting.\n");
}

TEST(dump, shows_running_queued_and_blocked_work) {
  std::latch release(1);
  promise<void> awaited;
  fifo_executor lane(named("lane", 2));
  task_queue queue(lane, limited_to(1));
  promise<void> row;
  spawn(lane, serve("woken", row.get_future()));
  lane.wait_idle();
  post(lane, [&] {
    const task_label label("busy");
    release.wait();
  });
  post(lane, [&] {
    const task_label label("patient");
    awaited.get_future().get();
  });
  dump_with("patient");
  row.set_value();
  const future<void> last = submit(lane, nothing);
  post(queue, nothing);
  post(queue, nothing);
  const std::jthread waiter([&] { last.wait(); });
  dump_with("busy");
  dump_with("1 task on \"lane\", waiting for a future");
  const std::string dump =
      std::regex_replace(dump_with("1 thread, waiting for a task"), std::regex(", age [^\n]*"), "");
  EXPECT_HAS(dump, "Tasks: 1 running, 4 queued and 2 waiting.\n");
  EXPECT_HAS(dump, "1 task on \"lane\", running\n    labelled \"busy\"\n");
  EXPECT_HAS(dump, "1 task on \"lane\", waiting for a future\n    labelled \"patient\"\n");
  EXPECT_HAS(dump, "1 coroutine on \"lane\", queued\n    labelled \"woken\"\n    at ");
  EXPECT_HAS(dump, "1 task on \"lane\", queued\n");
  EXPECT_HAS(dump, "2 tasks on \"lane\", queued in a task_queue\n");
  release.count_down();
  awaited.set_value();
}

task<> descend(int levels, future<void> bottom) {
  task<> deeper = levels == 0 ? fetch(std::move(bottom)) : descend(levels - 1, std::move(bottom));
  co_await deeper;
}

TEST(dump, groups_similar_work_whatever_its_labels_and_depths) {
  fifo_executor lane(named("lane"));
  promise<void> source;
  const shared_future<void> shared = source.get_future().share();
  const int count = sized(20'000, 1'000'000);
  for (int index = 0; index < count; ++index) {
    spawn(lane, serve("request " + std::to_string(index), shared.to_future()));
  }
  for (int levels = 0; levels < 100; ++levels) {
    spawn(lane, descend(levels, shared.to_future()));
  }
  lane.wait_idle();
  const std::string dump = dump_tasks();
  EXPECT_HAS(dump, std::to_string(count) + " coroutines on \"lane\", waiting for a shared_future");
  EXPECT_HAS(dump,
             "\"request 0\", \"request 1\", \"request 10\", and " + std::to_string(count - 3));
  EXPECT_HAS(dump, "100 coroutines on");
  EXPECT_HAS(dump, "in a chain of up to 101 coroutines");
  EXPECT_EQ(std::ranges::count(dump, '\n'), 9) << dump;
  source.set_value();
}

task<> await_later(const char* name, future<future<void>> given) {
  const task_label label(name);
  future<void> awaited = co_await given;
  co_await awaited;
}

TEST(dump, names_a_cycle_of_futures_and_nothing_else) {
  using wrapper = future<void> (*)(future<void>);
  for (const wrapper wrap : std::initializer_list<wrapper>{
           [](future<void> inner) { return inner; },
           [](future<void> inner) { return inner.then(nothing); },
           [](future<void> inner) { return when_all(std::move(inner), make_ready_future()); },
           [](future<void> inner) { return with_timeout(1h, std::move(inner)); },
           [](future<void> inner) { return inner.share().to_future(); }}) {
    const lost_exceptions timeouts;
    simulation world;
    promise<future<void>> to_first;
    promise<future<void>> to_second;
    future<void> first = spawn(await_later("first", to_first.get_future()));
    future<void> second = spawn(await_later("second", to_second.get_future()));
    spawn(serve("bystander", sleep_for(1h)));
    to_first.set_value(wrap(std::move(second)));
    world.run_until_idle();
    EXPECT_LACKS(dump_tasks(), "cycle");
    to_second.set_value(with_timeout(1h, std::move(first)));
    world.run_until_idle();
    const std::string dump = dump_tasks();
    const std::string cycle = dump.substr(0, dump.find("All tasks:"));
    EXPECT_HAS(cycle, "A cycle of 2 waits");
    EXPECT_HAS(cycle, "labelled \"first\"\n");
    EXPECT_HAS(cycle, "labelled \"second\"\n");
    EXPECT_LACKS(cycle, "bystander");
    world.advance(2h);
  }
}

task<> lock_both(async_mutex& one, async_mutex& other) {
  const permit first = co_await one.lock();
  co_await sleep_for(1s);
  const permit second = co_await other.lock();
}

TEST(dump, names_a_cycle_of_locks) {
  simulation world;
  async_mutex left;
  async_mutex right;
  scope lockers;
  lockers.spawn(compute, lock_both(left, right));
  lockers.spawn(compute, lock_both(left, right));
  world.advance(1500ms);
  EXPECT_LACKS(dump_tasks(), "cycle");
  world.advance(1h);
  lockers.spawn(compute, lock_both(left, right));
  lockers.spawn(compute, lock_both(right, left));
  EXPECT_THROW_WITH(lockers.join().get(), simulation_stuck, "A cycle of 2 waits");
}

TEST(dump, names_a_cycle_of_locks_between_a_posted_task_and_a_sync_wait) {
  const lost_exceptions cancellations;
  async_mutex left;
  async_mutex right;
  const simulation world;
  post([&] {
    const permit first = left.lock().get();
    sleep_for(1h).get();
    const permit second = right.lock().get();
  });
  const auto later = [&]() -> task<> {
    co_await sleep_for(1s);
    co_await lock_both(right, left);
  };
  EXPECT_THROW_WITH(sync_wait(later()), simulation_stuck, "A cycle of 2 waits");
}

task<> hand_the_lock_on(async_mutex& mutex) {
  permit held = co_await mutex.lock();
  post_after(compute, 1h, [held = std::move(held)] {});
}

TEST(dump, names_no_cycle_for_a_lock_whose_taker_has_ended_or_for_a_race) {
  simulation world;
  async_mutex mutex;
  spawn(hand_the_lock_on(mutex)).get();
  const future<void> next = spawn(hand_the_lock_on(mutex));
  promise<future<void>> to_racer;
  future<void> racer = spawn(await_later("racer", to_racer.get_future()));
  to_racer.set_value(when_any_succeeds(std::move(racer), sleep_for(1s)));
  world.run_until_idle();
  EXPECT_LACKS(dump_tasks(), "cycle");
  world.advance(2h);
}

TEST(dump, names_a_cycle_of_blocked_tasks) {
  simulation world;
  future<void> first;
  future<void> second;
  first = submit(io, [&] { second.wait_for(1h); });
  second = submit(latency, [&] { first.wait_for(1h); });
  world.run_until_idle();
  EXPECT_HAS(dump_tasks(), "A cycle of 2 waits");
  world.advance(1h);
}

task<> hop_about(const std::atomic<bool>& is_over, executor& pool, async_mutex& mutex) {
  while (!is_over) {
    static_cast<void>(co_await mutex.lock());
    co_await serve("hopping", submit(pool, nothing));
    co_await resume_on(pool);
  }
}

TEST(dump, is_safe_beside_work_that_comes_and_goes) {
  std::atomic<bool> is_over{false};
  async_mutex mutex;
  work_stealing_pool pool(with_threads(4));
  std::vector<future<void>> hoppers(16);
  std::ranges::generate(hoppers, [&] { return spawn(pool, hop_about(is_over, pool, mutex)); });
  const auto dump_often = [] {
    for (int round = 0; round < sized(100, 20'000); ++round) {
      fifo_executor brief(with_threads(1));
      submit(brief, [] { EXPECT_LACKS(dump_tasks(), "cycle"); }).get();
    }
  };
  std::jthread other(dump_often);
  dump_often();
  other.join();
  is_over = true;
  when_all(std::move(hoppers)).get();
}

task<strings> labels_seen(executor& pool) {
  strings seen;
  const auto look = [&] {
    std::string all;
    for (const worker_stats& each : pool.stats().workers) {
      all += each.label;
    }
    seen.push_back(all);
  };
  {
    const task_label outer("outer");
    co_await resume_on(pool);
    look();
    {
      const task_label inner("inner");
      co_await submit_after(pool, 0s, look);
      look();
    }
    look();
    co_await resume_on(pool);
    look();
  }
  look();
  co_return seen;
}

TEST(labels, last_across_a_coroutines_suspensions_and_reach_no_other_task) {
  work_stealing_pool pool(with_exactly(1));
  const strings expected{"outer", "", "inner", "outer", "outer", ""};
  EXPECT_EQ(spawn(pool, labels_seen(pool)).get(), expected);
  EXPECT_EQ(sync_wait(labels_seen(pool)), expected);
}

TEST(dump, is_in_a_stall_warning) {
  const captured_log log;
  executor_options options = named("slow");
  options.stall_after = 1ms;
  fifo_executor lane(options);
  promise<void> row;
  spawn(lane, serve("behind the stall", row.get_future()));
  const occupation busy(lane, 1);
  wait_until([&] { return log.contains("behind the stall"); });
  EXPECT_TRUE(log.contains("raise stall_after\nTasks: "));
  row.set_value();
}

}  // namespace
}  // namespace tine::test
