package dev.javelin.format.internal.column;

import java.util.Arrays;

/** The null type: every row is null, blanks too. */
public final class NullColumn extends Column {
  @Override
  public void appendBlanks(int count) {
    size = Capacity.checked(size + (long) count);
    Arrays.fill(writableNulls(), size - count, size, true);
  }

  @Override
  public NullColumn newEmpty() {
    return new NullColumn();
  }

  /** A null flag a row, so that batches of nulls are bounded too. */
  @Override
  public long byteSize(int from, int count) {
    return count;
  }

  @Override
  long retainedValueBytes() {
    return 0;
  }

  @Override
  void appendValues(Column source, int from, int count) {
    appendBlanks(count);
  }

  @Override
  void gatherValues(Column source, int[] rows, int from, int count) {
    appendBlanks(count);
  }

  @Override
  void truncateValues(int newSize) {}
}
