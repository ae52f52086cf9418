package dev.javelin.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Write;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.Schemas;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Writes batches in hand with one writer and with several: two on local disk, and eight on a store
 * whose every stream is slow. Runs alternate, and the figures are medians.
 */
public final class ParallelChunksBenchmark {
  private static final int BATCH_ROWS = 65_536;
  private static final Duration LATENCY = Duration.ofMillis(10);
  private static final long STREAM_BYTES_PER_SECOND = 4 << 20;
  private static final String[] WORDS =
      ("order parcel invoice arrived late early damaged refund customer warehouse north south"
              + " priority standard returned signed missing carrier pallet customs")
          .split(" ");

  private ParallelChunksBenchmark() {}

  public static void main(String[] args) throws Exception {
    Report report = new Report("Store", "Rows", "Chunks", "1 writer", "Several", "Speed-up");
    try (BufferAllocator allocator = new RootAllocator()) {
      List<VectorSchemaRoot> batches = new ArrayList<>();
      for (int i = 0; i < Settings.size(128, 32); i++) {
        batches.add(batch(i, allocator));
      }
      report.row(
          compare(
              "Local disk",
              batches,
              16,
              2,
              Settings.size(3, 1),
              Settings.size(5, 3),
              LocalStore::of));
      report.row(
          compare(
              "Simulated",
              batches.subList(0, Settings.size(16, 8)),
              8,
              8,
              0,
              Settings.size(3, 1),
              folder -> new FaultyStore(folder).simulateNetwork(LATENCY, STREAM_BYTES_PER_SECOND)));
      batches.forEach(VectorSchemaRoot::close);
    }
  }

  private static List<String> compare(
      String name,
      List<VectorSchemaRoot> batches,
      int chunks,
      int writers,
      int warmUps,
      int runs,
      Function<Path, ObjectStore> storeAt)
      throws Exception {
    int rows = batches.size() * BATCH_ROWS;
    try (Scratch scratch = new Scratch()) {
      List<Timing.Contender> writes = new ArrayList<>();
      for (int concurrency : new int[] {1, writers}) {
        writes.add(
            () -> {
              Write write =
                  LanceTable.open(storeAt.apply(scratch.emptied("table")))
                      .create()
                      .option("max_rows_per_file", "" + rows / chunks)
                      .option("write_concurrency", "" + concurrency);
              return () -> write.from(batches);
            });
      }
      List<Timing> timings = Timing.compare(warmUps, runs, writes);
      double one = timings.get(0).seconds();
      double many = timings.get(1).seconds();
      return List.of(
          name,
          Report.format("%,d", rows),
          "" + chunks,
          Report.format("%.2f s", one),
          Report.format("%d writers: %.2f s", writers, many),
          Report.format("%.2f", one / many));
    }
  }

  private static VectorSchemaRoot batch(int index, BufferAllocator allocator) {
    VectorSchemaRoot root =
        VectorSchemaRoot.create(
            Schemas.parse("id int64, quantity int32, price double, status string, note string"),
            allocator);
    SplittableRandom random = new SplittableRandom(index);
    for (int row = 0; row < BATCH_ROWS; row++) {
      ((BigIntVector) root.getVector(0)).setSafe(row, (long) index * BATCH_ROWS + row);
      ((IntVector) root.getVector(1)).setSafe(row, random.nextInt(1000));
      ((Float8Vector) root.getVector(2)).setSafe(row, random.nextInt(10_000_000) / 100.0);
      ((VarCharVector) root.getVector(3)).setSafe(row, words(1, random));
      ((VarCharVector) root.getVector(4)).setSafe(row, words(6, random));
    }
    root.setRowCount(BATCH_ROWS);
    return root;
  }

  private static byte[] words(int count, SplittableRandom random) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < count; i++) {
      text.append(i == 0 ? "" : " ").append(WORDS[random.nextInt(WORDS.length)]);
    }
    return text.toString().getBytes(UTF_8);
  }
}
