// ThreadPoolExecutor: when it starts and ends threads, its settings, its queue and its hooks.

#include <atomic>

#include "scenario.hpp"

namespace tine::compat::scenarios::thread_pools {

ThreadPoolExecutor pool_of(int core, int maximum, int capacity) {
  return {core, maximum, 1, TimeUnit::HOURS, make<ArrayBlockingQueue<Runnable>>(capacity)};
}

std::string counts(const ThreadPoolExecutor& pool) {
  const std::string text = pool.toString();
  return text.substr(text.find('['));
}

/// Gives a permit as it starts. The JDK counts a thread as active a moment before that.
Runnable holding(Semaphore& begun, stop_point& stop) {
  return [&] {
    begun.release();
    stop.stay();
  };
}

bool size_becomes(const ThreadPoolExecutor& pool, int size) {
  return eventually([&] { return pool.getPoolSize() == size; });
}

SCENARIO(thread_pools, bad_arguments) {
  LinkedBlockingQueue<Runnable> queue;
  const auto factory = Executors::defaultThreadFactory();
  attempt_void("negative core", [] { pool_of(-1, 1, 1); });
  attempt_void("no maximum", [] { pool_of(0, 0, 1); });
  attempt_void("core above maximum", [] { pool_of(2, 1, 1); });
  attempt_void("negative time",
               [&] { const ThreadPoolExecutor refused(1, 1, -1, TimeUnit::SECONDS, queue); });
  attempt_void("null queue", [&] {
    const ThreadPoolExecutor refused(1, 1, 1, TimeUnit::SECONDS, nullptr, factory);
  });
  attempt_void("null handler", [&] {
    const ThreadPoolExecutor refused(1, 1, 1, TimeUnit::SECONDS, queue, factory, nullptr);
  });
  auto pool = pool_of(2, 3, 1);
  attempt_void("setCorePoolSize", [&] { pool.setCorePoolSize(4); });
  attempt_void("setMaximumPoolSize", [&] { pool.setMaximumPoolSize(1); });
  attempt_void("setKeepAliveTime", [&] { pool.setKeepAliveTime(-1, TimeUnit::SECONDS); });
  attempt_void("setThreadFactory", [&] { pool.setThreadFactory(nullptr); });
  attempt_void("setRejectedExecutionHandler", [&] { pool.setRejectedExecutionHandler(nullptr); });
  see("unchanged", show(pool.getCorePoolSize()) + " " + show(pool.getMaximumPoolSize()) + " " +
                       show(pool.getKeepAliveTime(TimeUnit::MINUTES)));
  pool.setKeepAliveTime(0, TimeUnit::SECONDS);
  attempt_void("core threads time out at once", [&] { pool.allowCoreThreadTimeOut(true); });
}

SCENARIO(thread_pools, core_threads_then_the_queue_then_more_threads) {
  stop_point stop;
  Semaphore begun(0);
  auto pool = pool_of(2, 3, 2);
  for (int task = 1; task <= 6; ++task) {
    attempt("task " + show(task), [&] {
      pool.execute(holding(begun, stop));
      return show(pool.getPoolSize()) + " threads, " + show(pool.getQueue().size()) + " queued";
    });
  }
  begun.acquireUninterruptibly(3);
  see("active", pool.getActiveCount());
  see("tasks", pool.getTaskCount());
  see("running", counts(pool));
  pool.shutdown();
  see("terminating", pool.isTerminating());
  see("shut down", counts(pool));
  stop.released.open();
  pool.close();
  see("terminating at the end", pool.isTerminating());
  see("closed", counts(pool));
  see("largest, completed",
      show(pool.getLargestPoolSize()) + ", " + show(pool.getCompletedTaskCount()));
}

SCENARIO(thread_pools, starting_threads) {
  auto pool = pool_of(4, 5, 1);
  pool.submit(giving(1))->get();
  pool.submit(giving(1))->get();
  see("beside an idle one", pool.getPoolSize());
  see("prestartCoreThread", pool.prestartCoreThread());
  see("prestartAllCoreThreads", pool.prestartAllCoreThreads());
  see("one too many", pool.prestartCoreThread());
  auto coreless = pool_of(0, 5, 1);
  see("with no core thread", coreless.submit(giving(1))->get());
  see("size", coreless.getPoolSize());
}

SCENARIO(thread_pools, idle_threads_time_out) {
  stop_point stop;
  ThreadPoolExecutor pool(1, 3, 1, TimeUnit::HOURS, make<SynchronousQueue<Runnable>>());
  for (int task = 0; task < 3; ++task) {
    pool.execute(staying(stop));
  }
  stop.released.open();
  see("done", eventually([&] { return pool.getCompletedTaskCount() == 3; }));
  see("kept", pool.getPoolSize());
  pool.setMaximumPoolSize(2);
  see("down to a lower maximum", size_becomes(pool, 2));
  pool.setKeepAliveTime(1, TimeUnit::MILLISECONDS);
  see("down to the core", size_becomes(pool, 1));
  see("allowed by default", pool.allowsCoreThreadTimeOut());
  pool.allowCoreThreadTimeOut(true);
  see("down to none", size_becomes(pool, 0));
}

SCENARIO(thread_pools, a_larger_core_takes_queued_tasks) {
  stop_point stop;
  Semaphore begun(0);
  auto pool = pool_of(1, 9, 9);
  for (int task = 0; task < 4; ++task) {
    pool.execute(holding(begun, stop));
  }
  pool.setCorePoolSize(3);
  begun.acquireUninterruptibly(3);
  see("active", pool.getActiveCount());
  see("counts", counts(pool));
  stop.released.open();
}

SCENARIO(thread_pools, removing_queued_tasks) {
  event_log log;
  stop_point stop;
  auto pool = pool_of(1, 1, 9);
  pool.execute(staying(stop));
  const auto removed = pool.submit(noting(log, "removed"), 1);
  pool.submit(noting(log, "cancelled"))->cancel(false);
  pool.execute(noting(log, "kept"));
  see("queued", pool.getQueue().size());
  see("remove", pool.remove(removed));
  see("remove again", pool.remove(removed));
  see("its future", outcome(removed));
  pool.purge();
  see("after purge", pool.getQueue().size());
  stop.released.open();
  pool.close();
  see("ran", log.take());
}

SCENARIO(thread_pools, a_failure_ends_its_thread) {
  gate reported;
  const auto threads = Executors::defaultThreadFactory();
  auto pool = pool_of(1, 1, 9);
  pool.setThreadFactory([&](const Runnable& body) {
    auto thread = threads->newThread(body);
    thread->setUncaughtExceptionHandler([&](const Ref<Thread>& ended, Throwable error) {
      see("uncaught", show(error) + " on " + ended->getName());
      reported.open();
    });
    return thread;
  });
  attempt("submitted", [&] { return pool.submit(throwing("submitted"))->get(); });
  pool.execute(throwing("executed"));
  reported.pass();
  pool.submit(Runnable([] { see("the next task's thread", thread_name()); }))->get();
  pool.close();
  see("completed", pool.getCompletedTaskCount());
}

SCENARIO(thread_pools, a_factory_that_gives_no_thread) {
  event_log log;
  auto pool = pool_of(1, 1, 1);
  pool.setThreadFactory([](const Runnable& /*body*/) -> Ref<Thread> {
    std::rethrow_exception(boom_named("factory"));
  });
  attempt_void("it throws", [&] { pool.execute(noting(log, "first")); });
  pool.setThreadFactory([](const Runnable& /*body*/) { return nullptr; });
  attempt_void("it gives null", [&] { pool.execute(noting(log, "second")); });
  attempt_void("and the queue is full", [&] { pool.execute(noting(log, "third")); });
  see("counts", counts(pool));
  pool.setThreadFactory(Executors::defaultThreadFactory());
  see("it recovers", pool.prestartCoreThread());
  pool.close();
  see("ran", log.take());
}

Ref<Thread> quiet_thread(const Runnable& body) {
  auto thread = make<Thread>(body);
  thread->setUncaughtExceptionHandler([](const Ref<Thread>& /*ended*/, Throwable /*error*/) {});
  return thread;
}

class hooked : public ThreadPoolExecutor {
 public:
  hooked()
      : ThreadPoolExecutor(1, 1, 0, TimeUnit::SECONDS, make<LinkedBlockingQueue<Runnable>>(),
                           ThreadFactory::of(quiet_thread)) {}

  event_log log;
  std::atomic<bool> refuses{false};

 protected:
  void beforeExecute(Thread& thread, const Runnable& task) override {
    ThreadPoolExecutor::beforeExecute(thread, task);
    log.add("before " + show(&thread == Thread::currentThread()));
    if (refuses) {
      boom("before");
    }
  }

  void afterExecute(const Runnable& task, Throwable thrown) override {
    ThreadPoolExecutor::afterExecute(task, thrown);
    log.add("after " +
            (instanceOf<Future<>>(task) ? show(cast<Future<>>(task)->state()) : show(thrown)));
  }

  void terminated() override {
    ThreadPoolExecutor::terminated();
    log.add("terminated " + show(isTerminated()));
  }
};

SCENARIO(thread_pools, hooks) {
  hooked pool;
  pool.execute(noting(pool.log, "task"));
  pool.submit(throwing("submitted"));
  pool.execute(throwing("executed"));
  pool.close();
  see("calls", pool.log.take());
  hooked refusing;
  refusing.refuses = true;
  const auto skipped = refusing.submit(giving(1));
  refusing.close();
  see("beforeExecute throws", refusing.log.take());
  see("its task", outcome(skipped));
}

}  // namespace tine::compat::scenarios::thread_pools
