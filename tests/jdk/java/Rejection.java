import static java.util.concurrent.TimeUnit.*;

import java.util.concurrent.*;
import java.util.concurrent.ThreadPoolExecutor.*;

/** What each handler of a ThreadPoolExecutor does when the pool is full, or has been shut down. */
final class Rejection extends Topic {
  static void overfill(RejectedExecutionHandler handler) {
    var log = new Log();
    var stop = new Stop();
    var pool = new ThreadPoolExecutor(1, 1, 0, SECONDS, new ArrayBlockingQueue<>(2), handler);
    pool.execute(staying(stop));
    var oldest = pool.submit(noting(log, "oldest"), 1);
    pool.execute(noting(log, "newer"));
    attempt("full", () -> outcome(pool.submit(noting(log, "extra"), 2)));
    see("ran at once", log.take());
    pool.shutdown();
    attempt("shut down", () -> outcome(pool.submit(noting(log, "late"), 3)));
    attemptVoid("called directly", () -> handler.rejectedExecution(noting(log, "direct"), pool));
    stop.released.open();
    pool.close();
    see("ran later", log.take());
    see("oldest", outcome(oldest));
  }

  @Scenario
  static void abort() {
    overfill(new AbortPolicy());
    var pool = new ThreadPoolExecutor(1, 1, 0, SECONDS, new SynchronousQueue<>());
    see("it is the default", pool.getRejectedExecutionHandler() instanceof AbortPolicy);
  }

  @Scenario
  static void callerRuns() {
    overfill(new CallerRunsPolicy());
  }

  @Scenario
  static void discard() {
    overfill(new DiscardPolicy());
  }

  @Scenario
  static void discardOldest() {
    overfill(new DiscardOldestPolicy());
  }

  @Scenario
  static void aHandlerThatThrows() {
    overfill((task, pool) -> boom(pool.isShutdown() ? "shut down" : "full"));
  }

  @Scenario
  static void withNoRoomInTheQueue() {
    var stop = new Stop();
    try (var pool = new ThreadPoolExecutor(1, 1, 0, SECONDS, new SynchronousQueue<>())) {
      pool.execute(staying(stop));
      pool.setRejectedExecutionHandler(new CallerRunsPolicy());
      attemptVoid("the caller runs a failure", () -> pool.execute(() -> boom("a")));
      pool.setRejectedExecutionHandler(new DiscardOldestPolicy());
      attempt("there is no oldest", () -> outcome(pool.submit(giving(1))));
      stop.released.open();
    }
  }
}
