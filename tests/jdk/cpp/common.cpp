// The common pool, which reads its settings when a process first uses it.

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <future>
#include <thread>

#include "scenario.hpp"

namespace tine::compat::scenarios::common {

using namespace std::chrono_literals;

ForkJoinPool& common_pool_of(const char* parallelism) {
  setenv("TINE_COMPUTE_THREADS", parallelism, 1);
  return ForkJoinPool::commonPool();
}

/// Occupies a worker until `released` is set. It spins, since this pool replaces a sleeping one.
std::shared_ptr<std::atomic<bool>> occupy_spinning(ForkJoinPool& pool) {
  auto released = std::make_shared<std::atomic<bool>>(false);
  gate reached;
  pool.execute(job([&reached, released] {
    reached.open();
    while (!*released) {
      std::this_thread::yield();
    }
    return 1;
  }));
  reached.pass();
  return released;
}

SCENARIO(common, an_outsider_forks_into_the_common_pool) {
  const Ref<ForkJoinTask<int>> task =
      job([] { return ForkJoinTask<>::getPool() == &ForkJoinPool::commonPool() ? 1 : 0; })->fork();
  see("done", eventually([&] { return task->isDone(); }));
  see("in the common pool", task->join());
}

SCENARIO(common, an_outsider_sees_its_own_forks) {
  auto released = occupy_spinning(common_pool_of("1"));
  event_log log;
  const Ref<ForkJoinTask<>> older = logging(log, "older")->fork();
  const Ref<ForkJoinTask<>> newer = logging(log, "newer")->fork();
  see("queued", ForkJoinTask<>::getQueuedTaskCount());
  see("surplus", ForkJoinTask<>::getSurplusQueuedTaskCount());
  see("peek", job_task::peekNextLocalTask());
  see("pollNextLocalTask", job_task::pollNextLocalTask());
  see("pollTask", job_task::pollTask());
  see("pollSubmission", job_task::pollSubmission());
  see("unfork older", older->tryUnfork());
  see("unfork newer", newer->tryUnfork());
  see("unfork older now", older->tryUnfork());
  *released = true;
}

SCENARIO(common, an_outsider_runs_its_own_forks) {
  auto released = occupy_spinning(common_pool_of("1"));
  auto joined = job([] {
    see("in a pool", ForkJoinTask<>::inForkJoinPool());
    see("has a pool", ForkJoinTask<>::getPool() != nullptr);
    return 0;
  });
  joined->fork()->join();
  auto left = job([released] {
    see("helpQuiesce in a pool", ForkJoinTask<>::inForkJoinPool());
    *released = true;
    return 0;
  });
  left->fork();
  ForkJoinTask<>::helpQuiesce();
}

int on_a_worker() { return ForkJoinTask<>::inForkJoinPool() ? 1 : 0; }

/// Makes `call` while the only worker is busy, and frees the worker if the call is still going
/// after `patience`. Java looks at the caller's thread state instead.
void while_busy(std::chrono::milliseconds patience, const Callable<int>& call) {
  auto released = occupy_spinning(common_pool_of("1"));
  std::promise<void> returned;
  const std::jthread releaser([=, answer = returned.get_future()] {
    answer.wait_for(patience);
    *released = true;
  });
  attempt("on a worker", call);
  returned.set_value();
}

SCENARIO(common, an_outsider_may_run_a_plain_submission) {
  while_busy(30s, [] {
    return ForkJoinPool::commonPool().submit(ForkJoinTask<>::adapt(on_a_worker))->join();
  });
}

SCENARIO(common, an_outsider_only_waits_for_an_interruptible_submission) {
  while_busy(50ms, [] { return ForkJoinPool::commonPool().submit(on_a_worker)->join(); });
}

SCENARIO(common, an_outsider_invokes) {
  while_busy(30s, [] { return ForkJoinPool::commonPool().invoke(job(on_a_worker)); });
}

SCENARIO(common, it_cannot_be_shut_down) {
  ForkJoinPool& pool = ForkJoinPool::commonPool();
  pool.shutdown();
  see("shutdownNow", pool.shutdownNow().size());
  pool.close();
  see("shut down", pool.isShutdown());
  see("terminating", pool.isTerminating());
  see("terminated", pool.isTerminated());
  see("awaitTermination", pool.awaitTermination(1, TimeUnit::HOURS));
  see("still works", pool.submit([] { return 1; })->get());
}

SCENARIO(common, its_defaults) {
  ForkJoinPool& pool = ForkJoinPool::commonPool();
  see("spare processors", processors() - ForkJoinPool::getCommonPoolParallelism());
  see("one parallelism", pool.getParallelism() == ForkJoinPool::getCommonPoolParallelism());
  see("async mode", pool.getAsyncMode());
  const std::string name = pool.submit(thread_name)->join();
  see("worker", name.substr(0, name.find_last_not_of("0123456789") + 1) + "N");
  pool.setParallelism(7);
  see("resized", ForkJoinPool::getCommonPoolParallelism());
}

int visit_twice(ForkJoinPool& pool) {
  const Callable<int> visit = [] {
    thread_local int visits = 0;
    return ++visits;
  };
  pool.submit(visit)->join();
  eventually([&] { return pool.isQuiescent(); });
  pause(10);
  return pool.submit(visit)->join();
}

SCENARIO(common, thread_locals_across_idleness) {
  see("common pool", visit_twice(common_pool_of("1")));
  ForkJoinPool pool(1);
  see("another pool", visit_twice(pool));
}

SCENARIO(common, its_default_spare_threads) {
  gate barrier;
  see("blocked", block_until_rejected(common_pool_of("1"), barrier, 260));
  barrier.open();
  ForkJoinTask<>::helpQuiesce();
}

SCENARIO(common, a_configured_parallelism) {
  ForkJoinPool& pool = common_pool_of("3");
  see("parallelism", pool.getParallelism());
  attempt("setParallelism", [&] { return pool.setParallelism(2); });
}

SCENARIO(common, a_configured_thread_limit) {
  setenv("TINE_COMPUTE_MAX_THREADS", "2", 1);
  ForkJoinPool& pool = common_pool_of("1");
  gate barrier;
  see("blocked", block_until_rejected(pool, barrier, 2));
  see("size", pool.getPoolSize());
  barrier.open();
  ForkJoinTask<>::helpQuiesce();
}

SCENARIO(common, an_unparsable_parallelism) {
  attempt_void("commonPool", [] { common_pool_of("many"); });
}

SCENARIO(common, a_parallelism_of_zero) {
  attempt("commonPool", [] {
    event_log log;
    ForkJoinPool& pool = common_pool_of("0");
    log.add("parallelism " + show(pool.getParallelism()));
    log.add("joined " + show(returning(1)->fork()->join()));
    auto submitted = pool.submit([] { return 2; });
    pause(30);
    log.add("submitted " + show(submitted->state()));
    log.add("size " + show(pool.getPoolSize()));
    pool.schedule([] { return 3; }, 1, TimeUnit::HOURS);
    log.add("parallelism " + show(pool.getParallelism()));
    return log.take();
  });
}

}  // namespace tine::compat::scenarios::common
