package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.Schema;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns the column names that users type into fields. */
public final class Projections {
  private Projections() {}

  /** A table's field or a metadata column. */
  public static Field resolve(Schema table, String name) {
    return Schema.find(table.fields(), name)
        .or(() -> MetadataColumn.named(name).map(MetadataColumn::field))
        .orElseGet(() -> table.resolve(name));
  }

  /**
   * The named columns in the order given; {@code a.b} gives column {@code a} with only that field.
   */
  public static Schema of(Schema table, List<String> names) {
    Map<Integer, Field> columns = new LinkedHashMap<>();
    Set<Integer> wanted = new HashSet<>();
    for (String name : names) {
      Field field = resolve(table, name);
      List<Field> path = table.pathTo(field.id());
      Field column = path.isEmpty() ? field : path.get(0);
      columns.putIfAbsent(column.id(), column);
      // Arrow has no map without its keys or its values.
      wanted.add(path.stream().filter(f -> f.kind() == Kind.MAP).findFirst().orElse(field).id());
    }
    return table.withFields(List.copyOf(columns.values())).select(wanted::contains);
  }
}
