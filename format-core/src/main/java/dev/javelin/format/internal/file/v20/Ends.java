package dev.javelin.format.internal.file.v20;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;

/**
 * Where each row of a page ends among the page's bytes or items: one 64-bit word a row, to which a
 * null row adds a bias. It keeps the rows last loaded, since they are sized and then read.
 */
final class Ends {
  private static final int MAX_ROWS_TO_SIZE = 1 << 16;

  private final ArrayReader stored;
  private final long nullBias;
  private final long limit;
  private final FixedColumn words = new FixedColumn(Long.BYTES);
  private long firstLoaded;

  /** No row may end after {@code limit}. */
  Ends(ArrayReader stored, long nullBias, long limit) {
    if (nullBias <= 0) {
      throw new CorruptDataException("its offsets mark nulls with a bias of " + nullBias);
    }
    this.stored = stored;
    this.nullBias = nullBias;
    this.limit = limit;
  }

  /** Makes {@link #start} work for these rows and the next, and {@link #isNull} for these. */
  void load(long first, int count) {
    if (first >= firstLoaded && first + count < firstLoaded + words.size()) {
      return;
    }
    words.clear();
    firstLoaded = first;
    if (first == 0) {
      words.appendLong(0);
      stored.read(0, count, words);
    } else {
      stored.read(first - 1, count + 1, words);
    }
    long previous = 0;
    for (long row = first; row <= first + count; row++) {
      long start = start(row);
      if (start < previous || start > limit) {
        words.clear();
        throw new CorruptDataException("an offset of " + start + " is out of order or range");
      }
      previous = start;
    }
  }

  void plan(long first, long count) {
    long before = Math.min(first, 1);
    stored.plan(first - before, count + before);
  }

  long start(long row) {
    long word = words.getLong((int) (row - firstLoaded));
    return word >= nullBias ? word - nullBias : word;
  }

  boolean isNull(long row) {
    return words.getLong((int) (row + 1 - firstLoaded)) >= nullBias;
  }

  /** The first byte or item of some rows, and how many they have. */
  Span span(long first, long count) {
    load(first, count <= MAX_ROWS_TO_SIZE ? (int) count : 0);
    long start = start(first);
    load(first + count, 0);
    return new Span(start, Math.max(0, start(first + count) - start));
  }

  /** Marks the nulls among the column's last {@code count} rows, which are loaded. */
  void markNulls(long first, int count, Column out) {
    int offset = out.size() - count;
    for (int i = 0; i < count; i++) {
      if (isNull(first + i)) {
        out.setNull(offset + i);
      }
    }
  }

  record Span(long start, long length) {}
}
