package dev.javelin.it.model;

import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * A column, or a field of a struct. The key stays through a rename, and one that is added again
 * gets a new key. A struct's cell is a map by its fields' keys, as a row's cells are.
 */
record Column(int key, String name, ColumnType type, boolean required, List<Column> fields) {
  /** The field that every struct keeps, since old rows store their null structs with it. */
  static final int LASTING_FIELD = -1;

  static Column of(int key, String name, ColumnType type) {
    List<Column> fields =
        type == ColumnType.STRUCT
            ? List.of(of(LASTING_FIELD, "a", ColumnType.NUMBER), of(-2, "b", ColumnType.TEXT))
            : List.of();
    return new Column(key, name, type, false, fields);
  }

  Column named(String other) {
    return new Column(key, other, type, required, fields);
  }

  Column withRequired(boolean isRequired) {
    return new Column(key, name, type, isRequired, fields);
  }

  Column widened() {
    return new Column(key, name, ColumnType.NUMBER, required, fields);
  }

  Column withFields(List<Column> others) {
    return new Column(key, name, type, required, others);
  }

  static Map<Integer, Object> drawCells(List<Column> columns, Random random) {
    Map<Integer, Object> cells = new HashMap<>();
    for (Column column : columns) {
      if (!column.required && random.nextInt(6) == 0) {
        cells.put(column.key, null);
      } else if (column.type == ColumnType.STRUCT) {
        cells.put(column.key, drawCells(column.fields, random));
      } else {
        cells.put(column.key, column.type.draw(random));
      }
    }
    return cells;
  }

  /** This column's value among some cells, in the form that {@code Rows} reads it. */
  Object valueIn(Map<?, ?> cells) {
    return cells.get(key) instanceof Map<?, ?> struct
        ? fields.stream().map(field -> field.valueIn(struct)).toList()
        : cells.get(key);
  }

  /** Whether some cells have one, at any depth, that these columns do not show. */
  static boolean hideAny(List<Column> columns, Map<?, ?> cells) {
    return !columns.stream().map(Column::key).toList().containsAll(cells.keySet())
        || columns.stream()
            .anyMatch(
                c -> cells.get(c.key) instanceof Map<?, ?> struct && hideAny(c.fields, struct));
  }

  boolean hasAddedField() {
    return fields.stream().anyMatch(field -> field.key >= 0);
  }

  /** Whether a value is null, or a struct of such values. */
  boolean isBlank(Object value) {
    return value == null
        || (!fields.isEmpty()
            && IntStream.range(0, fields.size())
                .allMatch(i -> fields.get(i).isBlank(((List<?>) value).get(i))));
  }

  /** The name and type, for {@code Schemas}. */
  String arrow() {
    String members = fields.stream().map(Column::arrow).collect(joining(", ", "<", ">"));
    return name
        + " "
        + type.arrow
        + (fields.isEmpty() ? "" : members)
        + (required ? " not null" : "");
  }

  String sqlType() {
    return fields.isEmpty()
        ? type.sql
        : fields.stream()
            .map(field -> field.name + ": " + field.sqlType())
            .collect(joining(", ", type.sql + "<", ">"));
  }

  String literal(Object value) {
    if (value == null) {
      return "CAST(NULL AS " + sqlType() + ")";
    }
    return fields.isEmpty()
        ? type.literal(value)
        : IntStream.range(0, fields.size())
            .mapToObj(
                i ->
                    "'%s', %s"
                        .formatted(
                            fields.get(i).name, fields.get(i).literal(((List<?>) value).get(i))))
            .collect(joining(", ", "named_struct(", ")"));
  }

  @Override
  public String toString() {
    return arrow();
  }
}
