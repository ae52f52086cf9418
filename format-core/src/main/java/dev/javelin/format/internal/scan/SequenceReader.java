package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.file.FieldReader;
import dev.javelin.format.internal.manifest.RowAddress;
import java.util.Arrays;

/** A metadata column: integers that follow from a row's offset. */
final class SequenceReader implements FieldReader {
  private static final int BLOCK = 4096;

  interface Sequence {
    void decode(int firstRow, int count, long[] out, int outOffset);
  }

  private final Sequence sequence;
  private long[] block = {};

  SequenceReader(Sequence sequence) {
    this.sequence = sequence;
  }

  static SequenceReader addresses(int fragmentId) {
    return new SequenceReader(
        (firstRow, count, out, offset) -> {
          for (int i = 0; i < count; i++) {
            out[offset + i] = RowAddress.of(fragmentId, firstRow + i);
          }
        });
  }

  static SequenceReader constant(long value) {
    return new SequenceReader(
        (firstRow, count, out, offset) -> Arrays.fill(out, offset, offset + count, value));
  }

  @Override
  public void read(int firstRow, int count, Column out) {
    for (int done = 0; done < count; done += BLOCK) {
      int step = Math.min(BLOCK, count - done);
      decode(firstRow + done, step);
      for (int i = 0; i < step; i++) {
        ((FixedColumn) out).appendLong(block[i]);
      }
    }
  }

  @Override
  public void read(int[] rows, int from, int count, Column out) {
    for (int start = from, end = from; start < from + count; start = end) {
      while (end < from + count && rows[end] - rows[start] < BLOCK) {
        end++;
      }
      decode(rows[start], rows[end - 1] - rows[start] + 1);
      for (int i = start; i < end; i++) {
        ((FixedColumn) out).appendLong(block[rows[i] - rows[start]]);
      }
    }
  }

  @Override
  public int rowsWithin(int firstRow, int maxRows, long maxBytes) {
    return maxRows;
  }

  @Override
  public int rowsWithin(int[] rows, int from, int count, long maxBytes) {
    return count;
  }

  private void decode(int firstRow, int count) {
    if (block.length < count) {
      block = new long[count];
    }
    sequence.decode(firstRow, count, block, 0);
  }
}
