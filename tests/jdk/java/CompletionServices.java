import static java.util.concurrent.TimeUnit.*;

import java.util.concurrent.*;

/** ExecutorCompletionService. */
final class CompletionServices extends Topic {
  @Scenario
  static void futuresComeInTheOrderOfTheirEnds() throws Exception {
    var log = new Log();
    var manual = new ManualExecutor();
    CompletionService<Integer> service = new ExecutorCompletionService<>(manual);
    var first = service.submit(giving(1));
    service.submit(throwing("a"));
    service.submit(noting(log, "cancelled"), 3).cancel(true);
    service.submit(noting(log, "last"), 4);
    see("none has run", service.poll() == null);
    manual.tasks.removeLast().run();
    manual.runAll();
    see("poll", outcome(service.poll()));
    see("the future that submit gave", service.take() == first);
    see("timed poll", outcome(service.poll(1, HOURS)));
    see("take", outcome(service.take()));
    see("no more", service.poll(1, MILLISECONDS) == null);
    see("ran", log.take());
  }

  @Scenario
  static void onPools() throws Exception {
    for (var pool : new ExecutorService[] {Executors.newFixedThreadPool(1), new ForkJoinPool(1)}) {
      about(pool instanceof ForkJoinPool ? "fork/join" : "thread pool");
      var stop = new Stop();
      var queue = new LinkedBlockingQueue<Future<Integer>>();
      var service = new ExecutorCompletionService<>(pool, queue);
      service.submit(throwing("a"));
      see("a failure", outcome(queue.take()));
      var running = service.submit(stayingUntilInterrupted(stop), 1);
      stop.reached.pass();
      attemptInterrupted("take", () -> service.take());
      attemptInterrupted("timed poll", () -> service.poll(1, HOURS));
      running.cancel(true);
      see("cancelled while running", outcome(service.take()));
      pool.close();
      attemptVoid("shut down", () -> service.submit(giving(1)));
    }
  }

  @Scenario
  static void nullArguments() {
    var manual = new ManualExecutor();
    attemptVoid("executor", () -> new ExecutorCompletionService<>(null));
    attemptVoid("queue", () -> new ExecutorCompletionService<>(manual, null));
    attemptVoid("task", () -> new ExecutorCompletionService<>(manual).submit(null));
  }
}
