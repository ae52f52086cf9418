package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.file.FieldReader;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/** A column under overlays: a row's value comes from the newest overlay that covers it, if any. */
final class OverlaidReader implements FieldReader {
  /** One overlay's values, where a row's lies at its rank in the coverage. */
  static final class Layer {
    private final RoaringBitmap coverage;
    private final Supplier<FieldReader> opener;
    private @Nullable FieldReader reader;

    /** The values from rank {@link #windowStart} on, and their rows; only for {@link #patch}. */
    private @Nullable FixedColumn window;

    private int[] windowRows = {};
    private int windowStart;

    Layer(RoaringBitmap coverage, Supplier<FieldReader> opener) {
      this.coverage = coverage;
      this.opener = opener;
    }

    private FieldReader reader() {
      if (reader == null) {
        reader = opener.get();
      }
      return reader;
    }

    private int rowsBefore(int row) {
      return row == 0 ? 0 : coverage.rank(row - 1);
    }

    /** Overwrites the covered ones among the last {@code count} values of {@code out}. */
    private void patch(int firstRow, int count, FixedColumn out, int readAhead) {
      int rank = rowsBefore(firstRow);
      int end = rowsBefore(firstRow + count);
      if (rank == end) {
        return;
      }
      FixedColumn values = window;
      if (values == null || rank < windowStart || end > windowStart + values.size()) {
        values = values == null ? out.newEmpty() : values;
        load(rank, Math.min(end - rank + readAhead, coverage.getCardinality() - rank), values);
      }
      int shift = out.size() - count - firstRow;
      int width = out.width();
      byte[] source = values.data();
      byte[] target = out.data();
      for (int i = rank - windowStart; i < end - windowStart; i++) {
        int slot = windowRows[i] + shift;
        switch (width) {
          case Integer.BYTES -> LittleEndian.putInt(target, slot * width, values.getInt(i));
          case Long.BYTES -> LittleEndian.putLong(target, slot * width, values.getLong(i));
          default -> System.arraycopy(source, i * width, target, slot * width, width);
        }
      }
      if (values.mayHaveNulls() || out.mayHaveNulls()) {
        boolean[] nulls = out.writableNulls();
        for (int i = rank - windowStart; i < end - windowStart; i++) {
          nulls[windowRows[i] + shift] = values.isNull(i);
        }
      }
    }

    private void load(int rank, int count, FixedColumn values) {
      values.clear();
      reader().read(rank, count, values);
      window = values;
      windowStart = rank;
      windowRows = count > windowRows.length ? new int[count] : windowRows;
      PeekableIntIterator cursor = coverage.getIntIterator();
      cursor.advanceIfNeeded(coverage.select(rank));
      for (int i = 0; i < count; i++) {
        windowRows[i] = cursor.next();
      }
    }
  }

  private static final int UNSET = -1;

  /** Values up to this width cost less to overwrite than to skip when a newer layer hides them. */
  private static final int PATCHED_BYTES = 16;

  /** A batch takes few values from each overlay, and a read decodes whole chunks. */
  private static final int READ_AHEAD_VALUES = 4096;

  private final FieldReader base;
  private final List<Layer> newestFirst;
  private @Nullable Column scratch;
  private boolean scanning;

  OverlaidReader(FieldReader base, List<Layer> newestFirst) {
    this.base = base;
    this.newestFirst = newestFirst;
  }

  @Override
  public void read(int firstRow, int count, Column out) {
    if (out instanceof FixedColumn fixed && fixed.width() <= PATCHED_BYTES) {
      base.read(firstRow, count, out);
      for (int i = newestFirst.size() - 1; i >= 0; i--) {
        newestFirst.get(i).patch(firstRow, count, fixed, scanning ? READ_AHEAD_VALUES : 0);
      }
      return;
    }
    long end = (long) firstRow + count;
    if (newestFirst.stream().noneMatch(layer -> layer.coverage.intersects(firstRow, end))) {
      base.read(firstRow, count, out);
      return;
    }
    int[] rows = new int[count];
    Arrays.setAll(rows, i -> firstRow + i);
    read(rows, 0, count, out);
  }

  @Override
  public void read(int[] rows, int from, int count, Column out) {
    if (scratch == null) {
      scratch = out.newEmpty();
    }
    Column values = scratch;
    values.clear();
    ColumnGroup.read(base, rows, from, count, values);
    int[] source = new int[count];
    Arrays.fill(source, UNSET);
    int[] ranks = new int[count];
    for (Layer layer : newestFirst) {
      int found = claim(layer, rows, from, source, values.size(), ranks);
      if (found > 0) {
        ColumnGroup.read(layer.reader(), ranks, 0, found, values);
      }
    }
    for (int i = 0; i < count; i++) {
      source[i] = source[i] == UNSET ? i : source[i];
    }
    out.gather(values, source, 0, count);
  }

  /** Points the rows that this layer is the first to cover at slots from {@code firstSlot} on. */
  private static int claim(
      Layer layer, int[] rows, int from, int[] source, int firstSlot, int[] ranks) {
    PeekableIntIterator cursor = layer.coverage.getIntIterator();
    cursor.advanceIfNeeded(rows[from]);
    int rank = layer.rowsBefore(rows[from]);
    int found = 0;
    int end = from + source.length;
    for (int at = from; at < end && cursor.hasNext(); ) {
      int next = cursor.peekNext();
      if (next > rows[at]) {
        int index = Arrays.binarySearch(rows, at, end, next);
        at = index >= 0 ? index : -index - 1;
      } else if (rows[at] - next > Long.SIZE) {
        cursor.advanceIfNeeded(rows[at]);
        rank = layer.rowsBefore(rows[at]);
      } else {
        if (next == rows[at] && source[at - from] == UNSET) {
          source[at - from] = firstSlot + found;
          ranks[found++] = rank;
        }
        at += next == rows[at] ? 1 : 0;
        cursor.next();
        rank++;
      }
    }
    return found;
  }

  @Override
  public int rowsWithin(int firstRow, int maxRows, long maxBytes) {
    int rows = base.rowsWithin(firstRow, maxRows, maxBytes);
    for (Layer layer : newestFirst) {
      int firstRank = layer.rowsBefore(firstRow);
      int values = layer.rowsBefore(firstRow + rows) - firstRank;
      int fitting = values <= 1 ? values : layer.reader().rowsWithin(firstRank, values, maxBytes);
      if (fitting < values) {
        rows = layer.coverage.select(firstRank + fitting) - firstRow;
      }
    }
    return rows;
  }

  @Override
  public void willScan(int firstRow, int count) {
    scanning = true;
    base.willScan(firstRow, count);
  }

  @Override
  public void willTake(int[] rows, int from, int count) {
    base.willTake(rows, from, count);
  }
}
