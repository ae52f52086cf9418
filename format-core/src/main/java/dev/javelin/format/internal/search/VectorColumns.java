package dev.javelin.format.internal.search;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.SchemaMismatchException;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import java.util.List;
import java.util.stream.Stream;

/** Tells which columns hold vectors, and of what. */
final class VectorColumns {
  private VectorColumns() {}

  /** The vector column that a name stands for. */
  static Field check(Schema table, Field named) {
    Field field = whole(table, named);
    if (!isVector(field) || !table.isOutsideLists(field.id())) {
      String column = table.nameOf(field.id());
      throw new SchemaMismatchException(
          column,
          ("Cannot search '%s': a vector column is a list of floats, halves, doubles or bytes, a"
                  + " list of fixed-size vectors, or a Spark ML vector, outside any other list.%s")
              .formatted(column, choices(table)));
    }
    return field;
  }

  /** The one column of the most usual form that the table has, or of several, {@code vector}. */
  static Field byDefault(Schema table) {
    int least = all(table).mapToInt(VectorColumns::rarity).min().orElse(0);
    List<Field> candidates = all(table).filter(field -> rarity(field) == least).toList();
    return candidates.stream()
        .filter(field -> candidates.size() == 1 || table.nameOf(field.id()).equals("vector"))
        .findFirst()
        .orElseThrow(
            () -> new InvalidInputException("Say which column to search." + choices(table)));
  }

  static boolean isMultivector(Field field) {
    return (field.kind() == Kind.LIST || field.kind() == Kind.LARGE_LIST)
        && field.child(0).kind() == Kind.FIXED_LIST;
  }

  /** 0 unless the type fixes it. */
  static int dimension(Field field) {
    Field vector = isMultivector(field) ? field.child(0) : field;
    return vector.kind() == Kind.FIXED_LIST ? vector.type().size() : 0;
  }

  static Kind itemKind(Field field) {
    if (MlVectors.matches(field)) {
      return Kind.FLOAT64;
    }
    Field list = isMultivector(field) ? field.child(0) : field;
    return list.children().isEmpty() ? list.type().element().kind() : list.child(0).kind();
  }

  static boolean isByte(Kind kind) {
    return kind == Kind.INT8 || kind == Kind.UINT8;
  }

  private static int rarity(Field field) {
    boolean unusual = isMultivector(field) || isByte(itemKind(field));
    return (unusual ? 2 : 0) + (dimension(field) > 0 ? 0 : 1);
  }

  private static boolean isVector(Field field) {
    return switch (field.kind()) {
      case FIXED_LIST, LIST, LARGE_LIST -> itemKind(field).isFloat() || isByte(itemKind(field));
      default -> MlVectors.matches(field);
    };
  }

  /** The values of a Spark ML vector mean nothing without its indices, so they stand for it. */
  private static Field whole(Schema table, Field field) {
    return isVector(field)
        ? table.pathTo(field.id()).stream().filter(MlVectors::matches).findFirst().orElse(field)
        : field;
  }

  private static Stream<Field> all(Schema table) {
    return table
        .flatten()
        .filter(field -> isVector(field) && table.isOutsideLists(field.id()))
        .filter(field -> whole(table, field).id() == field.id());
  }

  private static String choices(Schema table) {
    List<String> names = all(table).map(field -> table.nameOf(field.id())).toList();
    return names.isEmpty()
        ? " The table has no vector column."
        : " The table's vector columns are " + names + ".";
  }
}
