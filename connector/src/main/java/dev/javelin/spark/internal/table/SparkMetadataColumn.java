package dev.javelin.spark.internal.table;

import dev.javelin.format.internal.schema.Field;
import dev.javelin.spark.internal.convert.SparkTypes;
import java.util.List;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.types.DataType;

/** A column that a query gets only by naming it. */
record SparkMetadataColumn(Field field) implements MetadataColumn {
  static MetadataColumn[] of(List<Field> fields) {
    return fields.stream().map(SparkMetadataColumn::new).toArray(MetadataColumn[]::new);
  }

  @Override
  public String name() {
    return field.name();
  }

  @Override
  public DataType dataType() {
    return SparkTypes.typeOf(field);
  }

  @Override
  public boolean isNullable() {
    return field.nullable();
  }
}
