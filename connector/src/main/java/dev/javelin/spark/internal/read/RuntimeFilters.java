package dev.javelin.spark.internal.read;

import dev.javelin.format.internal.expr.KeyCover;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.expr.Truth;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.stats.StatisticsCollector;
import dev.javelin.spark.internal.convert.SparkTypes;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/** The keys of a join's other side, as a predicate. Dropping one costs time, and never a row. */
public final class RuntimeFilters {
  /** More keys than this seldom leave much to skip, and the driver sorts them. */
  private static final int MAX_KEYS = 100_000;

  /** A scan of one fragment and fewer bytes than this, in one zone, has nothing worth skipping. */
  private static final long MIN_BYTES = 1 << 20;

  /** No floats: a join normalizes them first. */
  private static final List<DataType> KEY_TYPES =
      List.of(
          DataTypes.ByteType,
          DataTypes.ShortType,
          DataTypes.IntegerType,
          DataTypes.LongType,
          DataTypes.StringType,
          DataTypes.BinaryType,
          DataTypes.DateType,
          DataTypes.TimestampType,
          DataTypes.TimestampNTZType);

  private record Name(String name) implements NamedReference {
    @Override
    public String[] fieldNames() {
      return new String[] {name};
    }
  }

  private RuntimeFilters() {}

  /** Those keys that can be filtered. Spark could not resolve names that differ only in case. */
  static NamedReference[] attributes(ScanTask scan, Set<String> keys) {
    if (scan.pieces().size() <= 1
        && scan.maxRows() <= StatisticsCollector.ZONE_ROWS
        && scan.estimatedBytes() < MIN_BYTES) {
      return new NamedReference[0];
    }
    Map<String, List<Field>> byName =
        scan.spec().projection().fields().stream()
            .collect(Collectors.groupingBy(field -> field.name().toLowerCase(Locale.ROOT)));
    return byName.values().stream()
        .filter(same -> same.size() == 1 && keys.contains(same.get(0).name()) && isKey(same.get(0)))
        .map(same -> new Name(same.get(0).name()))
        .toArray(NamedReference[]::new);
  }

  /** A predicate that every row of {@code filter} meets. */
  static Predicate translate(
      org.apache.spark.sql.connector.expressions.filter.Predicate filter, Schema projection) {
    Expression[] children = filter.children();
    if (!filter.name().equals("IN") || children.length - 1 > MAX_KEYS) {
      return Predicates.TRUE;
    }
    // Spark spells the name as the query did.
    String name = Filters.columnName(children[0]).orElse(null);
    List<Field> named =
        projection.fields().stream().filter(field -> field.name().equalsIgnoreCase(name)).toList();
    if (named.size() != 1 || !isKey(named.get(0))) {
      return Predicates.TRUE;
    }
    Field column = named.get(0);
    DataType type = SparkTypes.sqlTypeOf(column);
    KeyCover keys = new KeyCover(column, new TreeMap<>());
    Truth onNull = Truth.UNKNOWN;
    for (int i = 1; i < children.length; i++) {
      if (!(children[i] instanceof Literal<?> key) || !key.dataType().equals(type)) {
        return Predicates.TRUE;
      }
      if (key.value() == null) {
        onNull = Truth.TRUE;
      } else {
        keys.add(Filters.value(key.value(), type).orElseThrow());
      }
    }
    return keys.toTest(onNull);
  }

  static boolean isKey(Field field) {
    return isKey(SparkTypes.sqlTypeOf(field)) && Filters.comparesAsStored(field);
  }

  /** Whether a set of such values finds those that a join does. */
  public static boolean isKey(DataType type) {
    return KEY_TYPES.contains(type) || type instanceof DecimalType;
  }
}
