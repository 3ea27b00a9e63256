// The JDK's classes beside tine's own tasks, executors and registry.

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <latch>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "compat/tasks.hpp"
#include "support/process.hpp"

namespace tine::compat {
namespace {

/// Alternates between the two ways to fork.
int mixed_fibonacci(int n) {
  if (n < 2) {
    return n;
  }
  if (n % 2 == 0) {
    const auto [left, right] =
        join([=] { return mixed_fibonacci(n - 1); }, [=] { return mixed_fibonacci(n - 2); });
    return left + right;
  }
  const auto left = ForkJoinTask<>::adapt([=] { return mixed_fibonacci(n - 1); });
  left->fork();
  return mixed_fibonacci(n - 2) + left->join();
}

TEST(mixing, both_kinds_of_fork_nest_on_both_kinds_of_pool) {
  for (const int workers : {1, 2, 8}) {
    ForkJoinPool ported(workers);
    work_stealing_pool native(test::with_threads(workers));
    EXPECT_EQ(submit(ported, mixed_fibonacci, 17).get(), 1597);
    EXPECT_EQ(submit(native, mixed_fibonacci, 17).get(), 1597);
  }
  EXPECT_EQ(mixed_fibonacci(12), 144);
}

TEST(mixing, a_fork_stays_on_the_native_pool_that_it_is_made_on) {
  work_stealing_pool native(test::with_threads(3));
  const auto where = ForkJoinTask<>::adapt(
      [] { return std::pair(current_executor(), ForkJoinTask<>::getPool()->getParallelism()); });
  post(native, [=] { where->fork(); });
  EXPECT_EQ(where->get(), std::pair(static_cast<executor*>(&native), 3));
}

TEST(mixing, the_common_pool_is_compute) {
  ForkJoinPool& common = ForkJoinPool::commonPool();
  EXPECT_EQ(common.submit(current_executor)->get(), &registry().get(compute));
  EXPECT_EQ(submit(ForkJoinTask<>::getPool).get(), &common);
}

TEST(mixing, a_native_wait_runs_no_ported_task) {
  std::atomic<bool> has_run = false;
  lone_pool pool;
  pool.run([&] {
    const auto fork_one = [&] { make<action>([&] { has_run = true; })->fork(); };
    join(fork_one, fork_one);
    task_group group;
    group.fork(fork_one);
    fork_one();
    group.join();
    future<void> queued = submit(pool, [] {});
    fork_one();
    queued.get();
    EXPECT_FALSE(has_run);
    EXPECT_EQ(ForkJoinTask<>::getQueuedTaskCount(), 5);
  });
}

TEST(mixing, helping_polling_and_draining_leave_native_tasks_alone) {
  std::atomic<int> native_runs = 0;
  lone_pool pool;
  pool.run([&] {
    const auto post_one = [&] { post(pool, [&] { ++native_runs; }); };
    const Ref<ForkJoinTask<int>> buried = make<fibonacci>(5)->fork();
    post_one();
    std::thread(post_one).join();
    EXPECT_EQ(buried->join(), 5);
    ForkJoinTask<>::helpQuiesce();
    std::vector<Ref<ForkJoinTask<>>> drained;
    EXPECT_EQ(pool.drainTasksTo(drained), 0);
    EXPECT_EQ(action::pollTask(), nullptr);
    EXPECT_EQ(native_runs, 0);
  });
  pool.close();
  EXPECT_EQ(native_runs, 2);
}

TEST(mixing, a_pool_in_the_registry_takes_both_kinds_and_obeys_the_environment) {
  static int pools = 0;
  const std::string name = "PORTED" + std::to_string(++pools);
  setenv(("TINE_" + name + "_THREADS").c_str(), "3", 1);
  const auto pool = std::make_shared<ForkJoinPool>(1);
  registry().add(tag{name}, pool);
  unsetenv(("TINE_" + name + "_THREADS").c_str());  // A later test's child would warn of it.
  EXPECT_EQ(submit(tag{name}, ForkJoinTask<>::getPool).get(), pool.get());
  EXPECT_EQ(pool->submit([] { return 7; })->get(), 7);
  EXPECT_EQ(pool->getParallelism(), 3);
  EXPECT_THROW_WITH(pool->setParallelism(2), UnsupportedOperationException, name + "_THREADS");

  const auto delayed = pool->schedule([] {}, 1h);
  registry().get(tag{name}).shutdown();
  EXPECT_TRUE(delayed->isCancelled());
  EXPECT_THROW(pool->execute([] {}), RejectedExecutionException);
  EXPECT_TRUE(pool->awaitTermination(1h));
}

TEST(mixing, a_native_shutdown_now_cancels_ported_tasks) {
  lone_pool pool;
  const occupied_worker busy(pool);
  const auto queued = pool.submit([] {});
  static_cast<executor&>(pool).shutdown_now();
  EXPECT_THROW(queued->get(), CancellationException);
}

TEST(mixing, taking_submissions_back_piles_nothing_up) {
  lone_pool pool;
  const occupied_worker busy(pool);
  std::vector<Ref<ForkJoinTask<>>> drained;
  for (int round = 0; round < 1000; ++round) {
    pool.execute([] {});
    pool.drainTasksTo(drained);
  }
  EXPECT_EQ(drained.size(), 1000U);
  EXPECT_EQ(pool.stats().queued, 1U);
}

TEST(edge_cases, a_timed_invoke_all_returns_with_the_rest_cancelled) {
  for (const int workers : {1, 2, 8}) {
    ForkJoinPool pool(workers);
    const std::vector<Runnable> sleepers(12, [] { Thread::sleep(1h); });
    for (const Ref<Future<Void>>& expired : pool.invokeAll(sleepers, 5ms)) {
      EXPECT_THROW(expired->get(), CancellationException);
    }
  }
}

TEST(edge_cases, closing_the_common_pool_changes_nothing) {
  ForkJoinPool& common = ForkJoinPool::commonPool();
  common.close();
  common.shutdownNow();
  EXPECT_FALSE(common.isShutdown());
  EXPECT_EQ(common.submit([] { return 1; })->get() + submit([] { return 1; }).get(), 2);
}

TEST(interrupted_destructor, cancels_the_queued_tasks_visibly_and_keeps_the_flag) {
  future<void> queued;
  {
    ForkJoinPool pool(1);
    std::latch started(1);
    pool.submit([&] {
      started.count_down();
      Thread::sleep(std::chrono::hours(1));
    });
    started.wait();
    queued = submit(pool, [] { ADD_FAILURE(); });
    Thread::currentThread()->interrupt();
  }
  EXPECT_TRUE(Thread::interrupted());
  EXPECT_THROW(queued.get(), task_cancelled);
}

TEST(common_pool_at_exit, cancels_its_delayed_tasks_and_takes_no_more) {
  const auto body = [] {
    static Ref<ScheduledFuture<Void>> periodic;
    std::atexit([] {
      std::cerr << (periodic->isCancelled() ? "cancelled" : "pending");
      try {
        ForkJoinPool::commonPool().schedule([] {}, 1, TimeUnit::HOURS);
      } catch (const RejectedExecutionException&) {
        std::cerr << ", refused, " << ForkJoinPool::commonPool().submit([] { return 1; })->join();
      }
    });
    periodic = ForkJoinPool::commonPool().scheduleAtFixedRate([] {}, 1, 1, TimeUnit::HOURS);
  };
  test::in_fresh_process({}, body, "^cancelled, refused, 1$");
}

TEST(common_pool_at_exit, still_times_a_running_task_out) {
  const auto body = [] {
    ForkJoinPool::commonPool().submitWithTimeout([] { Thread::sleep(std::chrono::hours(1)); }, 50,
                                                 TimeUnit::MILLISECONDS, nullptr);
  };
  test::in_fresh_process({{"TINE_EXIT_TIMEOUT", "1h"}}, body);
}

}  // namespace
}  // namespace tine::compat
