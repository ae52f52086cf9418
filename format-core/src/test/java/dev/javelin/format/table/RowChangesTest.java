package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.CommitUnknownException;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.testing.FaultyStore;
import dev.javelin.format.testing.FaultyStore.Call;
import dev.javelin.format.testing.Lance12;
import dev.javelin.format.testing.RandomRows;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowChangesTest {
  private static final String MODE = "javelin.update_mode";

  @TempDir Path folder;
  private FaultyStore store;
  private LanceTable table;

  @BeforeEach
  void open() {
    store = new FaultyStore(folder);
    table = LanceTable.open(store);
  }

  @ParameterizedTest
  @CsvSource({
    "rows,true,2.2", "rows,false,2.0", "columns,true,2.1", "columns,false,2.0",
    "overlay,true,2.2", "overlay,false,2.0", "auto,true,2.2", "auto,false,2.1"
  })
  void updatesAndDeletesGiveTheModelsRowsAndFeed(String mode, boolean stable, String version) {
    Random random = new Random(11);
    Rows initial =
        Rows.generate("id int64, n int32, tags list<string>", 300, i -> row(i, i, row("t" + i)));
    initial.withArrow(
        table
                .create()
                .option("file_format_version", version)
                .option("enable_stable_row_ids", "" + stable)
                .option("max_rows_per_file", "128")
            ::from);
    List<List<Object>> model = new ArrayList<>(initial.values());

    for (int step = 1; step <= 6; step++) {
      Snapshot before = table.latest();
      List<Long> ids = random.longs(step * 25L, 0, 300).boxed().toList();
      List<List<Object>> old = model.stream().filter(row -> ids.contains(row.get(0))).toList();
      List<List<Object>> feed = new ArrayList<>();
      model.removeAll(old);
      long stamp = step * 1000L;
      if (step % 3 == 0) {
        before.delete(Filter.in("id", ids));
        old.forEach(row -> feed.add(change(row, "delete", before)));
      } else {
        Function<Long, List<Object>> fresh =
            id -> row(id % 2 == 0 ? null : stamp, row("v" + stamp, null));
        update(before, mode, Filter.in("id", ids), "n int32, tags list<string>", fresh);
        for (List<Object> row : old) {
          List<Object> values = fresh.apply((Long) row.get(0));
          model.add(row(row.get(0), values.get(0), values.get(1)));
          feed.add(change(row, stable ? "update_preimage" : "delete", before));
          feed.add(
              change(model.get(model.size() - 1), stable ? "update_postimage" : "insert", before));
        }
      }

      Snapshot after = table.latest();
      assertThat(after.version()).isEqualTo(before.version() + 1);
      assertThat(Rows.read(after.scan()::toArrow).values())
          .containsExactlyInAnyOrderElementsOf(model);
      assertThat(after.scan().filter(Filter.equal("n", stamp)).count())
          .isEqualTo(model.stream().filter(row -> Long.valueOf(stamp).equals(row.get(1))).count());
      assertThat(Rows.read(after.changesSince(before.version())::toArrow).values())
          .containsExactlyInAnyOrderElementsOf(feed);
    }
    if (!mode.equals("overlay")) {
      assertThat(ReferenceTable.at(folder).scan().values())
          .containsExactlyInAnyOrderElementsOf(model);
    }
    if (stable) {
      assertThat(Rows.read(table.latest().scan().columns("id", "_rowid")::toArrow).values())
          .allMatch(row -> row.get(0).equals(row.get(1)));
    }
    assertThat(store.openFiles()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"rows", "columns", "overlay"})
  void blobsSurviveUpdatesOfThemselvesAndOfOtherColumns(String mode) {
    Rows rows =
        Rows.generate(
            "id int64, n int32, image large_binary {blob=true}",
            4,
            i -> row(i, 0, i == 0 ? null : noise(i, i == 1 ? 10 : i == 2 ? 100_000 : 5_000_000)));
    rows.withArrow(table.create()::from);

    update(table.latest(), mode, Filter.atLeast("id", 0), "n int32", id -> row(1));
    update(
        table.latest(),
        mode,
        Filter.equal("id", 1),
        "image large_binary",
        id -> row(noise(9, 70_000)));

    Rows expected =
        Rows.generate(
            "id int64, n int32, image large_binary",
            4,
            i -> row(i, 1, i == 1 ? noise(9, 70_000) : rows.values().get(i).get(2)));
    assertThat(Rows.read(table.latest().scan()::toArrow).values())
        .containsExactlyInAnyOrderElementsOf(expected.values());
  }

  @Test
  void autoRewritesANarrowColumnAndMovesTheRowsOfAWideOne() {
    Rows.generate("id int64, label int32, image binary", 200, i -> row(i, i, noise(i, 20_000)))
        .withArrow(table.create()::from);
    store.resetCounts();

    update(table.latest(), "auto", Filter.lessThan("id", 20), "label int32", id -> row(-1));

    assertThat(fragments()).singleElement().satisfies(f -> assertThat(f.files()).hasSize(2));
    assertThat(store.bytes(Call.WRITE, "data/")).isLessThan(5_000);
    assertThat(store.bytes(Call.READ, "data/")).isLessThan(200_000);

    update(table.latest(), "auto", Filter.equal("id", 7), "image binary", id -> row(noise(1, 5)));

    assertThat(fragments()).extracting(Fragment::liveRows).containsExactly(199, 1);
  }

  @Test
  void aFieldAddedToAStructIsNullInOldRowsAndTheStructKeepsItsNulls() {
    Rows.of(
            "id int64, s struct<a int32>, l list<struct<a int32>>",
            row(1, row(5), row(row(1), null)),
            row(2, null, null))
        .withArrow(table.create()::from);
    Field added = Field.nullable("b", new ArrowType.Utf8());
    table.alter().addColumn("s", added).addColumn("l.item", added).commit();

    assertThat(Rows.read(table.latest().scan().columns("s.b", "l")::toArrow).values())
        .containsExactly(row(row((Object) null), row(row(1L, null), null)), row(null, null));

    ReferenceTable.at(folder).change(dataset -> dataset.dropColumns(List.of("s.a")));
    assertThat(Rows.read(table.latest().scan().columns("s")::toArrow).column("s"))
        .containsExactly(row((Object) null), null);
  }

  @Test
  void theFeedStartsAfterATimeAndGivesRowIdsAndCommitTimes() {
    Snapshot first = Rows.of("id int64", row(1)).withArrow(table.create()::from);
    Snapshot second = Rows.of("id int64", row(2)).withArrow(table.append()::from);
    long micros = ChronoUnit.MICROS.between(Instant.EPOCH, second.timestamp());

    Changes later = second.changesSince(first.timestamp());
    assertThat(Rows.read(later.columns("_commit_timestamp", "id", "_rowid")::toArrow).values())
        .containsExactly(row(2L, 1L << 32, "insert", 2L, micros));
    assertThat(Rows.read(second.changesSince(Instant.EPOCH)::toArrow).size()).isEqualTo(2);
    assertThat(Rows.read(first.changesSince(Instant.MAX)::toArrow).size()).isZero();
  }

  @Test
  void theFeedShowsOldRowsInTodaysColumnsAndNothingForSchemaChangesOrCompaction() {
    Rows.of("id int64, x string", row(1, "a")).withArrow(table.create()::from);
    Rows.of("x string, id int64, y int32", row("b", 2, 7), row("c", 3, 8))
        .withArrow(table.overwrite().option("max_rows_per_file", "1")::from);
    table.alter().renameColumn("x", "name").dropColumn("y").commit();
    table.alter().addColumn(Field.nullable("y", new ArrowType.Int(32, true))).commit();
    ReferenceTable.at(folder).compact();

    assertThat(Rows.read(table.latest().changesSince(0)::toArrow).values())
        .containsExactly(
            row("a", 1L, null, "insert", 1L),
            row("a", 1L, null, "delete", 2L),
            row("b", 2L, null, "insert", 2L),
            row("c", 3L, null, "insert", 2L));
  }

  @Test
  void theFeedOfARestoreUndoesJustWhatChanged() {
    Rows.generate("id int64, n int32", 4, i -> row(i, 0))
        .withArrow(
            table.create().option("enable_stable_row_ids", "true").option("max_rows_per_file", "2")
                ::from);
    table.latest().delete(Filter.equal("id", 0));
    update(table.latest(), "rows", Filter.equal("id", 3), "n int32", id -> row(9));
    long before = ReferenceTable.at(folder).compact().version();

    assertThat(
            Rows.read(table.restore(1).changesSince(before)::toArrow)
                .select("id", "n", "_change_type")
                .values())
        .containsExactlyInAnyOrder(
            row(0L, 0L, "insert"), row(3L, 9L, "update_preimage"), row(3L, 0L, "update_postimage"));
  }

  @Test
  void aRefusedOrConflictingUpdateLeavesNoFile() {
    Snapshot read =
        Rows.generate("id int64, n int32", 10, i -> row(i, 0)).withArrow(table.create()::from);
    read.delete(Filter.equal("id", 4));
    int files = store.list("").size();

    assertThatThrownBy(() -> update(read, "rows", Filter.equal("id", 4), "n int32", id -> row(1)))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("version 2");
    assertThatThrownBy(
            () ->
                Rows.of("_rowaddr uint64, n int32", row(5, 1), row(2, 1))
                    .withArrow(1, read.update()::from))
        .hasMessageContaining("Sort them by _rowaddr");
    assertThatThrownBy(
            () ->
                Rows.of("_rowaddr uint64, n int32", row(4, 1))
                    .withArrow(table.latest().update()::from))
        .hasMessageContaining("no row 4 in fragment 0");
    assertThatThrownBy(() -> Rows.of("n int32", row(1)).withArrow(read.update()::from))
        .hasMessageContaining("_rowaddr");

    assertThat(store.list("")).hasSize(files);
    assertThat(store.openFiles()).isZero();
  }

  @Test
  void anOverlayConflictsWithOneThatHasMoreOfItsStruct() {
    Snapshot read =
        Rows.generate("id int64, s struct<a int32>", 3, i -> row(i, row(i)))
            .withArrow(table.create()::from);
    Snapshot wider =
        table.alter().addColumn("s", Field.nullable("b", new ArrowType.Utf8())).commit();
    update(
        wider,
        "overlay",
        Filter.equal("id", 2),
        "s struct<a int32, b string>",
        id -> row(row(7, "x")));

    assertThatThrownBy(
            () ->
                update(
                    read, "overlay", Filter.equal("id", 1), "s struct<a int32>", id -> row(row(9))))
        .isInstanceOf(CommitConflictException.class);
    assertThat(Rows.read(table.latest().scan()::toArrow).column("s"))
        .containsExactly(row(0L, null), row(1L, null), row(7L, "x"));
  }

  @Test
  void anUpdateConflictsWithTheReplacementOfItsColumn() {
    Snapshot read =
        Rows.generate("id int64, n int32", 3, i -> row(i, 0)).withArrow(table.create()::from);
    table.alter().dropColumn("n").addColumn(Field.nullable("n", new ArrowType.Utf8())).commit();

    assertThatThrownBy(() -> update(read, "rows", Filter.equal("id", 1), "n int32", id -> row(5)))
        .isInstanceOf(CommitConflictException.class);
  }

  @Test
  void theFeedOfARestoreIgnoresAnotherColumnThatTookAFieldsId() {
    Rows.generate("id int64", 3, i -> row(i)).withArrow(table.create()::from);
    Snapshot withNumber =
        table.alter().addColumn(Field.nullable("a", new ArrowType.Int(32, true))).commit();
    update(withNumber, "columns", Filter.atLeast("id", 0), "a int32", id -> row(id));
    table.alter().dropColumn("a").commit();
    Snapshot withText = table.alter().addColumn(Field.nullable("b", new ArrowType.Utf8())).commit();
    update(withText, "columns", Filter.atLeast("id", 0), "b string", id -> row("v" + id));

    assertThat(Rows.read(table.restore(3).changesSince(6)::toArrow).values()).isEmpty();
  }

  @Test
  void aCommitThatCouldNotBeSyncedIsUnknownAndKeepsItsFiles() {
    Snapshot read =
        Rows.generate("id int64, n int32", 3, i -> row(i, 0)).withArrow(table.create()::from);
    store.afterEach(
        request -> {
          if (request.call() == Call.PUT_IF_ABSENT && request.path().endsWith(".manifest")) {
            throw new CommitUnknownException("Not synced");
          }
        });

    assertThatThrownBy(() -> update(read, "rows", Filter.equal("id", 1), "n int32", id -> row(5)))
        .isInstanceOf(CommitUnknownException.class);
    assertThat(Rows.read(table.latest().scan()::toArrow).column("n")).containsExactly(0L, 0L, 5L);
  }

  static Stream<Arguments> structUpdates() {
    String nested = "struct<a int64, t struct<b string>>";
    List<Object> full = row(1L, row("x"));
    return Stream.of(
        arguments(nested, full, row(null, row("y")), true),
        arguments(nested, null, null, true),
        arguments(nested, full, null, false),
        arguments(nested, null, full, false),
        arguments(nested, full, row(1L, null), false),
        arguments(nested, row(1L, null), full, false),
        arguments("list<struct<a int64>>", null, row(null, row(1L)), true));
  }

  @ParameterizedTest
  @MethodSource("structUpdates")
  void aStructIsOverlaidOnlyWhereTheReferenceReadsThatRight(
      String type, Object before, Object after, boolean overlaid) {
    String schema = "id int64, n int64, s " + type;
    Rows.generate(schema, 20, id -> row(id, 0, before)).withArrow(table.create()::from);

    update(
        table.latest(),
        "overlay",
        Filter.atLeast("id", 5),
        "n int64, s " + type,
        id -> row(1, id == 17 ? after : before));

    Rows expected =
        Rows.generate(schema, 20, id -> row(id, id < 5 ? 0 : 1, id == 17 ? after : before));
    assertThat(Rows.read(table.latest().scan()::toArrow).values()).isEqualTo(expected.values());
    assertThat(fragments().get(0).overlays()).hasSize(overlaid ? 1 : 0);
    assertThat(store.list("data")).hasSize(2);
    assertThat(store.openFiles()).isZero();
    if (!overlaid) {
      assertThat(ReferenceTable.at(folder).scan().values()).isEqualTo(expected.values());
    } else if (Lance12.isPresent()) {
      assertThat(Lance12.scan(folder).values()).isEqualTo(expected.values());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "large_binary {blob=true}",
        "struct<a int64, b large_binary {blob=true}>",
        "struct<a int64 not null, b int64 not null> {packed=true}",
        "list<struct<a int64 not null, b int64 not null> {packed=true}>"
      })
  void blobsAndPackedStructsAreNeverOverlaid(String type) {
    Rows rows = RandomRows.of(1, "2.2", "s " + type, 20);
    List<Object> values = rows.column("s");
    Rows.generate("id int64, s " + type, 10, id -> row(id, values.get(id)))
        .withArrow(table.create()::from);

    update(
        table.latest(),
        "overlay",
        Filter.atLeast("id", 0),
        "s " + type,
        id -> row(values.get(10 + id.intValue())));

    assertThat(fragments()).allMatch(fragment -> fragment.overlays().isEmpty());
    assertThat(Rows.read(table.latest().scan()::toArrow).column("s"))
        .isEqualTo(values.subList(10, 20));
  }

  private List<Fragment> fragments() {
    return new TableLog(store).latest().fragments();
  }

  private static void update(
      Snapshot read,
      String mode,
      Filter filter,
      String columns,
      Function<Long, List<Object>> values) {
    List<List<Object>> found =
        Rows.read(read.scan().filter(filter).columns("_rowaddr", "id")::toArrow).values();
    Rows.generate(
            columns + ", _rowaddr uint64",
            found.size(),
            i -> {
              List<Object> row = new ArrayList<>(values.apply((Long) found.get(i).get(1)));
              row.add(found.get(i).get(0));
              return row;
            })
        .withArrow(7, read.update().option(MODE, mode)::from);
  }

  private static List<Object> change(List<Object> row, String type, Snapshot before) {
    return row(row.get(0), row.get(1), row.get(2), type, before.version() + 1);
  }

  private static byte[] noise(int seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }
}
