// What the members of Executors make.

#include "scenario.hpp"

namespace tine::compat::scenarios::factories {

void describe(const std::string& subject, const Ref<ExecutorService>& made) {
  about(subject);
  made->submit(Runnable([] { see("thread", thread_name()); }))->get();
  if (!instanceOf<ThreadPoolExecutor>(made)) {
    see("settings", "hidden");
    return;
  }
  const auto pool = cast<ThreadPoolExecutor>(made);
  see("settings", show(pool->getCorePoolSize()) + " to " + show(pool->getMaximumPoolSize()) +
                      " threads, " + show(pool->getKeepAliveTime(TimeUnit::MILLISECONDS)) +
                      " ms, room for " + show(pool->getQueue().remainingCapacity()));
}

SCENARIO(factories, thread_pools) {
  describe("fixed", Executors::newFixedThreadPool(3));
  describe("cached", Executors::newCachedThreadPool());
  describe("scheduled", Executors::newScheduledThreadPool(2));
  describe("single", Executors::newSingleThreadExecutor());
  describe("single scheduled", Executors::newSingleThreadScheduledExecutor());
}

SCENARIO(factories, thread_pools_with_a_factory) {
  event_log names;
  const Ref<ThreadFactory> own = [](const Runnable& body) { return make<Thread>(body, "own"); };
  for (const auto& pool : std::initializer_list<Ref<ExecutorService>>{
           Executors::newFixedThreadPool(3, own), Executors::newCachedThreadPool(own),
           Executors::newScheduledThreadPool(2, own), Executors::newSingleThreadExecutor(own),
           Executors::newSingleThreadScheduledExecutor(own)}) {
    pool->execute([&] { names.add(thread_name()); });
    pool->close();
  }
  see("threads", names.take());
  attempt_void("no threads", [&] { Executors::newFixedThreadPool(0, own); });
  attempt_void("null factory", [] { Executors::newCachedThreadPool(nullptr); });
}

SCENARIO(factories, work_stealing_pools) {
  const auto pool = cast<ForkJoinPool>(Executors::newWorkStealingPool(3));
  see("parallelism", pool->getParallelism());
  see("async mode", pool->getAsyncMode());
  see("by default, the processors",
      cast<ForkJoinPool>(Executors::newWorkStealingPool())->getParallelism() == processors());
  attempt_void("none", [] { Executors::newWorkStealingPool(0); });
}

SCENARIO(factories, the_default_thread_factory) {
  const auto first = Executors::defaultThreadFactory();
  const auto second = Executors::defaultThreadFactory();
  const auto creator = make<Thread>(Runnable([&] {
    event_log log;
    for (const auto& factory : {first, second, first}) {
      const auto thread = factory->newThread(noting(log, "never"));
      see(thread->getName(), show(thread->isAlive()) + " " + show(thread->isDaemon()) + " " +
                                 show(thread->getPriority()));
    }
  }));
  creator->setDaemon(true);
  creator->setPriority(Thread::MIN_PRIORITY);
  creator->start();
  creator->join();
}

SCENARIO(factories, callables) {
  event_log log;
  see("no result", Executors::callable(noting(log, "a"))());
  see("a result", Executors::callable(noting(log, "b"), 1)());
  see("ran", log.take());
  attempt_void("null", [] { Executors::callable(Runnable(), 1); });
}

}  // namespace tine::compat::scenarios::factories
