import java.time.Duration;

/** Threads that a program starts itself. */
final class Threads extends Topic {
  @Scenario
  static void aThreadsLife() throws Exception {
    var stop = new Stop();
    var thread = new Thread(staying(stop));
    see("alive when new", thread.isAlive());
    attemptVoid("join when new", () -> thread.join());
    attempt("timed join when new", () -> thread.join(Duration.ofHours(1)));
    thread.start();
    see("alive", thread.isAlive());
    attemptVoid("start again", () -> thread.start());
    attemptVoid("setDaemon", () -> thread.setDaemon(true));
    attemptVoid("a short join", () -> thread.join(1));
    see("a timed join", thread.join(Duration.ofMillis(1)));
    attemptVoid("a negative join", () -> thread.join(-1));
    attemptInterrupted("an interrupted join", () -> thread.join());
    stop.released.open();
    see("a long join", thread.join(Duration.ofHours(1)));
    see("alive at the end", thread.isAlive());
    attemptInterrupted("join at the end", () -> thread.join());
    attemptVoid("start at the end", () -> thread.start());
  }

  static final class Subclass extends Thread {
    Subclass() {
      super("subclass");
    }

    @Override
    public void run() {
      see("on its own thread", currentThread() == this);
    }
  }

  @Scenario
  static void whatAThreadRuns() throws Exception {
    var log = new Log();
    new Thread(noting(log, "here")).run();
    see("run", log.take());
    for (var thread : new Thread[] {new Thread(), new Thread((Runnable) null), new Subclass()}) {
      thread.start();
      thread.join();
    }
  }

  @Scenario
  @SuppressWarnings("deprecation")
  static void namesAndNumbers() {
    var first = new Thread();
    var named = new Thread(() -> {}, "named");
    var second = new Thread();
    see("names", first.getName() + " " + named.getName() + " " + second.getName());
    first.setName("renamed");
    see("setName", first.getName());
    see("numbers rise", first.threadId() > 0 && first.threadId() < second.threadId());
    see("getId", first.getId() == first.threadId());
  }

  @Scenario
  static void whatANewThreadInherits() throws Exception {
    var parent = new Thread(() -> {
      var child = new Thread();
      see("child", child.isDaemon() + " " + child.getPriority());
    });
    see("default", parent.isDaemon() + " " + parent.getPriority());
    see("priorities", Thread.MIN_PRIORITY + " " + Thread.NORM_PRIORITY + " " + Thread.MAX_PRIORITY);
    attemptVoid("too low", () -> parent.setPriority(0));
    attemptVoid("too high", () -> parent.setPriority(11));
    parent.setDaemon(true);
    parent.setPriority(3);
    parent.start();
    parent.join();
  }

  @Scenario
  static void theDefaultHandler() throws Exception {
    see("none at first", Thread.getDefaultUncaughtExceptionHandler() == null);
    Thread.setDefaultUncaughtExceptionHandler((ended, error) -> see("handled", error));
    var thread = new Thread(() -> boom("a"));
    thread.start();
    thread.join();
  }

  @Scenario
  static void anUncaughtException() throws Exception {
    var thread = new Thread(() -> boom("a"));
    thread.setUncaughtExceptionHandler((ended, error) -> {
      see("handled", error);
      see("on its own thread", ended == Thread.currentThread() && ended.isAlive());
      boom("handler");
    });
    see("has a handler", thread.getUncaughtExceptionHandler() != null);
    thread.start();
    thread.join();
    see("alive", thread.isAlive());
  }

  @Scenario
  static void sleepingAndInterrupts() throws Exception {
    long start = System.nanoTime();
    Thread.sleep(5);
    Thread.sleep(5, 1);
    Thread.sleep(Duration.ofMillis(5));
    Thread.yield();
    Thread.onSpinWait();
    see("not early", System.nanoTime() - start >= 15_000_000);
    attemptVoid("negative", () -> Thread.sleep(-1));
    attemptVoid("too many nanoseconds", () -> Thread.sleep(0, 1_000_000));
    attemptInterrupted("no time", () -> Thread.sleep(0));
    attemptInterrupted("an hour", () -> Thread.sleep(Duration.ofHours(1)));
    var early = new Thread(() -> see("interrupted before its start", Thread.interrupted()));
    early.interrupt();
    early.start();
    early.join();
    early.interrupt();
    see("interrupted after its end", early.isInterrupted());
  }
}
