package dev.javelin.spark.internal.convert;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.commit.Rule;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Defaults and generating expressions, between Spark's columns and stored ones. */
public final class ColumnRules {
  static final String DEFAULT = "CURRENT_DEFAULT";
  static final String GENERATED = "GENERATION_EXPRESSION";

  private ColumnRules() {}

  /** A table's columns with their defaults. */
  public static StructType declared(Schema table) {
    return columns(table, false);
  }

  /** Like {@link #declared}, but a generated column takes a null, which asks for its value. */
  public static StructType writable(Schema table) {
    return columns(table, true);
  }

  private static StructType columns(Schema table, boolean writable) {
    List<StructField> columns = new ArrayList<>();
    for (Field field : table.fields()) {
      StructField plain = SparkTypes.toSpark(field);
      boolean opens = writable && Rules.generationOf(field).isPresent();
      StructField column =
          opens ? new StructField(plain.name(), plain.dataType(), true, plain.metadata()) : plain;
      // The second is what a row without the column reads as, to Lance as to us.
      columns.add(
          Rules.defaultOf(field)
              .map(
                  rule ->
                      column.withCurrentDefaultValue(rule.sql()).withExistenceDefaultValue("NULL"))
              .orElse(column));
    }
    return new StructType(columns.toArray(StructField[]::new));
  }

  /** Spark's own conversion keeps the defaults, and loses the generating expressions. */
  public static StructType toStruct(Column[] columns) {
    StructField[] fields = CatalogV2Util.v2ColumnsToStructType(columns).fields().clone();
    for (int i = 0; i < fields.length; i++) {
      String sql = columns[i].generationExpression();
      if (sql != null) {
        StructField plain = fields[i];
        MetadataBuilder metadata =
            new MetadataBuilder().withMetadata(plain.metadata()).putString(GENERATED, sql);
        fields[i] =
            new StructField(plain.name(), plain.dataType(), plain.nullable(), metadata.build());
      }
    }
    return new StructType(fields);
  }

  /** A schema with just the rules that a statement lists with its columns. */
  public static Schema asDeclared(Schema schema, StructType columns) {
    List<Field> fields = new ArrayList<>(schema.fields());
    fields.replaceAll(Rules::without);
    for (StructField column : columns.fields()) {
      Map.of(DEFAULT, Rules.DEFAULT_KEY, GENERATED, Rules.GENERATED_KEY)
          .forEach(
              (sparks, ours) -> {
                if (column.metadata().contains(sparks)) {
                  int place = schema.fields().indexOf(schema.resolve(List.of(column.name())));
                  fields.set(
                      place,
                      fields.get(place).withMetadata(ours, column.metadata().getString(sparks)));
                }
              });
    }
    return schema.withFields(fields);
  }

  /** Whether a table has every rule that a statement lists with its columns. */
  public static boolean hasAll(Schema table, StructType columns) {
    return asDeclared(table, columns).fields().stream()
        .filter(Rules::isFilled)
        .allMatch(table.fields()::contains);
  }

  /** A schema with the generated columns that properties declare. */
  public static Schema withProperties(Schema schema, Map<String, String> properties) {
    List<Field> fields = new ArrayList<>(schema.fields());
    properties.forEach(
        (key, sql) ->
            Rules.generatedBy(key)
                .map(name -> schema.fields().indexOf(schema.resolve(List.of(name))))
                .ifPresent(
                    place ->
                        fields.set(
                            place, fields.get(place).withMetadata(Rules.GENERATED_KEY, sql))));
    fields.forEach(ColumnRules::checkOneRule);
    return schema.withFields(fields);
  }

  public static void checkOneRule(Field column) {
    if (Rules.defaultOf(column).isPresent() && Rules.generationOf(column).isPresent()) {
      throw new InvalidInputException(
          "Column '%s' cannot both be generated and have a default.".formatted(column.name()));
    }
  }

  /** Spark has no way to show a generated column, so it is shown as a property. */
  public static Map<String, String> properties(Schema table) {
    Map<String, String> properties = new TreeMap<>();
    table.fields().stream()
        .flatMap(column -> Rules.generationOf(column).stream())
        .forEach(rule -> properties.put(Rules.GENERATED_PREFIX + rule.name(), rule.sql()));
    return properties;
  }

  /** A DataFrame leaves out generated columns as a rule, so they stay while their inputs do. */
  static Schema keepingGenerated(Schema fresh, Schema stored) {
    List<Field> fields = new ArrayList<>(fresh.fields());
    for (int place = 0; place < stored.fields().size(); place++) {
      Field column = stored.field(place);
      Rule rule = Rules.generationOf(column).orElse(null);
      if (rule != null
          && Schema.find(fields, column.name()).isEmpty()
          && rule.inputs(fresh).size() >= rule.inputs(stored).size()) {
        fields.add(Math.min(place, fields.size()), column);
      }
    }
    return fresh.withFields(fields);
  }
}
