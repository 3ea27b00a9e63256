// Which task starts next, and that none starves.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <latch>
#include <optional>
#include <thread>
#include <vector>

#include "stealing/pool.hpp"

namespace tine::test {
namespace {

TEST(lone_worker, runs_its_own_submissions_newest_first) {
  work_stealing_pool pool(with_exactly(1));
  std::vector<int> order;
  post(pool, [&] {
    for (int task = 0; task < 5; ++task) {
      post(pool, [&order, task] { order.push_back(task); });
    }
  });
  pool.wait_idle();
  EXPECT_EQ(order, (std::vector{4, 3, 2, 1, 0}));
}

TEST(thief, wakes_for_the_newest_fork_or_task_of_a_computing_worker) {
  for (const int workers : {2, 8}) {
    work_stealing_pool pool(with_exactly(workers));
    occupation(pool, workers).release();
    submit(pool, [&] {
      for (int round = 0; round < 60; ++round) {
        if (round % 4 == 0) {
          spin_until([&] { return pool.stats().idle_threads == workers - 1; });
        }
        std::atomic<bool> ran{false};
        const auto child = [&] { ran = true; };
        const auto compute_until_it_ran = [&] { spin_until_set(ran); };
        task_group group;
        if (round % 3 == 0) {
          join(compute_until_it_ran, child);
        } else if (round % 3 == 1) {
          group.fork(child);
        } else {
          post(pool, child);
        }
        compute_until_it_ran();
      }
    }).get();
    pool.wait_idle();
    EXPECT_GE(pool.stats().steals, 60U);
  }
}

TEST_P(stealing, one_burst_of_forks_wakes_every_worker) {
  work_stealing_pool pool(with_exactly(workers()));
  for (int round = 0; round < 20; ++round) {
    std::atomic<int> arrived{0};
    submit(pool, [&] {
      task_group group;
      for (int child = 0; child < workers(); ++child) {
        group.fork([&] {
          ++arrived;
          spin_until([&] { return arrived == workers(); });
        });
      }
    }).get();
  }
  EXPECT_EQ(pool.stats().threads, workers());
}

// Tasks that each queue a successor on their own worker and return, until `stop` is set.
class endless_chains {
 public:
  enum class link { posted, forked };

  endless_chains(executor& pool, int count, link made_by) : pool_(pool), made_by_(made_by) {
    for (int chain = 0; chain < count; ++chain) {
      post(pool, [this] { step(); });
    }
  }
  ~endless_chains() {
    stop_ = true;
    pool_.wait_idle();
  }

  /// How many links the calling worker has run.
  static int steps_here() { return steps; }

 private:
  void step() {
    ++steps;
    if (stop_) {
      return;
    }
    if (made_by_ == link::posted) {
      post(pool_, [this] { step(); });
    } else {
      group_.fork([this] { step(); });
    }
  }

  static inline thread_local int steps = 0;
  executor& pool_;
  link made_by_;
  std::atomic<bool> stop_{false};
  task_group group_;
};

TEST_P(stealing, endless_chains_do_not_starve_outside_submissions) {
  for (const auto link : {endless_chains::link::posted, endless_chains::link::forked}) {
    work_stealing_pool pool(with_exactly(workers()));
    const endless_chains chains(pool, workers(), link);
    for (int task = 0; task < 5; ++task) {
      EXPECT_EQ(submit(pool, current_executor).get(), &pool);
    }
  }
}

TEST_P(stealing, each_worker_takes_an_outside_submission_within_64_tasks) {
  const int most_in_inboxes = 32 * workers();
  const int checked = 20 * workers();
  std::atomic<int> started{0};
  std::latch has_chains(1);
  std::latch gate(1);
  work_stealing_pool pool(with_exactly(workers()));
  occupation others(pool, workers() - 1);
  std::optional<endless_chains> chains;
  post(pool, [&] {  // From outside, their first links would be submissions too.
    chains.emplace(pool, 4 * workers(), endless_chains::link::posted);
    has_chains.count_down();
    gate.wait();
  });
  has_chains.wait();
  for (int task = 0; task < checked + most_in_inboxes; ++task) {
    post(pool, [&] {
      thread_local int steps_before = 0;
      const int steps = endless_chains::steps_here();
      if (++started < checked) {  // So the queue has not run empty.
        EXPECT_LE(steps, steps_before + 64);
      }
      steps_before = steps;
    });
  }
  gate.count_down();
  others.release();
  wait_until([&] { return started >= checked; });
}

TEST_P(stealing, a_blocked_tasks_endless_children_do_not_starve_outside_submissions) {
  std::latch has_children(1);
  std::latch release(1);
  work_stealing_pool pool(with_threads(workers()));
  std::optional<endless_chains> children;
  post(pool, [&] {
    children.emplace(pool, 4 * workers(), endless_chains::link::posted);
    has_children.count_down();
    managed_block([&] { release.wait(); });
  });
  has_children.wait();
  wait_for_count(pool, &executor_stats::blocked_threads, 1);
  for (int task = 0; task < 5; ++task) {
    EXPECT_EQ(submit(pool, current_executor).get(), &pool);
  }
  release.count_down();
}

TEST(lone_worker, serves_outside_submissions_in_order_within_64_tasks_each) {
  for (const auto link : {endless_chains::link::posted, endless_chains::link::forked}) {
    work_stealing_pool pool(with_exactly(1));
    occupation gate(pool, 1);
    const endless_chains chains(pool, 1, link);
    std::vector<future<int>> started_after;
    started_after.reserve(30);
    for (int task = 0; task < 30; ++task) {
      started_after.push_back(submit(pool, endless_chains::steps_here));
    }
    gate.release();
    int previous = 0;
    for (future<int>& start : started_after) {
      const int steps = start.get();
      EXPECT_GE(steps, previous);
      EXPECT_LE(steps, previous + 64);
      previous = steps;
    }
  }
}

TEST_P(stealing, endless_chains_do_not_starve_a_workers_older_task) {
  work_stealing_pool pool(with_exactly(workers()));
  std::optional<endless_chains> chains;
  auto older = submit(pool, [&] {
    auto buried = submit(pool, [] { return 1; });
    chains.emplace(pool, 2 * workers(), endless_chains::link::posted);
    return buried;
  });
  EXPECT_EQ(older.get().get(), 1);
}

TEST(thief, serves_a_stuck_workers_fork_despite_work_of_its_own) {
  work_stealing_pool pool(with_exactly(2));
  const endless_chains chains(pool, 4, endless_chains::link::posted);
  std::atomic<bool> ran{false};
  submit(pool, [&] { join([&] { spin_until_set(ran); }, [&] { ran = true; }); }).get();
  EXPECT_GT(pool.stats().steals, 0U);
}

TEST(thief, takes_half_of_a_long_queue_of_tasks) {
  work_stealing_pool pool(with_exactly(2));
  occupation thief(pool, 1);
  std::atomic<int> started{0};
  std::atomic<bool> has_looked{false};
  executor_stats at_first_steal;
  submit(pool, [&] {
    for (int posted = 0; posted < 101; ++posted) {
      post(pool, [&] {
        if (started++ == 0) {
          at_first_steal = pool.stats();
          has_looked = true;
        }
      });
    }
    thief.release();
    spin_until_set(has_looked);
  }).get();
  pool.wait_idle();
  ASSERT_EQ(at_first_steal.workers.size(), 2U);
  EXPECT_EQ(at_first_steal.workers[0].queued, 50U);
  EXPECT_EQ(at_first_steal.workers[1].queued, 50U);
}

// Only one worker is free, so the order in which tasks record themselves is the order they start.
TEST(thief, bounds_how_far_a_stuck_workers_batch_is_overtaken) {
  constexpr int tasks = 5000;
  for (const int workers : {2, 8}) {
    std::vector<int> order;
    std::atomic<bool> stuck{false};
    std::atomic<int> left{tasks};
    work_stealing_pool pool(with_exactly(workers));
    const occupation others(pool, workers - 2);
    occupation claimer(pool, 1);
    occupation thief(pool, 1);
    post(pool, [&] {
      stuck = true;
      spin_until([&] { return left == 0; });
    });
    for (int task = 0; task < tasks; ++task) {
      post(pool, [&, task] {
        order.push_back(task);
        --left;
      });
    }
    claimer.release();
    spin_until_set(stuck);
    thief.release();
    wait_for_count(pool, &executor_stats::completed, tasks + 3);
    wait_until([&] { return left == 0; });
    std::ptrdiff_t worst = 0;
    for (auto started = order.begin(); started != order.end(); ++started) {
      worst = std::max(worst, std::count_if(order.begin(), started,
                                            [&](int earlier) { return earlier > *started; }));
    }
    EXPECT_LE(worst, 256 * workers);
  }
}

TEST_P(stealing, spares_take_blocked_requests_children_before_new_requests) {
  const int requests = sized(1000, 10'000);
  executor_options options = with_threads(workers());
  options.max_threads = 200;
  work_stealing_pool pool(options);
  for (int request = 0; request < requests; ++request) {
    post(pool, [&] { async(pool, nothing).get(); });
  }
  pool.wait_idle();
  EXPECT_EQ(pool.stats().completed, 2 * requests);
  EXPECT_LT(pool.stats().peak_threads, 200);
}

TEST_P(stealing, computing_workers_get_no_spares) {
  std::atomic<bool> stop{false};
  work_stealing_pool pool(with_threads(workers()));
  std::atomic<int> started{0};
  for (int task = 0; task < workers() + 3; ++task) {
    post(pool, [&] {
      ++started;
      spin_until_set(stop);
    });
  }
  wait_until([&] { return started >= workers(); });
  std::this_thread::sleep_for(std::chrono::milliseconds{30});  // Time for a wrong spare to start.
  EXPECT_EQ(started, workers());
  stop = true;
  pool.wait_idle();
}

}  // namespace
}  // namespace tine::test
