import static java.util.concurrent.TimeUnit.*;

import java.util.concurrent.*;

/** What ScheduledThreadPoolExecutor has beyond its interfaces. */
final class ScheduledPools extends Topic {
  @Scenario
  static void constructors() {
    ThreadFactory factory = Executors.defaultThreadFactory();
    RejectedExecutionHandler handler = new ThreadPoolExecutor.DiscardPolicy();
    var pool = new ScheduledThreadPoolExecutor(2, factory);
    see("sizes", pool.getCorePoolSize() + " " + pool.getMaximumPoolSize());
    see("keep alive", pool.getKeepAliveTime(MILLISECONDS));
    see("factory", pool.getThreadFactory() == factory);
    see("handler",
        new ScheduledThreadPoolExecutor(1, handler).getRejectedExecutionHandler() == handler);
    attemptVoid("negative", () -> new ScheduledThreadPoolExecutor(-1));
    attemptVoid("null handler", () -> new ScheduledThreadPoolExecutor(1, factory, null));
  }

  @Scenario
  static void itsThreads() throws Exception {
    try (var pool = new ScheduledThreadPoolExecutor(0)) {
      see("with no core thread", pool.schedule(giving(1), 1, MILLISECONDS).get());
    }
    try (var pool = new ScheduledThreadPoolExecutor(2)) {
      for (int task = 1; task <= 3; task++) {
        pool.schedule(giving(1), 1, HOURS);
        see("after task " + task, pool.getPoolSize());
      }
      pool.shutdownNow();
    }
  }

  @Scenario
  static void executeKeepsAFailureToItself() throws Exception {
    try (var pool = new ScheduledThreadPoolExecutor(1)) {
      pool.execute(() -> boom("lost"));
      pool.submit(() -> see("the next task's thread", threadName())).get();
    }
  }

  @Scenario
  static void dueTasksRunInOrder() throws Exception {
    var log = new Log();
    var stop = new Stop();
    try (var pool = new ScheduledThreadPoolExecutor(1)) {
      pool.execute(staying(stop));
      pool.schedule(noting(log, "a"), 0, SECONDS);
      pool.submit(noting(log, "b"));
      pool.execute(noting(log, "c"));
      pool.schedule(noting(log, "d"), 1, MILLISECONDS);
      pool.schedule(noting(log, "e"), 20, MILLISECONDS);
      stop.released.open();
    }
    see("order", log.take());
  }

  @Scenario
  static void tasksThatAreNotDue() {
    try (var pool = new ScheduledThreadPoolExecutor(1)) {
      var first = pool.schedule(giving(1), 1, HOURS);
      var second = pool.schedule(giving(2), 1, HOURS);
      eventually(() -> pool.getActiveCount() == 0); // A thread that is starting counts as a task.
      see("tasks", pool.getTaskCount());
      see("in the queue", pool.getQueue().size());
      pool.setRemoveOnCancelPolicy(true);
      first.cancel(false);
      see("tasks after a removal", pool.getTaskCount());
      pool.setRemoveOnCancelPolicy(false);
      second.cancel(false);
      see("tasks with the policy off", pool.getTaskCount());
    }
  }

  @Scenario
  static void thePolicyForDelayedTasks() throws Exception {
    for (String when : new String[] {"before", "after"}) {
      about("set " + when + " shutdown");
      var stop = new Stop();
      var pool = new ScheduledThreadPoolExecutor(1);
      pool.execute(staying(stop));
      var due = pool.schedule(giving(1), 0, HOURS);
      var delayed = pool.schedule(giving(2), 1, HOURS);
      pool.setExecuteExistingDelayedTasksAfterShutdownPolicy(when.equals("after"));
      pool.shutdown();
      see("at shutdown", outcome(delayed));
      pool.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
      stop.released.open();
      see("terminates", pool.awaitTermination(1, HOURS));
      see("due", outcome(due));
      see("delayed", outcome(delayed));
    }
  }

  @Scenario
  static void cancellingTheLastDelayedTaskAfterShutdown() throws Exception {
    var pool = new ScheduledThreadPoolExecutor(1);
    pool.setRemoveOnCancelPolicy(true);
    var delayed = pool.schedule(giving(1), 1, HOURS);
    pool.shutdown();
    see("terminating", pool.isTerminating());
    delayed.cancel(false);
    see("terminates", pool.awaitTermination(1, HOURS));
  }

  @Scenario
  static void aHandlerGetsTheRejectedFuture() {
    var pool = new ScheduledThreadPoolExecutor(
        1, (task, executor) -> see("cancelled by the handler", ((Future<?>) task).cancel(false)));
    pool.shutdown();
    see("outcome", outcome(pool.schedule(giving(1), 1, HOURS)));
  }
}
