package dev.javelin.format.table;

import static dev.javelin.format.testing.Rows.assertSameRows;
import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.TableExistsException;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.TableFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fast-forwards and clones. */
class PublishTest {
  private static final ArrowType INT64 = new ArrowType.Int(64, true);

  @TempDir Path folder;

  private static Rows rows(int from, int count) {
    return Rows.generate("id int32, label int32", count, i -> row(from + i, 7));
  }

  private static Rows scan(LanceTable table, String... columns) {
    return Rows.read(table.latest().scan().columns(columns)::toArrow);
  }

  private static void append(LanceTable table, int from, int count) {
    rows(from, count).withArrow(table.append()::from);
  }

  private static void overlay(LanceTable table, int id, int label) {
    Snapshot read = table.latest();
    Object address =
        Rows.read(read.scan().columns("_rowaddr").filter(Filter.in("id", List.of(id)))::toArrow)
            .column("_rowaddr")
            .get(0);
    Rows.of("_rowaddr uint64, label int32", row(address, label))
        .withArrow(read.update().option("javelin.update_mode", "overlay")::from);
  }

  private static List<Object> idsWithLabel(LanceTable table, int label) {
    Filter filter = Filter.in("label", List.of(label));
    return Rows.read(table.latest().scan().columns("id").filter(filter)::toArrow).column("id");
  }

  private static void remove(Path tree) throws IOException {
    try (Stream<Path> paths = Files.walk(tree)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }

  private TableFixture table(String name, boolean stableRowIds) {
    TableFixture fixture = new TableFixture(folder.resolve(name));
    fixture.append(rows(0, 3000), "enable_stable_row_ids", "" + stableRowIds);
    return fixture;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void mainKeepsABranchsRowsAndIndexesAfterItsFolderIsGone(boolean stable) throws IOException {
    TableFixture main = table("t.lance", stable);
    LanceTable audit = main.table.createBranch("audit", 1);
    append(audit, 3000, 10);
    audit.latest().delete(Filter.lessThan("id", 5));
    audit.indexes().create("id", "btree");

    assertThat(main.table.fastForward("audit").version()).isEqualTo(2);
    assertThat(main.table.fastForward("audit").version()).isEqualTo(2);
    append(audit, 3010, 10);
    assertThat(main.table.fastForward("audit").version()).isEqualTo(3);
    assertThat(main.store.children("data")).hasSize(3);
    remove(main.folder.resolve("tree"));

    assertSameRows(main.reference.scan(), rows(5, 3015));
    assertThat(main.reference.usesIndex("id = 3005")).isTrue();
    assertSameRows(main.reference.append(rows(3020, 1)).scan("id = 3005"), rows(3005, 1));
    assertThat(main.table.latest().verify()).isEmpty();
    if (stable) {
      assertThat(scan(main.table, "_row_created_at_version").column("_row_created_at_version"))
          .map(Object::toString)
          .startsWith("1")
          .containsSubsequence("2", "3")
          .endsWith("3", "4");
    }
  }

  @Test
  void overlaysAndIndexesKeepTheirOrderUnderMainsVersionNumbers() {
    TableFixture main = table("t.lance", true);
    LanceTable audit = main.table.createBranch("audit", 1);
    audit.indexes().create("label", "btree");
    overlay(audit, 10, 100);
    overlay(audit, 10, 101);
    main.table.fastForward("audit");
    overlay(audit, 11, 102);
    main.table.fastForward("audit");
    assertThat(idsWithLabel(main.table, 101)).containsExactly(10L);

    overlay(main.table, 11, 103);

    assertThat(idsWithLabel(main.table, 100)).isEmpty();
    assertThat(idsWithLabel(main.table, 102)).isEmpty();
    assertThat(idsWithLabel(main.table, 103)).containsExactly(11L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theFeedHasUpdatesOfColumnsThatTheBranchWidenedOrAdded(boolean stable) {
    TableFixture main = new TableFixture(folder);
    main.append(rows(0, 3), "enable_stable_row_ids", "" + stable);
    LanceTable audit = main.table.createBranch("audit", 1);
    audit.alter().widenColumn("id", Field.nullable("id", INT64)).commit();
    main.table.fastForward("audit");
    assertThat(postImages(main.table, 1, "id")).isEmpty();

    audit.alter().widenColumn("label", Field.nullable("label", INT64)).commit();
    Rows.of("_rowaddr uint64, label int64", row(1L, 8L))
        .withArrow(audit.latest().update().option("javelin.update_mode", "columns")::from);
    main.table.fastForward("audit");
    assertThat(postImages(main.table, 2, "label")).containsExactly(8L);

    audit.alter().addColumn(Field.nullable("note", ArrowType.Utf8.INSTANCE)).commit();
    Rows.of("_rowaddr uint64, note string", row(2L, "checked"))
        .withArrow(audit.latest().update().option("javelin.update_mode", "columns")::from);
    main.table.fastForward("audit");
    assertThat(postImages(main.table, 3, "note")).containsExactly("checked");

    main.table.restore(2);
    assertThat(postImages(main.table, 4, "id")).contains(1L);
  }

  private static List<Object> postImages(LanceTable table, long since, String column) {
    return Rows.read(table.latest().changesSince(since).columns(column)::toArrow).values().stream()
        .filter(row -> List.of("insert", "update_postimage").contains(row.get(1)))
        .map(row -> row.get(0))
        .toList();
  }

  @Test
  void onlyAnAncestorMoves() {
    TableFixture main = table("t.lance", false);
    LanceTable idle = main.table.createBranch("idle", 1);
    LanceTable busy = main.table.createBranch("busy", 1);
    append(busy, 3000, 1);
    append(main.table, 4000, 1);
    List<String> before = main.paths();

    for (Runnable diverged :
        List.<Runnable>of(
            () -> main.table.fastForward("busy"),
            () -> main.table.fastForward("idle"),
            () -> busy.fastForward("main"))) {
      assertThatThrownBy(diverged::run)
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("Cannot fast-forward");
    }
    assertThat(main.paths()).isEqualTo(before);

    idle.fastForward("busy");
    main.table.dropBranch("busy");
    assertSameRows(scan(idle, "id", "label"), rows(0, 3001));
  }

  @Test
  void aShallowCloneOutlivesCleanupAndADeepOneItsSource() throws IOException {
    TableFixture source = table("source.lance", false);
    source.table.latest().delete(Filter.lessThan("id", 5));
    source.table.indexes().create("id", "btree");
    TableFixture shallow = new TableFixture(folder.resolve("shallow.lance"));
    TableFixture deep = new TableFixture(folder.resolve("deep.lance"));

    source.table.shallowClone(3, shallow.table);
    append(shallow.table, 3000, 1);
    shallow.table.deepClone(4, deep.table);
    rows(0, 1).withArrow(source.table.overwrite()::from);
    source.table.cleanup().keepVersions(1).run();

    assertSameRows(shallow.reference.scan(), rows(5, 2996));
    assertThatThrownBy(() -> source.table.deepClone(3, deep.table))
        .isInstanceOf(TableExistsException.class);
    remove(source.folder);
    remove(shallow.folder);
    assertSameRows(deep.reference.append(rows(3001, 1)).scan(), rows(5, 2997));
    assertThat(deep.reference.usesIndex("id = 9")).isTrue();
    assertThat(deep.table.latest().verify()).isEmpty();
  }

  @Test
  void blobsAreCopiedWithTheirFile() throws IOException {
    TableFixture source = new TableFixture(folder.resolve("source.lance"));
    byte[] large = new byte[5 << 20];
    large[77] = 1;
    Rows blobs = Rows.of("data large_binary {blob=true}", row((Object) large));
    source.append(blobs);
    TableFixture deep = new TableFixture(folder.resolve("deep.lance"));

    source.table.deepClone(1, deep.table);
    remove(source.folder);

    assertThat(deep.paths()).anyMatch(path -> path.endsWith(".blob"));
    assertThat(deep.reference.blobs("data", 0)).isEqualTo(blobs.column("data"));
    assertThat(deep.table.latest().verify()).isEmpty();
  }
}
