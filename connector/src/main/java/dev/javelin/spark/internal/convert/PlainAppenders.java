package dev.javelin.spark.internal.convert;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.util.LittleEndian;
import java.math.RoundingMode;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** Appenders for the types that Spark and Lance hold alike, so that every value fits. */
final class PlainAppenders {
  private PlainAppenders() {}

  abstract static class Fixed extends Appender {
    final FixedColumn column;

    Fixed(Column column) {
      super(column);
      this.column = (FixedColumn) column;
    }

    @Override
    boolean sharesLayout() {
      return true;
    }

    final void putInt(int value) {
      int offset = column.extend(1);
      LittleEndian.putInt(column.data(), offset, value);
    }

    final void putLong(long value) {
      int offset = column.extend(1);
      LittleEndian.putLong(column.data(), offset, value);
    }
  }

  static final class Booleans extends Fixed {
    Booleans(Column column) {
      super(column);
    }

    @Override
    void appendValue(SpecializedGetters from, int ordinal) {
      column.appendLong(from.getBoolean(ordinal) ? 1 : 0);
    }
  }

  static final class Bytes extends Fixed {
    Bytes(Column column) {
      super(column);
    }

    @Override
    void appendValue(SpecializedGetters from, int ordinal) {
      column.appendLong(from.getByte(ordinal));
    }
  }

  static final class Shorts extends Fixed {
    Shorts(Column column) {
      super(column);
    }

    @Override
    void appendValue(SpecializedGetters from, int ordinal) {
      column.appendLong(from.getShort(ordinal));
    }
  }

  static final class Ints extends Fixed {
    Ints(Column column) {
      super(column);
    }

    @Override
    void appendValue(SpecializedGetters from, int ordinal) {
      putInt(from.getInt(ordinal));
    }
  }

  static final class Longs extends Fixed {
    Longs(Column column) {
      super(column);
    }

    @Override
    void appendValue(SpecializedGetters from, int ordinal) {
      putLong(from.getLong(ordinal));
    }
  }

  static final class Floats extends Fixed {
    Floats(Column column) {
      super(column);
    }

    @Override
    void appendValue(SpecializedGetters from, int ordinal) {
      putInt(Float.floatToRawIntBits(from.getFloat(ordinal)));
    }
  }

  static final class Doubles extends Fixed {
    Doubles(Column column) {
      super(column);
    }

    @Override
    void appendValue(SpecializedGetters from, int ordinal) {
      putLong(Double.doubleToRawLongBits(from.getDouble(ordinal)));
    }
  }

  /** Decimals of up to 18 digits, which Spark's unsafe rows hold as longs, in 128 bits. */
  static final class CompactDecimals extends Appender {
    private final FixedColumn column;
    private final DecimalType type;

    CompactDecimals(Column column, DecimalType type) {
      super(column);
      this.column = (FixedColumn) column;
      this.type = type;
    }

    @Override
    void appendValue(SpecializedGetters from, int ordinal) {
      long unscaled =
          from instanceof UnsafeRow || from instanceof UnsafeArrayData
              ? from.getLong(ordinal)
              : unscaled(from.getDecimal(ordinal, type.precision(), type.scale()));
      int offset = column.extend(1);
      LittleEndian.putLong(column.data(), offset, unscaled);
      LittleEndian.putLong(column.data(), offset + Long.BYTES, unscaled >> (Long.SIZE - 1));
    }

    /** A boxed decimal may have another scale than its column. */
    private long unscaled(Decimal value) {
      return value.scale() == type.scale()
          ? value.toUnscaledLong()
          : value
              .toJavaBigDecimal()
              .setScale(type.scale(), RoundingMode.HALF_UP)
              .unscaledValue()
              .longValueExact();
    }
  }

  /** Strings or binaries. Spark's unsafe rows hold both alike, and give a string without a copy. */
  static final class ByteStrings extends Appender {
    private final BinaryColumn column;
    private final boolean text;

    ByteStrings(Column column, boolean text) {
      super(column);
      this.column = (BinaryColumn) column;
      this.text = text;
    }

    @Override
    void appendValue(SpecializedGetters from, int ordinal) {
      if (text || from instanceof UnsafeRow || from instanceof UnsafeArrayData) {
        copy(from.getUTF8String(ordinal), column);
      } else {
        column.appendValue(from.getBinary(ordinal));
      }
    }

    static void copy(UTF8String value, BinaryColumn column) {
      int length = value.numBytes();
      int start = column.extend(length);
      if (value.getBaseObject() instanceof byte[] bytes) {
        System.arraycopy(
            bytes,
            (int) (value.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET),
            column.bytes(),
            start,
            length);
      } else {
        value.writeToMemory(column.bytes(), Platform.BYTE_ARRAY_OFFSET + (long) start);
      }
    }
  }
}
