package dev.javelin.format.internal.encoding;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;

/** Treats a fixed-width type, and fixed-size lists of one, as so many bytes a value. */
public final class FixedShape {
  private FixedShape() {}

  /** Decoded bytes in one value, or -1 if that varies. */
  public static long width(LogicalType type) {
    if (type.kind() != Kind.FIXED_LIST) {
      return type.kind().isFixedWidth() ? type.byteWidth() : -1;
    }
    long item = width(type.element());
    return item < 0 ? -1 : Math.min(item * type.size(), Integer.MAX_VALUE);
  }

  /** Checks that stored values are as wide as those of their field. */
  static void check(LogicalType type, long storedWidth) {
    if (width(type) != storedWidth) {
      throw new CorruptDataException(
          "a page holds values of %d bytes for the type %s".formatted(storedWidth, type));
    }
  }

  /** The column that holds the bytes. */
  static FixedColumn leaf(Column column) {
    return column instanceof FixedListColumn list ? leaf(list.items()) : (FixedColumn) column;
  }

  /** Adds rows for the caller to fill, and returns where they start in the leaf's data. */
  static int extend(Column column, int count) {
    if (column instanceof FixedListColumn list) {
      list.advance(count);
      return extend(list.items(), Math.multiplyExact(count, list.dimension()));
    }
    return ((FixedColumn) column).extend(count);
  }
}
