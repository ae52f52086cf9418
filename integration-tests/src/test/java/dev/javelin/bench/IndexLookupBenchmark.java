package dev.javelin.bench;

import dev.javelin.format.table.Filter;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Scan;
import dev.javelin.format.testing.FaultyStore;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.LongAccumulator;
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
  private static final int ROWS = Settings.size(10_000_000, 2_000_000);
  private static final int FRAGMENT_ROWS = 1_000_000;
  private static final int LOOKUPS = 41;

  /** Shares no factor with {@link #ROWS}, so multiplying by it permutes the keys. */
  private static final long STRIDE = 6_180_339;

  private IndexLookupBenchmark() {}

  public static void main(String[] args) throws Exception {
    try (Scratch scratch = new Scratch();
        BufferAllocator allocator = new RootAllocator()) {
      FaultyStore store = new FaultyStore(scratch.path("table"));
      for (int first = 0; first < ROWS; first += FRAGMENT_ROWS) {
        append(LanceTable.open(store), first, allocator);
      }
      Timing build = Timing.once(() -> LanceTable.open(store).indexes().create("key"));
      long columnBytes = scratch.bytes("table/data");
      Report report = new Report("Scan", "Most bytes read", "Share of the column", "Median time");
      report.row(measure(store, true, columnBytes, allocator));
      report.row(measure(store, false, columnBytes, allocator));
      System.out.println(
          Report.format(
              "%n%,d keys take %,d bytes. The index takes %,d, and was built in %.1f s.",
              ROWS, columnBytes, scratch.bytes("table/_indices"), build.seconds()));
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

  private static List<String> measure(
      FaultyStore store, boolean useIndexes, long columnBytes, BufferAllocator allocator)
      throws Exception {
    Random random = new Random(1);
    LongAccumulator mostBytes = new LongAccumulator(Math::max, 0);
    Timing timing =
        Timing.of(
            0,
            LOOKUPS,
            () -> {
              long key = random.nextInt(ROWS);
              store.resetCounts();
              Scan scan = LanceTable.open(store).latest().scan().filter(Filter.equal("key", key));
              try (ArrowReader rows = scan.useIndexes(useIndexes).toArrow(allocator)) {
                if (!rows.loadNextBatch()
                    || !rows.getVectorSchemaRoot().getVector(0).getObject(0).equals(key)
                    || rows.loadNextBatch()) {
                  throw new IllegalStateException("Wrong rows for key " + key);
                }
              }
              mostBytes.accumulate(store.bytes(FaultyStore.Call.READ, ""));
            });
    return List.of(
        useIndexes ? "With a btree" : "With `useIndexes(false)`",
        Report.format("%,d", mostBytes.get()),
        Report.format("%.2f%%", 100.0 * mostBytes.get() / columnBytes),
        Report.format("%.1f ms", timing.millis()));
  }
}
