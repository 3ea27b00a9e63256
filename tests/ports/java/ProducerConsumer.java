import java.util.*;
import java.util.concurrent.*;

/** Moves jobs from two producers through three consumers to an auditor, on plain threads. */
public class ProducerConsumer {
  record Job(int number) {}

  static final Job POISON = new Job(-1);

  static class Consumer extends Thread {
    private final BlockingQueue<Job> jobs;
    private final BlockingQueue<Integer> squares;
    int handled;

    Consumer(String name, BlockingQueue<Job> jobs, BlockingQueue<Integer> squares) {
      super(name);
      this.jobs = jobs;
      this.squares = squares;
    }

    @Override
    public void run() {
      try {
        for (Job job = jobs.take(); job != POISON; job = jobs.take()) {
          squares.put(job.number() * job.number());
          handled++;
        }
        jobs.put(POISON);
      } catch (InterruptedException e) {
        interrupt();
      }
    }
  }

  public static void main(String[] args) throws InterruptedException {
    BlockingQueue<Job> jobs = new ArrayBlockingQueue<>(4);
    BlockingQueue<Integer> squares = new SynchronousQueue<>();
    CountDownLatch audited = new CountDownLatch(40);
    Thread auditor = new Thread(() -> {
      long sum = 0;
      try {
        while (true) {
          sum += squares.take();
          audited.countDown();
        }
      } catch (InterruptedException e) {
        System.out.println(Thread.currentThread().getName() + " interrupted at " + sum);
        System.out.println("flag still set: " + Thread.currentThread().isInterrupted());
      }
    }, "auditor");
    auditor.start();

    List<Consumer> consumers = new ArrayList<>();
    for (int i = 0; i < 3; i++) consumers.add(new Consumer("consumer-" + i, jobs, squares));
    consumers.forEach(Thread::start);
    List<Thread> producers = new ArrayList<>();
    for (int first : new int[] {1, 21}) {
      Thread producer = new Thread(() -> {
        try {
          for (int n = first; n < first + 20; n++) jobs.put(new Job(n));
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
        }
      });
      producers.add(producer);
      producer.start();
    }

    for (Thread producer : producers) producer.join();
    jobs.put(POISON);
    int handled = 0;
    for (Consumer consumer : consumers) {
      consumer.join();
      handled += consumer.handled;
      System.out.println(consumer.getName() + " alive: " + consumer.isAlive());
    }
    System.out.println("handled: " + handled + ", the pill is left: " + (jobs.poll() == POISON));
    System.out.println("then empty: " + (jobs.poll(5, TimeUnit.MILLISECONDS) == null));

    audited.await();
    auditor.join(5);
    System.out.println("auditor alive: " + auditor.isAlive());
    auditor.interrupt();
    auditor.join();
    System.out.println("taken with no auditor: " + squares.offer(1));
  }
}
