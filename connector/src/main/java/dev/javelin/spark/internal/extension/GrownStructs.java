package dev.javelin.spark.internal.extension;

import dev.javelin.spark.internal.convert.ColumnProperties;
import dev.javelin.spark.internal.shim.Nodes;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Lets rows whose structs lack some nullable fields go into a table by name. */
final class GrownStructs {
  private GrownStructs() {}

  /**
   * The relation without those fields. Spark then asks no value for them, and the writer gives them
   * nulls.
   */
  static LogicalPlan hideMissing(LogicalPlan relation, StructType table, StructType rows) {
    return Nodes.mapOutput(
        relation,
        column -> {
          int given = ColumnProperties.position(rows, column.name());
          int stored = ColumnProperties.position(table, column.name());
          if (given < 0 || stored < 0) {
            return column;
          }
          StructField whole = table.fields()[stored];
          StructField shown = narrowed(whole, rows.fields()[given].dataType());
          if (shown.dataType().equals(whole.dataType())) {
            return column;
          }
          Attribute narrow = Nodes.attributes(new StructType().add(shown)).get(0);
          return (AttributeReference) narrow.withExprId(column.exprId());
        });
  }

  private static StructField narrowed(StructField stored, DataType given) {
    return new StructField(
        stored.name(), narrowed(stored.dataType(), given), stored.nullable(), stored.metadata());
  }

  private static DataType narrowed(DataType stored, DataType given) {
    if (stored instanceof ArrayType array && given instanceof ArrayType other) {
      return new ArrayType(
          narrowed(array.elementType(), other.elementType()), array.containsNull());
    }
    if (stored instanceof MapType map && given instanceof MapType other) {
      return new MapType(
          map.keyType(), narrowed(map.valueType(), other.valueType()), map.valueContainsNull());
    }
    // Spark names a field that the table lacks, or pairs the fields by their places.
    if (!(stored instanceof StructType struct && given instanceof StructType other)
        || other.isEmpty()
        || Arrays.stream(other.fieldNames())
            .anyMatch(n -> ColumnProperties.position(struct, n) < 0)) {
      return stored;
    }
    StructType kept = new StructType();
    for (StructField field : struct.fields()) {
      int place = ColumnProperties.position(other, field.name());
      if (place >= 0) {
        kept = kept.add(narrowed(field, other.fields()[place].dataType()));
      } else if (!field.nullable()) {
        kept = kept.add(field);
      }
    }
    return kept;
  }
}
