import static java.util.concurrent.TimeUnit.*;

import java.util.concurrent.*;

/** ThreadPoolExecutor: when it starts and ends threads, its settings, its queue and its hooks. */
final class ThreadPools extends Topic {
  static ThreadPoolExecutor poolOf(int core, int maximum, int capacity) {
    return new ThreadPoolExecutor(core, maximum, 1, HOURS, new ArrayBlockingQueue<>(capacity));
  }

  static String counts(ThreadPoolExecutor pool) {
    String text = pool.toString();
    return text.substring(text.indexOf('['));
  }

  /** Gives a permit as it starts. The JDK counts a thread as active a moment before that. */
  static Runnable holding(Semaphore begun, Stop stop) {
    return () -> {
      begun.release();
      stop.stay();
    };
  }

  static boolean sizeBecomes(ThreadPoolExecutor pool, int size) {
    return eventually(() -> pool.getPoolSize() == size);
  }

  @Scenario
  static void badArguments() {
    var queue = new LinkedBlockingQueue<Runnable>();
    var factory = Executors.defaultThreadFactory();
    attemptVoid("negative core", () -> poolOf(-1, 1, 1));
    attemptVoid("no maximum", () -> poolOf(0, 0, 1));
    attemptVoid("core above maximum", () -> poolOf(2, 1, 1));
    attemptVoid("negative time", () -> new ThreadPoolExecutor(1, 1, -1, SECONDS, queue));
    attemptVoid("null queue", () -> new ThreadPoolExecutor(1, 1, 1, SECONDS, null, factory));
    attemptVoid("null handler",
        () -> new ThreadPoolExecutor(1, 1, 1, SECONDS, queue, factory, null));
    var pool = poolOf(2, 3, 1);
    attemptVoid("setCorePoolSize", () -> pool.setCorePoolSize(4));
    attemptVoid("setMaximumPoolSize", () -> pool.setMaximumPoolSize(1));
    attemptVoid("setKeepAliveTime", () -> pool.setKeepAliveTime(-1, SECONDS));
    attemptVoid("setThreadFactory", () -> pool.setThreadFactory(null));
    attemptVoid("setRejectedExecutionHandler", () -> pool.setRejectedExecutionHandler(null));
    see("unchanged", pool.getCorePoolSize() + " " + pool.getMaximumPoolSize() + " "
        + pool.getKeepAliveTime(MINUTES));
    pool.setKeepAliveTime(0, SECONDS);
    attemptVoid("core threads time out at once", () -> pool.allowCoreThreadTimeOut(true));
  }

  @Scenario
  static void coreThreadsThenTheQueueThenMoreThreads() throws Exception {
    var stop = new Stop();
    var begun = new Semaphore(0);
    var pool = poolOf(2, 3, 2);
    for (int task = 1; task <= 6; task++) {
      attempt("task " + task, () -> {
        pool.execute(holding(begun, stop));
        return pool.getPoolSize() + " threads, " + pool.getQueue().size() + " queued";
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
    see("largest, completed", pool.getLargestPoolSize() + ", " + pool.getCompletedTaskCount());
  }

  @Scenario
  static void startingThreads() throws Exception {
    try (var pool = poolOf(4, 5, 1)) {
      pool.submit(giving(1)).get();
      pool.submit(giving(1)).get();
      see("beside an idle one", pool.getPoolSize());
      see("prestartCoreThread", pool.prestartCoreThread());
      see("prestartAllCoreThreads", pool.prestartAllCoreThreads());
      see("one too many", pool.prestartCoreThread());
    }
    try (var pool = poolOf(0, 5, 1)) {
      see("with no core thread", pool.submit(giving(1)).get());
      see("size", pool.getPoolSize());
    }
  }

  @Scenario
  static void idleThreadsTimeOut() {
    var stop = new Stop();
    try (var pool = new ThreadPoolExecutor(1, 3, 1, HOURS, new SynchronousQueue<>())) {
      for (int task = 0; task < 3; task++) {
        pool.execute(staying(stop));
      }
      stop.released.open();
      see("done", eventually(() -> pool.getCompletedTaskCount() == 3));
      see("kept", pool.getPoolSize());
      pool.setMaximumPoolSize(2);
      see("down to a lower maximum", sizeBecomes(pool, 2));
      pool.setKeepAliveTime(1, MILLISECONDS);
      see("down to the core", sizeBecomes(pool, 1));
      see("allowed by default", pool.allowsCoreThreadTimeOut());
      pool.allowCoreThreadTimeOut(true);
      see("down to none", sizeBecomes(pool, 0));
    }
  }

  @Scenario
  static void aLargerCoreTakesQueuedTasks() {
    var stop = new Stop();
    var begun = new Semaphore(0);
    try (var pool = poolOf(1, 9, 9)) {
      for (int task = 0; task < 4; task++) {
        pool.execute(holding(begun, stop));
      }
      pool.setCorePoolSize(3);
      begun.acquireUninterruptibly(3);
      see("active", pool.getActiveCount());
      see("counts", counts(pool));
      stop.released.open();
    }
  }

  @Scenario
  static void removingQueuedTasks() {
    var log = new Log();
    var stop = new Stop();
    try (var pool = poolOf(1, 1, 9)) {
      pool.execute(staying(stop));
      var removed = pool.submit(noting(log, "removed"), 1);
      pool.submit(noting(log, "cancelled")).cancel(false);
      pool.execute(noting(log, "kept"));
      see("queued", pool.getQueue().size());
      see("remove", pool.remove((Runnable) removed));
      see("remove again", pool.remove((Runnable) removed));
      see("its future", outcome(removed));
      pool.purge();
      see("after purge", pool.getQueue().size());
      stop.released.open();
    }
    see("ran", log.take());
  }

  @Scenario
  static void aFailureEndsItsThread() throws Exception {
    var reported = new Gate();
    var threads = Executors.defaultThreadFactory();
    try (var pool = poolOf(1, 1, 9)) {
      pool.setThreadFactory(body -> {
        var thread = threads.newThread(body);
        thread.setUncaughtExceptionHandler((ended, error) -> {
          see("uncaught", show(error) + " on " + ended.getName());
          reported.open();
        });
        return thread;
      });
      attempt("submitted", () -> pool.submit(throwing("submitted")).get());
      pool.execute(() -> boom("executed"));
      reported.pass();
      pool.submit(() -> see("the next task's thread", threadName())).get();
      pool.close();
      see("completed", pool.getCompletedTaskCount());
    }
  }

  @Scenario
  static void aFactoryThatGivesNoThread() {
    var log = new Log();
    try (var pool = poolOf(1, 1, 1)) {
      pool.setThreadFactory(body -> {
        throw new Boom("factory");
      });
      attemptVoid("it throws", () -> pool.execute(noting(log, "first")));
      pool.setThreadFactory(body -> null);
      attemptVoid("it gives null", () -> pool.execute(noting(log, "second")));
      attemptVoid("and the queue is full", () -> pool.execute(noting(log, "third")));
      see("counts", counts(pool));
      pool.setThreadFactory(Executors.defaultThreadFactory());
      see("it recovers", pool.prestartCoreThread());
    }
    see("ran", log.take());
  }

  static final class Hooked extends ThreadPoolExecutor {
    final Log log = new Log();
    volatile boolean refuses;

    Hooked() {
      super(1, 1, 0, SECONDS, new LinkedBlockingQueue<>(), body -> {
        var thread = new Thread(body);
        thread.setUncaughtExceptionHandler((ended, error) -> {});
        return thread;
      });
    }

    @Override
    protected void beforeExecute(Thread thread, Runnable task) {
      super.beforeExecute(thread, task);
      log.add("before " + (thread == Thread.currentThread()));
      if (refuses) {
        boom("before");
      }
    }

    @Override
    protected void afterExecute(Runnable task, Throwable thrown) {
      super.afterExecute(task, thrown);
      log.add("after " + (task instanceof Future<?> future ? future.state() : show(thrown)));
    }

    @Override
    protected void terminated() {
      super.terminated();
      log.add("terminated " + isTerminated());
    }
  }

  @Scenario
  static void hooks() {
    var pool = new Hooked();
    pool.execute(noting(pool.log, "task"));
    pool.submit(throwing("submitted"));
    pool.execute(() -> boom("executed"));
    pool.close();
    see("calls", pool.log.take());
    var refusing = new Hooked();
    refusing.refuses = true;
    var skipped = refusing.submit(giving(1));
    refusing.close();
    see("beforeExecute throws", refusing.log.take());
    see("its task", outcome(skipped));
  }
}
