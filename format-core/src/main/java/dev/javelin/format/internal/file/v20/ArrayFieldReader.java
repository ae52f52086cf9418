package dev.javelin.format.internal.file.v20;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.file.FieldReader;
import dev.javelin.format.internal.file.FileReader;
import org.jspecify.annotations.Nullable;

/** Reads a field of a 2.0 file. Rows that lie close together are read as one run, and picked. */
final class ArrayFieldReader implements FieldReader {
  private static final int MAX_GAP_BYTES = 2 << 10;
  private static final int MAX_GAP_ROWS = 64;
  private static final int MAX_RUN_BYTES = 1 << 20;
  private static final int MAX_RUN_ROWS = 1 << 15;

  private final FileReader file;
  private final ArrayReader array;
  private final FieldBuffers buffers;
  private final long maxGapRows;
  private int scanStart;
  private int scanEnd;
  private @Nullable Column run;
  private int[] picks = {};

  ArrayFieldReader(FileReader file, ArrayReader array, FieldBuffers buffers, long storedBytes) {
    this.file = file;
    this.array = array;
    this.buffers = buffers;
    long rowBytes = Math.max(1, storedBytes / Math.max(1, file.rowCount()));
    maxGapRows = Math.min(MAX_GAP_ROWS, MAX_GAP_BYTES / rowBytes);
  }

  @Override
  public void read(int firstRow, int count, Column out) {
    prepare(firstRow, count);
    array.read(firstRow, count, out);
  }

  @Override
  public void read(int[] rows, int from, int count, Column out) {
    for (int start = from, next; start < from + count; start = next) {
      next = runEnd(rows, start, from + count);
      int first = rows[start];
      if (rows[next - 1] - first >= next - start) { // A row in a gap could be huge.
        int limit = first + rowsWithin(first, rows[next - 1] - first + 1, MAX_RUN_BYTES);
        while (rows[next - 1] >= limit) {
          next--;
        }
      }
      int length = rows[next - 1] - first + 1;
      if (length == next - start) {
        read(first, length, out);
      } else {
        pick(rows, start, next - start, out);
      }
    }
  }

  private void pick(int[] rows, int from, int count, Column out) {
    if (run == null) {
      run = out.newEmpty();
    }
    if (picks.length < count) {
      picks = new int[count];
    }
    run.clear();
    read(rows[from], rows[from + count - 1] - rows[from] + 1, run);
    for (int i = 0; i < count; i++) {
      picks[i] = rows[from + i] - rows[from];
    }
    out.gather(run, picks, 0, count);
  }

  /** Where the rows that are near each other, from {@code rows[start]} on, end. */
  private int runEnd(int[] rows, int start, int end) {
    int next = start + 1;
    while (next < end
        && rows[next] - rows[next - 1] - 1 <= maxGapRows
        && rows[next] - rows[start] < MAX_RUN_ROWS) {
      next++;
    }
    return next;
  }

  @Override
  public int rowsWithin(int firstRow, int maxRows, long maxBytes) {
    int high = Math.max(1, Math.min(maxRows, file.rowCount() - firstRow));
    prepare(firstRow, high);
    if (high == 1 || array.byteSize(firstRow, high) <= maxBytes) {
      return high;
    }
    int low = 1;
    while (high - low > 1) {
      int middle = (low + high) >>> 1;
      if (array.byteSize(firstRow, middle) <= maxBytes) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }

  @Override
  public int rowsWithin(int[] rows, int from, int count, long maxBytes) {
    if (count == 1) {
      return count;
    }
    long bytes = 0;
    for (int start = from, next; start < from + count; start = next) {
      next = runEnd(rows, start, from + count);
      int length = rows[next - 1] - rows[start] + 1;
      prepare(rows[start], length);
      long runBytes = array.byteSize(rows[start], length);
      if (bytes + runBytes <= maxBytes) {
        bytes += runBytes;
        continue;
      }
      for (int i = start; i < next; i++) {
        bytes += array.byteSize(rows[i], 1);
        if (bytes > maxBytes) {
          return Math.max(1, i - from);
        }
      }
    }
    return count;
  }

  @Override
  public void willScan(int firstRow, int count) {
    scanStart = firstRow;
    scanEnd = firstRow + count;
    buffers.clearPlans();
  }

  @Override
  public void willTake(int[] rows, int from, int count) {
    if (count == 0 || (rows[from] >= scanStart && rows[from] < scanEnd)) {
      return;
    }
    buffers.clearPlans();
    if (file.readAhead().isAsynchronous()) {
      for (int start = from, next; start < from + count; start = next) {
        next = runEnd(rows, start, from + count);
        array.plan(rows[start], rows[next - 1] - rows[start] + 1L);
      }
      buffers.startPlans();
    }
  }

  private void prepare(int firstRow, int count) {
    boolean scanning = count > 0 && firstRow >= scanStart && firstRow + count <= scanEnd;
    buffers.setLookAhead(scanning ? (double) (scanEnd - firstRow) / count : 1);
  }
}
