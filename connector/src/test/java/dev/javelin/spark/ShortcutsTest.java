package dev.javelin.spark;

import static dev.javelin.spark.testing.TestSpark.rows;
import static dev.javelin.spark.testing.TestSpark.sortedRows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.testing.ReferenceTable;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Soak;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.version.TableRef;
import dev.javelin.spark.testing.PathTest;
import dev.javelin.spark.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each shortcut of a scan saves reading, and none changes a row. */
class ShortcutsTest extends PathTest {
  private static final String[] ALL_OFF =
      Stream.of(
              "pushDownFilters",
              "pushDownLimit",
              "pushDownAggregate",
              "topN_push_down",
              "runtime_filters",
              "use_statistics",
              "use_scalar_index")
          .flatMap(key -> Stream.of(key, "false"))
          .toArray(String[]::new);

  private static final List<String> COLUMNS =
      List.of("id", "few", "zero", "real", "text", "wide", "day", "moment", "flag", "nothing");

  @BeforeEach
  void planStatically() {
    spark.conf().set("spark.sql.adaptive.enabled", "false");
    spark.conf().set("spark.sql.codegen.wholeStage", "false");
  }

  @Test
  @Soak.Sampled
  void rowsAreTheSameWithEveryShortcutOnAndOff() {
    save(
        range(
            0,
            50_000,
            2,
            "id",
            "if(id % 11 = 0, null, cast(hash(id) % 50 as int)) few",
            "if(id % 3 = 0, double('-0.0'), double('0.0')) zero",
            "case id when 77 then float('NaN') when 30001 then float('-Infinity')"
                + " else float(hash(id)) end real",
            "if(id % 13 = 0, null, concat(repeat('é', 20), hash(id))) text",
            "cast(hash(id) as decimal(30,4)) wide",
            "date_add(date'1500-01-01', cast(id as int)) day",
            "timestamp_seconds(hash(id)) moment",
            "id % 2 = 0 flag",
            "cast(null as string) nothing"),
        "append");
    String table = "lance.`" + path() + "`";
    spark.sql("DELETE FROM " + table + " WHERE id IN (0, 49999) OR id BETWEEN 8000 AND 17000");
    spark.sql("ALTER TABLE " + table + " SET TBLPROPERTIES ('javelin.update_mode' = 'overlay')");
    spark.sql("UPDATE " + table + " SET few = id, text = 'z' WHERE id IN (20000, 41000)");
    assertThat(log().latest().fragments()).allMatch(fragment -> !fragment.overlays().isEmpty());

    String everything =
        COLUMNS.stream()
            .map(column -> "min(%1$s), max(%1$s), count(%1$s)".formatted(column))
            .collect(Collectors.joining(", ", "SELECT count(*), ", " FROM t"));
    for (String where : List.of("", " WHERE few > 10 AND id < 45000", " WHERE id < 0")) {
      assertSame(everything + where, "PushedAggregates");
    }
    assertSame("SELECT max(id) FROM t WHERE few = 3", "PushedAggregates");
    assertSame("SELECT count(*) FROM t WHERE few = 3", "PushedAggregates");
    for (String order :
        Soak.oneIn(
            2,
            "id DESC",
            "few DESC, id",
            "few, id DESC",
            "real DESC, id",
            "text DESC, id",
            "text NULLS LAST, id",
            "wide, id",
            "zero, id",
            "nothing DESC, id")) {
      assertSame("SELECT id, text FROM t ORDER BY " + order + " LIMIT 7 OFFSET 2", "PushedTopN");
    }
    assertSame("SELECT id FROM t WHERE id < 15 ORDER BY few DESC, id LIMIT 99", "PushedTopN");
    assertSame("SELECT id FROM t LIMIT 3", "PushedLimit");
    for (String key : Soak.oneIn(2, "few", "wide", "text", "moment", "day")) {
      assertSame(
          ("SELECT /*+ BROADCAST(b) */ count(*), sum(a.id) FROM t a JOIN t b ON a.%1$s = b.%1$s"
                  + " WHERE b.id + 1 IN (14, 23, 20001, 33333)")
              .formatted(key),
          "dynamicpruning");
    }
  }

  @Test
  void filesWithoutStatisticsAreRead() {
    ReferenceTable.at(Path.of(path()))
        .create(
            "2.1",
            Rows.generate(
                "id int64, u uint64, name dict(int8)<string>",
                20_000,
                i -> Rows.row((long) i, i % 7 == 0 ? null : 5L - i, "n" + i % 9)));

    assertSame(
        "SELECT min(id), max(id), min(u), max(u), count(u), max(name) FROM t", "PushedAggregates");
    assertSame("SELECT id FROM t ORDER BY u DESC LIMIT 3", "PushedTopN");
  }

  @Test
  void anEmptyTableCountsZero() {
    save(range(0, 0, 1, "id"), "append");

    assertThat(rows(load().selectExpr("count(id)", "count(*)", "max(id)")))
        .containsExactly("[0,0,null]");
  }

  @Test
  void ordersThatAreNotTheStoredOneStayWithSpark() {
    TestSpark.needsSpark4("collations");
    save(
        range(0, 4, 1, "id", "collate(elt(int(id) + 1, 'a', 'B', 'c', 'D'), 'UTF8_LCASE') s"),
        "append");

    assertThat(rows(load().selectExpr("min(s)", "max(s)"))).containsExactly("[a,D]");
    assertThat(rows(load().orderBy("s").limit(1).select("id"))).containsExactly("[0]");
    assertThat(rows(load().filter("id % 2 = 1").orderBy("id").limit(1).select("id")))
        .containsExactly("[1]");
  }

  @Test
  void shortcutsReadLessAndTheMetricsShowIt() {
    range(0, 400_000, 4, "id", "xxhash64(id) noise").createOrReplaceTempView("source");
    save(spark.table("source").limit(0), "append");
    Dataset<Row> insert = spark.sql("INSERT INTO lance.`" + path() + "` SELECT * FROM source");
    long stored = log().store().list("data").stream().mapToLong(file -> file.size()).sum();
    if (TestSpark.isSpark4()) { // Spark 3.5 takes no metrics from a write's driver.
      assertThat(metrics(((CommandResultExec) plan(insert)).commandPhysicalPlan()))
          .containsEntry("rowsWritten", 400_000L)
          .containsEntry("fragmentsWritten", 4L)
          .containsEntry("storeRequests", 4L)
          .containsEntry("fileBytesWritten", stored);
    }

    load().createOrReplaceTempView("t");
    assertThat(scanMetrics("SELECT sum(id), bit_xor(noise) FROM t").get("fileBytesRead"))
        .isBetween(stored * 9 / 10, stored * 11 / 10);
    for (String query :
        List.of(
            "SELECT min(noise), max(noise), count(noise) FROM t",
            "SELECT * FROM t ORDER BY id DESC LIMIT 5")) {
      assertThat(scanMetrics(query).get("fileBytesRead")).as(query).isLessThan(stored / 3);
    }
    Map<String, Long> joined =
        scanMetrics(
            "SELECT t.* FROM t JOIN range(1000) r ON t.id = r.id WHERE r.id % 500 = 7 AND r.id + 1 > 1");
    assertThat(joined)
        .containsEntry("fragmentsPruned", 3L)
        .containsEntry("rowsSkipped", 100_000L - 8192)
        .containsEntry("numOutputRows", 2L);
    assertThat(joined.get("storeRequests")).isPositive();
    assertThat(scanMetrics("SELECT * FROM t LIMIT 5")).containsEntry("fragmentsPruned", 3L);
  }

  @Test
  void aJoinsKeysDoNotLeakIntoAnotherUseOfTheScan() {
    save(range(0, 100, 1, "id"), "append");
    load().createOrReplaceTempView("t");

    assertThat(
            sortedRows(
                spark.sql(
                    "WITH c AS (SELECT id FROM t WHERE rand(1) < 2) SELECT count(*) FROM c JOIN"
                        + " range(9) r ON c.id = r.id WHERE r.id + 1 = 4 UNION ALL SELECT"
                        + " sum(id) FROM c")))
        .containsExactly("[1]", "[4950]");
  }

  @Test
  void aCachedManifestIsNotUsedForATableMadeAgain() throws IOException {
    save(range(0, 3, 1, "id"), "append");
    assertThat(TableRef.of(path()).manifest()).isSameAs(TableRef.of(path()).manifest());

    FileUtils.deleteDirectory(Path.of(path()).toFile());
    save(range(3, 6, 1, "id"), "append");

    assertThat(rows(load("versionAsOf", "1"))).containsExactly("[3]", "[4]", "[5]");
    spark.conf().set("spark.javelin.cache_manifests", "false");
    assertThat(TableRef.of(path()).manifest()).isNotSameAs(TableRef.of(path()).manifest());
  }

  private void assertSame(String query, String shortcut) {
    load(ALL_OFF).createOrReplaceTempView("t");
    Dataset<Row> plain = spark.sql(query);
    load().createOrReplaceTempView("t");
    Dataset<Row> fast = spark.sql(query);

    assertThat(rows(fast)).as(query).isEqualTo(rows(plain));
    assertThat(described(fast)).as(query).contains(shortcut);
    assertThat(described(plain)).as(query).doesNotContain(shortcut);
  }

  private static String described(Dataset<Row> query) {
    return scans(query).stream()
        .map(scan -> scan.scan().description() + scan.runtimeFilters())
        .collect(Collectors.joining());
  }

  private Map<String, Long> scanMetrics(String sql) {
    Dataset<Row> query = spark.sql(sql);
    query.collect();
    return metrics(scans(query).get(0));
  }

  private static List<BatchScanExec> scans(Dataset<Row> query) {
    List<BatchScanExec> scans = new ArrayList<>();
    for (SparkPlan leaf : Scala.asJava(plan(query).collectLeaves())) {
      if (leaf instanceof BatchScanExec scan) {
        scans.add(scan);
      }
    }
    return scans;
  }

  private static SparkPlan plan(Dataset<Row> query) {
    return query.queryExecution().executedPlan();
  }

  private static Map<String, Long> metrics(SparkPlan node) {
    Map<String, Long> values = new HashMap<>();
    Scala.asJava(node.metrics()).forEach((name, metric) -> values.put(name, metric.value()));
    return values;
  }
}
