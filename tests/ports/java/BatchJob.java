import java.util.*;
import java.util.concurrent.*;

/** Totals invoices on a small pool whose overflow the caller runs. Some are bad or withdrawn. */
public class BatchJob {
  static final CountDownLatch workersBusy = new CountDownLatch(2);
  static final CountDownLatch databaseUp = new CountDownLatch(1);

  record Receipt(int id, long cents, boolean byCaller) {}

  static class Invoice implements Callable<Receipt> {
    private final int id;
    private final Thread caller = Thread.currentThread();

    Invoice(int id) {
      this.id = id;
    }

    @Override
    public Receipt call() throws InterruptedException {
      boolean byCaller = Thread.currentThread() == caller;
      if (!byCaller) {
        workersBusy.countDown();
        databaseUp.await();
      }
      if (id % 4 == 0) throw new IllegalArgumentException("invoice " + id + " has no customer");
      return new Receipt(id, id * 1250L, byCaller);
    }
  }

  public static void main(String[] args) throws InterruptedException {
    ThreadPoolExecutor pool = new ThreadPoolExecutor(1, 2, 30, TimeUnit.SECONDS,
        new ArrayBlockingQueue<>(3), new ThreadPoolExecutor.CallerRunsPolicy());
    CompletionService<Receipt> service = new ExecutorCompletionService<>(pool);
    Map<Future<Receipt>, Integer> ids = new HashMap<>();
    List<Future<Receipt>> futures = new ArrayList<>();
    for (int id = 1; id <= 8; id++) {
      Future<Receipt> future = service.submit(new Invoice(id));
      ids.put(future, id);
      futures.add(future);
    }
    workersBusy.await();
    System.out.println("threads: " + pool.getPoolSize() + ", active: " + pool.getActiveCount());
    System.out.println("queued: " + pool.getQueue().size());
    System.out.println("withdraw 3, queued: " + futures.get(2).cancel(false));
    System.out.println("withdraw 5, running: " + futures.get(4).cancel(true));
    System.out.println("withdraw 6, done: " + futures.get(5).cancel(true));
    try {
      futures.get(0).get(5, TimeUnit.MILLISECONDS);
    } catch (TimeoutException | ExecutionException e) {
      System.out.println("invoice 1 still waits for the database");
    }
    databaseUp.countDown();

    Map<Integer, String> outcomes = new TreeMap<>();
    long total = 0;
    for (int i = 0; i < futures.size(); i++) {
      Future<Receipt> future = service.take();
      int id = ids.get(future);
      try {
        Receipt receipt = future.get();
        total += receipt.cents();
        outcomes.put(receipt.id(), receipt.byCaller() ? "run by the caller" : "run by the pool");
      } catch (CancellationException e) {
        outcomes.put(id, "withdrawn");
      } catch (ExecutionException e) {
        outcomes.put(id, "failed: " + e.getCause().getMessage());
      }
    }
    outcomes.forEach((id, outcome) -> System.out.println(id + " " + outcome));
    System.out.println("total: " + total + ", more to take: " + (service.poll() != null));

    pool.shutdown();
    System.out.println("terminated: " + pool.awaitTermination(1, TimeUnit.MINUTES));
    System.out.println("completed by the pool: " + pool.getCompletedTaskCount());
    System.out.println("largest size: " + pool.getLargestPoolSize());
  }
}
