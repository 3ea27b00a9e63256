import java.util.*;
import java.util.concurrent.*;

/** Prices orders through services that answer, fail or stay silent. */
public class Pipeline {
  static final ExecutorService io = Executors.newFixedThreadPool(3);

  record Customer(String name, int discount) {}

  static CompletableFuture<Customer> findCustomer(int id) {
    return CompletableFuture.supplyAsync(() -> {
      if (id == 3) throw new IllegalStateException("no customer 3");
      return new Customer("customer-" + id, id * 5);
    }, io);
  }

  static CompletableFuture<Integer> basketPrice(Customer customer) {
    return CompletableFuture.supplyAsync(() -> 200, io)
        .thenApply(price -> price * (100 - customer.discount()) / 100);
  }

  /** The carrier never answers about order 2. */
  static CompletableFuture<Integer> shipping(int id) {
    if (id != 2) return CompletableFuture.completedFuture(7);
    return new CompletableFuture<Integer>().completeOnTimeout(15, 10, TimeUnit.MILLISECONDS);
  }

  /** The bank never answers about order 4. */
  static CompletableFuture<String> charge(int id, int amount) {
    if (id == 4) return new CompletableFuture<String>().orTimeout(10, TimeUnit.MILLISECONDS);
    return CompletableFuture.supplyAsync(() -> "charged " + amount);
  }

  static CompletableFuture<String> order(int id) {
    return findCustomer(id)
        .thenCompose(Pipeline::basketPrice)
        .thenCombine(shipping(id), Integer::sum)
        .thenComposeAsync(amount -> charge(id, amount), io)
        .exceptionally(error -> {
          Throwable cause = error instanceof CompletionException ? error.getCause() : error;
          return cause instanceof TimeoutException ? "timed out" : "failed: " + cause.getMessage();
        })
        .thenApply(outcome -> "order " + id + " " + outcome);
  }

  public static void main(String[] args) throws Exception {
    List<CompletableFuture<String>> orders = new ArrayList<>();
    for (int id = 1; id <= 5; id++) orders.add(order(id));
    CompletableFuture.allOf(orders.toArray(new CompletableFuture<?>[0]))
        .thenRun(() -> System.out.println("all settled"))
        .thenApply(ignored -> orders.stream().map(CompletableFuture::join).toList())
        .thenAccept(lines -> lines.forEach(System.out::println))
        .get();

    CompletableFuture<String> silentMirror = new CompletableFuture<>();
    CompletableFuture<String> mirror = CompletableFuture.supplyAsync(() -> "mirror b", io);
    System.out.println("first: " + silentMirror.applyToEither(mirror, name -> name + "!").join());
    CompletableFuture<String> audit =
        silentMirror.handle((name, error) -> error == null ? name : "mirror a was given up");
    silentMirror.cancel(true);
    System.out.println(audit.join() + ", cancelled: " + silentMirror.isCancelled());

    try {
      findCustomer(3)
          .whenComplete((customer, error) -> System.out.println("found: " + (error == null)))
          .join();
    } catch (CompletionException e) {
      System.out.println("join threw: " + e.getCause().getMessage());
    }
    io.shutdown();
  }
}
