package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.file.FieldReader;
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
  }

  private static final int UNSET = -1;

  private final FieldReader base;
  private final List<Layer> newestFirst;
  private final RoaringBitmap covered = new RoaringBitmap();
  private @Nullable Column scratch;

  OverlaidReader(FieldReader base, List<Layer> newestFirst) {
    this.base = base;
    this.newestFirst = newestFirst;
    newestFirst.forEach(layer -> covered.or(layer.coverage));
  }

  @Override
  public void read(int firstRow, int count, Column out) {
    if (!covered.intersects(firstRow, (long) firstRow + count)) {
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
    base.willScan(firstRow, count);
  }

  @Override
  public void willTake(int[] rows, int from, int count) {
    base.willTake(rows, from, count);
  }
}
