package dev.javelin.it.released;

import dev.javelin.format.testing.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** Rows given column by column, each as a type and the value at each position. */
final class Columns {
  private final List<String> fields = new ArrayList<>();
  private final List<IntFunction<Object>> values = new ArrayList<>();

  void add(String type, IntFunction<Object> value) {
    fields.add("c" + fields.size() + " " + type);
    values.add(value);
  }

  void addValues(String type, Object... literals) {
    add(type, i -> literals[i]);
  }

  Rows rows(int count) {
    return Rows.generate(
        String.join(", ", fields), count, i -> values.stream().map(v -> v.apply(i)).toList());
  }
}
