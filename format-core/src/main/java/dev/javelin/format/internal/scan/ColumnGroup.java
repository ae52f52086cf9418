package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.file.FieldReader;
import dev.javelin.format.internal.schema.Field;
import java.util.List;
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

  private final FieldReaders source;
  private final List<Field> fields;
  private final long columnBytes;
  private final @Nullable FieldReader[] readers;

  ColumnGroup(FieldReaders source, List<Field> fields) {
    this.source = source;
    this.fields = fields;
    readers = new FieldReader[fields.size()];
    long share = BATCH_BYTES / Math.max(1, fields.size());
    columnBytes = Math.max(MIN_COLUMN_BYTES, Math.min(MAX_COLUMN_BYTES, share));
  }

  /** Whether reading everything between the first and last row is about as cheap as picking. */
  static boolean isDense(long count, int first, int last) {
    return count * 4 > last - first;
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

  void willScan(int firstRow, int lastRow) {
    for (int i = 0; i < readers.length; i++) {
      reader(i).willScan(firstRow, lastRow - firstRow + 1);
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
