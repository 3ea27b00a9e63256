// Nothing but a wake-up ends these waits, so a missing one hangs its test.

#include <atomic>
#include <fstream>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include <unistd.h>

#include "compat/tasks.hpp"

namespace tine::compat {
namespace {

/// Lets one thread wait until another has gone to sleep in a call.
class sleeper {
 public:
  template <class Call>
  void sleep_in(Call call) {
    thread_ = gettid();
    call();
  }

  void await_sleep() const {
    test::wait_until([this] {
      std::string stat;
      std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread_) + "/stat"), stat);
      return stat.find(") S ") != std::string::npos;
    });
  }

 private:
  std::atomic<pid_t> thread_{0};
};

/// Calls helpQuiesce on one worker, and `meanwhile` on another once the first is asleep.
void quiesce_beside(ForkJoinPool& pool, const std::function<void(std::latch& ended)>& meanwhile) {
  sleeper helper;
  std::latch started(1);
  std::latch ended(1);
  const auto other = pool.submit([&] {
    started.count_down();
    helper.await_sleep();
    meanwhile(ended);
  });
  started.wait();
  pool.invoke(make<action>([&] { helper.sleep_in(ForkJoinTask<>::helpQuiesce); }));
  ended.count_down();
  other->join();
}

TEST(quiescence, a_sleeping_outsider_runs_a_later_fork) {
  lone_pool pool;
  sleeper helper;
  std::latch started(1);
  std::latch ran(1);
  std::thread::id runner;
  pool.execute([&] {
    started.count_down();
    helper.await_sleep();
    make<action>([&] { runner = std::this_thread::get_id(), ran.count_down(); })->fork();
    ran.wait();
  });
  started.wait();
  Thread::currentThread()->interrupt();
  helper.sleep_in([&] { EXPECT_TRUE(pool.awaitQuiescence(1h)); });
  EXPECT_TRUE(Thread::interrupted());
  EXPECT_EQ(runner, std::this_thread::get_id());
}

TEST(quiescence, a_sleeping_outsider_runs_a_submission_that_the_pool_is_not_told_of) {
  lone_pool pool;
  sleeper helper;
  std::jthread waiter;
  const occupied_worker busy(pool);
  std::vector<Ref<ForkJoinTask<>>> drained;
  pool.execute([] {});
  pool.drainTasksTo(drained);  // It leaves its summons to the next.
  waiter = std::jthread([&] { helper.sleep_in([&] { pool.awaitQuiescence(1h); }); });
  helper.await_sleep();
  EXPECT_EQ(pool.submit([] { return std::this_thread::get_id(); })->get(), waiter.get_id());
}

TEST(quiescence, a_sleeping_worker_goes_on_when_the_other_parks) {
  ForkJoinPool pool(2);
  quiesce_beside(pool, [&](std::latch& ended) { EXPECT_FALSE(ended.try_wait()); });
}

TEST(quiescence, a_sleeping_worker_goes_on_when_the_other_blocks) {
  struct latch_blocker : ManagedBlocker {
    explicit latch_blocker(std::latch& awaited) : latch(awaited) {}
    bool isReleasable() override { return false; }
    bool block() override { return latch.wait(), true; }
    std::latch& latch;
  };
  // With a minimumRunnable of 0, the native pool is not told of the block.
  for (const int minimum_runnable : {0, 1}) {
    ForkJoinPool pool(2, ForkJoinPool::defaultForkJoinWorkerThreadFactory, nullptr, false, 0, 2,
                      minimum_runnable, nullptr, 60s);
    quiesce_beside(pool, [](std::latch& ended) {
      EXPECT_FALSE(ended.try_wait());
      latch_blocker blocker(ended);
      ForkJoinPool::managedBlock(blocker);
    });
  }
}

}  // namespace
}  // namespace tine::compat
