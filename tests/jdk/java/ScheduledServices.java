import static java.util.concurrent.TimeUnit.*;

import java.util.List;
import java.util.concurrent.*;

/** The ScheduledExecutorService interface, on both implementations. Every pool has one thread. */
final class ScheduledServices extends Topic {
  interface Check {
    void on(ScheduledExecutorService pool, Stop stop, Log log) throws Exception;
  }

  static void onEach(Check check) throws Exception {
    for (String kind : List.of("thread pool", "fork/join")) {
      about(kind);
      try (ScheduledExecutorService pool =
          kind.equals("fork/join") ? new ForkJoinPool(1) : new ScheduledThreadPoolExecutor(1)) {
        check.on(pool, new Stop(), new Log());
      }
    }
  }

  @Scenario
  static void delayedTasks() throws Exception {
    onEach((pool, stop, log) -> {
      long start = System.nanoTime();
      see("callable", pool.schedule(giving(1), 20, MILLISECONDS).get());
      see("not early", System.nanoTime() - start >= MILLISECONDS.toNanos(20));
      see("runnable", pool.schedule(noting(log, "a"), -1, DAYS).get());
      attempt("failure", () -> pool.schedule(throwing("a"), 1, MILLISECONDS).get());
      var sooner = pool.schedule(giving(1), 90, MINUTES);
      var later = pool.schedule(giving(2), 1, DAYS);
      see("getDelay", sooner.getDelay(HOURS));
      see("compareTo", sooner.compareTo(later) + " " + later.compareTo(sooner));
      see("cancel", sooner.cancel(false) && later.cancel(true));
      see("outcome", outcome(later));
      attemptVoid("null", () -> pool.schedule((Runnable) null, 1, DAYS));
      attemptVoid("no period", () -> pool.scheduleAtFixedRate(noting(log, "b"), 1, 0, DAYS));
      attemptVoid("no delay", () -> pool.scheduleWithFixedDelay(noting(log, "c"), 1, -1, DAYS));
    });
  }

  @Scenario
  static void aPeriodicTaskEndsAtItsFirstFailure() throws Exception {
    onEach((pool, stop, log) -> {
      Runnable body = () -> {
        if (log.add("run") == 3) {
          boom("third");
        }
      };
      attempt("fixed rate", () -> pool.scheduleAtFixedRate(body, 0, 1, MILLISECONDS).get());
      see("runs at a fixed rate", log.take());
      attempt("fixed delay", () -> pool.scheduleWithFixedDelay(body, 1, 1, MILLISECONDS).get());
      see("runs with a fixed delay", log.take());
    });
  }

  @Scenario
  static void cancellingInterruptsAPeriodicTask() throws Exception {
    onEach((pool, stop, log) -> {
      var task = pool.scheduleAtFixedRate(stayingUntilInterrupted(stop), 0, 1, MILLISECONDS);
      stop.reached.pass();
      see("cancel", task.cancel(true));
      pool.close();
      see("state", task.state());
    });
  }

  @Scenario
  static void shutdownKeepsDelayedTasksAndCancelsPeriodicOnes() throws Exception {
    onEach((pool, stop, log) -> {
      pool.execute(staying(stop));
      stop.reached.pass();
      var delayed = pool.schedule(giving(1), 20, MILLISECONDS);
      var periodic = pool.scheduleWithFixedDelay(noting(log, "never"), 1, 1, HOURS);
      pool.shutdown();
      attemptVoid("schedule", () -> pool.schedule(giving(1), 1, HOURS));
      stop.released.open();
      see("terminates", pool.awaitTermination(1, HOURS));
      see("delayed", outcome(delayed));
      see("periodic", periodic.state());
    });
  }

  @Scenario
  static void shutdownNowAndADelayedTask() throws Exception {
    onEach((pool, stop, log) -> {
      var delayed = pool.schedule(giving(1), 1, HOURS);
      see("handed back", pool.shutdownNow().size());
      see("terminates", pool.awaitTermination(1, HOURS));
      see("delayed", outcome(delayed));
    });
  }
}
