package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.file.FieldReader;
import dev.javelin.format.internal.file.ReadPlan;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.util.Heap;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Fields of one fragment that are read for the same rows, in steps bounded in bytes. */
final class ColumnGroup {
  /** What all of a batch's columns may take together. */
  static final long BATCH_BYTES = 16 << 20;

  /**
   * One column's share: enough to amortise a call, and little enough to stay in the CPU's cache.
   */
  private static final long MIN_COLUMN_BYTES = 32 << 10;

  private static final long MAX_COLUMN_BYTES = 480 << 10;

  /** Very many columns exceed {@link #BATCH_BYTES} only within this part of a task's heap. */
  private static final int HEAP_SHARE = 16;

  private final FieldReaders source;
  private final List<Field> fields;
  private final long columnBytes;
  private final @Nullable FieldReader[] readers;

  /** For each field, the end of the rows that it was told to scan by {@link #expect}. */
  private final int[] scannedTo;

  ColumnGroup(FieldReaders source, List<Field> fields) {
    this.source = source;
    this.fields = fields;
    readers = new FieldReader[fields.size()];
    scannedTo = new int[fields.size()];
    long share = BATCH_BYTES / Math.max(1, fields.size());
    long least =
        Math.min(MIN_COLUMN_BYTES, Heap.perTask() / HEAP_SHARE / Math.max(1, fields.size()));
    columnBytes = Math.max(least, Math.min(MAX_COLUMN_BYTES, share));
  }

  /** Whether reading everything between the first and last row is about as cheap as picking. */
  static boolean isDense(long count, int first, int last) {
    return new ReadPlan.Rows(first, last, count).isDense();
  }

  static boolean isDense(RoaringBitmap rows) {
    return !rows.isEmpty() && isDense(rows.getLongCardinality(), rows.first(), rows.last());
  }

  static void read(FieldReader reader, int[] rows, int from, int count, Column out) {
    if (isRange(rows, from, count)) {
      reader.read(rows[from], count, out);
    } else {
      reader.read(rows, from, count, out);
    }
  }

  /** Opened on first use, so that a fragment with no matching row costs no request. */
  FieldReader reader(int index) {
    FieldReader reader = readers[index];
    if (reader == null) {
      reader = source.open(fields.get(index));
      readers[index] = reader;
    }
    return reader;
  }

  void open() {
    for (int i = 0; i < readers.length; i++) {
      reader(i);
    }
  }

  boolean isRemote() {
    return source.files().isRemote();
  }

  /** {@link #expect(List, ReadPlan.Rows)} for every field. */
  void expect(ReadPlan.Rows rows) {
    expect(IntStream.range(0, readers.length).boxed().toList(), rows);
  }

  /**
   * Says about which rows some fields will be asked for, in ascending steps. On a remote store they
   * are then fetched ahead wherever that costs less than a round of requests for each step.
   */
  void expect(List<Integer> indices, ReadPlan.Rows rows) {
    List<Integer> waiting = indices.stream().filter(i -> scannedTo[i] <= rows.last()).toList();
    if (waiting.isEmpty() || !isRemote()) {
      return;
    }
    Set<Integer> scanned =
        source.files().willRead(waiting.stream().map(fields::get).toList(), rows);
    for (int index : waiting) {
      if (rows.isDense() || scanned.contains(fields.get(index).id())) {
        reader(index).willScan(rows.first(), rows.last() - rows.first() + 1);
        scannedTo[index] = rows.last() + 1;
      }
    }
  }

  void willScan(int firstRow, int lastRow) {
    for (int i = 0; i < readers.length; i++) {
      if (scannedTo[i] <= lastRow) {
        reader(i).willScan(firstRow, lastRow - firstRow + 1);
      }
    }
  }

  void willTake(int[] rows, int from, int count) {
    for (int i = 0; i < readers.length; i++) {
      reader(i).willTake(rows, from, count);
    }
  }

  /** How many of these ascending rows, from the first, make one step; at least one. */
  int fit(int[] rows, int from, int count) {
    int fitting = count;
    for (int i = 0; i < readers.length && fitting > 1; i++) {
      fitting =
          isRange(rows, from, fitting)
              ? reader(i).rowsWithin(rows[from], fitting, columnBytes)
              : reader(i).rowsWithin(rows, from, fitting, columnBytes);
    }
    return fitting;
  }

  private static boolean isRange(int[] rows, int from, int count) {
    return rows[from + count - 1] - rows[from] == count - 1;
  }

  /** Appends as many of the ascending rows as make one batch, and returns their number. */
  int read(int[] rows, int from, int count, List<Column> out) {
    long[] bytes = new long[readers.length];
    int done = 0;
    while (true) {
      int step = fit(rows, from + done, count - done);
      for (int i = 0; i < readers.length; i++) {
        read(reader(i), rows, from + done, step, out.get(i));
      }
      done += step;
      if (done == count) {
        return done;
      }
      for (int i = 0; i < readers.length; i++) {
        bytes[i] += out.get(i).byteSize(out.get(i).size() - step, step);
        if (bytes[i] >= columnBytes / 2) {
          return done;
        }
      }
    }
  }
}
