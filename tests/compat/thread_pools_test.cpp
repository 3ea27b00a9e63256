// What the thread pools and the queues must do beyond what can be compared with the JDK.

#include <atomic>
#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

#include "compat/tasks.hpp"
#include "support/process.hpp"

namespace tine::compat {
namespace {

std::vector<Ref<ExecutorService>> one_of_each_pool() {
  return {Executors::newFixedThreadPool(3), Executors::newCachedThreadPool(),
          Executors::newScheduledThreadPool(2), Executors::newWorkStealingPool(3),
          make<ThreadPoolExecutor>(0, 2, 0s, make<ArrayBlockingQueue<Runnable>>(2))};
}

TEST(thread_pools, every_accepted_task_runs_or_is_handed_back_when_shutdown_races_with_it) {
  for (int round = 0; round < test::sized(30, 3'000); ++round) {
    for (const Ref<ExecutorService>& pool : one_of_each_pool()) {
      const bool is_abrupt = round % 2 == 1 && !instanceOf<ForkJoinPool>(pool);
      std::atomic<int> accepted{0};
      std::atomic<int> ran{0};
      const auto feed = [&] {
        for (int task = 0; task < 100; ++task) {
          try {
            pool->execute([&] { ++ran; });
            ++accepted;
          } catch (const RejectedExecutionException&) {
            std::this_thread::yield();
          }
        }
      };
      std::jthread first(feed);
      std::jthread second(feed);
      test::spin_until([&] { return accepted > 0; });
      const auto handed_back = is_abrupt ? std::ssize(pool->shutdownNow()) : 0;
      pool->close();
      const int ran_in_time = ran;
      first.join();
      second.join();
      ASSERT_EQ(ran_in_time + handed_back, accepted);
    }
  }
}

TEST(thread_pools, a_task_that_comes_as_the_last_worker_retires_still_runs) {
  ThreadPoolExecutor pool(0, 1, 0s, make<LinkedBlockingQueue<Runnable>>());
  for (int task = 0; task < test::sized(500, 100'000); ++task) {
    ASSERT_EQ(pool.submit([task] { return task; })->get(), task);
  }
}

TEST(thread_pools, the_last_ref_waits_for_the_tasks) {
  std::atomic<int> ran{0};
  for (const Ref<ExecutorService>& pool : one_of_each_pool()) {
    pool->execute([&, held = std::make_unique<int>(1)] { ran += *held; });
  }
  EXPECT_EQ(ran, 5);
}

TEST(thread_pools, a_task_may_drop_the_last_ref_to_its_own_pool) {
  const auto pool_is_dropped = make<CountDownLatch>(1);
  const auto ended = make<CountDownLatch>(5);
  for (const Ref<ExecutorService>& pool : one_of_each_pool()) {
    pool->execute([=, last = pool]() mutable {
      pool_is_dropped->await();
      last = nullptr;
      ended->countDown();
    });
  }
  pool_is_dropped->countDown();
  EXPECT_TRUE(ended->await(1h));
}

TEST(thread_pools, the_hooks_of_a_subclass_from_make_run_before_its_destructor) {
  class counting_pool : public ThreadPoolExecutor {
   public:
    explicit counting_pool(int& total)
        : ThreadPoolExecutor(1, 1, 0s, make<LinkedBlockingQueue<Runnable>>()), total_(total) {}
    ~counting_pool() override { total_ = ended_; }

   private:
    void afterExecute(const Runnable& /*task*/, Throwable /*thrown*/) override { ++ended_; }

    int& total_;
    int ended_ = 0;
  };
  int total = 0;
  auto pool = make<counting_pool>(total);
  for (int task = 0; task < 100; ++task) {
    pool->execute([] {});
  }
  pool = nullptr;
  EXPECT_EQ(total, 100);
}

TEST(thread_pools, a_pool_that_can_get_no_thread_cancels_its_tasks_when_it_closes) {
  const auto pool =
      Executors::newFixedThreadPool(1, [](const Runnable& /*body*/) { return nullptr; });
  const auto task = pool->submit([] {});
  pool->close();
  EXPECT_TRUE(task->isCancelled());
}

TEST(thread_pools, discarding_the_oldest_of_a_queue_without_room_discards_the_new_task) {
  CountDownLatch released(1);
  SynchronousQueue<Runnable> queue;
  ThreadPoolExecutor pool(1, 1, 0s, queue, make<ThreadPoolExecutor::DiscardOldestPolicy>());
  pool.execute([&] { released.await(); });
  const auto discarded = pool.submit([] {});
  released.countDown();
  pool.close();
  EXPECT_FALSE(discarded->isDone());
}

TEST(thread_pools, a_pool_from_before_a_fork_refuses_tasks_and_can_be_destroyed) {
  test::in_fresh_process({}, [] {
    auto pool = Executors::newFixedThreadPool(2);
    pool->submit([] {})->get();
    const pid_t child = ::fork();
    if (child == 0) {
      EXPECT_THROW_WITH(pool->submit([] {}), RejectedExecutionException, "fork()");
      pool = nullptr;
      std::_Exit(testing::Test::HasFailure() ? 1 : 0);
    }
    int status = -1;
    ::waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  });
}

Ref<Thread> daemon_for(const Runnable& body) {
  auto thread = make<Thread>(body);
  thread->setDaemon(true);
  return thread;
}

TEST(thread_pools, a_static_pool_of_daemons_with_a_distant_task_does_not_hold_up_the_exit) {
  test::in_fresh_process({}, [] {
    static const auto pool = Executors::newScheduledThreadPool(1, daemon_for);
    EXPECT_FALSE(pool->scheduleAtFixedRate([] {}, 1h, 1h)->isDone());
    EXPECT_FALSE(pool->schedule([] {}, 1h)->isDone());
  });
}

TEST(thread_pools, a_static_pool_of_daemons_is_interrupted_at_exit) {
  test::in_fresh_process({}, [] {
    static CountDownLatch never(1);
    static const auto pool = Executors::newFixedThreadPool(1, daemon_for);
    EXPECT_FALSE(pool->submit([] { never.await(); })->isDone());
  });
}

TEST(thread_pools, a_queue_whose_offer_blocks_holds_up_no_shutdown) {
  struct blocking_offers : ArrayBlockingQueue<Runnable> {
    blocking_offers() : ArrayBlockingQueue(1) {}
    bool offer(Runnable&& task) override { return offers.countDown(), put(std::move(task)), true; }
    CountDownLatch offers{2};
  } queue;
  std::latch released(1);
  ThreadPoolExecutor pool(1, 1, 0s, queue);
  pool.execute([&] { released.wait(); });
  pool.execute([] {});
  const std::jthread submitter([&] { pool.execute([] {}); });
  queue.offers.await();
  pool.shutdown();
  EXPECT_EQ(pool.shutdownNow().size(), 2U);
  released.count_down();
}

TEST(thread_pools, the_handler_of_a_failed_worker_may_wait_for_another_task) {
  const auto retried = make<CompletableFuture<int>>();
  Ref<ExecutorService> pool;
  pool = Executors::newSingleThreadExecutor([&](const Runnable& body) {
    auto thread = make<Thread>(body);
    thread->setUncaughtExceptionHandler(
        [&](const Ref<Thread>& /*failed*/, const Throwable& /*error*/) {
          retried->complete(pool->submit([] { return 1; })->get());
        });
    return thread;
  });
  pool->execute([] { throw std::runtime_error("first try"); });
  EXPECT_EQ(retried->join(), 1);
}

TEST(thread_pools, a_scheduled_pool_starts_no_task_ahead_of_one_that_is_due) {
  ScheduledThreadPoolExecutor pool(1);
  for (int round = 0; round < 100; ++round) {
    const auto earlier = pool.schedule([] {}, 50us);
    test::spin_until([&] { return earlier->getDelay().count() < -1'000; });
    ASSERT_TRUE(pool.submit([&] { return earlier->isDone(); })->get());
  }
  EXPECT_TRUE(pool.remove(pool.schedule([] {}, 1h)));
}

TEST(blocking_queues, an_empty_poll_equals_null) {
  LinkedBlockingQueue<std::shared_ptr<int>> queue;
  queue.put(std::make_shared<int>());
  EXPECT_TRUE(queue.poll() != nullptr);
  EXPECT_TRUE(queue.poll() == nullptr);
}

/// Repeats `attempt` until it succeeds, through any interrupt.
void until_done(const std::function<bool()>& attempt) {
  for (bool is_done = false; !is_done;) {
    try {
      is_done = attempt();
    } catch (const InterruptedException&) {
      continue;
    }
  }
}

using item_queue = BlockingQueue<std::unique_ptr<int>>;

TEST(blocking_queues, each_item_arrives_once_through_timeouts_and_interrupts) {
  using item = std::unique_ptr<int>;
  const int items = test::sized(2'000, 200'000);
  for (const Ref<item_queue>& queue : std::vector<Ref<item_queue>>{
           make<LinkedBlockingQueue<item>>(3), make<ArrayBlockingQueue<item>>(1, true),
           make<SynchronousQueue<item>>(), make<SynchronousQueue<item>>(true)}) {
    std::atomic<std::int64_t> sum{0};
    std::vector<Ref<Thread>> threads;
    const auto disturb = [&](int index) {
      threads[static_cast<std::size_t>(index % 6)]->interrupt();
    };
    for (const Duration wait : {Duration(20us), Duration(1h), Duration(1h)}) {
      threads.push_back(make<Thread>([&, wait] {
        for (int index = 1; index <= items; ++index) {
          until_done([&, held = std::make_shared<item>(std::make_unique<int>(index))] {
            return queue->offer(std::move(*held), wait);
          });
        }
      }));
      threads.push_back(make<Thread>([&, wait] {
        for (int index = 1; index <= items; ++index) {
          until_done([&] {
            const std::optional<item> taken = queue->poll(wait);
            return taken && (sum += **taken) > 0;
          });
          if (index % 7 == 0) {
            disturb(index);
          }
        }
      }));
    }
    for (const auto& thread : threads) {
      thread->start();
    }
    for (const auto& thread : threads) {
      thread->join();
    }
    EXPECT_EQ(sum, std::int64_t{3} * items * (items + 1) / 2);
  }
}

TEST(blocking_queues, a_worker_that_waits_is_replaced) {
  LinkedBlockingQueue<int> queue;
  CountDownLatch latch(1);
  Semaphore permits(0);
  ForkJoinPool java(1);
  work_stealing_pool native(test::with_threads(1));
  fifo_executor fair(test::with_threads(1));
  const std::vector<std::pair<Runnable, Runnable>> waits_and_ends{
      {[&] { queue.take(); }, [&] { queue.put(1); }},
      {[&] { permits.acquire(); }, [&] { permits.release(); }}};
  for (executor* pool : std::vector<executor*>{&java, &native, &fair}) {
    for (const auto& [wait, end] : waits_and_ends) {
      future<void> waiting = submit(*pool, wait);
      test::wait_for_count(*pool, &executor_stats::blocked_threads, 1);
      post(*pool, end);
      waiting.get();
    }
  }
  const auto waiting = java.submit([&] { return latch.await(1h); });
  java.execute([&] { latch.countDown(); });
  EXPECT_TRUE(waiting->get());
}

TEST(blocking_queues, a_latch_may_be_destroyed_as_soon_as_its_wait_returns) {
  const auto pool = Executors::newFixedThreadPool(2);
  for (int round = 0; round < test::sized(2'000, 200'000); ++round) {
    const auto latch = std::make_unique<CountDownLatch>(1);
    pool->execute([counted = latch.get()] { counted->countDown(); });
    ASSERT_TRUE(latch->await(1h));
  }
}

}  // namespace
}  // namespace tine::compat
