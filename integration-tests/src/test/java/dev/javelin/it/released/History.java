package dev.javelin.it.released;

import static dev.javelin.format.testing.Rows.assertSameRows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.table.Filter;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.Rows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** Builds a {@link Sample} of one table from its changes and the rows that each leaves. */
final class History {
  private final String name;
  private final List<Consumer<LanceTable>> changes = new ArrayList<>();
  private final TreeMap<Long, Rows> rowsUpToVersion = new TreeMap<>();

  private History(String name) {
    this.name = name;
  }

  /** Version 1 has these rows, written with these options. They may list metadata columns too. */
  static History of(String name, Map<String, String> options, Rows rows) {
    return new History(name)
        .then(1, table -> stored(rows).withArrow(table.create().options(options)::from), rows);
  }

  /** The change makes the versions up to this one, and each of them has these rows. */
  History then(long version, Consumer<LanceTable> change, Rows rows) {
    changes.add(change);
    rowsUpToVersion.put(version, rows);
    return this;
  }

  /** The same for a change that keeps the rows and their order. */
  History then(long version, Consumer<LanceTable> change) {
    return then(version, change, rowsUpToVersion.lastEntry().getValue());
  }

  Sample sample() {
    return sample(table -> {});
  }

  /** Its check reads every version, runs {@code more}, and then appends and compacts. */
  Sample sample(ThrowingConsumer<LanceTable> more) {
    return new Sample(
        name,
        folder -> changes.forEach(change -> change.accept(LanceTable.open(folder.toString()))),
        folder -> {
          LanceTable table = LanceTable.open(folder.toString());
          assertThat(table.versions())
              .containsExactlyInAnyOrderElementsOf(
                  LongStream.rangeClosed(1, rowsUpToVersion.lastKey()).boxed().toList());
          for (long version : table.versions()) {
            assertHolds(table.version(version), rowsUpToVersion.ceilingEntry(version).getValue());
          }
          more.accept(table);
          assertExtensible(table, stored(rowsUpToVersion.lastEntry().getValue()));
        });
  }

  /** Scans the version, and takes its last and first row. */
  static void assertHolds(Snapshot snapshot, Rows rows) {
    String[] columns = rows.names().toArray(String[]::new);
    long[] ends = {rows.size() - 1, 0};
    try {
      assertThat(snapshot.schema().getFields()).map(Field::getName).isEqualTo(stored(rows).names());
      assertThat(snapshot.rowCount()).isEqualTo(rows.size());
      assertSameRows(Rows.read(snapshot.scan().columns(columns)::toArrow), rows);
      assertSameRows(Rows.read(snapshot.take(ends).columns(columns)::toArrow), rows.take(ends));
    } catch (AssertionError e) {
      throw new AssertionError("Version " + snapshot.version() + ": " + e.getMessage(), e);
    }
  }

  /** Appends the table's rows to it once more, and compacts old and new files together. */
  static void assertExtensible(LanceTable table, Rows rows) {
    Rows twice = rows.concat(rows);
    assertHolds(rows.withArrow(table.append()::from), twice);
    table.optimize().run();
    assertThat(sorted(Rows.read(table.latest().scan()::toArrow))).isEqualTo(sorted(twice));
  }

  /**
   * The ids are those of the first column. A scan passes over an index or bounds that it cannot
   * read, so right rows alone would prove nothing.
   */
  static void assertFoundInOneFile(LanceTable table, Filter filter, Long... ids) {
    FaultyStore store = new FaultyStore(folderOf(table));

    Rows found = Rows.read(LanceTable.open(store).latest().scan().filter(filter)::toArrow);

    assertThat(found.column(found.names().get(0))).isEqualTo(List.of(ids));
    Stream<String> paths = store.requests().stream().map(FaultyStore.Request::path).distinct();
    assertThat(paths.filter(path -> path.startsWith("data/"))).hasSize(1);
  }

  static Path folderOf(LanceTable table) {
    return Path.of(table.location());
  }

  private static List<String> sorted(Rows rows) {
    return rows.values().stream().map(Object::toString).sorted().toList();
  }

  private static Rows stored(Rows rows) {
    return rows.select(
        rows.names().stream().filter(name -> !name.startsWith("_row")).toArray(String[]::new));
  }
}
