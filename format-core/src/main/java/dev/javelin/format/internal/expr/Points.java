package dev.javelin.format.internal.expr;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** Lists the values of a small {@link ValueSet}, for a test that needs them one by one. */
public final class Points {
  private Points() {}

  /** The keys of a type that are in a set, unless there may be more than {@code most}. */
  public static Optional<List<byte[]>> of(ValueSet set, LogicalType type, int most) {
    List<byte[]> boundaries = set.boundaries();
    if (boundaries.size() % 2 != 0 || boundaries.size() / 2 > most) {
      return Optional.empty();
    }
    List<byte[]> keys = new ArrayList<>();
    for (int i = 0; i < boundaries.size(); i += 2) {
      byte[] from = boundaries.get(i);
      byte[] to = boundaries.get(i + 1);
      if (Keys.hasRank(type)) {
        long first = Keys.rankOf(from);
        long count = Keys.rankOf(to) - first;
        if (count < 0 || count > most - keys.size()) {
          return Optional.empty();
        }
        LongStream.range(0, count).forEach(step -> keys.add(Keys.ofRank(first + step)));
      } else if (!type.kind().isDecimal()
          && Arrays.equals(to, Arrays.copyOf(from, from.length + 1))) {
        keys.add(from);
      } else {
        return Optional.empty();
      }
    }
    return Optional.of(keys);
  }

  /**
   * Like {@link #of}, as values are stored: both zeros for one, and perhaps others that the set
   * lacks. Empty also for a NaN, which has many forms, a decimal and a float of 16 bits.
   */
  public static Optional<Column> stored(ValueSet set, LogicalType type, int most) {
    Column values = Columns.create(Field.of("values", type));
    java.util.function.Predicate<byte[]> append =
        key -> {
          if (values instanceof BinaryColumn binary) {
            binary.appendValue(key);
            return true;
          }
          return Keys.hasRank(type)
              && appendValuesOf(Keys.rankOf(key), type.kind(), (FixedColumn) values);
        };
    return of(set, type, most).filter(keys -> keys.stream().allMatch(append)).map(keys -> values);
  }

  /** Appends each stored value that has a rank; false if it cannot tell them all. */
  private static boolean appendValuesOf(long rank, Kind kind, FixedColumn out) {
    if (kind != Kind.FLOAT32 && kind != Kind.FLOAT64) {
      boolean plain = !kind.isFloat() && !kind.isDecimal();
      if (plain) {
        out.appendLong(kind == Kind.UINT64 ? rank ^ Long.MIN_VALUE : rank);
      }
      return plain;
    }
    double value = Keys.floatOf(rank);
    for (double each : value == 0 ? new double[] {0.0, -0.0} : new double[] {value}) {
      out.appendLong(
          kind == Kind.FLOAT64
              ? Double.doubleToRawLongBits(each)
              : Float.floatToRawIntBits((float) each));
    }
    return !Double.isNaN(value);
  }
}
