import static java.util.concurrent.Executors.*;
import static java.util.concurrent.TimeUnit.*;

import java.util.concurrent.*;

/** What the members of Executors make. */
final class Factories extends Topic {
  static void describe(String subject, ExecutorService made) throws Exception {
    about(subject);
    try (made) {
      made.submit(() -> see("thread", threadName())).get();
      see("settings", made instanceof ThreadPoolExecutor pool
          ? pool.getCorePoolSize() + " to " + pool.getMaximumPoolSize() + " threads, "
              + pool.getKeepAliveTime(MILLISECONDS) + " ms, room for "
              + pool.getQueue().remainingCapacity()
          : "hidden");
    }
  }

  @Scenario
  static void threadPools() throws Exception {
    describe("fixed", newFixedThreadPool(3));
    describe("cached", newCachedThreadPool());
    describe("scheduled", newScheduledThreadPool(2));
    describe("single", newSingleThreadExecutor());
    describe("single scheduled", newSingleThreadScheduledExecutor());
  }

  @Scenario
  static void threadPoolsWithAFactory() throws Exception {
    var names = new Log();
    ThreadFactory own = body -> new Thread(body, "own");
    for (var pool : new ExecutorService[] {
        newFixedThreadPool(3, own), newCachedThreadPool(own), newScheduledThreadPool(2, own),
        newSingleThreadExecutor(own), newSingleThreadScheduledExecutor(own)}) {
      pool.execute(() -> names.add(threadName()));
      pool.close();
    }
    see("threads", names.take());
    attemptVoid("no threads", () -> newFixedThreadPool(0, own));
    attemptVoid("null factory", () -> newCachedThreadPool(null));
  }

  @Scenario
  static void workStealingPools() {
    var pool = (ForkJoinPool) newWorkStealingPool(3);
    see("parallelism", pool.getParallelism());
    see("async mode", pool.getAsyncMode());
    see("by default, the processors", ((ForkJoinPool) newWorkStealingPool()).getParallelism()
        == Runtime.getRuntime().availableProcessors());
    attemptVoid("none", () -> newWorkStealingPool(0));
  }

  @Scenario
  static void theDefaultThreadFactory() throws Exception {
    var first = defaultThreadFactory();
    var second = defaultThreadFactory();
    var creator = new Thread(() -> {
      var log = new Log();
      for (var factory : new ThreadFactory[] {first, second, first}) {
        var thread = factory.newThread(noting(log, "never"));
        see(thread.getName(),
            thread.isAlive() + " " + thread.isDaemon() + " " + thread.getPriority());
      }
    });
    creator.setDaemon(true);
    creator.setPriority(Thread.MIN_PRIORITY);
    creator.start();
    creator.join();
  }

  @Scenario
  static void callables() throws Exception {
    var log = new Log();
    see("no result", callable(noting(log, "a")).call());
    see("a result", callable(noting(log, "b"), 1).call());
    see("ran", log.take());
    attemptVoid("null", () -> callable((Runnable) null, 1));
  }
}
