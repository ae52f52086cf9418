package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.TableNotFoundException;
import dev.javelin.format.error.VersionNotFoundException;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.TestSpark;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SqlHistoryTest extends SqlTest {
  @BeforeEach
  void createTable() {
    sql(
        "CREATE TABLE t TBLPROPERTIES (enable_stable_row_ids = true) AS SELECT 1 AS id, named_struct('a', 1, 'b', 'x') AS s");
    sql("INSERT INTO t VALUES (2, struct(2, 'y'))");
  }

  @Test
  void versionsAreReadByNumberTagAndTime() {
    sql("CALL create_tag('t', 'first', 1)");
    sql("ALTER TABLE t RENAME COLUMN id TO n");
    Object time = query("SELECT timestamp FROM t.versions WHERE version = 1").first().get(0);

    assertThat(sql("SELECT id FROM t TIMESTAMP AS OF '" + time + "'")).containsExactly("[1]");
    assertThat(sql("SELECT id FROM lance.`/data/shop/t.lance` VERSION AS OF 'first'"))
        .containsExactly("[1]");
    assertThat(sql("SELECT count(*) FROM t.fragments VERSION AS OF 1")).containsExactly("[1]");
    for (String[] option :
        new String[][] {{"tag", "first"}, {"version", "1"}, {"versionAsOf", "1"}}) {
      assertThat(TestSpark.rows(spark.read().option(option[0], option[1]).table("t").select("id")))
          .containsExactly("[1]");
    }
    assertRefused(
        VersionNotFoundException.class, "SELECT * FROM t VERSION AS OF 9", "its latest is 3");
    assertRefused(VersionNotFoundException.class, "SELECT * FROM t VERSION AS OF 'frist'", "frist");
    assertRefused("INSERT INTO t.tag_first VALUES (3, NULL)", "read-only");
  }

  @Test
  void aTagOfDigitsIsReadUnlessItCouldBeAnotherVersion() {
    for (String name : new String[] {"20240601", "1", "2"}) {
      sql("CALL create_tag('t', '" + name + "', 1)");
    }

    for (String first :
        new String[] {"t VERSION AS OF '20240601'", "t VERSION AS OF 1", "t.tag_2"}) {
      assertThat(sql("SELECT id FROM " + first)).as(first).containsExactly("[1]");
    }
    assertThat(sql("SELECT id FROM lance_changes('t', '20240601')")).containsExactly("[2]");
    assertRefused("SELECT id FROM t VERSION AS OF '2'", "Write '+2' for the version");
    assertRefused("CALL restore('t', '2')", "both a version");
    assertThat(sql("SELECT id FROM t VERSION AS OF '+2'")).containsExactly("[1]", "[2]");
    assertThat(sql("CALL create_tag('t', 'bare', 2)")).containsExactly("[bare,2]");
    sql("CALL restore('t', '20240601')");
    assertThat(sql("SELECT id FROM t")).containsExactly("[1]");
  }

  @Test
  void aTimeInMillisecondsOrInAGapIsRefused() {
    long millis = System.currentTimeMillis();
    assertRefused("SELECT id FROM t TIMESTAMP AS OF " + millis, "not milliseconds");
    assertRefused("SELECT id FROM t TIMESTAMP AS OF " + millis * 1000, "not milliseconds");
    assertRefused("CALL cleanup('t', older_than => timestamp(" + millis + "))", "not milliseconds");
    assertThat(sql("SELECT count(*) FROM t TIMESTAMP AS OF " + (millis / 1000 + 1)))
        .containsExactly("[2]");

    List<String> times = sql("SELECT string(timestamp) FROM t.versions");
    sql("CALL create_tag('t', 'first', 1)");
    sql("INSERT INTO t VALUES (3, NULL)");
    sql("CALL cleanup('t', keep_versions => 1)");
    String asOf = "SELECT id FROM t TIMESTAMP AS OF ";
    assertThat(sql(asOf + times.get(0).replaceAll("[\\[\\]]", "'"))).containsExactly("[1]");
    assertRefused(
        VersionNotFoundException.class,
        asOf + times.get(1).replaceAll("[\\[\\]]", "'"),
        "cleaned up");
  }

  @Test
  void verifyNamesALostManifest() {
    String lost = log("t").manifestPath(2);
    log("t").store().delete(lost);

    assertRefused(CorruptDataException.class, "SELECT * FROM t", lost + " is lost");
    assertThat(sql("SELECT id FROM t VERSION AS OF 1")).containsExactly("[1]");
    assertThat(query("CALL verify('/data/shop/t.lance')").first().getString(0)).endsWith(lost);
  }

  @Test
  void onlyTheRowVersionColumnsNeedStableRowIds() {
    sql("CREATE TABLE plain AS SELECT 1 AS id");

    assertThat(sql("SELECT *, _rowid, _fragid FROM plain")).containsExactly("[1,0,0]");
    assertRefused("SELECT id FROM plain WHERE _row_created_at_version > 1", "stable_row_ids");
    assertRefused("SELECT max(_row_last_updated_at_version) FROM plain", "stable_row_ids");
  }

  @Test
  void aBranchHasItsOwnRowsAndColumns() throws Exception {
    assertThat(sql("CALL create_branch('t', 'dev', 1)")).containsExactly("[dev,1]");
    sql("ALTER TABLE t.branch_dev ADD COLUMN note STRING");
    sql("INSERT INTO t.branch_dev VALUES (3, NULL, 'a')");
    query("SELECT 4 AS id, 'b' AS note").writeTo("t").option("branch", "dev").append();
    sql("CALL create_tag('t', 'tried', branch => 'dev')");

    assertThat(
            TestSpark.sortedRows(
                spark.read().option("branch", "dev").table("t").select("id", "note")))
        .containsExactly("[1,null]", "[3,a]", "[4,b]");
    assertThat(sql("SELECT id FROM t.branch_dev VERSION AS OF 3")).containsExactly("[1]", "[3]");
    assertThat(sql("SELECT id FROM t")).containsExactly("[1]", "[2]");
    assertThat(sql("SELECT * FROM t.tags")).containsExactly("[tried,4,dev]");
    assertThat(sql("SELECT id FROM lance_changes('t', 2, branch => 'dev')"))
        .containsExactly("[3]", "[4]");
    assertThat(reference("t").scanAt(org.lance.Ref.ofTag("tried")).column("id"))
        .containsExactly(1L, 3L, 4L);
    assertRefused("CALL restore('t', 'tried')", "another branch");
    assertRefused(AnalysisException.class, "DROP TABLE t.branch_dev", "NOT_FOUND");
    assertRefused(AnalysisException.class, "REPLACE TABLE t.branch_dev (id INT)", "NOT_FOUND");

    sql("CALL drop_tag('t', 'tried')");
    sql("CALL drop_branch('t', 'dev')");
    assertThat(sql("SELECT * FROM t.branches")).isEmpty();
  }

  @Test
  void everyCommitRecordsTheApplication() {
    sql("ALTER TABLE t ADD COLUMN x INT");
    sql("ALTER TABLE t SET TBLPROPERTIES (a = 'b')");
    sql("CALL create_index('t', 'id')");
    sql("CALL restore('t', 1)");
    sql("CALL create_branch('t', 'b')");

    assertThat(
            sql(
                "SELECT application_id FROM t.versions UNION ALL SELECT application_id FROM t.branch_b.versions"))
        .hasSize(7)
        .containsOnly("[" + spark.sparkContext().applicationId() + "]");
  }

  @Test
  void metadataTablesDescribeTheFiles() {
    sql("INSERT INTO t SELECT id, NULL FROM range(10, 13, 1, 1)");
    reference("t").delete("id = 10");

    assertThat(sql("SELECT id, physical_rows, deleted_rows, overlays FROM t.fragments"))
        .containsExactly("[0,1,0,0]", "[1,1,0,0]", "[2,3,1,0]");
    assertThat(query("SELECT path, size_bytes FROM t.files").collectAsList())
        .hasSize(4)
        .allSatisfy(file -> assertThat(Path.of(file.getString(0))).hasSize(file.getLong(1)));
    assertThat(
            sql(
                "SELECT _rowid, _rowaddr, _fragid, _row_last_updated_at_version FROM t WHERE id = 2"))
        .containsExactly("[1," + (1L << 32) + ",1,2]");
  }

  @Test
  void theChangeFeedIsPrunedColumnarAndParallel() {
    reference("t").delete("id = 1");
    Dataset<Row> changes =
        query(
            "SELECT s.b, _change_type, _commit_version FROM lance_changes(to_version => 1 + 2, TABLE => lower('T'), from_version => year(current_date()) * 0)");

    assertThat(TestSpark.sortedRows(changes))
        .containsExactly("[x,delete,3]", "[x,insert,1]", "[y,insert,2]");
    assertThat(changes.queryExecution().executedPlan().toString())
        .contains("ColumnarToRow")
        .doesNotContain("id#");
    assertThat(changes.rdd().getNumPartitions()).isGreaterThan(1);
    assertThat(sql("SELECT count(*) FROM lance_changes('/data/shop/t.lance', 1, 2)"))
        .containsExactly("[1]");
    assertThat(sql("SELECT * FROM lance_changes('t', 3)")).isEmpty();
    assertRefused("SELECT * FROM lance_changes('t')", "needs the argument from_version");
    assertRefused("SELECT * FROM lance_changes('t', from_verison => 1)", "from_version");
    assertRefused("SELECT * FROM lance_changes('t', 3, 1)", "must be from 0 to 1");
  }

  @Test
  void proceduresFindTheirTableAndRefreshCaches() {
    sql("CACHE TABLE t");
    assertThat(sql("CALL lance.system.restore(Version => '1', TABLE => 't')"))
        .containsExactly("[3]");
    assertThat(sql("SELECT id FROM t")).containsExactly("[1]");
    sql("UNCACHE TABLE t");

    sql("USE spark_catalog");
    assertThat(sql("CALL shop.system.create_tag('t', 'a')")).containsExactly("[a,3]");
    assertThat(sql("CALL CREATE_TAG('shop.t', 'b', 'a')")).containsExactly("[b,3]");
    assertThat(sql("CALL system.drop_tag('lance.`/data/shop/t.lance`', 'b')"))
        .containsExactly("[b]");
    assertRefused(
        TableNotFoundException.class,
        "CALL create_tag('t', 'c')",
        "no Lance table spark_catalog.default.t");
    assertRefused("CALL create_tag('shop.t', NULL)", "needs the argument name");
    assertRefused("CALL lance.system.restor('shop.t', 1)", "restore");
  }

  @Test
  void indexesAreBuiltExtendedAndDropped() {
    assertThat(sql("CALL create_index('t', 'id')")).containsExactly("[id_idx,2]");
    sql("INSERT INTO t VALUES (3, NULL)");
    sql("ALTER TABLE t RENAME COLUMN id TO n");
    assertThat(
            sql(
                "SELECT name, fields[0], num_indexed_fragments, num_unindexed_fragments FROM t.indexes"))
        .containsExactly("[id_idx,n,2,1]");

    assertThat(sql("CALL optimize_indexes('t')")).containsExactly("[id_idx,1]");
    assertThat(reference("t").usesIndex("n = 3")).isTrue();
    assertThat(sql("CALL drop_index('t', 'id_idx')")).containsExactly("[id_idx]");
    assertThat(sql("SELECT * FROM t.indexes")).isEmpty();
  }

  @Test
  void anIndexTakesAMapOfOptions() {
    sql("CALL create_index('t', 'id', options => map('NUM_SEGMENTS', 2))");
    assertThat(sql("SELECT num_segments FROM t.indexes")).containsExactly("[2]");
    assertThat(sql("SELECT id FROM t WHERE id = 2")).containsExactly("[2]");

    sql("CALL create_index('t', 'id', options => map())");
    assertThat(sql("SELECT num_segments FROM t.indexes")).containsExactly("[1]");
    assertRefused("CALL create_index('t', 'id', options => map('segments', '2'))", "num_segments");
    assertRefused("CALL create_index('t', 'id', options => 'num_segments=2')", "must be a map");
  }

  @Test
  void aCallTakesParametersAndCanBeExplained() {
    spark.sql(
        "CALL create_tag(table => :t, name => :n)", Map.<String, Object>of("t", "t", "n", "b"));
    assertThat(sql("SELECT name FROM t.tags")).containsExactly("[b]");

    assertThat(sql("EXPLAIN CALL create_tag('t', 'a')").get(0))
        .contains("create_tag")
        .doesNotContain("Error");
    assertThat(sql("SELECT name FROM t.tags")).containsExactly("[b]");
  }

  @Test
  void sparksOwnCatalogHasTheProceduresAndSuggestsOne() {
    sql("USE spark_catalog");

    assertThat(sql("CALL spark_catalog.system.create_tag('shop.t', 'a')")).containsExactly("[a,2]");
    assertRefused("CALL optimise('shop.t')", "Did you mean 'optimize'?");
    assertRefused("CALL vacuum('shop.t')", "Did you mean 'cleanup'?");
  }

  @Test
  void aViewOfAWholeTableStandsForItAndAnyOtherIsRefused() {
    spark
        .read()
        .format("lance")
        .load(root.resolve("t.lance").toString())
        .createOrReplaceTempView("v");
    assertThat(sql("CALL create_tag('v', 'a')")).containsExactly("[a,2]");

    sql("CREATE TEMPORARY VIEW t AS SELECT 1 AS id");
    assertRefused(
        TableNotFoundException.class, "CALL create_tag('t', 'b')", "temporary view of a query");
  }

  @Test
  void aCachedQueryFollowsATableThatOnlyItsSubqueryReads() {
    sql("CACHE TABLE t");
    sql("CACHE TABLE matched AS SELECT id FROM range(9) WHERE id IN (SELECT id FROM t)");
    try {
      sql("DELETE FROM t WHERE id = 1");

      assertThat(sql("SELECT * FROM matched")).containsExactly("[2]");
      assertThat(spark.catalog().isCached("matched")).isTrue();
    } finally {
      sql("UNCACHE TABLE matched");
      sql("UNCACHE TABLE t");
    }
  }

  @Test
  void cleanupTakesATimeOrAnAge() {
    Map.of(
            "'7 days'", 0L,
            "INTERVAL 1 HOUR", 0L,
            "INTERVAL 1 MONTH", 0L,
            "DATE '2020-01-01'", 0L,
            "'0 seconds'", 1L,
            "'2999-01-01 00:00'", 1L,
            "current_timestamp()", 1L)
        .forEach(
            (limit, versions) ->
                assertThat(
                        query("CALL cleanup('t', dry_run => true, older_than => " + limit + ")")
                            .first()
                            .getLong(0))
                    .as(limit)
                    .isEqualTo(versions));
    assertRefused("CALL cleanup('t', older_than => 3000)", "Bad value '3000'");
    assertRefused("CALL cleanup('t', older_than => '-1 day')", "Bad value");
    assertRefused("CALL cleanup('t', 0)", "Bad value '0' for keep_versions");
    assertThat(log("t").versions()).containsExactly(1L, 2L);

    sql("CALL cleanup('t', keep_versions => 1)");
    assertThat(log("t").versions()).containsExactly(2L);
  }
}
