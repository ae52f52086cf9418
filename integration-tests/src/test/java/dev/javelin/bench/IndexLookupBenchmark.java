package dev.javelin.bench;

import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.table.Filter;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Scan;
import dev.javelin.format.testing.FaultyStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Finds single rows among 10 million distinct keys, with a btree and without. The keys are
 * shuffled, so that statistics skip nothing, and small, so that the column compresses. Every lookup
 * opens the table anew, and its bytes include the manifest, the index and the row.
 */
public final class IndexLookupBenchmark {
  private static final int ROWS = 10_000_000;
  private static final int FRAGMENT_ROWS = 1_000_000;
  private static final int LOOKUPS = 41;

  /** Shares no factor with {@link #ROWS}, so multiplying by it permutes the keys. */
  private static final long STRIDE = 6_180_339;

  private IndexLookupBenchmark() {}

  public static void main(String[] args) throws IOException {
    Path folder = Files.createTempDirectory("index-lookup");
    try (BufferAllocator allocator = new RootAllocator()) {
      FaultyStore store = new FaultyStore(folder);
      for (int first = 0; first < ROWS; first += FRAGMENT_ROWS) {
        append(LanceTable.open(store), first, allocator);
      }
      long start = System.nanoTime();
      LanceTable.open(store).indexes().create("key");
      System.out.printf("build: %.1f s%n", (System.nanoTime() - start) / 1e9);
      long columnBytes = bytesIn(store, "data");
      System.out.printf("column: %,d bytes; index: %,d%n", columnBytes, bytesIn(store, "_indices"));
      measure(store, true, columnBytes, allocator);
      measure(store, false, columnBytes, allocator);
    } finally {
      try (Stream<Path> files = Files.walk(folder)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      }
    }
  }

  private static void append(LanceTable table, int first, BufferAllocator allocator) {
    try (BigIntVector keys = new BigIntVector("key", allocator)) {
      keys.allocateNew(FRAGMENT_ROWS);
      for (int row = 0; row < FRAGMENT_ROWS; row++) {
        keys.set(row, (first + row) * STRIDE % ROWS);
      }
      keys.setValueCount(FRAGMENT_ROWS);
      table.append().from(VectorSchemaRoot.of(keys));
    }
  }

  private static long bytesIn(FaultyStore store, String folder) {
    return store.list(folder).stream().mapToLong(FileStatus::size).sum();
  }

  private static void measure(
      FaultyStore store, boolean useIndexes, long columnBytes, BufferAllocator allocator)
      throws IOException {
    Random random = new Random(1);
    long[] nanos = new long[LOOKUPS];
    long mostBytes = 0;
    for (int i = 0; i < LOOKUPS; i++) {
      long key = random.nextInt(ROWS);
      store.resetCounts();
      long start = System.nanoTime();
      Scan scan = LanceTable.open(store).latest().scan().filter(Filter.equal("key", key));
      try (ArrowReader rows = scan.useIndexes(useIndexes).toArrow(allocator)) {
        if (!rows.loadNextBatch()
            || !rows.getVectorSchemaRoot().getVector(0).getObject(0).equals(key)
            || rows.loadNextBatch()) {
          throw new IllegalStateException("Wrong rows for key " + key);
        }
      }
      nanos[i] = System.nanoTime() - start;
      mostBytes = Math.max(mostBytes, store.bytes(FaultyStore.Call.READ, ""));
    }
    Arrays.sort(nanos);
    System.out.printf(
        "indexes %s: at most %,d bytes (%.2f%% of the column), median %.1f ms%n",
        useIndexes ? "on" : "off",
        mostBytes,
        100.0 * mostBytes / columnBytes,
        nanos[LOOKUPS / 2] / 1e6);
  }
}
