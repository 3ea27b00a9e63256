import static java.util.concurrent.TimeUnit.*;

import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicReference;

/** CountDownLatch, Semaphore and AtomicReference. */
final class Synchronizers extends Topic {
  @Scenario
  static void aLatchOpensAtZero() throws Exception {
    attemptVoid("negative", () -> new CountDownLatch(-1));
    var latch = new CountDownLatch(2);
    var waiters = List.of(started(latch::await), started(() -> latch.await(1, HOURS)));
    var quitter = started(() -> attemptVoid("an interrupted waiter", () -> latch.await()));
    quitter.interrupt();
    quitter.join();
    for (int step = 1; step <= 3; step++) {
      latch.countDown();
      see("step " + step, latch.getCount() + " " + latch.await(1, MILLISECONDS));
    }
    for (var waiter : waiters) {
      waiter.join();
    }
    attemptInterrupted("await when open", () -> latch.await());
    attemptInterrupted("await with no time", () -> latch.await(0, HOURS));
  }

  static final class Reducible extends Semaphore {
    Reducible(int permits) {
      super(permits);
    }

    void reduce(int reduction) {
      reducePermits(reduction);
    }
  }

  @Scenario
  static void countingPermits() throws Exception {
    var permits = new Reducible(9);
    permits.acquire();
    permits.acquire(2);
    permits.acquireUninterruptibly();
    see("left", permits.availablePermits());
    see("too many", permits.tryAcquire(6) || permits.tryAcquire(6, 1, MILLISECONDS));
    see("enough", permits.tryAcquire() && permits.tryAcquire(1, HOURS));
    see("drain", permits.drainPermits());
    see("none of none", permits.tryAcquire(0));
    permits.reduce(2);
    see("none of a debt", permits.tryAcquire(0));
    see("drain a debt", permits.drainPermits());
    attemptVoid("acquire a negative", () -> permits.acquire(-1));
    attemptVoid("release a negative", () -> permits.release(-1));
    attemptVoid("reduce by a negative", () -> permits.reduce(-1));
    permits.release(Integer.MAX_VALUE);
    attemptVoid("overflow", () -> permits.release());
    see("at the end", permits.availablePermits());
  }

  @Scenario
  static void interruptedAcquires() throws Exception {
    var permits = new Semaphore(2);
    attemptInterrupted("acquire", () -> permits.acquire());
    attemptInterrupted("timed", () -> permits.tryAcquire(0, HOURS));
    attemptInterrupted("untimed", () -> permits.tryAcquire());
    var stubborn = started(
        () -> attemptInterrupted("uninterruptibly", () -> permits.acquireUninterruptibly(2)));
    eventually(permits::hasQueuedThreads);
    stubborn.interrupt();
    permits.release();
    stubborn.join();
    see("left", permits.availablePermits());
  }

  @Scenario
  static void waitersStandInLine() throws Exception {
    for (boolean fair : List.of(false, true)) {
      var permits = new Semaphore(0, fair);
      about(permits.isFair() ? "fair" : "unfair");
      var greedy = started(() -> attemptVoid("the first in line", () -> permits.acquire(3)));
      eventually(() -> permits.getQueueLength() == 1);
      var modest = started(permits::acquire);
      eventually(() -> permits.getQueueLength() == 2);
      permits.release(2);
      see("untimed goes ahead", permits.tryAcquire());
      boolean timed = permits.tryAcquire(1, MILLISECONDS);
      see("timed goes ahead", timed);
      permits.release(timed ? 1 : 0);
      see("waiting", permits.getQueueLength());
      greedy.interrupt();
      greedy.join();
      modest.join();
      see("at the end", permits.availablePermits() + " " + permits.hasQueuedThreads());
    }
  }

  @Scenario
  static void whetherAWaitingWorkerIsReplaced() {
    var latch = new CountDownLatch(1);
    var permits = new Semaphore(0);
    var thread = started(latch::await);
    var begun = new Semaphore(0);
    try (var pool = new ForkJoinPool(3)) {
      for (Body wait : List.<Body>of(latch::await, permits::acquire, thread::join)) {
        pool.execute(unchecked(() -> {
          begun.release();
          wait.run();
        }));
      }
      begun.acquireUninterruptibly(3);
      var stop = new Stop();
      for (int task = 0; task < 3; task++) {
        pool.execute(() -> {
          begun.release();
          stop.stay();
        });
      }
      see("all three", eventually(() -> begun.availablePermits() == 3));
      stop.released.open();
      latch.countDown();
      permits.release();
    }
  }

  @Scenario
  static void anAtomicReference() {
    var a = new Job("a", null);
    var b = new Job("b", null);
    var reference = new AtomicReference<Job>();
    see("empty", reference.get());
    see("from null", reference.compareAndSet(null, a));
    see("from an equal one", reference.compareAndSet(new Job("a", null), b));
    see("getAndSet", reference.getAndSet(b));
    see("getAndUpdate", reference.getAndUpdate(before -> a));
    var log = new Log();
    see("updateAndGet", reference.updateAndGet(before -> {
      log.add(show(before));
      reference.set(b);
      return null;
    }));
    see("it tries again", log.take());
    var initial = new AtomicReference<>(a);
    attemptVoid("an update throws", () -> initial.updateAndGet(before -> {
      throw new Boom("update");
    }));
    see("unchanged", initial.get());
  }
}
