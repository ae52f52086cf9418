package dev.javelin.bench;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Medians of a piece of work, in seconds. CPU time is the whole process's, JIT and GC included. */
record Timing(double seconds, double cpuSeconds) {
  private static final OperatingSystemMXBean SYSTEM =
      (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();

  interface Work {
    void run() throws Exception;
  }

  /** Work whose preparation is not timed. */
  interface Contender {
    Work prepare() throws Exception;
  }

  static Timing once(Work work) throws Exception {
    return of(0, 1, work);
  }

  static Timing of(int warmUps, int runs, Work work) throws Exception {
    return compare(warmUps, runs, List.of(() -> work)).get(0);
  }

  /** The contenders take turns and rotate their order, so a slow spell hits them alike. */
  static List<Timing> compare(int warmUps, int runs, List<Contender> contenders) throws Exception {
    int count = contenders.size();
    double[][] wall = new double[count][runs];
    double[][] cpu = new double[count][runs];
    for (int run = -warmUps; run < runs; run++) {
      for (int turn = 0; turn < count; turn++) {
        int index = Math.floorMod(run + turn, count);
        Work work = contenders.get(index).prepare();
        long cpuBefore = SYSTEM.getProcessCpuTime();
        long before = System.nanoTime();
        work.run();
        if (run >= 0) {
          wall[index][run] = (System.nanoTime() - before) / 1e9;
          cpu[index][run] = (SYSTEM.getProcessCpuTime() - cpuBefore) / 1e9;
        }
      }
    }
    List<Timing> timings = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      timings.add(new Timing(median(wall[i]), median(cpu[i])));
    }
    return timings;
  }

  double millis() {
    return seconds * 1000;
  }

  private static double median(double[] values) {
    Arrays.sort(values);
    return (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
  }
}
