package dev.javelin.spark.internal.convert;

import dev.javelin.format.error.ColumnNotFoundException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.SchemaMismatchException;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.NamePairing;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.shim.Texts;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CheckOverflowInTableInsert;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * How a query's rows go into a table's fields: matched by name at every depth, and cast by Spark's
 * store assignment rules. It is worked out on the driver, so a mismatch stops a job before it
 * starts, and sent to tasks.
 */
public final class RowShape implements Serializable {
  private static final long serialVersionUID = 1L;

  private final StructType input;
  private final StructType aligned;
  private final String timeZone;
  private final NamePairing names;
  private final boolean strict;

  private RowShape(StructType input, Schema target, SQLConf conf) {
    this.timeZone = conf.sessionLocalTimeZone();
    this.names = NamePairing.of(conf.caseSensitiveAnalysis());
    this.strict = conf.getConfString("spark.sql.storeAssignmentPolicy").equalsIgnoreCase("strict");
    this.input = (StructType) physical(input);
    this.aligned = align(this.input, target.fields(), "");
  }

  /** Matches the rows' columns to the table's. Those that the rows lack will be null. */
  public static RowShape of(StructType input, Schema target) {
    return new RowShape(input, target, SQLConf.get());
  }

  /** The rows after {@link #newCast}: the query's order, with the table's names and types. */
  StructType aligned() {
    return aligned;
  }

  /** Null if the rows need no cast. It refuses a value that it would change. */
  @Nullable UnaryOperator<InternalRow> newCast() {
    List<Expression> columns = new ArrayList<>();
    boolean needed = false;
    for (int i = 0; i < input.length(); i++) {
      DataType from = input.fields()[i].dataType();
      StructField to = aligned.fields()[i];
      Expression column = new BoundReference(i, from, true);
      if (!DataType.equalsStructurally(from, to.dataType(), true)) {
        Cast cast = new Cast(column, to.dataType(), Option.apply(timeZone), EvalMode.ANSI());
        column = new CheckOverflowInTableInsert(cast, to.name());
        needed = true;
      }
      columns.add(column);
    }
    if (!needed) {
      return null;
    }
    UnsafeProjection cast = UnsafeProjection.create(Scala.seq(columns));
    CastCheck unchanged = new CastCheck(input, aligned, timeZone);
    return row -> {
      InternalRow result;
      try {
        result = cast.apply(row);
      } catch (ArithmeticException e) {
        throw new InvalidInputException(e.getMessage() + " " + CastCheck.ADVICE, e);
      }
      unchanged.check(row, result);
      return result;
    };
  }

  private StructType align(StructType from, List<Field> fields, String prefix) {
    Map<String, Field> unmatched = names.partners(List.of(from.fieldNames()), fields);
    List<StructField> result = new ArrayList<>();
    for (StructField column : from.fields()) {
      Field field = unmatched.remove(column.name());
      if (field == null) {
        throw new ColumnNotFoundException(
            prefix + column.name(),
            "Cannot write column '%s': the table has no such column, or the data has it twice."
                .formatted(prefix + column.name()));
      }
      DataType type = align(column.dataType(), field, prefix + field.name());
      result.add(DataTypes.createStructField(field.name(), type, true));
    }
    return new StructType(result.toArray(StructField[]::new));
  }

  private DataType align(DataType from, Field field, String path) {
    DataType to = SparkTypes.sqlTypeOf(field);
    if (from instanceof NullType) {
      return from;
    }
    if (from instanceof StructType struct && to instanceof StructType) {
      return align(struct, field.children(), path + ".");
    }
    if (from instanceof ArrayType array && to instanceof ArrayType) {
      return new ArrayType(align(array.elementType(), SparkTypes.itemOf(field), path), true);
    }
    if (from instanceof MapType map && to instanceof MapType) {
      Field entry = field.child(0);
      return new MapType(
          align(map.keyType(), entry.child(0), path + ".key"),
          align(map.valueType(), entry.child(1), path + ".value"),
          true);
    }
    DataType stored = physical(to);
    if (Cast.canUpCast(from, stored) || (!strict && Cast.canANSIStoreAssign(from, stored))) {
      return stored;
    }
    throw new SchemaMismatchException(
        path,
        "Cannot write column '%s': it is %s in the data and %s in the table. %s"
            .formatted(path, from.catalogString(), to.catalogString(), CastCheck.ADVICE));
  }

  /** A type without what makes no difference to its bytes. */
  private static DataType physical(DataType type) {
    if (type instanceof UserDefinedType<?> user) {
      return physical(user.sqlType());
    }
    if (type instanceof ArrayType array) {
      return new ArrayType(physical(array.elementType()), true);
    }
    if (type instanceof MapType map) {
      return new MapType(physical(map.keyType()), physical(map.valueType()), true);
    }
    if (type instanceof StructType struct) {
      return new StructType(
          Arrays.stream(struct.fields())
              .map(
                  field ->
                      DataTypes.createStructField(field.name(), physical(field.dataType()), true))
              .toArray(StructField[]::new));
    }
    return Texts.isText(type) ? DataTypes.StringType : type;
  }
}
