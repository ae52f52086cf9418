package dev.javelin.it.released;

import static dev.javelin.format.testing.Rows.row;

import dev.javelin.format.table.Filter;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.Rows;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Rows of an id and a name, and changes to a table of them. */
final class Named {
  static final String SCHEMA = "id int64, name string";

  private Named() {}

  /** From text such as {@code 1:a 2 3:c}, in which row 2 has a null name. */
  static Rows rows(String text) {
    List<String[]> pairs = Arrays.stream(text.split(" ")).map(pair -> pair.split(":")).toList();
    return Rows.generate(
        SCHEMA,
        pairs.size(),
        i -> row(Long.valueOf(pairs.get(i)[0]), pairs.get(i).length == 1 ? null : pairs.get(i)[1]));
  }

  static Consumer<LanceTable> append(String text) {
    return table -> rows(text).withArrow(table.append()::from);
  }

  static Consumer<LanceTable> delete(Long... ids) {
    return table -> table.latest().delete(Filter.in("id", List.of(ids)));
  }

  static Consumer<LanceTable> rename(String mode, String name, Long... ids) {
    return table -> {
      var scan = table.latest().scan().filter(Filter.in("id", List.of(ids))).columns("_rowaddr");
      List<Object> addresses = Rows.read(scan::toArrow).column("_rowaddr");
      Rows.generate("_rowaddr uint64, name string", ids.length, i -> row(addresses.get(i), name))
          .withArrow(table.latest().update().option("javelin.update_mode", mode)::from);
    };
  }
}
