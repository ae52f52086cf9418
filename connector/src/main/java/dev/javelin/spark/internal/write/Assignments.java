package dev.javelin.spark.internal.write;

import dev.javelin.format.internal.schema.Field;
import java.util.List;

/**
 * What a statement writes.
 *
 * @param columns the whole top-level columns that updates bring values for, in the table's order
 * @param inserts whether it may add rows too
 */
public record Assignments(List<Field> columns, boolean inserts) {
  public static final Assignments NONE = new Assignments(List.of(), false);
}
