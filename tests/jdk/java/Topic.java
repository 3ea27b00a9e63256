import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** The words that scenarios are written in. cpp/scenario.hpp has the same ones. */
abstract sealed class Topic
    permits Arguments, Outcomes, Adapters, Interruption, Queues, Common, Shutdown, Blocking,
        Workers, Bulk, Completers, Scheduling, Timeouts, Services, ScheduledServices,
        CompletionServices, FutureTasks, Factories, ThreadPools, Rejection, ScheduledPools,
        Completables, Stages, Dependents, BlockingQueues, Synchronizers, Threads, TimeUnits {
  @Retention(RetentionPolicy.RUNTIME)
  @interface Scenario {}

  interface Body {
    void run() throws Exception;
  }

  // With no public constructor, these three reach every thread as the object that was thrown.
  static final class Boom extends RuntimeException {
    Boom(String name) {
      super("Boom " + name);
    }
  }

  static final class Checked extends Exception {
    Checked() {
      super("Checked");
    }
  }

  static final class Fatal extends Error {
    Fatal() {
      super("Fatal");
    }
  }

  static Integer boom(String name) {
    throw new Boom(name);
  }

  static String show(Object value) {
    if (value instanceof Boom || value instanceof Checked || value instanceof Fatal) {
      return ((Throwable) value).getMessage();
    }
    if (value instanceof Throwable error) {
      String cause = error.getCause() == null ? "" : "(" + show(error.getCause()) + ")";
      return error.getClass().getSimpleName() + cause;
    }
    return String.valueOf(value);
  }

  /** A future's state, with its value or its exception. It does not wait. */
  static String outcome(Future<?> future) {
    var now = future.state();
    return switch (now) {
      case SUCCESS -> "SUCCESS " + future.resultNow();
      case FAILED -> "FAILED " + show(future.exceptionNow());
      default -> show(now);
    };
  }

  private static String labelPrefix = "";

  /** Starts each later label with {@code subject}, for a scenario that goes through a table. */
  static void about(String subject) {
    labelPrefix = subject + ", ";
  }

  /** Prints one observation. Labels are unique within a scenario. */
  static void see(String label, Object value) {
    System.out.println(labelPrefix + label + ": " + show(value));
  }

  /** Prints what {@code call} returns or throws. */
  static void attempt(String label, Callable<?> call) {
    try {
      see(label, call.call());
    } catch (Throwable error) {
      see(label, "throws " + show(error));
    }
  }

  static void attemptVoid(String label, Body body) {
    attempt(label, () -> {
      body.run();
      return "returns";
    });
  }

  /** Gives something that must not happen the time to happen. */
  static void pause(long millis) {
    long end = System.nanoTime() + MILLISECONDS.toNanos(millis);
    while (System.nanoTime() - end < 0) {
      LockSupport.parkNanos(end - System.nanoTime());
    }
  }

  /** Whether a state that no latch announces comes about. */
  static boolean eventually(BooleanSupplier condition) {
    long end = System.nanoTime() + SECONDS.toNanos(5);
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - end > 0) {
        return false;
      }
      pause(1);
    }
    return true;
  }

  static void interruptSelf() {
    Thread.currentThread().interrupt();
  }

  /** Prints what {@code body} does on an interrupted thread, and whether the flag stays. */
  static void attemptInterrupted(String label, Body body) {
    interruptSelf();
    attemptVoid(label, body);
    see(label + ", flag", Thread.interrupted());
  }

  /** Returns with the flag clear. */
  static void sleepUntilInterrupted() {
    try {
      Thread.sleep(3_600_000);
    } catch (InterruptedException expected) {
      return;
    }
  }

  /** A latch that pools know nothing of and that interrupts do not open. */
  static final class Gate {
    private final Semaphore permit = new Semaphore(0);

    void open() {
      permit.release();
    }

    void pass() {
      permit.acquireUninterruptibly();
      permit.release();
    }
  }

  /** A place where a body stops until the scenario lets it go on. */
  static final class Stop {
    final Gate reached = new Gate();
    final Gate released = new Gate();

    Integer stay() {
      reached.open();
      released.pass();
      return 1;
    }

    Integer stayUntilInterrupted() {
      reached.open();
      sleepUntilInterrupted();
      return 1;
    }
  }

  /** What happened, in order. */
  static final class Log {
    private final List<String> entries = new ArrayList<>();

    synchronized Integer add(String entry) {
      entries.add(entry);
      return entries.size();
    }

    /** Empties the log. */
    synchronized String take() {
      String text = entries.toString();
      entries.clear();
      return text;
    }
  }

  /** A task that runs a lambda, and opens the protected statics to scenarios. */
  static final class Job extends RecursiveTask<Integer> {
    private final String name;
    private final Callable<Integer> body;

    Job(String name, Callable<Integer> body) {
      this.name = name;
      this.body = body;
    }

    @Override
    protected Integer compute() {
      try {
        return body.call();
      } catch (RuntimeException unchecked) {
        throw unchecked;
      } catch (Exception checked) {
        throw new AssertionError(checked);
      }
    }

    static ForkJoinTask<?> peekLocal() {
      return peekNextLocalTask();
    }

    static ForkJoinTask<?> pollLocal() {
      return pollNextLocalTask();
    }

    static ForkJoinTask<?> pollAny() {
      return pollTask();
    }

    static ForkJoinTask<?> pollSubmitted() {
      return pollSubmission();
    }

    @Override
    public String toString() {
      return name;
    }
  }

  static Job job(Callable<Integer> body) {
    return new Job("job", body);
  }

  static Job returning(int value) {
    return job(() -> value);
  }

  static Job failing(String name) {
    return job(() -> boom(name));
  }

  /** A task that adds its name to the log. */
  static Job logging(Log log, String name) {
    return new Job(name, () -> log.add(name));
  }

  /** Runs {@code body} on a worker and waits, without helping. */
  static void onWorker(ForkJoinPool pool, Body body) {
    pool.invoke(job(() -> {
      body.run();
      return 0;
    }));
  }

  /** Runs {@code body} on the only worker of a new pool, then closes the pool. */
  static void onLoneWorker(Body body) {
    try (var pool = new ForkJoinPool(1)) {
      onWorker(pool, body);
    }
  }

  /** Occupies one worker, unknown to the pool, until the returned stop is released. */
  static Stop occupy(ForkJoinPool pool) {
    var stop = new Stop();
    pool.execute(job(stop::stay));
    stop.reached.pass();
    return stop;
  }

  static ForkJoinPool poolWithMode(boolean asyncMode) {
    return new ForkJoinPool(1, ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, asyncMode);
  }

  /** A pool of parallelism 1 with the given limits. */
  static ForkJoinPool limitedPool(int maximum, int runnable, Predicate<ForkJoinPool> saturate) {
    return new ForkJoinPool(1, ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, false, 0,
        maximum, runnable, saturate, 60, SECONDS);
  }

  /** Calls {@code body} once, as the {@code block} of a {@code ManagedBlocker}. */
  static Integer managed(Body body) throws InterruptedException {
    ForkJoinPool.managedBlock(new ForkJoinPool.ManagedBlocker() {
      @Override
      public boolean isReleasable() {
        return false;
      }

      @Override
      public boolean block() {
        job(() -> {
          body.run();
          return 0;
        }).compute();
        return true;
      }
    });
    return 1;
  }

  /** Blocks tasks at {@code gate} one by one, and counts those that were not rejected. */
  static int blockUntilRejected(ForkJoinPool pool, Gate gate, int most) {
    for (int blocked = 0; blocked < most; blocked++) {
      var rejected = new CompletableFuture<Boolean>();
      pool.execute(job(() -> {
        try {
          return managed(() -> {
            rejected.complete(false);
            gate.pass();
          });
        } catch (RejectedExecutionException atTheLimit) {
          rejected.complete(true);
          return 0;
        }
      }));
      if (rejected.join()) {
        return blocked;
      }
    }
    return most;
  }

  static String threadName() {
    return Thread.currentThread().getName();
  }

  static Callable<Integer> giving(int value) {
    return () -> value;
  }

  static Callable<Integer> throwing(String name) {
    return () -> boom(name);
  }

  static Runnable noting(Log log, String name) {
    return () -> log.add(name);
  }

  static Runnable staying(Stop stop) {
    return stop::stay;
  }

  static Runnable stayingUntilInterrupted(Stop stop) {
    return stop::stayUntilInterrupted;
  }

  static Runnable unchecked(Body body) {
    return () -> job(() -> {
      body.run();
      return 0;
    }).compute();
  }

  /** Runs {@code body} on a new thread. */
  static Thread started(Body body) {
    var thread = new Thread(unchecked(body));
    thread.start();
    return thread;
  }

  /** Keeps its tasks until the scenario runs them. */
  static final class ManualExecutor implements Executor {
    final Deque<Runnable> tasks = new ArrayDeque<>();

    @Override
    public void execute(Runnable command) {
      tasks.add(command);
    }

    /** Runs them on this thread, oldest first, and counts them. */
    int runAll() {
      int count = 0;
      for (; !tasks.isEmpty(); count++) {
        tasks.remove().run();
      }
      return count;
    }
  }

  static Executor rejectingExecutor() {
    return task -> {
      throw new RejectedExecutionException();
    };
  }

  static CompletableFuture<Integer> pending() {
    return new CompletableFuture<>();
  }

  static CompletableFuture<Integer> completed(int value) {
    return CompletableFuture.completedFuture(value);
  }

  static CompletableFuture<Integer> failed(Throwable error) {
    return CompletableFuture.failedFuture(error);
  }

  /** The value or the very exception that a future hands to its stages, or "pending". */
  static String held(CompletableFuture<?> future) {
    return future.isDone()
        ? future.handle((value, error) -> show(error != null ? error : value)).join()
        : "pending";
  }

  /** The same, once the future is complete. Unlike {@code join}, the wait runs no stage. */
  static String awaited(CompletableFuture<?> future) {
    eventually(future::isDone);
    return held(future);
  }
}
