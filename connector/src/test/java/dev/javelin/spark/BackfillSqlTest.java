package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.table.Filter;
import dev.javelin.format.table.LanceTable;
import dev.javelin.spark.testing.SqlTest;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.storage.StorageLevel;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BackfillSqlTest extends SqlTest {
  private static final AtomicInteger CALLS = new AtomicInteger();
  private static volatile LongConsumer meanwhile;

  @BeforeEach
  void create() {
    CALLS.set(0);
    meanwhile = id -> {};
    UDF1<Long, Long> twice =
        id -> {
          meanwhile.accept(id);
          CALLS.incrementAndGet();
          return 2 * id;
        };
    spark.udf().register("twice", twice, DataTypes.LongType);
    sql("CREATE TABLE t USING lance AS SELECT id FROM range(0, 40, 1, 4)");
  }

  private LanceTable table() {
    return LanceTable.open(root.resolve("t.lance").toString());
  }

  @Test
  void itResumesAndFollowsACompactionWithoutComputingARowAgain() {
    sql("ALTER TABLE t ADD COLUMN n INT");
    String call = "CALL backfill('t', 'N', 'twice(id)', commit_every => 1)";
    meanwhile = id -> assertThat(id).as("killed").isNotEqualTo(20);
    assertThatThrownBy(() -> sql(call)).hasStackTraceContaining("killed");
    assertThat(sql("SELECT count(n) FROM t")).containsExactly("[20]");
    assertThat(sql("SHOW TBLPROPERTIES t").toString()).doesNotContain("backfill");

    meanwhile =
        id -> {
          if (id == 25) {
            table().latest().delete(Filter.equal("id", 21));
            table().optimize().run();
          }
        };
    assertThat(query(call).first().toString()).endsWith(",19,0]");

    assertThat(CALLS).hasValue(40);
    assertThat(reference("t").scan("n = 2 * id").size()).isEqualTo(39);
  }

  @Test
  void aVectorAndABlobAreAddedAndFilled() {
    sql("CALL add_column('t', 'emb', 'ARRAY<FLOAT>', map('arrow.fixed-size-list.size', 2))");
    sql("CALL add_column('t', 'photo', 'BINARY', map('lance.encoding', 'blob'))");
    assertThat(table().versions()).hasSize(3);
    meanwhile =
        id -> {
          if (id == 3 && table().latest().fragmentCount() > 1) {
            table().optimize().run();
          }
        };

    sql("CALL backfill('t', 'photo', 'binary(string(twice(id)))', commit_every => 1)");
    sql(
        "CALL backfill('t', 'emb', 'array(id, (SELECT max(u.id) FROM t u WHERE u.id = t.id))', 'id < 30')");

    assertThat(CALLS).hasValue(40);
    assertThat(log("t").latest().schema().resolve("photo").isBlob()).isTrue();
    assertThat(sql("SELECT id, string(photo) FROM vector_search('t', array(4, 4), k => 1)"))
        .containsExactly("[4,8]");
    assertThat(sql("SELECT count(emb) FROM t")).containsExactly("[30]");
  }

  @Test
  void aBranchTakesRandomValues() {
    sql("ALTER TABLE t ADD COLUMN key STRING");
    sql("CALL create_branch('t', 'dev')");

    sql("CALL backfill('t', 'key', 'uuid()', branch => 'dev')");

    assertThat(sql("SELECT count(DISTINCT key) FROM t.branch_dev")).containsExactly("[40]");
    assertThat(sql("SELECT count(key) FROM t")).containsExactly("[0]");
  }

  @Test
  void badInputChangesNothing() {
    sql("ALTER TABLE t ADD COLUMN n INT");
    assertRefused("CALL backfill('t', 'm', '1')", "'m'");
    assertRefused("CALL backfill('t', 'n', '1', commit_every => 0)", "commit_every");
    assertRefused(Exception.class, "CALL backfill('t', 'n', 'idd')", "idd");
    assertRefused(Exception.class, "CALL backfill('t', 'n', 'array(1)')", "ARRAY");
    assertRefused("CALL add_column('t', 'v', 'INT', map('size', 2))", "Unknown column property");
    assertRefused("CALL add_column('t', 'n', 'INT')", "'n'");
    assertRefused("CALL erase('t', ' ')", "needs a filter");
    assertRefused("CALL erase('t', 'idd = 1')", "idd");
    assertRefused("CALL erase('t', 'rand() < 0.5')", "cannot be random");
    assertThat(table().versions()).hasSize(2);
  }

  @Test
  void eraseShowsTheVersionsThatItEnds() {
    sql("INSERT INTO t VALUES (107), (108)");
    sql("CALL create_tag('t', 'audit')");
    sql("INSERT INTO t VALUES (200)");
    String call = "CALL erase('t', 'id > 100 AND id %% 100 = 7', %s)";

    Row plan = query(call.formatted(true)).first();
    Row result = query(call.formatted(false)).first();

    assertThat(List.of(plan.getLong(0), result.getLong(0))).containsOnly(1L);
    assertThat(List.of(plan.getList(2), result.getList(2))).containsOnly(List.of("audit"));
    assertThat(plan.getList(3)).containsExactly(3L);
    assertThat(table().versions()).contains(1L, 2L).doesNotContain(3L);
    assertThat(sql("SELECT id FROM t WHERE id > 100")).containsExactly("[108]", "[200]");
  }

  @Test
  void aNewColumnKeepsCachedDataFrames() {
    sql("CREATE TABLE other USING lance AS SELECT id FROM range(5)");
    Dataset<Row> alone = query("SELECT twice(id) FROM other").cache();
    Dataset<Row> joined = query("SELECT twice(id) FROM other JOIN t USING (id)").cache();
    try {
      assertThat(alone.count() + joined.count()).isEqualTo(10);

      sql("ALTER TABLE t ADD COLUMN n INT");

      assertThat(List.of(alone.storageLevel(), joined.storageLevel()))
          .doesNotContain(StorageLevel.NONE());
      assertThat(alone.where("true").collectAsList()).hasSize(5);
      assertThat(CALLS).hasValue(10);
      assertThat(joined.where("true").collectAsList()).hasSize(5);
      // From 4.1, Spark itself refreshes what was made from an altered table.
      assertThat(CALLS).hasValueLessThanOrEqualTo(spark.version().compareTo("4.1") < 0 ? 10 : 15);
      sql("INSERT INTO t VALUES (1, 1)");
      assertThat(joined.count()).isEqualTo(6);
    } finally {
      spark.catalog().clearCache();
    }
  }
}
