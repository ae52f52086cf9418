package dev.javelin.bench;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Runs the benchmarks that its arguments name, or all. Each gets a JVM of its own, so that none
 * inherits another's heap or compiled code, and prints Markdown.
 */
public final class Benchmarks {
  private record Entry(String name, Class<?> main, String heap) {}

  private static final List<Entry> ALL =
      List.of(
          new Entry("spark", SparkBenchmark.class, "4g"),
          new Entry("shapes", ShapeBenchmark.class, "4g"),
          new Entry("planning", PlanningBenchmark.class, "2g"),
          new Entry("arrow", ArrowBenchmark.class, "2g"),
          new Entry("scale", ScaleBenchmark.class, "1g"),
          new Entry("chunks", ParallelChunksBenchmark.class, "4g"),
          new Entry("page-tasks", PageTasksBenchmark.class, "4g"),
          new Entry("split-pages", SplitPagesBenchmark.class, "2g"),
          new Entry("index", IndexLookupBenchmark.class, "256m"),
          new Entry("text-index", TextIndexBenchmark.class, "1g"),
          new Entry("vectors", VectorSearchBenchmark.class, "4g"),
          new Entry("vector-index", VectorIndexBenchmark.class, "1g"),
          new Entry("updates", UpdateBenchmark.class, "4g"),
          new Entry("partitions", PartitionBenchmark.class, "3g"),
          new Entry("stars", StarJoinBenchmark.class, "3g"),
          new Entry("store", StoreBenchmark.class, "3g"),
          new Entry("compaction", CompactionBenchmark.class, "2g"),
          new Entry("kernels", KernelBenchmark.class, "1g"));

  private Benchmarks() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    List<String> known = ALL.stream().map(Entry::name).toList();
    List<String> names =
        Arrays.stream(String.join(",", args).split(","))
            .map(String::strip)
            .filter(name -> !name.isEmpty() && !name.equals("all"))
            .toList();
    if (!known.containsAll(names)) {
      System.err.println("Cannot run " + names + ". The benchmarks are " + known + ".");
      System.exit(2);
    }
    if (!Settings.FLIGHTS.isEmpty() && !Files.exists(Path.of(Settings.FLIGHTS))) {
      System.err.println("There is no flights file at " + Settings.FLIGHTS + ".");
      System.exit(2);
    }
    boolean failed = false;
    for (Entry entry : ALL) {
      if (names.isEmpty() || names.contains(entry.name())) {
        System.out.printf("%n## %s%s%n%n", entry.name(), Settings.QUICK ? " (quick)" : "");
        failed |= run(jvm(entry.main(), "-Xmx" + entry.heap())) != 0;
      }
    }
    System.exit(failed ? 1 : 0);
  }

  /** A JVM with this one's class path and options, and some more options. */
  static ProcessBuilder jvm(Class<?> main, String... options) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of(options));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    return new ProcessBuilder(command).inheritIO();
  }

  /** Returns the exit code. */
  static int run(ProcessBuilder jvm) throws IOException, InterruptedException {
    Process process = jvm.start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    return process.waitFor();
  }
}
