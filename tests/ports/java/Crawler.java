import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

/** Crawls a site in memory, one depth at a time, over at most two connections. */
public class Crawler {
  static final Map<String, List<String>> SITE = Map.of(
      "/", List.of("/docs", "/blog", "/about"),
      "/docs", List.of("/", "/docs/api", "/docs/old"),
      "/blog", List.of("/blog/1", "/blog/2", "/about"),
      "/about", List.of("/"),
      "/docs/api", List.of("/docs"),
      "/blog/1", List.of("/blog/2", "/gone"),
      "/blog/2", List.of("/blog/1"));

  static final Semaphore connections = new Semaphore(2);
  static final AtomicInteger open = new AtomicInteger();
  static final AtomicBoolean overLimit = new AtomicBoolean();
  static final Map<String, String> report = new ConcurrentSkipListMap<>();

  static class NamedFactory implements ThreadFactory {
    private final AtomicInteger count = new AtomicInteger();

    @Override
    public Thread newThread(Runnable r) {
      Thread thread = new Thread(r, "crawler-" + count.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    }
  }

  static List<String> download(String url) throws InterruptedException {
    connections.acquire();
    try {
      if (open.incrementAndGet() > 2) overLimit.set(true);
      Thread.sleep(2);
      if (!SITE.containsKey(url)) throw new NoSuchElementException("404");
      return SITE.get(url);
    } finally {
      open.decrementAndGet();
      connections.release();
    }
  }

  record Visit(String url, Queue<String> found, CountDownLatch done) implements Runnable {
    @Override
    public void run() {
      try {
        List<String> links = download(url);
        found.addAll(links);
        String thread = Thread.currentThread().getName();
        report.put(url, links.size() + " links, read by a " + thread.substring(0, 7));
      } catch (NoSuchElementException e) {
        report.put(url, e.getMessage());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } finally {
        done.countDown();
      }
    }
  }

  public static void main(String[] args) throws InterruptedException {
    NamedFactory factory = new NamedFactory();
    ExecutorService pool = Executors.newFixedThreadPool(4, factory);
    Set<String> seen = new HashSet<>(List.of("/"));
    List<String> frontier = List.of("/");
    for (int depth = 0; !frontier.isEmpty(); depth++) {
      System.out.println("depth " + depth + ": " + frontier.size() + " pages");
      Queue<String> found = new LinkedBlockingQueue<>();
      CountDownLatch done = new CountDownLatch(frontier.size());
      for (String url : frontier) pool.execute(new Visit(url, found, done));
      done.await();
      frontier = new ArrayList<>();
      for (String link : found) {
        if (seen.add(link)) frontier.add(link);
      }
    }
    pool.shutdown();
    System.out.println("terminated: " + pool.awaitTermination(1, TimeUnit.MINUTES));
    report.forEach((url, line) -> System.out.println(url + ": " + line));
    System.out.println("threads made: " + factory.count.get());
    System.out.println("over the limit: " + overLimit.get());
    System.out.println("free connections: " + connections.availablePermits());
  }
}
