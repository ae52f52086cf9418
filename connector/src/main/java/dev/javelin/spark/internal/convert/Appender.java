package dev.javelin.spark.internal.convert;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import java.nio.ByteOrder;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.unsafe.Platform;

/** Copies one field's values from Spark's rows and arrays to the end of a column. */
abstract class Appender {
  private static final boolean NATIVE_ORDER_FITS =
      ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;

  private final Column target;

  Appender(Column target) {
    this.target = target;
  }

  /** Appends a value that is not null. */
  abstract void appendValue(SpecializedGetters from, int ordinal);

  final void append(SpecializedGetters from, int ordinal) {
    if (from.isNullAt(ordinal)) {
      target.appendNulls(1);
    } else {
      appendValue(from, ordinal);
    }
  }

  /** Whether Spark's arrays hold these values in the very bytes that the column does. */
  boolean sharesLayout() {
    return false;
  }

  final void appendAll(ArrayData items) {
    if (NATIVE_ORDER_FITS && sharesLayout() && items instanceof UnsafeArrayData packed) {
      copyAll(packed, (FixedColumn) target);
    } else {
      for (int i = 0, count = items.numElements(); i < count; i++) {
        append(items, i);
      }
    }
  }

  /** An unsafe array is a count, then a bit for each null in words of 8 bytes, then the values. */
  private static void copyAll(UnsafeArrayData items, FixedColumn column) {
    int count = items.numElements();
    int header = UnsafeArrayData.calculateHeaderPortionInBytes(count);
    Object base = items.getBaseObject();
    int firstRow = column.size();
    long offset = column.extend(count);
    Platform.copyMemory(
        base,
        items.getBaseOffset() + header,
        column.data(),
        Platform.BYTE_ARRAY_OFFSET + offset,
        (long) count * column.width());
    for (int at = Long.BYTES; at < header; at += Long.BYTES) {
      for (long bits = Platform.getLong(base, items.getBaseOffset() + at);
          bits != 0;
          bits &= bits - 1) {
        column.setNull(firstRow + (at - Long.BYTES) * Byte.SIZE + Long.numberOfTrailingZeros(bits));
      }
    }
  }
}
