package dev.javelin.format.internal.file.v20;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.column.StructColumn;

/** Structs stored row by row, each its members' bytes end to end. Nothing in them is null. */
final class PackedArray implements ArrayReader {
  private final PageBuffer buffer;
  private final int rowBytes;
  private final int[] memberOffsets;
  private final FixedColumn rows;

  /** Takes where in a row each projected member starts, or -1 for one that is not stored. */
  PackedArray(PageBuffer buffer, int rowBytes, int[] memberOffsets) {
    this.buffer = buffer;
    this.rowBytes = rowBytes;
    this.memberOffsets = memberOffsets;
    this.rows = new FixedColumn(rowBytes);
  }

  @Override
  public void read(long first, int count, Column out) {
    rows.clear();
    rows.extend(count);
    buffer.read(first * rowBytes, rows.data(), 0, count * rowBytes);
    StructColumn structs = (StructColumn) out;
    for (int i = 0; i < memberOffsets.length; i++) {
      if (memberOffsets[i] < 0) {
        structs.child(i).appendNulls(count);
      } else {
        unpack(memberOffsets[i], count, structs.child(i));
      }
    }
    structs.advance(count);
  }

  private void unpack(int offset, int count, Column member) {
    int valuesInRow = 1;
    Column leaf = member;
    while (leaf instanceof FixedListColumn lists) {
      lists.advance(count * valuesInRow);
      valuesInRow *= lists.dimension();
      leaf = lists.items();
    }
    FixedColumn values = (FixedColumn) leaf;
    int width = valuesInRow * values.width();
    int start = values.extend(count * valuesInRow);
    for (int i = 0; i < count; i++) {
      System.arraycopy(rows.data(), offset + i * rowBytes, values.data(), start + i * width, width);
    }
  }

  @Override
  public void plan(long first, long count) {
    buffer.plan(first * rowBytes, count * rowBytes);
  }

  @Override
  public long byteSize(long first, long count) {
    return count * rowBytes;
  }
}
