package dev.javelin.it.model;

import dev.javelin.format.testing.Bytes;
import java.util.List;
import java.util.Random;

/** The types that histories draw from, with values in the form that {@code Rows} reads them. */
enum ColumnType {
  NUMBER("int64", "BIGINT"),
  SMALL("int32", "INT"),
  TEXT("string", "STRING"),
  LIST("list<int64>", "ARRAY<BIGINT>"),
  VECTOR("fixed_list(" + VectorChecks.DIMENSION + ")<float>", "ARRAY<FLOAT>"),
  STRUCT("struct", "STRUCT"),
  BLOB("large_binary {blob=true}", "BINARY");

  final String arrow;
  final String sql;

  ColumnType(String arrow, String sql) {
    this.arrow = arrow;
    this.sql = sql;
  }

  boolean isScalar() {
    return this == NUMBER || this == SMALL || this == TEXT;
  }

  boolean isFiltered() {
    return !indexTypes().isEmpty();
  }

  List<String> indexTypes() {
    return switch (this) {
      case NUMBER, SMALL -> List.of("btree", "bitmap", "zonemap", "bloomfilter");
      case TEXT -> List.of("btree", "bitmap", "zonemap", "bloomfilter", "ngram", "fts");
      case LIST -> List.of("label_list");
      default -> List.of();
    };
  }

  /** Never null, and from few enough values that filters find several rows. */
  Object draw(Random random) {
    long number = random.nextInt(12);
    return switch (this) {
      case NUMBER, SMALL -> number;
      case TEXT -> "v" + number;
      case LIST -> random.longs(number % 3, 0, 9).boxed().toList();
      case VECTOR -> random.ints(VectorChecks.DIMENSION, 0, 12).mapToObj(i -> (float) i).toList();
      case STRUCT -> throw new IllegalStateException("A column draws its own fields");
      case BLOB -> {
        // Above 64 KiB, a blob goes into a file of its own kind.
        byte[] bytes = new byte[random.nextInt(30) == 0 ? 70_000 : 1 + (int) number];
        random.nextBytes(bytes);
        yield new Bytes(bytes);
      }
    };
  }

  /** Of a value that is not null. */
  String literal(Object value) {
    return switch (this) {
      case NUMBER -> value + "L";
      case SMALL -> value.toString();
      case TEXT -> "'" + value + "'";
      case LIST, VECTOR ->
          "CAST(array(%s) AS %s)".formatted(value.toString().replaceAll("[\\[\\]]", ""), sql);
      case STRUCT -> throw new IllegalStateException("A column spells its own fields");
      case BLOB -> "X'" + value.toString().substring(2) + "'";
    };
  }
}
