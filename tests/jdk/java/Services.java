import static java.util.concurrent.TimeUnit.*;

import java.util.*;
import java.util.concurrent.*;

/** The ExecutorService interface, on each implementation. Every pool has one thread. */
final class Services extends Topic {
  /** Has only the abstract members, and gets the rest from its base. */
  static final class Forwarding extends AbstractExecutorService {
    private final ExecutorService target = Executors.newFixedThreadPool(1);

    @Override
    public void execute(Runnable command) {
      target.execute(command);
    }

    @Override
    public void shutdown() {
      target.shutdown();
    }

    @Override
    public List<Runnable> shutdownNow() {
      return target.shutdownNow();
    }

    @Override
    public boolean isShutdown() {
      return target.isShutdown();
    }

    @Override
    public boolean isTerminated() {
      return target.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
      return target.awaitTermination(timeout, unit);
    }
  }

  interface Check {
    void on(ExecutorService pool, Stop stop, Log log) throws Exception;
  }

  static void onEach(Check check) throws Exception {
    for (String kind : List.of("thread pool", "scheduled", "fork/join", "subclass")) {
      about(kind);
      try (ExecutorService pool = switch (kind) {
        case "thread pool" -> Executors.newFixedThreadPool(1);
        case "scheduled" -> Executors.newScheduledThreadPool(1);
        case "fork/join" -> new ForkJoinPool(1);
        default -> new Forwarding();
      }) {
        check.on(pool, new Stop(), new Log());
      }
    }
  }

  static void block(Executor pool, Stop stop) {
    pool.execute(staying(stop));
    stop.reached.pass();
  }

  static String outcomes(List<Future<Integer>> futures) {
    return futures.stream().map(Topic::outcome).toList().toString();
  }

  @Scenario
  static void resultsAndFailures() throws Exception {
    onEach((pool, stop, log) -> {
      see("callable", pool.submit(giving(1)).get());
      see("runnable", pool.submit(noting(log, "a")).get());
      see("runnable and result", pool.submit(noting(log, "b"), 2).get());
      see("ran", log.take());
      var failing = pool.submit(throwing("a"));
      attempt("failure", () -> failing.get());
      see("cancel when done", failing.cancel(true));
      see("outcome", outcome(failing));
      attemptVoid("submit null", () -> pool.submit((Callable<Integer>) null));
      attemptVoid("execute null", () -> pool.execute(null));
    });
  }

  @Scenario
  static void aQueuedTask() throws Exception {
    onEach((pool, stop, log) -> {
      block(pool, stop);
      var queued = pool.submit(noting(log, "cancelled"), 1);
      attempt("timed get", () -> queued.get(1, MILLISECONDS));
      attemptInterrupted("interrupted get", () -> queued.get());
      see("cancel", queued.cancel(false));
      see("cancel again", queued.cancel(true));
      see("outcome", outcome(queued));
      stop.released.open();
      pool.close();
      see("ran", log.take());
    });
  }

  @Scenario
  static void cancellingARunningTask() throws Exception {
    onEach((pool, first, log) -> {
      for (boolean mayInterrupt : List.of(false, true)) {
        var stop = new Stop();
        var running = pool.submit(() -> {
          stop.stay();
          return log.add("flag " + Thread.currentThread().isInterrupted());
        });
        stop.reached.pass();
        log.add("cancel " + running.cancel(mayInterrupt));
        log.add(outcome(running));
        stop.released.open();
        pool.submit(() -> log.add("next flag " + Thread.interrupted())).get();
        see("cancel(" + mayInterrupt + ")", log.take());
      }
    });
  }

  @Scenario
  static void invokeAll() throws Exception {
    onEach((pool, stop, log) -> {
      var tasks = List.of(giving(1), throwing("a"), giving(3));
      see("mixed", outcomes(pool.invokeAll(tasks)));
      see("in time", outcomes(pool.invokeAll(tasks, 1, HOURS)));
      see("none", outcomes(pool.invokeAll(List.of())));
      attemptVoid("a null task", () -> pool.invokeAll(Arrays.asList(giving(1), null)));
      block(pool, stop);
      var late = List.of(Executors.callable(noting(log, "late"), 1));
      see("too late", outcomes(pool.invokeAll(late, 1, MILLISECONDS)));
      attemptInterrupted("interrupted", () -> pool.invokeAll(late));
      stop.released.open();
      pool.close();
      see("ran", log.take());
    });
  }

  @Scenario
  static void invokeAny() throws Exception {
    onEach((pool, stop, log) -> {
      see("one succeeds", pool.invokeAny(List.of(throwing("a"), giving(2))));
      attempt("all fail", () -> pool.invokeAny(List.of(throwing("a"), throwing("a"))));
      see("in time", pool.invokeAny(List.of(giving(1)), 1, HOURS));
      attempt("none", () -> pool.invokeAny(List.of()));
      block(pool, stop);
      var late = List.of(Executors.callable(noting(log, "late"), 1));
      attempt("too late", () -> pool.invokeAny(late, 1, MILLISECONDS));
      attemptInterrupted("interrupted", () -> pool.invokeAny(late));
      stop.released.open();
      pool.close();
      see("ran", log.take());
    });
  }

  @Scenario
  static void invokeAnyInterruptsTheLosers() throws Exception {
    var stop = new Stop();
    try (var pool = Executors.newFixedThreadPool(2)) {
      see("winner", pool.invokeAny(List.<Callable<Integer>>of(stop::stayUntilInterrupted, () -> {
        stop.reached.pass();
        return 2;
      })));
    }
  }

  @Scenario
  static void bulkCallsOnTheCallersThread() throws Exception {
    var log = new Log();
    var stop = new Stop();
    try (var pool = new ThreadPoolExecutor(
        1, 1, 0, SECONDS, new SynchronousQueue<>(), new ThreadPoolExecutor.CallerRunsPolicy())) {
      block(pool, stop);
      var tasks =
          List.of(Executors.callable(noting(log, "a"), 1), Executors.callable(noting(log, "b"), 2));
      see("invokeAny", pool.invokeAny(tasks));
      see("invokeAny ran", log.take());
      see("invokeAll with no time", outcomes(pool.invokeAll(tasks, 0, SECONDS)));
      see("invokeAll ran", log.take());
      stop.released.open();
    }
  }

  @Scenario
  static void shutdownRunsWhatIsQueued() throws Exception {
    onEach((pool, stop, log) -> {
      block(pool, stop);
      var queued = pool.submit(giving(1));
      see("before", pool.isShutdown());
      pool.shutdown();
      see("shut down, terminated", pool.isShutdown() + ", " + pool.isTerminated());
      attemptVoid("execute", () -> pool.execute(noting(log, "never")));
      attemptVoid("submit", () -> pool.submit(giving(1)));
      attemptVoid("invokeAll", () -> pool.invokeAll(List.of(giving(1))));
      attemptVoid("invokeAny", () -> pool.invokeAny(List.of(giving(1))));
      see("a short wait", pool.awaitTermination(1, MILLISECONDS));
      attemptInterrupted("an interrupted wait", () -> pool.awaitTermination(1, HOURS));
      stop.released.open();
      see("a long wait", pool.awaitTermination(1, HOURS));
      see("queued", outcome(queued));
    });
  }

  @Scenario
  static void shutdownNowInterruptsAndHandsBack() throws Exception {
    onEach((pool, stop, log) -> {
      pool.submit(stayingUntilInterrupted(stop));
      stop.reached.pass();
      var queued = pool.submit(giving(1));
      var unstarted = pool.shutdownNow();
      see("terminates", pool.awaitTermination(1, HOURS));
      see("handed back", unstarted.size());
      see("queued", outcome(queued));
      for (Runnable task : unstarted) {
        see("it is the future", task == queued);
        task.run();
        see("run by hand", outcome(queued));
      }
      see("again", pool.shutdownNow().size());
    });
  }

  @Scenario
  static void anInterruptedCloseStopsThePool() throws Exception {
    onEach((pool, stop, log) -> {
      pool.submit(stayingUntilInterrupted(stop));
      stop.reached.pass();
      pool.execute(noting(log, "queued"));
      attemptInterrupted("close", () -> pool.close());
      see("terminated", pool.isTerminated());
      see("ran", log.take());
    });
  }
}
