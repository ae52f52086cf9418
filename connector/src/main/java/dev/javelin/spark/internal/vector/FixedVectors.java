package dev.javelin.spark.internal.vector;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.util.Float16;
import dev.javelin.format.internal.util.LittleEndian;
import dev.javelin.spark.internal.convert.SparkTypes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Vectors over values of one width. */
final class FixedVectors {
  private FixedVectors() {}

  abstract static class Fixed extends LanceVector {
    byte[] data = {};
    int width;

    Fixed(DataType type) {
      super(type);
    }

    @Override
    final void bindValues(Column column) {
      data = ((FixedColumn) column).data();
      width = ((FixedColumn) column).width();
    }

    /** A view for copying an array's items at once. */
    final ByteBuffer slice(int row, int count) {
      return LittleEndian.wrap(data, row * width, count * width);
    }
  }

  /** Every type whose stored bytes are Spark's value as they are. */
  static final class Plain extends Fixed {
    Plain(DataType type) {
      super(type);
    }

    @Override
    ColumnVector forBulkCopy() {
      if (!(type instanceof DecimalType decimal)) {
        return this;
      }
      OnHeapColumnVector copy = startCopy();
      int rows = size();
      if (decimal.precision() <= Decimal.MAX_INT_DIGITS()) {
        for (int row = 0; row < rows; row++) {
          copy.putInt(row, LittleEndian.getInt(data, row * width));
        }
      } else {
        for (int row = 0; row < rows; row++) {
          copy.putLong(row, LittleEndian.getLong(data, row * width));
        }
      }
      return copy;
    }

    @Override
    public boolean getBoolean(int row) {
      return data[row] != 0;
    }

    @Override
    public byte getByte(int row) {
      return data[row];
    }

    @Override
    public short getShort(int row) {
      return LittleEndian.getShort(data, row * Short.BYTES);
    }

    @Override
    public int getInt(int row) {
      return LittleEndian.getInt(data, row * Integer.BYTES);
    }

    @Override
    public long getLong(int row) {
      return LittleEndian.getLong(data, row * Long.BYTES);
    }

    @Override
    public float getFloat(int row) {
      return Float.intBitsToFloat(getInt(row));
    }

    @Override
    public double getDouble(int row) {
      return Double.longBitsToDouble(getLong(row));
    }

    @Override
    public float[] getFloats(int row, int count) {
      float[] values = new float[count];
      slice(row, count).asFloatBuffer().get(values);
      return values;
    }

    @Override
    public double[] getDoubles(int row, int count) {
      double[] values = new double[count];
      slice(row, count).asDoubleBuffer().get(values);
      return values;
    }

    /** Up to 18 digits, which lie in the low 8 bytes. */
    @Override
    public @Nullable Decimal getDecimal(int row, int precision, int scale) {
      return isNullAt(row)
          ? null
          : Decimal.createUnsafe(LittleEndian.getLong(data, row * width), precision, scale);
    }

    @Override
    public byte @Nullable [] getBinary(int row) {
      return isNullAt(row) ? null : Arrays.copyOfRange(data, row * width, (row + 1) * width);
    }
  }

  /** Unsigned integers of up to 32 bits, as the next wider signed type. */
  static final class Unsigned extends Fixed {
    Unsigned(DataType type) {
      super(type);
    }

    @Override
    public short getShort(int row) {
      return (short) getLong(row);
    }

    @Override
    public int getInt(int row) {
      return (int) getLong(row);
    }

    @Override
    public long getLong(int row) {
      return LittleEndian.getUnsigned(data, row * width, width);
    }
  }

  static final class HalfFloats extends Fixed {
    private final boolean brain;

    HalfFloats(DataType type, Kind kind) {
      super(type);
      this.brain = kind == Kind.BFLOAT16;
    }

    @Override
    public float getFloat(int row) {
      short bits = LittleEndian.getShort(data, row * Short.BYTES);
      return brain ? Float.intBitsToFloat(bits << Short.SIZE) : Float16.toFloat(bits);
    }
  }

  static final class DatesInMillis extends Fixed {
    private final Field field;
    private final boolean round;

    DatesInMillis(DataType type, Field field, boolean round) {
      super(type);
      this.round = round;
      this.field = field;
    }

    @Override
    public int getInt(int row) {
      long millis = isNullAt(row) ? 0 : LittleEndian.getLong(data, row * Long.BYTES);
      long days = Math.floorDiv(millis, TimeUnit.DAYS.toMillis(1));
      if (days != (int) days) {
        throw outOfRange(field, millis);
      }
      if (!round && millis != TimeUnit.DAYS.toMillis(days)) {
        throw tooFine(field, "a time of day, and Spark's dates are whole days");
      }
      return (int) days;
    }
  }

  /** Times in another unit than Spark's. Finer ones are refused, or rounded down if asked. */
  static final class RescaledTimes extends Fixed {
    private final Field field;
    private final long factor;
    private final long divisor;
    private final long limit;
    private final boolean round;

    RescaledTimes(DataType type, Field field, boolean round) {
      super(type);
      this.round = round;
      long wanted = SparkTypes.unitOf(field.kind()).perSecond();
      long stored = field.type().unit().perSecond();
      this.field = field;
      this.factor = Math.max(1, wanted / stored);
      this.divisor = Math.max(1, stored / wanted);
      this.limit = Long.MAX_VALUE / factor;
    }

    @Override
    public long getLong(int row) {
      long stored = isNullAt(row) ? 0 : LittleEndian.getSigned(data, row * width, width);
      if (factor == 1) {
        if (!round && stored % divisor != 0) {
          throw tooFine(field, stored + " nanoseconds, and Spark counts whole microseconds");
        }
        return Math.floorDiv(stored, divisor);
      }
      if (stored > limit || stored < -limit) {
        throw outOfRange(field, stored);
      }
      return stored * factor;
    }
  }

  /**
   * Unsigned longs and decimals that need more than a long; as text where Spark has too few digits.
   */
  static final class WideDecimals extends Fixed {
    private final Field field;

    WideDecimals(DataType type, Field field) {
      super(type);
      this.field = field;
    }

    @Override
    public @Nullable Decimal getDecimal(int row, int precision, int scale) {
      if (isNullAt(row)) {
        return null;
      }
      BigDecimal value = value(row).setScale(scale, RoundingMode.UNNECESSARY);
      if (value.precision() > precision) {
        throw outOfRange(field, value);
      }
      return Decimal.apply(value, precision, scale);
    }

    @Override
    public @Nullable UTF8String getUTF8String(int row) {
      return isNullAt(row) ? null : UTF8String.fromString(value(row).toPlainString());
    }

    private BigDecimal value(int row) {
      byte[] bigEndian = new byte[width];
      for (int i = 0; i < width; i++) {
        bigEndian[i] = data[(row + 1) * width - 1 - i];
      }
      BigInteger unscaled =
          field.kind() == Kind.UINT64 ? new BigInteger(1, bigEndian) : new BigInteger(bigEndian);
      return new BigDecimal(unscaled, field.type().scale());
    }
  }

  private static UnsupportedFeatureException tooFine(Field field, String held) {
    return new UnsupportedFeatureException(
        ("Column '%s' holds %s. To round such values down, set round_nanoseconds to true, as a read"
                + " option or a table property. The Java API reads them exactly.")
            .formatted(field.name(), held),
        null,
        null,
        field.name());
  }

  private static UnsupportedFeatureException outOfRange(Field field, Object value) {
    return new UnsupportedFeatureException(
        ("Column '%s' of type %s holds %s, which Spark's %s cannot. Select the other columns, or read"
                + " it with the Java API.")
            .formatted(field.name(), field.type(), value, SparkTypes.typeOf(field).catalogString()),
        null,
        null,
        field.name());
  }
}
