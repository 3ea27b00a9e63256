import static java.util.concurrent.TimeUnit.*;

import java.util.concurrent.*;

/** FutureTask, and what a subclass of it can do. */
final class FutureTasks extends Topic {
  /** Notes the calls of its protected members, and opens them to scenarios. */
  static final class Watched extends FutureTask<Integer> {
    final Log log = new Log();
    boolean doneThrows;

    Watched(Callable<Integer> body) {
      super(body);
    }

    @Override
    protected void done() {
      super.done();
      log.add("done " + outcome(this));
      if (doneThrows) {
        boom("done");
      }
    }

    @Override
    protected void set(Integer value) {
      log.add("set " + value);
      super.set(value);
    }

    @Override
    protected void setException(Throwable error) {
      log.add("setException " + show(error));
      super.setException(error);
    }

    @Override
    protected boolean runAndReset() {
      return super.runAndReset();
    }
  }

  static void seeEveryReading(String subject, FutureTask<Integer> task) {
    about(subject);
    see("state", task.state() + " " + task.isDone() + " " + task.isCancelled());
    attempt("timed get", () -> task.get(1, MILLISECONDS));
    attemptInterrupted("interrupted get", () -> task.get());
    attempt("resultNow", () -> task.resultNow());
    attempt("exceptionNow", () -> task.exceptionNow());
    see("cancel", task.cancel(true));
  }

  @Scenario
  static void howEachOutcomeIsRead() {
    var task = new FutureTask<>(giving(1));
    seeEveryReading("new", task);
    task.run();
    seeEveryReading("cancelled", task);
    task = new FutureTask<>(giving(1));
    task.run();
    seeEveryReading("value", task);
    task = new FutureTask<>(throwing("a"));
    task.run();
    seeEveryReading("failure", task);
    task = new FutureTask<>(() -> {
      throw new CancellationException();
    });
    task.run();
    seeEveryReading("it throws a cancellation", task);
  }

  @Scenario
  static void itRunsOnce() throws Exception {
    var log = new Log();
    var stop = new Stop();
    var task = new FutureTask<>(() -> {
      log.add("ran");
      stop.stay();
    }, 7);
    var runner = started(task::run);
    stop.reached.pass();
    task.run();
    see("a second run meanwhile", outcome(task));
    stop.released.open();
    see("get", task.get());
    runner.join();
    task.run();
    see("runs", log.take());
    attemptVoid("null callable", () -> new FutureTask<>(null));
    attemptVoid("null runnable", () -> new FutureTask<>(null, 1));
  }

  @Scenario
  static void interrupts() throws Exception {
    var stop = new Stop();
    var task = new FutureTask<>(stayingUntilInterrupted(stop), 1);
    var runner = started(task::run);
    var waiter = started(() -> attempt("a waiter", () -> task.get()));
    stop.reached.pass();
    task.cancel(true);
    runner.join();
    waiter.join();
    attemptInterrupted("run", () -> new FutureTask<>(giving(1)).run());
  }

  @Scenario
  static void whichHooksAreCalled() {
    var task = new Watched(giving(1));
    task.run();
    see("a value", task.log.take());
    task = new Watched(throwing("a"));
    task.run();
    see("a failure", task.log.take());
    task = new Watched(giving(1));
    task.cancel(false);
    task.run();
    see("cancelled", task.log.take());
    task = new Watched(giving(1));
    task.set(2);
    task.set(3);
    task.setException(new Boom("a"));
    task.run();
    see("set by hand", task.log.take());
    see("the first stays", outcome(task));
    task = new Watched(giving(1));
    task.setException(new Boom("a"));
    task.set(2);
    see("failed by hand", task.log.take());
  }

  @Scenario
  static void doneThrows() {
    var task = new Watched(giving(1));
    task.doneThrows = true;
    attemptVoid("run", () -> task.run());
    see("outcome", outcome(task));
  }

  @Scenario
  static void runAndReset() {
    var log = new Log();
    var task = new Watched(() -> log.add("run") < 3 ? 1 : boom("third"));
    for (int run = 1; run <= 4; run++) {
      see("run " + run, task.runAndReset());
      see("outcome " + run, outcome(task));
    }
    see("runs", log.take());
    see("hooks", task.log.take());
  }
}
