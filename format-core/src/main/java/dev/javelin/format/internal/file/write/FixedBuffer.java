package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.column.NullColumn;
import dev.javelin.format.internal.schema.Field;
import java.util.Arrays;

/** Buffers a leaf whose rows all have one size: numbers, vectors, nulls and empty structs. */
final class FixedBuffer extends RowBuffer {
  /** Up to 2.1, a page of nothing but nulls stores two 16-bit levels for each. */
  private static final int NULL_TYPE_COST = 4;

  private final Column column;
  private final long rowCost;

  FixedBuffer(Field field, String name) {
    super(field, name);
    column = Columns.create(field);
    rowCost = column instanceof NullColumn ? NULL_TYPE_COST : SLOT_COST + valueCost(column, 1);
  }

  /** Items of a vector count one bit for their validity, which is what a file stores. */
  private static long valueCost(Column column, long slots) {
    if (column instanceof FixedListColumn list) {
      long items = slots * list.dimension();
      return (items + 7) / 8 + valueCost(list.items(), items);
    }
    return column instanceof FixedColumn fixed ? slots * fixed.width() : 0;
  }

  @Override
  Column column() {
    return column;
  }

  @Override
  long cost(Column source, int from, int count) {
    return rowCost * count;
  }

  @Override
  void append(Column source, int from, int count) {
    checkNulls(source, from, count);
    int first = column.size();
    column.append(source, from, count);
    blankNulls(column, first, count);
  }

  private static void blankNulls(Column column, int from, int count) {
    for (int row = from; column.mayHaveNulls() && row < from + count; row++) {
      if (column.isNull(row)) {
        blank(column, row, 1, false);
      }
    }
    if (column instanceof FixedListColumn list) {
      blankNulls(list.items(), from * list.dimension(), count * list.dimension());
    }
  }

  private static void blank(Column column, int from, int count, boolean flagsToo) {
    if (flagsToo && column.mayHaveNulls()) {
      Arrays.fill(column.writableNulls(), from, from + count, false);
    }
    if (column instanceof FixedListColumn list) {
      blank(list.items(), from * list.dimension(), count * list.dimension(), true);
    } else if (column instanceof FixedColumn fixed) {
      Arrays.fill(fixed.data(), from * fixed.width(), (from + count) * fixed.width(), (byte) 0);
    }
  }

  @Override
  void addTo(Usage usage, long inherited) {
    long cost = inherited + rowCost * column.size();
    usage.addLeaf(cost, cost);
  }
}
