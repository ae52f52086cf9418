package dev.javelin.spark.internal.shim;

import static dev.javelin.spark.testing.Plans.nodes;
import static dev.javelin.spark.testing.Plans.rowsScanned;
import static dev.javelin.spark.testing.TestSpark.sortedRows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.internal.scan.ColumnCounts;
import dev.javelin.spark.testing.SqlTest;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What joins, subqueries and the optimizer get from a table's bounds, layout and counts. */
class SparkJoinsTest extends SqlTest {
  @AfterEach
  void dropSparksTables() {
    sql("DROP TABLE IF EXISTS spark_catalog.default.joined");
  }

  @Test
  void aViewIsJoinedByAddressToATableWithLimitedStrings() {
    for (String type : List.of("CHAR", "VARCHAR")) {
      sql("CREATE OR REPLACE TABLE limited (c %s(2), d VARCHAR(2))".formatted(type));
      sql("INSERT INTO limited VALUES ('a', 'b')");
      sql(
          "CREATE OR REPLACE TEMPORARY VIEW v AS SELECT _rowaddr, 'xy' c, 'long' d, 1 n FROM limited");

      sql("ALTER TABLE limited UPDATE COLUMNS c FROM v");
      sql("ALTER TABLE limited ADD COLUMNS n FROM v");

      assertRefused(Exception.class, "ALTER TABLE limited UPDATE COLUMNS d FROM v", "length");
      assertThat(sql("TABLE limited")).containsExactly("[xy,b,1]");
      if (spark.version().compareTo("4.1") >= 0) { // See docs/updates.md.
        sql(
            "MERGE INTO limited t USING v ON t._rowaddr = v._rowaddr WHEN MATCHED THEN UPDATE SET d = 'm'");
        assertThat(sql("TABLE limited")).containsExactly("[xy,m,1]");
      }
    }
  }

  @Test
  void anUpsertLeavesRequiredColumnsThatItDoesNotAssign() {
    sql("CREATE TABLE upserted (k STRING NOT NULL, v ARRAY<INT> NOT NULL, n INT)");
    sql("INSERT INTO upserted VALUES ('a', array(1), 0)");

    sql(
        "MERGE INTO upserted t USING (SELECT explode(array('a', 'b')) k) s ON t.k = s.k"
            + " WHEN MATCHED THEN UPDATE SET n = 1"
            + " WHEN NOT MATCHED THEN INSERT (k, v, n) VALUES (s.k, array(2), 2)");

    assertThat(sql("SELECT k, v[0], n FROM upserted")).containsExactly("[a,1,1]", "[b,2,2]");
  }

  @Test
  void keyListsAndScalarSubqueriesNarrowAScan() {
    createFacts();
    sql("CREATE TABLE wanted AS SELECT * FROM VALUES (7L), (NULL), (300L) v(day)");

    for (String from :
        List.of(
            "facts WHERE day IN (SELECT day FROM wanted)",
            "facts f WHERE EXISTS (SELECT 1 FROM wanted w WHERE w.day = f.DAY)",
            "facts JOIN wanted USING (day)",
            "facts JOIN VALUES ('n7'), ('n300') v(name) USING (name)",
            "facts WHERE day = (SELECT min(day) FROM wanted) OR day = 300")) {
      Dataset<Row> found = query("SELECT count(*), min(id) FROM " + from);

      assertThat(sortedRows(found)).as(from).containsExactly("[8,28]");
      assertThat(rowsScanned(found, "facts")).as(from).isEqualTo(8);
    }
    spark.conf().set("spark.sql.adaptive.enabled", "false");
    Dataset<Row> late =
        query("SELECT count(*) FROM facts WHERE day > (SELECT max(day) FROM wanted)");
    assertThat(sortedRows(late)).containsExactly("[396]");
    assertThat(rowsScanned(late, "facts")).isEqualTo(396);
    assertThat(sql("SELECT count(*) FROM facts LEFT JOIN wanted USING (day)"))
        .containsExactly("[1600]");
  }

  @Test
  void smallChangesReadOnlyTheRowsWithTheirKeys() {
    createFacts();
    sql("CREATE TABLE changes AS SELECT * FROM VALUES (5L), (1000L), (9999L) v(id)");
    // Spark cannot tell whether these rows would be the same a second time.
    Dataset<Row> opaque = spark.range(1598, 1601).toDF();
    spark.createDataFrame(opaque.javaRDD(), opaque.schema()).createOrReplaceTempView("opaque");
    // Its size is estimated as that of the whole range.
    spark
        .range(1_000_000)
        .where("id IN (5, 1000)")
        .localCheckpoint()
        .createOrReplaceTempView("kept");
    String insert = " WHEN NOT MATCHED THEN INSERT (id, day) VALUES (s.id, -1)";
    String update = " s ON f.id = s.id WHEN MATCHED THEN UPDATE SET day = -1";

    for (String statement :
        List.of(
            "MERGE INTO facts f USING changes" + update + insert,
            "MERGE INTO facts f USING opaque" + update + insert,
            "MERGE INTO facts f USING (SELECT id FROM range(1599, 1602)) s ON f.id = s.id" + insert,
            "MERGE INTO facts f USING kept" + update,
            "DELETE FROM facts WHERE id IN (SELECT id + 1 FROM changes)")) {
      assertThat(rowsScanned(query(statement), "facts")).as(statement).isEqualTo(2);
    }
    assertThat(sql("SELECT count(*), count_if(day = -1) FROM facts")).containsExactly("[1601,7]");

    sql("MERGE INTO facts f USING changes" + update + " WHEN NOT MATCHED BY SOURCE THEN DELETE");
    assertThat(sql("SELECT id FROM facts")).containsExactly("[1000]", "[5]", "[9999]");
  }

  @Test
  void partitionsTakeKeysBeforeALargerTableDoes() {
    sql(
        "CREATE TABLE sales PARTITIONED BY (day) AS SELECT id, id % 4 AS day FROM range(0, 40, 1, 1)");
    sql("CREATE TABLE days AS SELECT id AS day, id div 2 AS year FROM range(0, 4, 1, 1)");
    sql("CREATE TABLE people AS SELECT id FROM range(0, 9000, 1, 1)");

    Dataset<Row> found =
        query(
            "SELECT 1 FROM sales JOIN people USING (id) JOIN days USING (day) WHERE year = 1 AND id % 2 < 2");

    assertThat(sortedRows(found)).hasSize(20);
    assertThat(rowsScanned(found, "sales")).isEqualTo(20);
  }

  @Test
  void keysForASmallTableDoNotRepeatTheScanOfALargeOne() {
    createFacts();
    sql("CREATE TABLE days AS SELECT int(id) AS day, id div 7 AS week FROM range(0, 400, 1, 1)");
    sql("CREATE TABLE weeks AS SELECT id AS week, id div 52 AS year FROM range(0, 58, 1, 1)");
    String year = "SELECT n FROM w JOIN weeks USING (week) WHERE year = ";

    Dataset<Row> found =
        query(
            "WITH w AS (SELECT week, count(*) n FROM facts JOIN days USING (day) GROUP BY week) "
                + (year + "0 UNION ALL " + year + "1"));

    assertThat(sortedRows(found)).hasSize(58);
    assertThat(rowsScanned(found, "facts")).isEqualTo(1600);
  }

  @Test
  void aFilteredTableGivesKeysToOtherFormatsAndToBloomFilters() {
    sql("CREATE TABLE days AS SELECT id AS day, id div 2 AS year FROM range(0, 4, 1, 1)");
    sql(
        "CREATE TABLE spark_catalog.default.joined USING parquet PARTITIONED BY (day)"
            + " AS SELECT 1 AS n, id AS day FROM range(0, 4, 1, 1)");

    for (String rest :
        List.of(
            "JOIN days USING (day) WHERE year = 1",
            "WHERE day IN (SELECT day FROM days WHERE year = 1)")) {
      Dataset<Row> found = query("SELECT n FROM spark_catalog.default.joined " + rest);

      assertThat(sortedRows(found)).hasSize(2);
      assertThat(nodes(found, FileSourceScanExec.class))
          .as(rest)
          .singleElement()
          .matches(scan -> scan.metrics().apply("numOutputRows").value() == 2);
    }

    createFacts();
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", "-1");
    spark
        .conf()
        .set("spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold", "1");
    for (String large : List.of("facts", "range(99) r(day)")) {
      String join = "SELECT 1 FROM " + large + " JOIN days USING (day) WHERE year = 1";
      assertThat(query(join).queryExecution().optimizedPlan().toString()).contains("might_contain");
    }
  }

  @Test
  void tablesOfOneLayoutJoinWithoutAShuffle() {
    spark.conf().set("spark.sql.sources.v2.bucketing.enabled", "true");
    spark.conf().set("spark.sql.sources.v2.bucketing.pushPartValues.enabled", "true");
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", "-1");
    String rows =
        "SELECT nullif(id, 5) AS id, timestamp_seconds(id * 40000) AS at, string(id %% 2) AS s FROM range(%s, 1, 1)";
    String layout = " USING lance PARTITIONED BY (bucket(2, id), days(at), s) AS ";
    sql("CREATE TABLE a" + layout + rows.formatted("-3, 6"));
    sql("CREATE TABLE spark_catalog.default.joined" + layout + rows.formatted("4, 8"));
    String join = "SELECT a.id FROM a JOIN spark_catalog.default.joined b USING ";

    assertShuffles(join + "(at)", 0, "[4]", "[null]");
    assertShuffles(join + "(s, id)", 0, "[4]");
    assertThat(query("TABLE a").queryExecution().executedPlan().toString())
        .doesNotContain("Grouped");
    assertThat(
            sql(
                "SELECT DISTINCT shop.system.bucket(2, id), shop.system.days(at) FROM a ORDER BY 1, 2"))
        .isEqualTo(sql("SELECT DISTINCT partition.id_bucket, partition.at_day FROM a.partitions"));

    // The fragment that this adds spans both buckets.
    sql("ALTER TABLE a SET TBLPROPERTIES ('javelin.partitioned_by' = '')");
    sql("INSERT INTO a " + rows.formatted("6, 30"));
    sql("ALTER TABLE a SET TBLPROPERTIES ('javelin.partitioned_by' = 'bucket(2, id)')");
    assertShuffles(join + "(id)", 2, "[4]", "[6]", "[7]");
  }

  @Test
  void estimatesFollowTheFilterAndTheColumns() {
    createFacts();
    spark.conf().set("spark.sql.cbo.enabled", "true");
    assertThat(estimatedRows("id < 150")).isEqualTo(150);
    assertThat(estimatedRows("day IN (3, 4, 390)")).isEqualTo(12);
    sql("ANALYZE TABLE facts COMPUTE STATISTICS FOR COLUMNS DAY, name");
    assertThat(estimatedRows("name = 'n7'")).isBetween(2L, 8L);
    assertThat(stats("SELECT 1 FROM facts a JOIN facts b USING (day)").rowCount().get().toLong())
        .isBetween(5000L, 8000L);

    spark.conf().set("spark.sql.cbo.enabled", "false");
    long all = stats("TABLE facts").sizeInBytes().toLong();
    assertThat(stats("SELECT day FROM facts").sizeInBytes().toLong()).isLessThan(all / 2);
    // Skew could make a guess wrong by far, and the table would then be broadcast.
    assertThat(stats("SELECT * FROM facts WHERE id = 3").sizeInBytes().toLong())
        .isBetween(all / 200, all / 100);
  }

  @Test
  void analyzeStoresCountsAndNoValues() {
    sql(
        "CREATE TABLE spark_catalog.default.joined USING lance AS"
            + " SELECT * FROM VALUES (1, 'secret', array(1)), (2, NULL, NULL) v(id, `a b`, list)");
    sql("CREATE TABLE t AS TABLE spark_catalog.default.joined");

    for (String table : List.of("spark_catalog.default.joined", "lance.`/data/shop/t.lance`")) {
      sql("ANALYZE TABLE " + table + " COMPUTE STATISTICS NOSCAN");
      sql("ANALYZE TABLE " + table + " COMPUTE STATISTICS FOR ALL COLUMNS");
      assertThat(sql("DESCRIBE EXTENDED " + table + " id"))
          .contains("[min,1]", "[max,2]", "[distinct_count,2]", "[num_nulls,0]");
    }
    assertThat(log("t").latest().config())
        .containsEntry(ColumnCounts.KEY, "0:2:2:0:4:4,1:2:1:1:6:6");
    assertThat(sql("SHOW TBLPROPERTIES t").toString()).doesNotContain(ColumnCounts.KEY);
    assertRefused("ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS list", "nested or a blob");

    spark.conf().set("spark.sql.cbo.enabled", "true");
    sql("INSERT INTO t (id) VALUES (9)");
    assertThat(sql("SELECT a.id FROM t a JOIN t b USING (id) WHERE a.id > 2"))
        .containsExactly("[9]");
  }

  @Test
  void equalScansAreReused() {
    sql("CREATE TABLE t AS SELECT id FROM range(0, 9, 1, 1)");
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", "-1");
    Dataset<Row> join = query("SELECT * FROM t a JOIN t b USING (id) WHERE id > 7");

    assertThat(sortedRows(join)).containsExactly("[8]");
    assertThat(nodes(join, ReusedExchangeExec.class)).hasSize(1);
    assertThat(nodes(join, BatchScanExec.class)).hasSize(1);
  }

  /** 16 fragments of 100 rows, with 4 rows a day. */
  private void createFacts() {
    sql(
        "CREATE TABLE facts TBLPROPERTIES (max_rows_per_file = 100) AS SELECT id,"
            + " int(id div 4) AS day, concat('n', id div 4) AS name FROM range(0, 1600, 1, 1)");
  }

  private void assertShuffles(String join, int shuffles, String... rows) {
    Dataset<Row> found = query(join);
    assertThat(sortedRows(found)).as(join).containsExactly(rows);
    assertThat(nodes(found, ShuffleExchangeExec.class)).as(join).hasSize(shuffles);
  }

  private long estimatedRows(String filter) {
    return stats("SELECT * FROM facts WHERE " + filter).rowCount().get().toLong();
  }

  private Statistics stats(String text) {
    return query(text).queryExecution().optimizedPlan().stats();
  }
}
