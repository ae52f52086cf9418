package dev.javelin.format.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.scan.BoundsPruner;
import dev.javelin.format.internal.schema.SchemaCodec;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.TableFixture;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.schema.ColumnAlteration;

/** Clustered tables through the Java API, beside reference Lance. */
class ClusteringTest {
  private static final String COLUMNS = "id int64, x double, y string";

  private final Random random = new Random(1);
  private TableFixture t;
  private long nextId;

  @BeforeEach
  void folder(@TempDir Path folder) {
    t = new TableFixture(folder);
  }

  @Test
  void skewedColumnsEachSkipMostFragmentsAndOneNewRowMovesFew() {
    Rows rows = scattered(3200);
    rows.withArrow(create(50).clusterBy("X", "y")::from);
    assertThat(opened(Filter.equal("y", "k\0" + 500))).isEqualTo(64);

    assertThat(t.table.optimize().run().fragmentsLeft()).isZero();

    assertThat(t.manifest().fragments()).hasSize(64).allMatch(each -> each.liveRows() == 50);
    assertThat(opened(Filter.equal("x", 2.0))).isBetween(1L, 8L);
    assertThat(opened(Filter.equal("y", "k\0" + 500))).isBetween(1L, 12L);
    assertThat(t.reference.scan().values()).hasSameSizeAs(rows.values());
    assertSettled();

    t.append(scattered(1));
    assertThat(t.table.optimize().run().fragmentsRemoved()).isBetween(1L, 2L);
    assertSettled();
    assertAllRows();
  }

  @Test
  void sampledCutsLeaveNoTinyFragment() {
    scattered(12_000).withArrow(create(2500)::from);

    t.table.optimize().zorderBy("x", "y").run();

    assertThat(t.manifest().fragments()).allMatch(each -> each.liveRows() > 1800);
    assertThat(t.table.optimize().zorderBy("x", "y").run().fragmentsRemoved()).isZero();
    assertThat(t.table.latest().clustering()).isEmpty();
  }

  @Test
  void appendsAllOverTheKeysAreNotEachSortedWithTheWholeTable() {
    scattered(2000).withArrow(create(100).clusterBy("x")::from);
    t.table.optimize().run();
    long rewritten = 0;

    for (int i = 0; i < 12; i++) {
      t.append(scattered(100));
      rewritten += t.table.optimize().run().fragmentsRemoved();
      assertThat(opened(Filter.equal("x", 2.0))).isLessThanOrEqualTo(4);
    }

    assertThat(rewritten).isLessThan(12 * 20 / 2);
    t.table.optimize().force(true).run();
    assertThat(opened(Filter.equal("x", 2.0))).isLessThanOrEqualTo(1);
    assertAllRows();
  }

  @Test
  void rowsThatArriveInOrderStayAndThoseOfLanceAreSortedIn() {
    scattered(400).withArrow(create(100).clusterBy("id")::from);
    assertSettled();

    t.reference.append(Rows.of(COLUMNS, Rows.row(150L, 1.0, "late")));
    t.table.optimize().run();

    assertThat(t.table.latest().clustering()).containsExactly("id");
    assertThat(opened(Filter.equal("id", 150))).isOne();
    assertSettled();
  }

  @Test
  void textWhoseBoundsAreCutSettles() {
    Rows.generate(
            "y string",
            200,
            i -> Rows.row((char) ('a' + i % 3) + "/a long common part/" + random.nextInt()))
        .withArrow(create(20).clusterBy("y")::from);

    assertThat(t.table.optimize().run().fragmentsLeft()).isZero();
    assertSettled();
  }

  @Test
  void eachPartitionIsClusteredAlsoWithRowsThatLanceAdded() {
    scattered(400).withArrow(create(50).partitionBy("bucket(2, id)").clusterBy("x")::from);
    t.reference.append(scattered(400));

    assertThat(t.table.optimize().run().fragmentsLeft()).isZero();

    assertThat(t.table.latest().partitions()).allMatch(each -> each.unplacedRows() == 0);
    assertThat(opened(Filter.equal("x", 2.0))).isBetween(1L, 2L);
    assertSettled();
    assertAllRows();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRewriteForDeletionsKeepsItsIndexBesideASort(boolean stable) {
    Write create = create(100).option("enable_stable_row_ids", "" + stable).clusterBy("id");
    scattered(400).withArrow(create::from);
    t.reference.createIndex("y", "btree");
    t.table.latest().delete(Filter.lessThan("id", 30));
    t.append(scattered(10));

    Optimize.Result result = t.table.optimize().run();

    assertThat(result.fragmentsRemoved()).isEqualTo(2);
    assertThat(result.fragmentsUnindexed()).isZero();
    assertThat(t.reference.scan("y >= 'k'").size())
        .isEqualTo(t.rows().filter(row -> row.get(2) != null).size());
    assertSettled();
  }

  @Test
  void aBudgetIsSpentRunByRunButCannotCutAForcedRun() {
    scattered(600).withArrow(create(100).clusterBy("x", "y")::from);
    Optimize limited = t.table.optimize().option("max_source_fragments", "2");

    assertThat(List.of(limited.run(), limited.run(), limited.run()))
        .map(Optimize.Result::fragmentsLeft)
        .containsExactly(4L, 2L, 0L);
    assertThatThrownBy(limited.force(true)::run).hasMessageContaining("force takes 6 fragments");
    assertAllRows();
  }

  @Test
  void theColumnsFollowRenamesAndOverwritesAndCannotBeDropped() {
    scattered(2).withArrow(create(100).clusterBy("x", "y")::from);
    assertThatThrownBy(() -> scattered(1).withArrow(t.table.append().clusterBy("y")::from))
        .hasMessageContaining("clustered by (x, y)");
    assertThatThrownBy(() -> t.table.alter().dropColumn("y").commit())
        .hasMessageContaining("clustered by it");

    assertThat(t.table.alter().renameColumn("x", "a b").commit().clustering())
        .containsExactly("`a b`", "y");
    assertThat(Rows.of("y int32").withArrow(t.table.overwrite()::from).clustering())
        .containsExactly("y");
    assertThat(t.table.clusterBy().clustering()).isEmpty();
  }

  @Test
  void aColumnFollowsLancesRenameButNoOtherColumnThatGetsItsId() {
    scattered(4).withArrow(create(100).clusterBy("id", "y")::from);
    t.table.optimize().run();
    t.reference.change(
        dataset ->
            dataset.alterColumns(
                List.of(new ColumnAlteration.Builder("id").rename("key").build())));
    assertThat(t.table.latest().clustering()).containsExactly("key", "y");

    Rows other = Rows.of("body string, y string", Rows.row("b", "1"), Rows.row("a", "2"));
    t.reference.overwrite(other);
    t.append(other);
    t.table.optimize().run();

    assertThat(t.table.latest().clustering()).containsExactly("y");
    assertThat(t.table.alter().dropColumn("body").commit().clustering()).containsExactly("y");
  }

  @Test
  void lancesOwnMarkerStays() {
    String marker = "lance-schema:unenforced-clustering-key:position";
    FieldType number = FieldType.nullable(new ArrowType.Int(64, true));
    FieldType marked = new FieldType(true, number.getType(), null, Map.of(marker, "1"));
    t.table
        .create()
        .empty(new Schema(List.of(new Field("a", marked, null), new Field("b", number, null))));
    Rows rows = Rows.of("a int64, b int64", Rows.row(1L, 2L));
    t.reference.append(rows);

    t.table.clusterBy("b");
    rows.withArrow(t.table.overwrite()::from);
    t.table.alter().renameColumn("a", "c").commit();
    t.table.optimize().run();

    assertThat(SchemaCodec.fieldsToProto(t.manifest().schema()))
        .map(field -> field.getClusteringKeyPosition())
        .containsExactly(1, 0);
    assertThat(t.reference.query(data -> data.getSchema()).findField("c").getMetadata())
        .containsEntry(marker, "1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"nope | nope", "id, ID | each once", "tags | Cannot cluster by 'tags'"})
  void unfitColumnsAreRefused(String columns, String message) {
    Rows rows = Rows.of("id int64, tags list<string>");

    assertThatThrownBy(() -> rows.withArrow(t.table.create().clusterBy(columns)::from))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
    assertThat(t.table.exists()).isFalse();
  }

  private Write create(int rowsAFragment) {
    return t.table.create().property("max_rows_per_file", "" + rowsAFragment);
  }

  private Rows scattered(int count) {
    return Rows.generate(
        COLUMNS,
        count,
        i ->
            Rows.row(
                nextId++,
                Math.exp(4 * random.nextGaussian()),
                i % 50 == 49 ? null : "k\0" + random.nextInt(1000)));
  }

  private long opened(Filter filter) {
    var version = t.manifest();
    BoundsPruner pruner = new BoundsPruner(version, filter.bind(t.log, version));
    List<Fragment> fragments = version.fragments();
    return fragments.stream().filter(pruner::mayMatch).count();
  }

  private void assertSettled() {
    long version = t.manifest().version();
    assertThat(t.table.optimize().run().version()).isEqualTo(version);
  }

  private void assertAllRows() {
    assertThat(t.rows().column("id").stream().sorted().toList())
        .isEqualTo(LongStream.range(0, nextId).boxed().toList());
    t.assertLanceAgrees();
  }
}
