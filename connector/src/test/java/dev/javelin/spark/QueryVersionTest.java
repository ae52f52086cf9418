package dev.javelin.spark;

import static dev.javelin.spark.testing.TestSpark.sortedRows;
import static org.apache.spark.sql.functions.monotonically_increasing_id;
import static org.apache.spark.sql.functions.rand;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.table.Filter;
import dev.javelin.format.table.LanceTable;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.testing.SqlTest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which version a query reads, beside commits and Spark's cache. */
class QueryVersionTest extends SqlTest {
  /** Static, since Spark serializes the function that runs it. */
  private static Runnable duringAnalysis = () -> {};

  private boolean committing;

  @BeforeEach
  void createTable() {
    append(0, 40);
  }

  @AfterEach
  void clearCache() {
    spark.catalog().clearCache();
  }

  @Test
  void subqueriesViewsAndMetadataTablesShareAVersion() {
    load().createOrReplaceTempView("loaded");
    sql("CREATE TEMPORARY VIEW counted AS SELECT count(*) n FROM t");
    commitAfterEachOptimization();

    assertThat(
            sql(
                """
                SELECT count(*) - (SELECT count(*) FROM t), count(*) - (SELECT n FROM counted),
                  count(*) - (SELECT count(id) FROM loaded), count(*) - 39 - (SELECT count(*) FROM t.versions)
                FROM lance.`/data/shop/t.lance`"""))
        .containsExactly("[0,0,0,0]");
    assertThat(log("t").latest().version()).isGreaterThan(3);
  }

  @Test
  void aStatementsSubqueriesReadTheVersionThatItChanges() {
    commitAfterEachOptimization();

    sql(
        "UPDATE t SET id = 1000 + (SELECT count(*) FROM t) * 10 + (SELECT max(id) FROM t) WHERE id = 0");

    assertThat(sql("SELECT id FROM t WHERE id > 1000")).containsExactly("[1439]");
  }

  @Test
  void functionsShareTheirStatementsVersion() {
    LanceTable table = LanceTable.open(root.resolve("t.lance").toString());
    duringAnalysis = () -> table.latest().delete(Filter.atLeast("id", 30));
    UDF0<Integer> commit =
        () -> {
          duringAnalysis.run();
          return 0;
        };
    spark.udf().register("commit", commit, DataTypes.IntegerType);

    Dataset<Row> counts =
        query(
            """
            SELECT (SELECT count(*) FROM lance_changes('t', 0)),
              (SELECT count(*) FROM vector_search('t', array(1.0), 'v', 1000 + commit())),
              (SELECT count(*) FROM lance.`/data/shop/t.lance`)""");
    append(200, 201);

    assertThat(sortedRows(counts)).containsExactly("[40,40,40]");
    assertThat(sql("SELECT count(*) FROM t")).containsExactly("[31]");
  }

  @Test
  void aDataFrameThatDrawsKeepsItsVersion() {
    Dataset<Row> rows = load();
    append(40, 50);
    Dataset<Row>[] parts = rows.randomSplit(new double[] {0.5, 0.5}, 7);
    Dataset<Row> numbered = rows.withColumn("n", monotonically_increasing_id());
    Dataset<Row> common = query("WITH c AS (SELECT id FROM t) SELECT * FROM c WHERE rand(1) < 2");
    Dataset<Row> low = rows.where(rand(3).lt(0.5));
    sql("DELETE FROM t WHERE id < 5");
    Dataset<Row> high = rows.where(rand(3).geq(0.5));

    assertThat(ids(parts[0], parts[1])).hasSize(50).doesNotHaveDuplicates();
    assertThat(ids(low, high)).hasSize(50).doesNotHaveDuplicates();
    assertThat(numbered.count()).isEqualTo(50);
    assertThat(common.count()).isEqualTo(50);
    assertThat(rows.exceptAll(low).count()).isEqualTo(high.count());
    assertThat(rows.count()).isEqualTo(45);
    assertThat(rows.sample(1.0, 8).count()).isEqualTo(45);
  }

  @Test
  void anOldSampleHidesNoCommitFromATableNamedLater() {
    load().createOrReplaceTempView("loaded");
    spark.table("loaded").sample(1.0, 7).createOrReplaceTempView("sampled");
    append(40, 41);

    for (String table : List.of("t", "loaded", "loaded TABLESAMPLE (100 PERCENT) REPEATABLE (7)")) {
      assertThat(sql("SELECT id FROM " + table + " EXCEPT SELECT id FROM sampled"))
          .as(table)
          .containsExactly("[40]");
    }
  }

  @Test
  void aSplitOfCachedRowsUsesThemUntilACommit() {
    Dataset<Row> rows = load().cache();
    Dataset<Row>[] parts = rows.randomSplit(new double[] {0.5, 0.5}, 7);
    assertThat(parts[0].queryExecution().optimizedPlan().toString()).contains("InMemoryRelation");
    List<String> first = ids(parts[0]);

    append(-9, 0);

    assertThat(ids(parts[1])).hasSize(40 - first.size()).doesNotContainAnyElementsOf(first);
    Dataset<Row> later = load().sample(1.0, 7);
    assertThat(later.queryExecution().optimizedPlan().toString()).contains("InMemoryRelation");
    assertThat(later.count()).isEqualTo(49);
  }

  @Test
  void droppingATableOrABranchDropsWhatWasCachedOfIt() {
    sql("CALL create_branch('t', 'dev')");
    sql("INSERT INTO t.branch_dev VALUES (41, null)");
    String onBranch = "SELECT max(id) FROM t.branch_dev VERSION AS OF 2";
    query(onBranch).cache().count();
    sql("CALL drop_branch('t', 'dev')");
    assertThat(spark.sharedState().cacheManager().isEmpty()).isTrue();
    sql("CALL create_branch('t', 'dev')");
    sql("INSERT INTO t.branch_dev VALUES (42, null)");
    assertThat(sql(onBranch)).containsExactly("[42]");

    query("SELECT id FROM t.branch_dev").cache().count();
    query("SELECT (SELECT max(id) FROM t VERSION AS OF 1)").cache().count();
    load().sample(0.5, 1).cache().count();
    sql("DROP TABLE t");
    assertThat(spark.sharedState().cacheManager().isEmpty()).isTrue();
  }

  @Test
  void aCachedVersionDoesNotServeATableMadeAgainByOthers() throws IOException {
    String first = "SELECT max(id) FROM t VERSION AS OF 1";
    query(first).cache().count();

    FileUtils.deleteDirectory(root.resolve("t.lance").toFile());
    append(7, 8);

    assertThat(sql(first)).containsExactly("[7]");
  }

  /** Spark optimizes each subquery, and so plans its scans, before the query around it. */
  private void commitAfterEachOptimization() {
    Rule<LogicalPlan> commit =
        new Rule<>() {
          @Override
          public String ruleName() {
            return "Commit";
          }

          @Override
          public LogicalPlan apply(LogicalPlan plan) {
            if (!committing) {
              committing = true;
              append(500, 501);
              committing = false;
            }
            return plan;
          }
        };
    spark.experimental().extraOptimizations_$eq(Scala.seq(List.of(commit)));
  }

  private Dataset<Row> load() {
    return spark.read().format("lance").load(root.resolve("t.lance").toString());
  }

  private void append(long from, long to) {
    spark
        .range(from, to, 1, 1)
        .selectExpr("id", "array(float(id)) v")
        .write()
        .format("lance")
        .option("v.arrow.fixed-size-list.size", "1")
        .mode("append")
        .save(root.resolve("t.lance").toString());
  }

  @SafeVarargs
  private static List<String> ids(Dataset<Row>... parts) {
    List<String> ids = new ArrayList<>();
    for (Dataset<Row> part : parts) {
      ids.addAll(sortedRows(part.select("id")));
    }
    return ids;
  }
}
