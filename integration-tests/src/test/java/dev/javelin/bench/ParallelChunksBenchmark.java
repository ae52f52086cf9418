package dev.javelin.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.javelin.format.storage.LocalStore;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.Schemas;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Stream;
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

  public static void main(String[] args) throws IOException {
    try (BufferAllocator allocator = new RootAllocator()) {
      List<VectorSchemaRoot> batches = new ArrayList<>();
      for (int i = 0; i < 128; i++) {
        batches.add(batch(i, allocator));
      }
      compare("local disk", batches, 16, 2, 3, 5, LocalStore::of);
      compare(
          "slow link",
          batches.subList(0, 16),
          8,
          8,
          0,
          3,
          folder -> new FaultyStore(folder).simulateNetwork(LATENCY, STREAM_BYTES_PER_SECOND));
      batches.forEach(VectorSchemaRoot::close);
    }
  }

  private static void compare(
      String name,
      List<VectorSchemaRoot> batches,
      int chunks,
      int writers,
      int warmUps,
      int runs,
      Function<Path, ObjectStore> storeAt)
      throws IOException {
    double[] serial = new double[warmUps + runs];
    double[] parallel = new double[warmUps + runs];
    for (int run = 0; run < serial.length; run++) {
      serial[run] = secondsToWrite(batches, chunks, 1, storeAt);
      parallel[run] = secondsToWrite(batches, chunks, writers, storeAt);
    }
    double one = median(serial, warmUps);
    double many = median(parallel, warmUps);
    System.out.printf(
        "%s, %,d rows: 1 writer %.3f s, %d writers %.3f s, %.2f times as fast%n",
        name, batches.size() * BATCH_ROWS, one, writers, many, one / many);
  }

  private static double secondsToWrite(
      List<VectorSchemaRoot> batches, int chunks, int writers, Function<Path, ObjectStore> storeAt)
      throws IOException {
    Path folder = Files.createTempDirectory("javelin-chunks");
    try {
      long start = System.nanoTime();
      LanceTable.open(storeAt.apply(folder))
          .create()
          .option("max_rows_per_file", "" + batches.size() * BATCH_ROWS / chunks)
          .option("write_concurrency", "" + writers)
          .from(batches);
      return (System.nanoTime() - start) / 1e9;
    } finally {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }

  private static double median(double[] seconds, int warmUps) {
    double[] sorted = Arrays.stream(seconds).skip(warmUps).sorted().toArray();
    return sorted[sorted.length / 2];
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
