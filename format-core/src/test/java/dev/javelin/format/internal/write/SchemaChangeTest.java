package dev.javelin.format.internal.write;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.commit.TestTable;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.testing.FaultyStore.Call;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lance 7 writes each table and reads it again after the change. */
class SchemaChangeTest {
  private static final Rows NESTED =
      Rows.of(
          "id int64 not null, s struct<x int32, y string>, l list<struct<p int32, q int32>>",
          row(1L, row(1L, "one"), row(row(1L, 2L), row(3L, 4L))),
          row(2L, row(null, "two"), row()));

  private TestTable table;

  @BeforeEach
  void setUp(@TempDir Path folder) {
    table = new TestTable(folder);
  }

  private static List<String> path(String dotted) {
    return Schema.splitName(dotted);
  }

  private static Field field(String text) {
    return TestTable.schema(text).field(0);
  }

  private Manifest alter(Consumer<SchemaChange> steps) {
    Manifest read = table.log.latest();
    SchemaChange change = new SchemaChange(read);
    steps.accept(change);
    return table.commit(read, change.toOperation());
  }

  @Test
  void renameDropAddAndMoveAreOneCommitThatTouchesNoData() {
    table.create(false);
    table.reference.createIndex("a", "btree").createIndex("b", "btree");
    table.store.resetCounts();

    Manifest changed =
        alter(
            change ->
                change
                    .rename(path("A"), "renamed")
                    .drop(path("b"))
                    .add(List.of(), field("b string"))
                    .move(path("renamed"), null)
                    .setNullable(path("id"), true)
                    .comment(path("id"), "the key"));

    assertThat(table.store.count(Call.PUT_IF_ABSENT, "")).isEqualTo(1);
    assertThat(table.store.requests()).noneMatch(request -> request.path().startsWith("data"));
    assertThat(changed.schema().fields()).extracting(Field::id).containsExactly(1, 0, 3);
    assertThat(changed.indexes()).extracting(IndexMetadata::name).containsExactly("a_idx");
    Rows rows = table.reference.scan("renamed = 30");
    assertThat(rows.names()).containsExactly("renamed", "id", "b");
    assertThat(rows.values()).containsExactly(row(30L, 3L, null));
    assertThat(rows.schema().findField("id").getMetadata()).containsEntry("comment", "the key");
    assertThat(table.reference.usesIndex("renamed = 30")).isTrue();
    Rows.assertSameRows(table.reference.scanVersion(1), TestTable.rows(0, 8));
  }

  @Test
  void aColumnThatIsDroppedAndAddedAgainReadsAsNull() {
    table.create(false);
    alter(change -> change.drop(path("b")));
    alter(change -> change.add(List.of(), field("b int64")));

    assertThat(table.reference.scan().column("b")).hasSize(8).containsOnlyNulls();
  }

  @Test
  void rowsSurviveTheDropOfEveryStoredColumn() {
    table.create(false);
    alter(
        change ->
            change
                .add(List.of(), field("c int64"))
                .drop(path("id"))
                .drop(path("a"))
                .drop(path("b")));

    assertThat(table.reference.scan().column("c")).hasSize(8).containsOnlyNulls();
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void nestedFieldsAreRenamedAndDropped(String version) {
    table.reference.create(version, NESTED);
    alter(change -> change.rename(path("s.y"), "z").drop(path("s.x")).drop(path("l.element.p")));

    assertThat(table.reference.scan().values())
        .containsExactly(row(1L, row("one"), row(row(2L), row(4L))), row(2L, row("two"), row()));
    assertThat(Schemas.describe(table.reference.scan().schema())).contains("z string");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void nestedFieldsAreReordered(String version) {
    table.reference.create(version, NESTED);
    alter(change -> change.move(path("s.x"), "y").move(path("l.element.q"), null));

    assertThat(table.reference.scan().values().get(0))
        .isEqualTo(row(1L, row("one", 1L), row(row(2L, 1L), row(4L, 3L))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void aFieldAddedToAStructReadsAsNull(String version) {
    table.reference.create(version, NESTED);
    alter(change -> change.add(path("s"), field("n int64")));

    assertThat(table.reference.scan().column("s"))
        .containsExactly(row(1L, "one", null), row(null, "two", null));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void aFieldAddedToTheStructsOfAListReadsAsNull(String version) {
    table.reference.create(version, NESTED);
    alter(change -> change.add(path("l.element"), field("n int64")));

    assertThat(table.reference.scan().column("l"))
        .containsExactly(row(row(1L, 2L, null), row(3L, 4L, null)), row());
  }

  @Test
  void thePrimaryKeyIsSetKeptAndRemoved() {
    table.create(false);
    alter(change -> change.primaryKey(List.of(path("id"))));
    alter(change -> change.rename(path("id"), "key"));

    boolean seen =
        table.reference.query(d -> d.getLanceSchema().fields().get(0).isUnenforcedPrimaryKey());
    assertThat(seen).isTrue();
    assertRefused(change -> change.drop(path("key")), "primary key");
    assertRefused(change -> change.setNullable(path("key"), true), "primary key");
    alter(change -> change.primaryKey(List.of()));
    assertThat(table.log.latest().schema().flatten()).noneMatch(Field::isPrimaryKey);
  }

  @Test
  void whatWouldNeedTheDataIsRefusedWithAWayOut() {
    table.reference.create("2.1", NESTED);

    assertRefused(change -> change.add(List.of(), field("c int32 not null")), "Add it as nullable");

    assertRefused(change -> change.add(List.of(), field("ID int32")), "column 'id' exists");
    assertRefused(change -> change.rename(path("s"), "_rowid"), "reserved");
    assertRefused(change -> change.add(path("id"), field("c int32")), "only a struct");
    assertRefused(change -> change.drop(path("s.x")).drop(path("s.y")), "only field");
    assertRefused(change -> change.drop(path("s.nope")), "no column 's.nope'");
    assertRefused(change -> change.primaryKey(List.of(path("s.x"))), "required columns");
    assertRefused(
        change -> change.add(path("s"), field("n int32")).drop(path("s.x")).drop(path("s.y")),
        "Drop 's' itself");
    assertThat(table.log.versions()).containsExactly(1L);
  }

  private void assertRefused(Consumer<SchemaChange> steps, String advice) {
    assertThatThrownBy(() -> alter(steps))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(advice);
  }
}
