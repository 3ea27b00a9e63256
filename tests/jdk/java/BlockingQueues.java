import static java.util.concurrent.TimeUnit.*;

import java.util.*;
import java.util.concurrent.*;

/** LinkedBlockingQueue, ArrayBlockingQueue and SynchronousQueue. */
final class BlockingQueues extends Topic {
  interface Check {
    void on(BlockingQueue<Integer> queue) throws Exception;
  }

  /** The queues that store items have room for three. */
  static void onEach(Check check) throws Exception {
    about("linked");
    check.on(new LinkedBlockingQueue<>(3));
    about("array");
    check.on(new ArrayBlockingQueue<>(3));
    about("fair array");
    check.on(new ArrayBlockingQueue<>(3, true));
    about("synchronous");
    check.on(new SynchronousQueue<>());
    about("fair synchronous");
    check.on(new SynchronousQueue<>(true));
  }

  static void fill(BlockingQueue<Integer> queue) {
    for (int item = 1; queue.offer(item);) {
      item++;
    }
  }

  static String items(BlockingQueue<Integer> queue) {
    return Arrays.toString(queue.toArray());
  }

  /** Returns once {@code body} waits, which shows in that the pool's one worker is replaced. */
  static Future<Integer> waiting(ForkJoinPool pool, Callable<Integer> body) {
    var begun = new Gate();
    var replaced = new Gate();
    var task = new FutureTask<>(() -> {
      begun.open();
      return body.call();
    });
    pool.execute(task);
    begun.pass();
    pool.execute(replaced::open);
    replaced.pass();
    return task;
  }

  static Callable<Integer> putting(BlockingQueue<Integer> queue, int item) {
    return () -> {
      queue.put(item);
      return item;
    };
  }

  @Scenario
  static void constructors() {
    see("unbounded", new LinkedBlockingQueue<>().remainingCapacity());
    see("linked from items", items(new LinkedBlockingQueue<>(List.of(1, 2))));
    see("array from items", items(new ArrayBlockingQueue<>(2, false, List.of(1, 2))));
    attemptVoid("too many items", () -> new ArrayBlockingQueue<>(1, false, List.of(1, 2)));
    attemptVoid("linked with no room", () -> new LinkedBlockingQueue<>(0));
    attemptVoid("array with no room", () -> new ArrayBlockingQueue<>(0));
    attemptVoid("a null item", () -> new LinkedBlockingQueue<Runnable>().offer(null));
  }

  @Scenario
  static void whenEmpty() throws Exception {
    onEach(queue -> {
      see("sizes", queue.isEmpty() + " " + queue.size() + " " + queue.remainingCapacity());
      see("peek, poll", queue.peek() + " " + queue.poll() + " " + queue.poll(1, MILLISECONDS));
      attempt("element", () -> queue.element());
      attempt("remove", () -> queue.remove());
      attemptInterrupted("take", () -> queue.take());
      attemptInterrupted("poll with no time", () -> queue.poll(0, HOURS));
      attemptInterrupted("poll", () -> queue.poll());
    });
  }

  @Scenario
  static void whenFull() throws Exception {
    onEach(queue -> {
      fill(queue);
      see("sizes", queue.isEmpty() + " " + queue.size() + " " + queue.remainingCapacity());
      see("offer", queue.offer(4) + " " + queue.offer(4, 1, MILLISECONDS));
      attempt("add", () -> queue.add(4));
      attemptInterrupted("put", () -> queue.put(4));
      attemptInterrupted("timed offer", () -> queue.offer(4, 1, HOURS));
      attemptInterrupted("take", () -> queue.take());
      see("items", items(queue));
    });
  }

  @Scenario
  static void asACollection() throws Exception {
    onEach(queue -> {
      attempt("addAll", () -> queue.addAll(List.of(1, 2, 1, 4)));
      see("peek, contains", queue.peek() + " " + queue.contains(2) + " " + queue.contains(4));
      see("remove", queue.remove(1) + " " + items(queue));
      see("removeIf", queue.removeIf(item -> item == 2) + " " + items(queue));
      fill(queue);
      var drained = new ArrayList<Integer>();
      see("drain some", queue.drainTo(drained, 2) + " " + queue.drainTo(drained, -1));
      see("drain the rest", queue.drainTo(drained) + " " + drained);
      fill(queue);
      queue.clear();
      see("clear", items(queue));
    });
  }

  @Scenario
  static void aWaitingTaker() throws Exception {
    onEach(queue -> {
      try (var pool = new ForkJoinPool(1)) {
        var taker = waiting(pool, queue::take);
        see("offer", queue.offer(1));
        see("taken", taker.get());
      }
      try (var pool = new ForkJoinPool(1)) {
        waiting(pool, queue::take).cancel(true);
      }
      see("offer after it is interrupted", queue.offer(2) + " " + items(queue));
    });
  }

  @Scenario
  static void aWaitingPutter() throws Exception {
    onEach(queue -> {
      fill(queue);
      try (var pool = new ForkJoinPool(1)) {
        var putter = waiting(pool, putting(queue, 4));
        see("its item shows", queue.contains(4));
        var drained = new ArrayList<Integer>();
        queue.drainTo(drained, 1);
        putter.get();
        see("drained, left", drained + " " + items(queue));
      }
      try (var pool = new ForkJoinPool(1)) {
        waiting(pool, putting(queue, 5)).cancel(true);
      }
      see("poll after it is interrupted", queue.poll() + " " + items(queue));
    });
  }

  @Scenario
  static void theOrderOfWaiters() throws Exception {
    onEach(queue -> {
      fill(queue);
      try (var first = new ForkJoinPool(1); var second = new ForkJoinPool(1)) {
        waiting(first, putting(queue, 4));
        waiting(second, putting(queue, 5));
        var taken = new ArrayList<Integer>();
        for (int left = queue.size() + 2; left > 0; left--) {
          taken.add(queue.take());
          eventually(() -> taken.size() > 2 || queue.remainingCapacity() == 0);
        }
        see("taken", taken);
      }
    });
  }
}
