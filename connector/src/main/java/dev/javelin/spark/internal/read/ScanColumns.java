package dev.javelin.spark.internal.read;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.SchemaMismatchException;
import dev.javelin.format.internal.blob.BlobViews;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.search.TextQuery;
import dev.javelin.spark.internal.convert.SparkTypes;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataType$;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Finds the stored fields behind the columns of a query. The query may have been analyzed against
 * an older version of the table, and must not read a column that has changed since.
 */
public final class ScanColumns {
  private final Schema analyzed;
  private final Map<String, Field> current = new HashMap<>();

  public ScanColumns(Schema analyzed, Schema current) {
    this.analyzed = analyzed;
    for (MetadataColumn column : MetadataColumn.values()) {
      this.current.put(column.field().name(), metadataField(column));
    }
    analyzed.fields().forEach(field -> this.current.remove(field.name()));
    Set<String> names = analyzed.fields().stream().map(Field::name).collect(Collectors.toSet());
    current.fields().stream()
        .filter(field -> names.contains(field.name()))
        .forEach(field -> this.current.put(field.name(), field));
    if (!analyzed.equals(current)) {
      analyzed.fields().forEach(this::forgetIfChanged);
    }
  }

  /** A metadata column as Spark sees it: its numbers are signed. */
  public static Field metadataField(MetadataColumn column) {
    Field field = column.field();
    return field.kind() == Kind.UINT64 ? field.withType(LogicalType.of(Kind.INT64)) : field;
  }

  /** Whether a column is the metadata column {@code _score}, which no scan gives. */
  public static boolean isScore(Attribute column) {
    return column.name().equals(TextQuery.SCORE.name())
        && MetadataAttribute.isValid(column.metadata());
  }

  /** Nothing if the column is gone or has changed. */
  public Optional<Field> find(String name) {
    return Optional.ofNullable(current.get(name));
  }

  /** The columns with these ids, whole. */
  Schema withIds(Set<Integer> ids) {
    return new Schema(
        current.values().stream()
            .filter(field -> ids.contains(field.id()))
            .sorted(Comparator.comparingInt(Field::id))
            .toList());
  }

  /** Every column of the table, as the query knows it. */
  StructType all() {
    return SparkTypes.toSpark(analyzed);
  }

  /** The wanted columns, without the struct fields that are not wanted. */
  public Schema project(StructType wanted) {
    return new Schema(
        Arrays.stream(wanted.fields())
            .map(column -> prune(shownAs(column), column.dataType()))
            .toList());
  }

  /** A query that knows a blob column as a struct wants its descriptors. */
  private Field shownAs(StructField column) {
    Field field = require(column.name());
    return field.isBlob() && column.dataType() instanceof StructType
        ? BlobViews.descriptor(field)
        : field;
  }

  /** Throws if the column is gone or has changed. */
  public Field require(String name) {
    if (name.equals(TextQuery.SCORE.name()) && Schema.find(analyzed.fields(), name).isEmpty()) {
      throw new InvalidInputException(
          "_score needs a lance_match of constant words on a column of its table. Add one, or use search.");
    }
    return find(name)
        .or(() -> ofBlob(name))
        .orElseThrow(
            () ->
                new SchemaMismatchException(
                    name,
                    ("Column '%s' is gone or has another type in the version that is being read. Load the"
                            + " table again.")
                        .formatted(name)));
  }

  /** Only {@link #require} knows these, so that nothing is pushed down on them. */
  private Optional<Field> ofBlob(String name) {
    return current.values().stream()
        .flatMap(BlobColumn::allOf)
        .filter(field -> field.name().equals(name) && !hasColumn(name))
        .findFirst();
  }

  private boolean hasColumn(String name) {
    return analyzed.fields().stream().anyMatch(field -> field.name().equals(name));
  }

  /** A struct that has only gained fields still serves: it is read without them. */
  private void forgetIfChanged(Field old) {
    DataType known = SparkTypes.typeOf(old);
    current.computeIfPresent(
        old.name(),
        (name, now) -> {
          Field pruned = prune(now, known);
          boolean same =
              DataType$.MODULE$.equalsIgnoreCompatibleNullability(SparkTypes.typeOf(pruned), known)
                  && (old.nullable() || !now.nullable());
          return same ? pruned : null;
        });
  }

  private static Field prune(Field field, DataType wanted) {
    if (field.children().isEmpty() || field.isPacked() || SparkTypes.isIndivisible(field)) {
      return field;
    }
    if (field.kind() == Kind.STRUCT && wanted instanceof StructType struct) {
      List<String> names = List.of(struct.fieldNames());
      List<Field> kept =
          field.children().stream()
              .filter(child -> names.contains(child.name()))
              .map(child -> prune(child, struct.apply(child.name()).dataType()))
              .toList();
      return kept.isEmpty() ? field : field.withChildren(kept);
    }
    if (field.kind() == Kind.MAP && wanted instanceof MapType map) {
      Field entry = field.child(0);
      return field.withChildren(
          List.of(
              entry.withChildren(List.of(entry.child(0), prune(entry.child(1), map.valueType())))));
    }
    boolean isList = field.kind() != Kind.STRUCT && field.kind() != Kind.MAP;
    return isList && wanted instanceof ArrayType array
        ? field.withChildren(List.of(prune(field.child(0), array.elementType())))
        : field;
  }
}
