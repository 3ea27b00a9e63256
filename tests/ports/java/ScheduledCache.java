import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

/** A cache whose entries expire, or are refreshed until their source fails. */
public class ScheduledCache {
  static class Cache implements AutoCloseable {
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Map<String, String> values = new TreeMap<>();
    private final Map<String, ScheduledFuture<?>> expiries = new HashMap<>();

    synchronized ScheduledFuture<?> put(String key, String value, long life, TimeUnit unit) {
      values.put(key, value);
      ScheduledFuture<?> expiry = timer.schedule(() -> evict(key), life, unit);
      ScheduledFuture<?> previous = expiries.put(key, expiry);
      if (previous != null) previous.cancel(false);
      return expiry;
    }

    ScheduledFuture<?> keepFresh(String key, Callable<String> source) {
      return timer.scheduleAtFixedRate(() -> {
        try {
          store(key, source.call());
        } catch (Exception e) {
          throw new IllegalStateException("cannot refresh " + key + ": " + e.getMessage());
        }
      }, 0, 3, TimeUnit.MILLISECONDS);
    }

    synchronized void store(String key, String value) {
      values.put(key, value);
    }

    synchronized void evict(String key) {
      values.remove(key);
      expiries.remove(key);
    }

    synchronized String get(String key) {
      return values.getOrDefault(key, "(none)");
    }

    @Override
    public void close() throws InterruptedException {
      System.out.println("expiries dropped: " + !timer.shutdownNow().isEmpty());
      System.out.println("terminated: " + timer.awaitTermination(1, TimeUnit.MINUTES));
    }
  }

  public static void main(String[] args) throws Exception {
    try (Cache cache = new Cache()) {
      ScheduledFuture<?> first = cache.put("session", "ada", 1, TimeUnit.HOURS);
      ScheduledFuture<?> motto = cache.put("motto", "festina lente", 1, TimeUnit.DAYS);
      System.out.println("session: " + cache.get("session"));
      ScheduledFuture<?> second = cache.put("session", "grace", 10, TimeUnit.MILLISECONDS);
      System.out.println("first expiry cancelled: " + first.isCancelled());
      second.get();
      System.out.println("session: " + cache.get("session"));
      System.out.println("motto lasts: " + (motto.getDelay(TimeUnit.HOURS) >= 23));
      System.out.println("motto expires later: " + (motto.compareTo(second) > 0));

      AtomicInteger version = new AtomicInteger();
      ScheduledFuture<?> refresh = cache.keepFresh("rate", () -> {
        if (version.incrementAndGet() > 3) throw new TimeoutException("the source is down");
        return "v" + version.get();
      });
      try {
        refresh.get();
      } catch (ExecutionException e) {
        System.out.println(e.getCause().getMessage());
      }
      System.out.println("rate: " + cache.get("rate") + " after " + version.get() + " tries");

      CountDownLatch beats = new CountDownLatch(3);
      ScheduledFuture<?> heartbeat =
          cache.timer.scheduleWithFixedDelay(beats::countDown, 1, 2, TimeUnit.MILLISECONDS);
      beats.await();
      System.out.println("heartbeat stopped: " + heartbeat.cancel(false));
      ScheduledFuture<String> late =
          cache.timer.schedule(() -> cache.get("motto"), 5, TimeUnit.MILLISECONDS);
      System.out.println("motto: " + late.get());
    }
  }
}
