package dev.javelin.it;

import static dev.javelin.format.testing.Rows.assertSameRows;
import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.StagedWrite;
import dev.javelin.format.testing.Bytes;
import dev.javelin.format.testing.RandomRows;
import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Schemas;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;
import org.lance.Ref;
import org.lance.compaction.CompactionMode;
import org.lance.index.OptimizeOptions;
import org.lance.schema.ColumnAlteration;
import org.lance.schema.SqlExpressions;

/** Tables with a history in reference Lance open whole, take appends, and still work there. */
class TableLayerIT {
  @TempDir Path folder;
  private ReferenceTable reference;
  private JavelinTable javelin;

  @BeforeEach
  void open() {
    reference = ReferenceTable.at(folder);
    javelin = JavelinTable.at(folder);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void deletedRowsStayDeleted(String version) throws IOException {
    Rows rows = people(0, 30_000);
    reference.write(rows, p -> p.withDataStorageVersion(version).withMaxRowsPerFile(10_000));
    reference.delete("id IN (3, 9999) OR (id >= 10000 AND id < 20000 AND id % 10 > 0)");
    reference.delete("id >= 20000");
    Rows live =
        rows.filter(
            r -> id(r) < 10_000 ? id(r) != 3 && id(r) != 9999 : id(r) < 20_000 && id(r) % 10 == 0);
    assertThat(names("_deletions"))
        .anyMatch(name -> name.endsWith(".arrow"))
        .anyMatch(name -> name.endsWith(".bin"));

    javelin.append(people(30_000, 5));

    Rows expected = live.concat(people(30_000, 5));
    assertBothRead(expected);
    assertSameRows(javelin.take(3, 9998, 11_000, 2), expected.take(3, 9998, 11_000, 2));
    assertSameRows(JavelinTable.scan(javelin.table().version(1)), rows);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1", "2.2"})
  void evolvedColumnsResolveByFieldId(String version) {
    reference.create(version, people(0, 2));
    reference.change(
        d -> {
          var twice = new SqlExpressions.Builder().withExpression("twice", "id * 2").build();
          d.addColumns(twice, Optional.empty());
          d.dropColumns(List.of("name"));
          d.addColumns(Schemas.parse("name list<int32>"));
          d.alterColumns(List.of(new ColumnAlteration.Builder("score").rename("rank").build()));
        });
    String evolved = "id int64 not null, rank int32, twice int64, name list<int32>";

    javelin.append(Rows.of(evolved, row(7, 8, 9, row(1, 2))));

    assertBothRead(
        Rows.of(evolved, row(0, 0, 0, null), row(1, 1, 2, null), row(7, 8, 9, row(1, 2))));
    assertSameRows(JavelinTable.scan(javelin.table().version(1)), people(0, 2));
  }

  @Test
  void stableRowIdsContinueAcrossWriters() {
    reference.write(people(0, 100), p -> p.withEnableStableRowIds(true).withMaxRowsPerFile(30));
    reference.delete("id % 3 = 0").compact();

    javelin.append(people(100, 10));
    reference.append(people(110, 10)).compact();

    Rows withIds = reference.scan(options -> options.withRowId(true));
    assertThat(withIds.column("_rowid")).hasSize(86).isEqualTo(withIds.column("id"));
    assertSameRows(javelin.takeByRowId(119, 1, 105), people(0, 120).take(119, 1, 105));
  }

  @Test
  void theReferenceFollowsRowIdsThatJavelinAssigned() {
    javelin.create(Map.of("enable_stable_row_ids", "true"), people(0, 50), 50);
    javelin.append(people(50, 50));

    reference.delete("id < 20").compact();

    assertSameRows(reference.takeByRowId(20, 99), people(0, 100).take(20, 99));
    assertSameRows(javelin.takeByRowId(20, 99), people(0, 100).take(20, 99));
  }

  @Test
  void rowVersionsNameTheAppendThatMadeThem() {
    reference.write(people(0, 2), p -> p.withEnableStableRowIds(true));

    javelin.append(people(2, 1));

    List<String> columns = List.of("_row_created_at_version", "_row_last_updated_at_version");
    assertThat(reference.scan(options -> options.columns(columns)).values())
        .containsExactly(row(1L, 1L), row(1L, 1L), row(2L, 2L));
  }

  @Test
  void tagsAndConfigSurviveAnAppend() {
    reference.create("2.1", people(0, 3)).append(people(3, 3));
    reference.change(d -> d.tags().create("first", 1));
    reference.change(d -> d.updateConfig(Map.of("owner", "maps team")));

    javelin.append(people(6, 3));

    assertSameRows(JavelinTable.scan(javelin.table().tag("first")), people(0, 3));
    assertThat(javelin.table().latest().properties()).containsEntry("owner", "maps team");
    assertThat(reference.query(Dataset::getConfig)).containsEntry("owner", "maps team");
    assertBothRead(people(0, 9));
  }

  @Test
  void aBranchTakesAppendsOfItsOwn() {
    reference.create("2.1", people(0, 3)).append(people(3, 3));
    reference.change(d -> d.createBranch("dev", Ref.ofMain(1)).close());

    JavelinTable branch = new JavelinTable(javelin.table().branch("dev")).append(people(50, 2));

    Rows expected = people(0, 3).concat(people(50, 2));
    assertSameRows(branch.scan(), expected);
    assertSameRows(reference.scanAt(Ref.ofBranch("dev")), expected);
    assertBothRead(people(0, 6));
  }

  @Test
  void aShallowCloneReadsItsSourcesFiles(@TempDir Path clone) {
    reference.create("2.1", people(0, 6)).delete("id = 5");
    reference.change(d -> d.shallowClone(clone.toString(), Ref.ofMain(2)).close());

    JavelinTable.at(clone).append(people(5, 3));

    assertSameRows(JavelinTable.at(clone).scan(), people(0, 8));
    assertSameRows(ReferenceTable.at(clone).scan(), people(0, 8));
    assertBothRead(people(0, 5));
  }

  @ParameterizedTest
  @ValueSource(strings = {"btree", "bitmap"})
  void indexesAreKeptAndStillUsed(String type) {
    reference.create("2.1", people(0, 500)).createIndex("score", type);

    javelin.append(people(500, 100));

    Rows sevens = people(0, 600).filter(r -> id(r) % 50 == 7);
    assertThat(reference.usesIndex("score = 7")).isTrue();
    assertSameRows(reference.scan("score = 7"), sevens);
    reference.change(d -> d.optimizeIndices(OptimizeOptions.builder().build())).compact();
    assertThat(reference.usesIndex("score = 7")).isTrue();
    assertThat(reference.scan("score = 7").values())
        .containsExactlyInAnyOrderElementsOf(sevens.values());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void manifestsKeepTheirNaming(boolean v2) throws IOException {
    reference.write(people(0, 2), p -> p.withEnableV2ManifestPaths(v2));

    javelin.append(people(2, 2));
    reference.append(people(4, 2));

    assertThat(names("_versions")).contains(v2 ? "18446744073709551613.manifest" : "2.manifest");
    assertBothRead(people(0, 6));
  }

  @Test
  void aStaleVersionHintIsNotTrusted() throws IOException {
    reference.create("2.1", people(0, 2));
    Path hint = folder.resolve("_versions/latest_version_hint.json");
    byte[] stale = Files.readAllBytes(hint);
    reference.append(people(2, 2));
    Files.write(hint, stale);

    javelin.append(people(4, 2));

    assertBothRead(people(0, 6));
  }

  @Test
  void anOverwriteKeepsOlderVersionsForBoth() {
    Rows other = Rows.of("word string", row("new"));
    reference.create("2.1", people(0, 2));

    other.withArrow(javelin.table().overwrite()::from);

    assertBothRead(other);
    assertSameRows(reference.scanVersion(1), people(0, 2));
  }

  @Test
  void aStagedWriteRebasesOverTheReferencesCommits() {
    LanceTable table = javelin.create("2.1", people(0, 4)).table();
    StagedWrite staged = people(5, 2).withArrow(table.append()::stage);
    reference.append(people(4, 1)).delete("id = 0").compact();

    table.commit(List.of(StagedWrite.fromBytes(staged.toBytes())));

    assertBothRead(people(1, 6));
  }

  @Test
  void theReferenceRebasesOverJavelinsAppend() {
    javelin.create("2.1", people(0, 4));

    reference.change(
        stale -> {
          javelin.append(people(4, 2));
          stale.delete("id = 0");
        });

    assertBothRead(people(1, 5));
  }

  @Test
  void racingAppendsFromBothAllLand() {
    javelin.create("2.1", people(0, 1));

    var theirs =
        CompletableFuture.runAsync(
            () -> IntStream.range(1, 9).forEach(i -> reference.append(people(i, 1))));
    IntStream.range(9, 17).forEach(i -> javelin.append(people(i, 1)));
    theirs.join();

    assertThat(javelin.scan().values()).containsExactlyInAnyOrderElementsOf(people(0, 17).values());
    assertSameRows(reference.scan(), javelin.scan());
  }

  @ParameterizedTest
  @EnumSource(names = {"REENCODE", "TRY_BINARY_COPY"})
  void theReferenceCompactsJavelinsFiles(CompactionMode mode) {
    javelin.create("2.1", people(0, 3000)).append(people(3000, 10)).append(people(3010, 2000));

    reference.compact(mode);

    assertThat(javelin.table().latest().fragmentCount()).isEqualTo(1);
    assertBothRead(people(0, 5010));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.0", "2.1"})
  void blobsCrossInBothDirections(String version) {
    byte[] large = new byte[300_000];
    RandomRows.scrambled(1).nextBytes(large);
    Rows rows =
        Rows.of(
            "id int32, b large_binary {blob=true}",
            row(1, large),
            row(2, null),
            row(3, Bytes.utf8("small")));
    reference.create(version, rows);

    javelin.append(rows);

    assertSameRows(javelin.scan(), rows.concat(rows));
    assertThat(reference.blobs("b", 3, 5)).containsExactly(new Bytes(large), Bytes.utf8("small"));
  }

  private void assertBothRead(Rows expected) {
    assertSameRows(javelin.scan(), expected);
    assertSameRows(reference.scan(), expected);
    assertThat(javelin.table().latest().version()).isEqualTo(reference.version());
    assertThat(javelin.table().latest().rowCount()).isEqualTo(expected.size());
  }

  private List<String> names(String child) throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve(child))) {
      return files.map(file -> file.getFileName().toString()).toList();
    }
  }

  private static long id(List<Object> row) {
    return (Long) row.get(0);
  }

  private static Rows people(int firstId, int count) {
    return Rows.generate(
        "id int64 not null, name string, score int32",
        count,
        i -> row(firstId + i, "person " + (firstId + i), (firstId + i) % 50));
  }
}
