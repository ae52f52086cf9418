package dev.javelin.spark.internal.read;

import static dev.javelin.spark.internal.shim.Scala.seq;

import dev.javelin.format.internal.expr.KeyCover;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicate.InSet;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.expr.Truth;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.task.Serial;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.options.ReadOptions;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Shims;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.V2Aggregator;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.functions.AggregateFunction;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;

/**
 * A condition that every row meets, and that tells a scan which values of a column its query will
 * use. They come from a subquery, which runs before the scan's tasks are planned. Unlike dynamic
 * pruning, this needs no broadcast and takes any number of keys.
 */
public record KeyHint(DataType type) implements ScalarFunction<Boolean> {
  /** The most for one scan. */
  public static final int MAX_HINTS = 4;

  // A table below all three is read in about the time that the subquery's job takes.
  private static final long MIN_ROWS = 100_000;
  private static final long MIN_BYTES = 8 << 20;
  private static final int MIN_FRAGMENTS = 16;

  public static boolean paysFor(Manifest table) {
    return (table.rowCount() >= MIN_ROWS
            || table.fragments().size() >= MIN_FRAGMENTS
            || ScanSource.storedBytes(table) >= MIN_BYTES)
        && ReadOptions.from(Options.of(Map.of()).withDefaults(table.config())).runtimeFilters();
  }

  /** The column that a join's key is, perhaps as a wider integer. */
  public static Optional<Attribute> columnOf(Expression key) {
    Expression bare =
        key instanceof Cast cast
                && cast.dataType() instanceof IntegralType wide
                && cast.child().dataType() instanceof IntegralType narrow
                && wide.defaultSize() >= narrow.defaultSize()
            ? cast.child()
            : key;
    return bare instanceof Attribute column ? Optional.of(column) : Optional.empty();
  }

  /** Whether the values of a join's other side can be covered. */
  public static boolean isKey(Expression theirs) {
    return RuntimeFilters.isKey(theirs.dataType()) && Conditions.isRepeatable(theirs);
  }

  /** The field of a table's column, if its scans can take keys for it. */
  public static Optional<Field> fieldOf(Manifest table, Attribute column) {
    return new ScanColumns(table.schema(), table.schema())
        .find(column.name())
        .filter(RuntimeFilters::isKey)
        .filter(field -> SparkTypes.sqlTypeOf(field).equals(column.dataType()));
  }

  /** A query of one value, which covers a key's values in some rows, and null if that is wanted. */
  public static LogicalPlan keysOf(
      Field field, Expression key, LogicalPlan rows, boolean withNull) {
    Covering covering = new Covering(field, key.dataType(), withNull);
    Expression call = new V2Aggregator<>(covering, seq(List.of(key)), 0, 0).toAggregateExpression();
    return Shims.aggregate(Nodes.alias(call, "keys", NamedExpression.newExprId()), rows);
  }

  /** Takes a query made by {@link #keysOf}. */
  public static Expression on(Attribute column, LogicalPlan keys) {
    return new ApplyFunctionExpression(
        new KeyHint(column.dataType()), seq(List.of(column, Shims.scalarSubquery(keys))));
  }

  public static boolean is(Expression condition) {
    return condition instanceof ApplyFunctionExpression call && call.function() instanceof KeyHint;
  }

  /** The optimizer may have copied the hint to an equal column that is stored otherwise. */
  static Predicate toPredicate(Field column, byte[] keys) {
    InSet test = Serial.fromBytes(keys);
    return column.type().equals(test.type())
        ? new InSet(column.id(), test.type(), test.values(), test.onNull())
        : Predicates.TRUE;
  }

  @Override
  public Boolean produceResult(InternalRow arguments) {
    return true;
  }

  @Override
  public DataType[] inputTypes() {
    return new DataType[] {type, DataTypes.BinaryType};
  }

  @Override
  public DataType resultType() {
    return DataTypes.BooleanType;
  }

  @Override
  public boolean isResultNullable() {
    return false;
  }

  @Override
  public String name() {
    return "lance_among";
  }

  @Override
  public String toString() {
    return name();
  }

  /** Spark reads its state back with a class loader that may lack our jar. */
  private record Covering(Field field, DataType type, boolean withNull)
      implements AggregateFunction<TreeMap<String, String>, byte[]> {
    @Override
    public TreeMap<String, String> newAggregationState() {
      return new TreeMap<>();
    }

    @Override
    public TreeMap<String, String> update(TreeMap<String, String> ranges, InternalRow row) {
      if (!row.isNullAt(0)) {
        new KeyCover(field, ranges).add(Filters.value(row.get(0, type), type).orElseThrow());
      }
      return ranges;
    }

    @Override
    public TreeMap<String, String> merge(
        TreeMap<String, String> ranges, TreeMap<String, String> others) {
      new KeyCover(field, ranges).addAll(others);
      return ranges;
    }

    @Override
    public byte[] produceResult(TreeMap<String, String> ranges) {
      return Serial.toBytes(
          new KeyCover(field, ranges).toTest(withNull ? Truth.TRUE : Truth.UNKNOWN));
    }

    @Override
    public DataType[] inputTypes() {
      return new DataType[] {type};
    }

    @Override
    public DataType resultType() {
      return DataTypes.BinaryType;
    }

    @Override
    public String name() {
      return "lance_keys";
    }

    @Override
    public String toString() {
      return name();
    }
  }
}
