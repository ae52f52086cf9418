package dev.javelin.format.internal.column;

import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.util.Float16;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;

/**
 * Copies values into columns of {@link dev.javelin.format.internal.schema.WiderTypes wider types}.
 */
public final class WiderValues {
  private WiderValues() {}

  /** Appends every row. The two fields differ only in the types of some leaves. */
  public static void append(Field narrow, Column source, Field wide, Column out) {
    int count = source.size();
    if (narrow.equals(wide)) {
      out.append(source, 0, count);
      return;
    }
    if (narrow.kind() == Kind.NULL) {
      out.appendNulls(count);
      return;
    }
    int start = out.size();
    if (source instanceof StructColumn struct) {
      StructColumn target = (StructColumn) out;
      for (int i = 0; i < wide.children().size(); i++) {
        append(narrow.child(i), struct.child(i), wide.child(i), target.child(i));
      }
      target.advance(count);
    } else if (source instanceof ListColumn list) {
      ListColumn target = (ListColumn) out;
      int firstItem = target.items().size();
      append(narrow.child(0), list.items(), wide.child(0), target.items());
      target.extend(count);
      for (int row = 1; row <= count; row++) {
        target.offsets()[start + row] = firstItem + list.offsets()[row];
      }
    } else if (source instanceof FixedListColumn list) {
      FixedListColumn target = (FixedListColumn) out;
      append(narrow.child(0), list.items(), wide.child(0), target.items());
      target.advance(count);
    } else {
      numbers(narrow.type(), (FixedColumn) source, wide.type(), (FixedColumn) out);
    }
    boolean[] nulls = source.nulls();
    if (nulls != null) {
      System.arraycopy(nulls, 0, out.writableNulls(), start, count);
    }
  }

  private static void numbers(LogicalType from, FixedColumn in, LogicalType to, FixedColumn out) {
    int count = in.size();
    Kind kind = from.kind();
    if (to.kind().isDecimal()) {
      decimals(from, in, to, out);
    } else if (to.kind() == Kind.FLOAT32) {
      for (int row = 0; row < count; row++) {
        out.appendLong(Float.floatToRawIntBits(Float16.toFloat(in.getShort(row))));
      }
    } else if (to.kind() == Kind.FLOAT64) {
      for (int row = 0; row < count; row++) {
        out.appendLong(Double.doubleToRawLongBits(asDouble(kind, in, row)));
      }
    } else {
      for (int row = 0; row < count; row++) {
        out.appendLong(asLong(kind, in, row));
      }
    }
  }

  private static long asLong(Kind kind, FixedColumn in, int row) {
    return kind.isSignedInteger() ? in.getSigned(row) : in.getUnsigned(row);
  }

  private static double asDouble(Kind kind, FixedColumn in, int row) {
    return switch (kind) {
      case FLOAT16 -> Float16.toFloat(in.getShort(row));
      case FLOAT32 -> in.getFloat(row);
      default -> (double) asLong(kind, in, row);
    };
  }

  /** Multiplies by the power of ten in words of 32 bits, where two's complement needs no sign. */
  private static void decimals(LogicalType from, FixedColumn in, LogicalType to, FixedColumn out) {
    int width = out.width();
    for (int row = 0; row < in.size(); row++) {
      int at = out.extend(1);
      byte[] data = out.data();
      System.arraycopy(in.data(), row * in.width(), data, at, in.width());
      boolean negative = !from.kind().isUnsignedInteger() && data[at + in.width() - 1] < 0;
      Arrays.fill(data, at + in.width(), at + width, (byte) (negative ? -1 : 0));
      for (int digit = from.scale(); digit < to.scale(); digit++) {
        long carry = 0;
        for (int word = at; word < at + width; word += Integer.BYTES) {
          carry += 10 * Integer.toUnsignedLong(LittleEndian.getInt(data, word));
          LittleEndian.putInt(data, word, (int) carry);
          carry >>>= Integer.SIZE;
        }
      }
    }
  }
}
