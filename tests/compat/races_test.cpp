// Operations that race. Each test holds for every interleaving, and a lost wake-up hangs it.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "compat/tasks.hpp"

namespace tine::compat {
namespace {

class races : public leak_checked, public testing::WithParamInterface<int> {
 protected:
  static int workers() { return GetParam(); }
};
INSTANTIATE_TEST_SUITE_P(workers, races, testing::Values(1, 2, 8));

TEST_P(races, recursion_from_several_outsiders_adds_up) {
  ForkJoinPool pool(workers());
  std::vector<std::jthread> outsiders(3);
  for (std::jthread& outsider : outsiders) {
    outsider = std::jthread([&] { EXPECT_EQ(pool.invoke(make<fibonacci>(18)), 2584); });
  }
}

// In a program it is the task that has the pool destroyed, while its submitter lags. The factory
// is called within a submission, so it can stand in for that without a race.
TEST_P(races, a_submission_outlasts_the_destruction_of_its_pool) {
  std::unique_ptr<ForkJoinPool> pool;
  auto sentinel = std::make_shared<int>();
  const std::weak_ptr<int> in_pool = sentinel;
  auto factory = ForkJoinWorkerThreadFactory::of([&](ForkJoinPool& /*own*/) {
    pool.reset();
    EXPECT_FALSE(in_pool.expired());
    return Ref<ForkJoinWorkerThread>();
  });
  pool = std::make_unique<ForkJoinPool>(
      workers(), factory, [kept = std::move(sentinel)](const auto&... /*failure*/) {}, false);
  EXPECT_THROW(pool->execute([] {}), RejectedExecutionException);
  EXPECT_TRUE(in_pool.expired());
}

TEST_P(races, each_fork_runs_once_however_it_is_joined_peeked_or_taken_back) {
  for (const bool is_async : {false, true}) {
    ForkJoinPool pool(workers(), ForkJoinPool::defaultForkJoinWorkerThreadFactory, nullptr,
                      is_async);
    std::vector<int> runs(4000);
    pool.invoke(make<action>([&] {
      for (std::size_t next = 0; next < runs.size();) {
        std::vector<Ref<ForkJoinTask<>>> forks(8);
        for (Ref<ForkJoinTask<>>& fork : forks) {
          fork = make<action>([&count = runs[next++]] { ++count; })->fork();
        }
        action::peekNextLocalTask();
        if (forks[7]->tryUnfork()) {
          forks[7]->invoke();
        }
        for (const std::size_t index : {3U, 0U, 5U}) {
          forks[index]->join();
        }
      }
    }));
    pool.close();
    EXPECT_EQ(runs, std::vector<int>(runs.size(), 1));
  }
}

TEST_P(races, one_outcome_wins_and_every_waiter_sees_it) {
  ForkJoinPool pool(workers());
  for (int round = 0; round < 300; ++round) {
    const auto task = ForkJoinTask<>::adapt([counted = census()] { return std::string(40, 'a'); });
    const auto waiter = pool.submit([=] { return task->quietlyJoin(), task->state(); });
    pool.execute([=] { task->fork(); });
    pool.execute([=] { task->complete(std::string(40, 'b')); });
    const bool is_cancelled = round % 2 == 0 && task->cancel(true);
    EXPECT_EQ(waiter->get(), is_cancelled ? Future<>::State::CANCELLED : Future<>::State::SUCCESS);
    EXPECT_TRUE(is_cancelled || task->join().size() == 40);
  }
}

TEST_P(races, an_interrupt_always_ends_a_wait) {
  ForkJoinPool pool(workers());
  const auto never = make<action>();
  for (int round = 0; round < 200; ++round) {
    std::latch started(1);
    const auto waiter = pool.submit([&] {
      started.count_down();
      never->get();
    });
    started.wait();
    EXPECT_TRUE(waiter->cancel(true));
    pool.wait_idle();
  }
}

TEST_P(races, a_submission_is_refused_run_or_cancelled_when_the_pool_shuts_down) {
  for (int round = 0; round < 40; ++round) {
    ForkJoinPool pool(workers());
    std::vector<Ref<ForkJoinTask<>>> accepted;
    std::latch has_begun(1);
    std::jthread closer([&] {
      has_begun.wait();
      round % 2 == 0 ? pool.shutdown() : static_cast<void>(pool.shutdownNow());
    });
    has_begun.count_down();
    try {
      while (accepted.size() < 600) {
        accepted.emplace_back(pool.submit(make<fibonacci>(4)));
        accepted.emplace_back(pool.schedule([] {}, 100us));
        accepted.emplace_back(pool.submitWithTimeout([] {}, 1h, nullptr));
      }
    } catch (const RejectedExecutionException&) {
      EXPECT_TRUE(pool.isShutdown());
    }
    closer.join();
    pool.close();
    EXPECT_TRUE(std::ranges::all_of(accepted, [&](const Ref<ForkJoinTask<>>& task) {
      return round % 2 == 0 ? task->isCompletedNormally() : task->isDone();
    }));
  }
}

TEST_P(races, a_periodic_task_stops_when_it_is_cancelled) {
  ForkJoinPool pool(workers());
  for (int round = 0; round < 50; ++round) {
    int runs = 0;  // Plain, since runs never overlap.
    std::atomic<bool> has_repeated = false;
    const auto periodic = pool.scheduleAtFixedRate([&] { has_repeated = ++runs > 2; }, 0us, 20us);
    test::spin_until_set(has_repeated);
    EXPECT_TRUE(periodic->cancel(false));
    pool.wait_idle();
    EXPECT_EQ(pool.getDelayedTaskCount(), 0);
  }
}

TEST_P(races, workers_that_come_and_go_have_distinct_indices_below_the_limit) {
  const auto factory = ForkJoinWorkerThreadFactory::of(
      [](ForkJoinPool& pool) { return make<ForkJoinWorkerThread>(pool); });
  std::vector<int> runs_by_index(static_cast<std::size_t>(workers()));
  ForkJoinPool pool(workers(), factory, nullptr, false, 0, workers(), 1, nullptr, 1ns);
  const std::vector<Runnable> batch(8, [&] {
    const int index = cast<ForkJoinWorkerThread>(Thread::currentThread())->getPoolIndex();
    ++runs_by_index.at(static_cast<std::size_t>(index));
  });
  for (int round = 0; round < 50; ++round) {
    for (const Ref<Future<Void>>& ran : pool.invokeAll(batch)) {
      EXPECT_EQ(ran->state(), Future<>::State::SUCCESS);
    }
  }
}

}  // namespace
}  // namespace tine::compat
