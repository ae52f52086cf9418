package dev.javelin.bench;

import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Write;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Writes batches in hand as one file, on one thread and on two, and checks that the files are the
 * same. Then every core runs such a write at once, so that the second threads find none idle.
 */
public final class PageTasksBenchmark {
  private static final double TARGET = 1.5;

  private PageTasksBenchmark() {}

  public static void main(String[] args) throws Exception {
    Report report =
        new Report("Data", "1 thread", "2 threads", "Speed-up", "Target", "CPU", "On busy cores");
    for (DataSet data : DataSet.selected()) {
      try (BufferAllocator allocator = new RootAllocator();
          Scratch scratch = new Scratch()) {
        List<VectorSchemaRoot> batches = data.batches(allocator);
        List<Timing> idle = compare(batches, 1, Settings.size(3, 2), scratch);
        if (Files.mismatch(dataFile(scratch.path("1-0")), dataFile(scratch.path("2-0"))) >= 0) {
          throw new IllegalStateException("Two threads wrote another file of " + data.name());
        }
        List<Timing> busy =
            compare(batches, Runtime.getRuntime().availableProcessors(), 0, scratch);
        double speedUp = idle.get(0).seconds() / idle.get(1).seconds();
        String verdict = TARGET + (speedUp >= TARGET ? ", met" : ", **missed**");
        report.row(
            data.name(),
            Report.format("%,.0f ms", idle.get(0).millis()),
            Report.format("%,.0f ms", idle.get(1).millis()),
            Report.format("%.2f", speedUp),
            data.name().equals("lineitem") ? verdict : "",
            Report.format("%.2f", idle.get(1).cpuSeconds() / idle.get(0).cpuSeconds()),
            Report.format("%.2f", busy.get(0).seconds() / busy.get(1).seconds()));
        batches.forEach(VectorSchemaRoot::close);
      }
    }
  }

  private static List<Timing> compare(
      List<VectorSchemaRoot> batches, int atOnce, int warmUps, Scratch scratch) throws Exception {
    List<Timing.Contender> contenders = new ArrayList<>();
    for (int threads : new int[] {1, 2}) {
      contenders.add(
          () -> {
            List<Write> writes = new ArrayList<>();
            for (int i = 0; i < atOnce; i++) {
              writes.add(
                  LanceTable.open(scratch.emptied(threads + "-" + i).toString())
                      .create()
                      .option("max_rows_per_file", "" + Integer.MAX_VALUE)
                      .option("write_concurrency", "" + threads));
            }
            return () -> runAtOnce(writes, batches);
          });
    }
    return Timing.compare(warmUps, Settings.size(5, 3), contenders);
  }

  private static void runAtOnce(List<Write> writes, List<VectorSchemaRoot> batches) {
    List<CompletableFuture<?>> running = new ArrayList<>();
    for (Write write : writes) {
      running.add(
          CompletableFuture.runAsync(() -> write.from(batches), task -> new Thread(task).start()));
    }
    running.forEach(CompletableFuture::join);
  }

  private static Path dataFile(Path table) throws IOException {
    try (Stream<Path> files = Files.list(table.resolve("data"))) {
      return files.findFirst().orElseThrow();
    }
  }
}
