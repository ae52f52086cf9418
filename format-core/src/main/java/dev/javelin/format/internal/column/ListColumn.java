package dev.javelin.format.internal.column;

import java.util.Arrays;

/**
 * Lists or maps: row {@code i} is the items from {@code offsets[i]} up to {@code offsets[i + 1]}. A
 * null row holds no items.
 */
public final class ListColumn extends Column {
  private final Column items;
  private int[] offsets = {0};

  public ListColumn(Column items) {
    this.items = items;
  }

  public Column items() {
    return items;
  }

  public int[] offsets() {
    return offsets;
  }

  public int start(int row) {
    return offsets[row];
  }

  public int length(int row) {
    return offsets[row + 1] - offsets[row];
  }

  /** Adds a row that holds the items appended since the last one. */
  public void endRow() {
    int row = extend(1);
    offsets[row + 1] = items.size;
  }

  /** Adds rows, and returns the first. The caller sets {@code offsets()[row + 1]} for each. */
  public int extend(int count) {
    if (size + (long) count >= offsets.length) {
      offsets = Arrays.copyOf(offsets, Capacity.grow(offsets.length, size + 1L + count));
    }
    size += count;
    return size - count;
  }

  @Override
  public void appendBlanks(int count) {
    int first = extend(count);
    Arrays.fill(offsets, first + 1, size + 1, offsets[first]);
  }

  @Override
  public ListColumn newEmpty() {
    return new ListColumn(items.newEmpty());
  }

  @Override
  public long byteSize(int from, int count) {
    int first = offsets[from];
    return (long) Integer.BYTES * count + items.byteSize(first, offsets[from + count] - first);
  }

  @Override
  long retainedValueBytes() {
    return (long) Integer.BYTES * offsets.length + items.retainedBytes();
  }

  @Override
  void appendValues(Column source, int from, int count) {
    ListColumn other = (ListColumn) source;
    int firstItem = other.offsets[from];
    int shift = items.size - firstItem;
    items.append(other.items, firstItem, other.offsets[from + count] - firstItem);
    int first = extend(count);
    for (int i = 1; i <= count; i++) {
      offsets[first + i] = other.offsets[from + i] + shift;
    }
  }

  @Override
  void gatherValues(Column source, int[] rows, int from, int count) {
    ListColumn other = (ListColumn) source;
    for (int i = from; i < from + count; i++) {
      items.append(other.items, other.start(rows[i]), other.length(rows[i]));
      endRow();
    }
  }

  @Override
  void truncateValues(int newSize) {
    items.truncate(offsets[newSize]);
  }
}
