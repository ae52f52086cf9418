package dev.javelin.format.internal.file.v20;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;

/** Byte strings: their ends, and their bytes end to end. */
record BinaryArray(Ends ends, PageBuffer data) implements ArrayReader {
  @Override
  public void read(long first, int count, Column out) {
    BinaryColumn values = (BinaryColumn) out;
    ends.load(first, count);
    long start = ends.start(first);
    long length = ends.start(first + count) - start;
    data.require(start + length);
    values.reserve(count, length);
    int[] offsets = values.offsets();
    int row = values.size();
    data.read(start, values.bytes(), offsets[row], (int) length);
    long shift = offsets[row] - start;
    for (int i = 1; i <= count; i++) {
      offsets[row + i] = (int) (ends.start(first + i) + shift);
    }
    values.advance(count);
    ends.markNulls(first, count, values);
  }

  @Override
  public void plan(long first, long count) {
    ends.plan(first, count);
  }

  @Override
  public long byteSize(long first, long count) {
    return count * Integer.BYTES + ends.span(first, count).length();
  }
}
