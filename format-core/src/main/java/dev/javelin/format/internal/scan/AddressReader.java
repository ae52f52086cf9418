package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.manifest.RowAddress;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Reads rows by address in the caller's order, repeats included. It takes a slice of the addresses,
 * reads them in stored order, and shuffles them back. A slice that proves too large is cut.
 */
final class AddressReader implements BatchSource {
  /** Fragments whose requests are in flight together. */
  private static final int OPEN_FRAGMENTS = 16;

  private record Run(ColumnGroup columns, int from, int count) {}

  private final long[] addresses;
  private final Schema table;
  private final IntFunction<FragmentFiles> opener;
  private final Batch stored;
  private Batch current;
  private int sliceRows = ScanSpec.DEFAULT_BATCH_ROWS;
  private int sliceStart;
  private long storedBytes;

  /**
   * For each address of the slice, its row in {@link #stored}; those before {@code next} are out.
   */
  private int[] order = {};

  private int next;

  AddressReader(
      long[] addresses, Schema projection, Schema table, IntFunction<FragmentFiles> opener) {
    this.addresses = addresses;
    this.table = table;
    this.opener = opener;
    stored = new Batch(projection);
    current = stored;
  }

  @Override
  public Schema schema() {
    return stored.schema();
  }

  @Override
  public boolean next() {
    if (next == order.length) {
      sliceStart += order.length;
      order = new int[0];
      next = 0;
      if (sliceStart == addresses.length) {
        return false;
      }
      while (!readSlice()) {
        sliceRows = Math.max(1, Math.min(stored.rowCount(), sliceRows) / 2);
      }
      if (storedBytes < ColumnGroup.BATCH_BYTES / 4) {
        sliceRows = Math.min(ScanSpec.DEFAULT_BATCH_ROWS, 2 * sliceRows);
      }
      if (isInStoredOrder()) {
        current = stored;
        next = order.length;
        return true;
      }
    }
    current = current == stored ? new Batch(stored.schema()) : current;
    current.clear();
    int count = order.length - next;
    if (order.length > stored.rowCount()) { // Repeats can multiply the bytes.
      count = 0;
      for (long bytes = 0;
          next + count < order.length && bytes < ColumnGroup.BATCH_BYTES;
          count++) {
        bytes += stored.byteSize(order[next + count], 1);
      }
    }
    current.gather(stored, order, next, count);
    next += count;
    return true;
  }

  @Override
  public Batch batch() {
    return current;
  }

  @Override
  public void close() {}

  private boolean isInStoredOrder() {
    for (int i = 0; i < order.length; i++) {
      if (order[i] != i) {
        return false;
      }
    }
    return true;
  }

  /** False if the slice's rows do not fit one batch. */
  private boolean readSlice() {
    int count = Math.min(sliceRows, addresses.length - sliceStart);
    long[] sorted =
        Arrays.stream(addresses, sliceStart, sliceStart + count).sorted().distinct().toArray();
    int[] rows = Arrays.stream(sorted).mapToInt(RowAddress::row).toArray();
    stored.clear();
    storedBytes = 0;
    while (stored.rowCount() < sorted.length) {
      if (!readFragments(sorted, rows)) {
        return false;
      }
    }
    order = new int[count];
    Arrays.setAll(order, i -> Arrays.binarySearch(sorted, addresses[sliceStart + i]));
    return true;
  }

  private boolean readFragments(long[] sorted, int[] rows) {
    List<FragmentFiles> open = new ArrayList<>();
    try {
      List<Run> runs = new ArrayList<>();
      for (int from = stored.rowCount(); from < rows.length && runs.size() < OPEN_FRAGMENTS; ) {
        int fragmentId = RowAddress.fragmentId(sorted[from]);
        int end = from;
        while (end < rows.length && RowAddress.fragmentId(sorted[end]) == fragmentId) {
          end++;
        }
        FragmentFiles files = opener.apply(fragmentId);
        open.add(files);
        ColumnGroup columns = new ColumnGroup(new FieldReaders(files, table), schema().fields());
        columns.willTake(rows, from, end - from);
        runs.add(new Run(columns, from, end - from));
        from = end;
      }
      open.forEach(FragmentFiles::startReads);
      return runs.stream().allMatch(run -> read(run, rows));
    } finally {
      open.forEach(FragmentFiles::close);
    }
  }

  private boolean read(Run run, int[] rows) {
    for (int at = run.from(), end = at + run.count(); at < end; ) {
      if (storedBytes > ColumnGroup.BATCH_BYTES) {
        return false;
      }
      int count = run.columns().read(rows, at, end - at, stored.columns());
      storedBytes += stored.byteSize(at, count);
      at += count;
      stored.setRowCount(at);
    }
    return true;
  }
}
