package dev.javelin.format.internal.column;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A growable run of values of one field, in Arrow's layout but on the heap. Rows are only appended,
 * and {@link #clear} keeps the arrays for reuse. Producers first append a row's value and then mark
 * it null; what lies beneath a null is unspecified.
 *
 * <p>Accessors hand out the backing arrays, which may be longer than the content and are replaced
 * as the column grows.
 */
public abstract sealed class Column
    permits FixedColumn, BinaryColumn, ListColumn, FixedListColumn, StructColumn, NullColumn {
  private static final boolean[] NO_FLAGS = {};

  int size;

  /** False from {@link #nullsEnd} on, and possibly shorter than the column. */
  private boolean[] nulls = NO_FLAGS;

  private int nullsEnd;

  public final int size() {
    return size;
  }

  /** False only if no row is null. */
  public final boolean mayHaveNulls() {
    return nullsEnd > 0;
  }

  public final boolean isNull(int row) {
    return row < nullsEnd && nulls[row];
  }

  /** One flag a row, or null if no row is null. */
  public final boolean @Nullable [] nulls() {
    return nullsEnd == 0 ? null : writableNulls();
  }

  /** One flag a row, for marking many nulls at once. */
  public final boolean[] writableNulls() {
    coverWithFlags(size);
    return nulls;
  }

  public final void setNull(int row) {
    coverWithFlags(row + 1);
    nulls[row] = true;
  }

  public final int nullCount(int from, int count) {
    int found = 0;
    for (int row = from, end = Math.min(from + count, nullsEnd); row < end; row++) {
      found += nulls[row] ? 1 : 0;
    }
    return found;
  }

  public final void appendNulls(int count) {
    if (count > 0) {
      appendBeneathNulls(count);
      Arrays.fill(writableNulls(), size - count, size, true);
    }
  }

  /** Copies consecutive rows of a column of the same shape. */
  public final void append(Column source, int from, int count) {
    if (count == 0) {
      return;
    }
    int start = size;
    appendValues(source, from, count);
    int flagged = Math.min(count, source.nullsEnd - from);
    if (flagged > 0) {
      coverWithFlags(start + flagged);
      System.arraycopy(source.nulls, from, nulls, start, flagged);
    }
  }

  /** Copies the rows named by {@code rows[from]} onwards, which may repeat and be in any order. */
  public final void gather(Column source, int[] rows, int from, int count) {
    if (count == 0) {
      return;
    }
    int start = size;
    gatherValues(source, rows, from, count);
    if (source.mayHaveNulls()) {
      boolean[] flags = writableNulls();
      for (int i = 0; i < count; i++) {
        flags[start + i] = source.isNull(rows[from + i]);
      }
    }
  }

  /** Drops the rows from {@code newSize} on. */
  public final void truncate(int newSize) {
    if (nullsEnd > newSize) {
      Arrays.fill(nulls, newSize, nullsEnd, false);
      nullsEnd = newSize;
    }
    truncateValues(newSize);
    size = newSize;
  }

  public final void clear() {
    truncate(0);
  }

  /** Appends rows that are not null and hold zeros, empty strings or empty lists. */
  public abstract void appendBlanks(int count);

  /** An empty column of the same shape. */
  public abstract Column newEmpty();

  /** The size of some rows' values and offsets once decoded, children included. */
  public abstract long byteSize(int from, int count);

  /** The heap that this column holds on to, without any shared dictionary. */
  public final long retainedBytes() {
    return nulls.length + retainedValueBytes();
  }

  void appendBeneathNulls(int count) {
    appendBlanks(count);
  }

  abstract long retainedValueBytes();

  abstract void appendValues(Column source, int from, int count);

  abstract void gatherValues(Column source, int[] rows, int from, int count);

  abstract void truncateValues(int newSize);

  private void coverWithFlags(int end) {
    if (end > nullsEnd) {
      if (end > nulls.length) {
        nulls = Arrays.copyOf(nulls, Capacity.grow(nulls.length, end));
      }
      nullsEnd = end;
    }
  }
}
