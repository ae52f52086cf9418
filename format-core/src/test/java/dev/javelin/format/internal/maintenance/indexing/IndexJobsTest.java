package dev.javelin.format.internal.maintenance.indexing;

import static dev.javelin.format.testing.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.StorageException;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.CreateIndex;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.manifest.FragmentReuse;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.table.Filter;
import dev.javelin.format.table.Indexes;
import dev.javelin.format.table.Scan;
import dev.javelin.format.testing.FaultyStore.Call;
import dev.javelin.format.testing.RepeatingRunner;
import dev.javelin.format.testing.Rows;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IndexJobsTest {
  @TempDir Path folder;
  private IndexedTable table;
  private Indexes indexes;

  @BeforeEach
  void open() {
    table = new IndexedTable(folder);
    indexes = table.table.indexes();
  }

  private void append(int from, int count) {
    table.append(Rows.generate("n int64", count, i -> row(keyOf(from + i))));
  }

  /** Distinct, in no order, and with nothing to compress. */
  private static long keyOf(int row) {
    return new SplittableRandom(row).nextLong();
  }

  private Predicate rowNumber(int number) {
    return Predicates.equal(table.field("n"), keyOf(number));
  }

  @Test
  void anIndexIsCreatedRefreshedAndDropped() {
    append(0, 0);
    assertThat(indexes.create("N").toString())
        .isEqualTo("n_idx: btree on [n], 0 fragments indexed and 0 not");
    append(0, 100);
    assertThat(table.reference.scan("n = " + keyOf(0)).size()).isOne();
    indexes.optimize();
    append(100, 50);
    assertThat(indexes.list().get(0).unindexedFragments()).isOne();
    assertThat(table.candidates(rowNumber(7))).isEqualTo(1 + 50);

    table.store.resetCounts();
    assertThat(indexes.optimize("N_IDX").indexedFragments()).isEqualTo(2);
    String oldFile = table.log.latest().fragments().get(0).files().get(0).path();
    assertThat(table.store.count(Call.READ, oldFile)).isZero();
    table.assertExact(rowNumber(120));
    long version = table.table.latest().version();
    indexes.optimize();
    assertThat(table.table.latest().version()).isEqualTo(version);

    indexes.drop("n_idx");
    assertThat(indexes.list()).isEmpty();
    assertThat(table.candidates(rowNumber(7))).isEqualTo(150);
  }

  @Test
  void badRequestsAreRefusedByName() {
    table.append(Rows.of("n int64, l list<int32>", row(1, row(1))));
    indexes.create("n");

    assertThatThrownBy(() -> indexes.create("m")).hasMessageContaining("no column 'm'");
    assertThatThrownBy(() -> indexes.create("l")).hasMessageContaining("has no order");
    assertThatThrownBy(() -> indexes.create("l.item")).hasMessageContaining("in a list");
    assertThatThrownBy(() -> indexes.create("n", "hash")).hasMessageContaining("btree or bitmap");
    assertThatThrownBy(() -> indexes.create("n", "BITMAP")).hasMessageContaining("already a btree");
    assertThatThrownBy(() -> indexes.create("n", "btree", FragmentReuse.INDEX_NAME))
        .hasMessageContaining("cannot be named");
    assertThatThrownBy(() -> indexes.drop("m_idx")).hasMessageContaining("has [n_idx]");
    IndexMetadata tree = table.manifest().indexes().get(0);
    IndexMetadata fm = tree.withDetails("/lance.index.pb.FMIndexDetails", new byte[0], 10);
    new Committer(table.log, table.manifest()).commit(new CreateIndex(List.of(fm), List.of(tree)));
    assertThatThrownBy(() -> indexes.optimize("n_idx")).hasMessageContaining("the fm index");
    assertThat(indexes.optimize()).isEmpty();
  }

  @Test
  void aPointLookupReadsUnderAHundredthOfTheColumn() {
    for (int i = 0; i < 4; i++) {
      append(i * 400_000, 400_000);
    }
    indexes.create("n");
    long columnBytes = table.store.list("data").stream().mapToLong(FileStatus::size).sum();
    Scan scan = table.table.latest().scan().filter(Filter.equal("n", keyOf(654_321)));

    table.store.resetCounts();
    assertThat(Rows.read(scan::toArrow).size()).isOne();
    assertThat(table.store.bytes(Call.READ, "")).isLessThan(columnBytes / 100);

    table.store.resetCounts();
    assertThat(scan.useIndexes(false).count()).isOne();
    assertThat(table.store.count(Call.READ, "_indices")).isZero();

    table.store.resetCounts();
    assertThat(table.candidates(Predicates.atLeast(table.field("n"), 0))).isEqualTo(1_600_000);
    assertThat(table.store.count(Call.READ, "page_data")).as("reads for half the rows").isZero();
    assertThat(table.store.openFiles()).isZero();
  }

  @Test
  void tasksThatRunTwiceGiveOneWholeIndex(@TempDir Path spills) {
    for (int i = 0; i < 8; i++) {
      append(i * 1000, 1000);
    }
    RepeatingRunner retrying = new RepeatingRunner(spills);

    new IndexJobs(table.log, retrying, IndexedTable.TINY).create("n", "btree", null, Map.of());

    assertThat(retrying.rounds()).containsExactly("Sort index n_idx");
    assertThat(retrying.largestResult()).isLessThan(2000);
    assertThat(table.store.list("_indices")).allMatch(file -> file.path().contains("/page_"));
    table.assertExact(Predicates.atLeast(table.field("n"), 0));
  }

  @ParameterizedTest
  @CsvSource({"FINISH,_indices", "CREATE,page_lookup", "FINISH,page_lookup", "READ,data/"})
  void aFailedBuildLeavesNothing(Call call, String path) {
    append(0, 100);
    table.store.failBeforeNext(call, path);

    assertThatThrownBy(() -> indexes.create("n")).isInstanceOf(StorageException.class);

    assertThat(indexes.list()).isEmpty();
    assertThat(table.store.list("_indices")).isEmpty();
    assertThat(table.store.openFiles()).isZero();
  }

  @Test
  void aBuildThatACompactionOvertakesConflictsAndLeavesNothing() {
    append(0, 100);
    table.store.beforeNext(Call.CREATE, "page_data", () -> table.compact(List.of(0), 60));

    assertThatThrownBy(() -> indexes.create("n")).isInstanceOf(CommitConflictException.class);
    assertThat(table.store.list("_indices")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"version", "type", "coverage"})
  void anIndexWithSomethingUnknownIsNotRead(String unknown) {
    append(0, 100);
    indexes.create("n");
    Manifest read = table.log.latest();
    IndexMetadata index = read.indexes().get(0);
    IndexMetadata changed =
        switch (unknown) {
          case "version" -> index.withDetails(index.detailsTypeUrl(), new byte[0], 9);
          case "type" -> index.withDetails("/lance.table.TrieIndexDetails", new byte[0], 0);
          default -> IndexMetadata.checked(index.proto().toBuilder().clearCoverage().build());
        };
    new Committer(table.log, read).commit(new CreateIndex(List.of(changed), List.of(index)));

    table.store.resetCounts();
    assertThat(table.candidates(rowNumber(7))).isEqualTo(100);
    assertThat(table.store.count(Call.READ, "_indices")).isZero();
  }
}
