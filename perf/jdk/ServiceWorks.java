import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;

/** Completable futures and the fixed pool, which ../runners/tine_compat.cpp ports line by line. */
final class ServiceWorks {
  private static final int STAGES_PER_CHAIN = 100;

  private enum Start { PENDING, COMPLETE }

  /** Stage i adds i. With a pool, the stages are asynchronous. */
  private static long chains(int stages, Start start, ForkJoinPool pool) {
    long sum = 0;
    for (int first = 0; first < stages; first += STAGES_PER_CHAIN) {
      CompletableFuture<Long> head = new CompletableFuture<>();
      if (start == Start.COMPLETE) {
        head.complete(sum);
      }
      CompletableFuture<Long> tail = head;
      for (int stage = first; stage < Math.min(first + STAGES_PER_CHAIN, stages); stage++) {
        long term = stage;
        tail = pool == null ? tail.thenApply(total -> total + term)
                            : tail.thenApplyAsync(total -> total + term, pool);
      }
      head.complete(sum);
      sum = tail.join();
    }
    return sum;
  }

  private static long executeAll(ExecutorService pool, int tasks) {
    AtomicLong sum = new AtomicLong();
    CountDownLatch done = new CountDownLatch(tasks);
    for (int index = 0; index < tasks; index++) {
      long value = index;
      pool.execute(() -> {
        sum.addAndGet(value);
        done.countDown();
      });
    }
    try {
      done.await();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    return sum.get();
  }

  private static long submitInBatches(ExecutorService pool, int tasks, int batch) {
    long sum = 0;
    List<Future<Long>> futures = new ArrayList<>(batch);
    for (int index = 0; index < tasks; index++) {
      long value = index;
      futures.add(pool.submit(() -> value));
      if (futures.size() == batch || index == tasks - 1) {
        try {
          for (Future<Long> future : futures) {
            sum += future.get();
          }
        } catch (InterruptedException | ExecutionException e) {
          throw new IllegalStateException(e);
        }
        futures.clear();
      }
    }
    return sum;
  }

  static void addTo(Map<String, IntFunction<Runner.Work>> works, ForkJoinPool pool) {
    // Daemons, so that the runner ends with its input.
    ExecutorService fixed = Executors.newFixedThreadPool(pool.getParallelism(), body -> {
      Thread thread = new Thread(body);
      thread.setDaemon(true);
      return thread;
    });
    works.put("chain_pending", n -> new Runner.Work(() -> chains(n, Start.PENDING, null)));
    works.put("chain_complete", n -> new Runner.Work(() -> chains(n, Start.COMPLETE, null)));
    works.put("chain_async", n -> new Runner.Work(() -> chains(n, Start.PENDING, pool)));
    works.put("fixed_execute", n -> new Runner.Work(() -> executeAll(fixed, n)));
    works.put("fixed_batch", n -> new Runner.Work(() -> submitInBatches(fixed, n, 100)));
    works.put("fixed_each", n -> new Runner.Work(() -> submitInBatches(fixed, n, 1)));
  }
}
