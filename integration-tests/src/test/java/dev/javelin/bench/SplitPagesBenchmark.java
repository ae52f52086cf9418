package dev.javelin.bench;

import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.FaultyStore;
import java.util.SplittableRandom;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Counts the bytes stored and scanned for repeated strings, with and without a limit on pages. */
public final class SplitPagesBenchmark {
  private static final int VALUE_BYTES = 1024;

  private record Cost(long stored, long read) {}

  private SplitPagesBenchmark() {}

  public static void main(String[] args) throws Exception {
    Report report =
        new Report(
            "Distinct", "Rows", "Format", "Page", "Unsplit", "Size", "Target", "Read", "Target");
    compare(report, 2000, 100_000, "1m", "64k");
    compare(report, 30_000, Settings.size(200_000, 100_000), "32m", "64k");
  }

  private static void compare(Report report, int distinct, int rows, String... pageLimits)
      throws Exception {
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot batch = draw(distinct, rows, allocator)) {
      for (String format : new String[] {"2.2", "2.3"}) {
        Cost whole = measure(batch, format, "512m", "512m", allocator);
        for (String limit : pageLimits) {
          Cost split = measure(batch, format, limit, "32m", allocator);
          double size = (double) split.stored() / whole.stored();
          double read = (double) split.read() / whole.read();
          report.row(
              Report.format("%,d", distinct),
              Report.format("%,d", rows),
              format,
              limit,
              Report.format("%.2f MB", whole.stored() / 1e6),
              Report.format("%.3f", size),
              Report.verdict(size, 1.25),
              Report.format("%.3f", read),
              Report.verdict(read, 1.1));
        }
      }
    }
  }

  private static Cost measure(
      VectorSchemaRoot batch, String format, String page, String memory, BufferAllocator allocator)
      throws Exception {
    try (Scratch scratch = new Scratch()) {
      LanceTable.open(scratch.path("table").toString())
          .create()
          .option("file_format_version", format)
          .option("max_page_bytes", page)
          .option("write_max_bytes", memory)
          .from(batch);
      FaultyStore store = new FaultyStore(scratch.path("table"));
      Batches.drain(LanceTable.open(store).latest().scan().toArrow(allocator), batch.getRowCount());
      return new Cost(scratch.bytes("table"), store.bytes(FaultyStore.Call.READ, "data/"));
    }
  }

  private static VectorSchemaRoot draw(int distinct, int rows, BufferAllocator allocator) {
    SplittableRandom random = new SplittableRandom(distinct);
    byte[][] values = new byte[distinct][VALUE_BYTES];
    for (byte[] value : values) {
      for (int i = 0; i < value.length; i++) {
        value[i] = (byte) random.nextInt(' ', 127);
      }
    }
    VarCharVector column = new VarCharVector("s", allocator);
    column.allocateNew((long) VALUE_BYTES * rows, rows);
    for (int row = 0; row < rows; row++) {
      column.set(row, values[random.nextInt(distinct)]);
    }
    column.setValueCount(rows);
    return VectorSchemaRoot.of(column);
  }
}
