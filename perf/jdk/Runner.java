import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/**
 * ForkJoinPool's runner: {@code java -jar run_jdk.jar WORK SIZE THREADS}. It takes a sample for
 * each line of input. Each work is that of the same name in ../works.
 */
final class Runner {
  /** Only {@code run} is timed. The digest adds to its result. */
  record Work(LongSupplier run, Runnable prepare, LongSupplier digest) {
    Work(LongSupplier run) {
      this(run, () -> {}, () -> 0);
    }
  }

  static long mix(long value) {
    value += 0x9e3779b97f4a7c15L;
    value = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
    value = (value ^ (value >>> 27)) * 0x94d049bb133111ebL;
    return value ^ (value >>> 31);
  }

  static long mixRepeatedly(long value, int rounds) {
    for (int round = 0; round < rounds; round++) {
      value = mix(value);
    }
    return value;
  }

  static long digest(LongStream elements) {
    return elements.reduce(0, (hash, next) -> hash * 31 + next);
  }

  /**
   * The JVM reads the process's CPU time only to 10 ms. So the driver reads it, and is told how much
   * of it was spent off the clock.
   */
  private static String sample(Work work) {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long untimedCpu = -threads.getCurrentThreadCpuTime();
    long check = 0;
    long nanoseconds = 0;
    int runs = 0;
    for (; nanoseconds < 30_000_000; runs++) {
      work.prepare.run();
      untimedCpu += threads.getCurrentThreadCpuTime();
      long start = System.nanoTime();
      long result = work.run.getAsLong();
      nanoseconds += System.nanoTime() - start;
      untimedCpu -= threads.getCurrentThreadCpuTime();
      result += work.digest.getAsLong();
      if (runs > 0 && result != check) {
        throw new IllegalStateException("two runs of the same work disagree");
      }
      check = result;
    }
    untimedCpu += threads.getCurrentThreadCpuTime();
    return "check=" + Long.toUnsignedString(check) + " seconds=" + nanoseconds / 1e9 / runs
        + " runs=" + runs + " untimed_cpu_seconds=" + untimedCpu / 1e9;
  }

  public static void main(String[] arguments) throws IOException {
    // Arrays.parallelSort sizes its tasks by the common pool, whichever pool it runs in.
    System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", arguments[2]);
    ForkJoinPool pool = new ForkJoinPool(Integer.parseInt(arguments[2]));
    Map<String, IntFunction<Work>> works = new HashMap<>();
    ForkJoinWorks.addTo(works, pool);
    LoopWorks.addTo(works, pool);
    PortedWorks.addTo(works, pool);
    ServiceWorks.addTo(works, pool);
    SubmissionWorks.addTo(works, pool);
    Work work = works.get(arguments[0]).apply(Integer.parseInt(arguments[1]));
    System.out.println("ready JDK " + Runtime.version());
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
    while (requests.readLine() != null) {
      System.out.println(sample(work));
    }
  }
}
