package dev.javelin.it;

import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.Rows;
import java.nio.file.Path;
import java.util.Map;

/** Javelin's public API in terms of {@link Rows}: the counterpart of {@code ReferenceTable}. */
record JavelinTable(LanceTable table) {
  static JavelinTable at(Path folder) {
    return new JavelinTable(LanceTable.open(folder.toString()));
  }

  static Rows scan(Snapshot snapshot) {
    return Rows.read(allocator -> snapshot.scan().toArrow(allocator));
  }

  JavelinTable create(String version, Rows rows) {
    return create(Map.of("file_format_version", version), rows, Integer.MAX_VALUE);
  }

  JavelinTable create(Map<String, String> options, Rows rows, int batchRows) {
    rows.withArrow(batchRows, table.create().options(options)::from);
    return this;
  }

  JavelinTable append(Rows rows) {
    rows.withArrow(table.append()::from);
    return this;
  }

  Rows scan() {
    return scan(table.latest());
  }

  Rows take(long... positions) {
    return Rows.read(allocator -> table.latest().take(positions).toArrow(allocator));
  }

  Rows takeByRowId(long... ids) {
    return Rows.read(allocator -> table.latest().takeByRowId(ids).toArrow(allocator));
  }
}
