package dev.javelin.spark.internal.convert;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidValueException;
import dev.javelin.spark.internal.shim.Texts;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * Compares rows before and after their cast, for one thread, and refuses a value that has changed.
 * Only fractions in an array of floats may be rounded.
 */
final class CastCheck {
  static final String ADVICE =
      "Cast it yourself, or change the column's type by an overwrite with the option"
          + " overwriteSchema=true.";

  /** Looks at one place of a row or an array. */
  private interface Step {
    void check(SpecializedGetters before, SpecializedGetters after, int ordinal);
  }

  private record FieldStep(int ordinal, Step step) {}

  private static final Step NOTHING = (before, after, ordinal) -> {};

  private final String timeZone;
  private final List<FieldStep> columns;

  CastCheck(StructType from, StructType to, String timeZone) {
    this.timeZone = timeZone;
    this.columns = fields(from, to, "");
  }

  void check(InternalRow before, InternalRow after) {
    checkFields(columns, before, after);
  }

  private List<FieldStep> fields(StructType from, StructType to, String prefix) {
    List<FieldStep> steps = new ArrayList<>();
    for (int i = 0; i < from.length(); i++) {
      StructField target = to.fields()[i];
      Step step = step(from.fields()[i].dataType(), target.dataType(), prefix + target.name());
      if (step != NOTHING) {
        steps.add(new FieldStep(i, step));
      }
    }
    return steps;
  }

  private Step step(DataType from, DataType to, String path) {
    if (isAlwaysExact(from, to)) {
      return NOTHING;
    }
    if (from instanceof StructType struct) {
      List<FieldStep> steps = fields(struct, (StructType) to, path + ".");
      int width = struct.length();
      return (before, after, i) ->
          checkFields(steps, before.getStruct(i, width), after.getStruct(i, width));
    }
    if (from instanceof ArrayType array) {
      Step items = items(array.elementType(), ((ArrayType) to).elementType(), path);
      return (before, after, i) -> checkAll(items, before.getArray(i), after.getArray(i));
    }
    if (from instanceof MapType map) {
      Step keys = step(map.keyType(), ((MapType) to).keyType(), path + ".key");
      Step values = step(map.valueType(), ((MapType) to).valueType(), path + ".value");
      return (before, after, i) -> {
        MapData given = before.getMap(i);
        MapData cast = after.getMap(i);
        checkAll(keys, given.keyArray(), cast.keyArray());
        checkAll(values, given.valueArray(), cast.valueArray());
      };
    }
    BiPredicate<Object, Object> same = sameness(from, to);
    return (before, after, i) -> {
      if (!same.test(before.get(i, from), after.get(i, to))) {
        throw changed(path, from, before.get(i, from), to, after.get(i, to));
      }
    };
  }

  private Step items(DataType from, DataType to, String path) {
    if (to instanceof FloatType && from instanceof DoubleType) {
      return (before, after, i) -> {
        if (Float.isInfinite(after.getFloat(i)) && Double.isFinite(before.getDouble(i))) {
          throw changed(path, from, before.getDouble(i), to, after.getFloat(i));
        }
      };
    }
    return isFloating(to) && from instanceof DecimalType ? NOTHING : step(from, to, path);
  }

  /** Spark itself refuses an overflow. */
  private static boolean isAlwaysExact(DataType from, DataType to) {
    return from instanceof NullType
        || Texts.isText(to)
        || DataType.equalsStructurally(from, to, true)
        || (from instanceof IntegralType && to instanceof IntegralType)
        || (from instanceof FloatType && to instanceof DoubleType)
        || (to instanceof DecimalType && Cast.canUpCast(from, to));
  }

  private BiPredicate<Object, Object> sameness(DataType from, DataType to) {
    if (from instanceof IntegralType && isFloating(to)) {
      return (given, cast) -> isSameNumber((Number) given, (Number) cast);
    }
    if (isFloating(from) && to instanceof IntegralType) {
      return (given, cast) -> isSameNumber((Number) cast, (Number) given);
    }
    UnaryOperator<Object> back = cast(to, from);
    return (given, cast) -> {
      Object restored = back.apply(cast);
      return given.equals(restored)
          || (given instanceof Number a
              && restored instanceof Number b
              && isFloating(from)
              && a.doubleValue() == b.doubleValue())
          || (cast instanceof Float narrow && printsAs(narrow, given));
    };
  }

  private static boolean isSameNumber(Number whole, Number floating) {
    double value = floating.doubleValue();
    return value == whole.doubleValue() && (long) value == whole.longValue() && value != 0x1p63;
  }

  /** The float 19.99 is not the double 19.99, but it is the number that the user wrote. */
  private static boolean printsAs(float narrow, Object given) {
    if (!Float.isFinite(narrow)) {
      return false;
    }
    BigDecimal printed = new BigDecimal(Float.toString(narrow));
    return given instanceof Decimal decimal
        ? printed.compareTo(decimal.toJavaBigDecimal()) == 0
        : given.equals(printed.doubleValue());
  }

  private static boolean isFloating(DataType type) {
    return type instanceof FloatType || type instanceof DoubleType;
  }

  private static void checkFields(List<FieldStep> steps, InternalRow before, InternalRow after) {
    for (FieldStep field : steps) {
      if (!before.isNullAt(field.ordinal)) {
        field.step.check(before, after, field.ordinal);
      }
    }
  }

  private static void checkAll(Step step, ArrayData before, ArrayData after) {
    for (int i = 0, count = step == NOTHING ? 0 : before.numElements(); i < count; i++) {
      if (!before.isNullAt(i)) {
        step.check(before, after, i);
      }
    }
  }

  private UnaryOperator<Object> cast(DataType from, DataType to) {
    Cast cast =
        new Cast(new BoundReference(0, from, true), to, Option.apply(timeZone), EvalMode.TRY());
    return value -> cast.eval(new GenericInternalRow(new Object[] {value}));
  }

  private InvalidInputException changed(
      String path, DataType from, Object given, DataType to, Object cast) {
    return new InvalidValueException(
        path,
        "Column '%s' is %s in the table, which would change %s to %s. %s"
            .formatted(
                path,
                to.catalogString(),
                cast(from, DataTypes.StringType).apply(given),
                cast(to, DataTypes.StringType).apply(cast),
                ADVICE));
  }
}
