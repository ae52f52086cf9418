package dev.javelin.format.internal.file.v20;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.ListColumn;

/** One page of lists. Its items start at {@code firstItem} among all those of the child field. */
record ListArray(Ends ends, long firstItem, ArrayReader items) implements ArrayReader {
  @Override
  public void read(long first, int count, Column out) {
    ListColumn lists = (ListColumn) out;
    ends.load(first, count);
    int row = lists.extend(count);
    int[] offsets = lists.offsets();
    long runStart = ends.start(first);
    for (int i = 0; i < count; i++) {
      long start = ends.start(first + i);
      long length = ends.start(first + i + 1) - start;
      if (length > 0 && ends.isNull(first + i)) { // Lance keeps what Arrow had beneath a null.
        readItems(runStart, start, lists);
        runStart = start + length;
        length = 0;
      }
      offsets[row + i + 1] = Math.toIntExact(offsets[row + i] + length);
    }
    readItems(runStart, ends.start(first + count), lists);
    ends.markNulls(first, count, lists);
  }

  private void readItems(long from, long to, ListColumn lists) {
    items.read(firstItem + from, Math.toIntExact(to - from), lists.items());
  }

  @Override
  public void plan(long first, long count) {
    ends.plan(first, count);
  }

  @Override
  public long byteSize(long first, long count) {
    Ends.Span span = ends.span(first, count);
    return count * Integer.BYTES + items.byteSize(firstItem + span.start(), span.length());
  }
}
