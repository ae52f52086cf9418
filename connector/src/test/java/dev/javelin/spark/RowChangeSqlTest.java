package dev.javelin.spark;

import static dev.javelin.format.testing.Rows.row;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.table.Filter;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.Rows;
import dev.javelin.format.testing.Soak;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.SparkException;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowChangeSqlTest extends SqlTest {
  private static final String UPSERT =
      "MERGE INTO t USING (SELECT 1 id UNION ALL SELECT 9) s ON t.id = s.id"
          + " WHEN MATCHED THEN UPDATE SET n = 7"
          + " WHEN NOT MATCHED THEN INSERT (id, n, name) VALUES (s.id, 0, 'new')";

  @ParameterizedTest
  @CsvSource({"_rowid,STRING,rows", "_rowaddr,STRING,columns", "_rowid,VARCHAR(9),overlay"})
  @Soak.OneIn(3)
  void statementsFindRowsByMetadataColumns(String key, String type, String mode) {
    boolean limited = spark.version().compareTo("4.1") < 0; // See docs/updates.md.
    sql(
        "CREATE TABLE t (id INT, v %s) TBLPROPERTIES (enable_stable_row_ids = true, 'javelin.update_mode' = '%s')"
            .formatted(limited ? "STRING" : type, mode));
    sql("INSERT INTO t SELECT id, 'old' FROM range(0, 7, 1, 1)");

    Stream.of(
            "MERGE INTO t USING (SELECT 0 r UNION ALL SELECT 70) s ON t.KEY = s.r"
                + " WHEN MATCHED THEN UPDATE SET v = 'int'",
            "MERGE INTO t USING (SELECT 1L r) s ON t.KEY = s.r WHEN MATCHED THEN DELETE",
            "MERGE INTO t USING (SELECT KEY r, id + 100 n FROM t WHERE id = 2) s ON t.KEY = s.r"
                + " WHEN MATCHED THEN UPDATE SET id = n",
            "MERGE INTO t USING t s ON t.KEY = s.KEY AND s.id = 3 WHEN MATCHED THEN DELETE",
            "MERGE INTO t USING (SELECT 4L r UNION ALL SELECT 9L) s ON t.KEY = s.r"
                + " WHEN MATCHED THEN UPDATE SET v = 'upsert'"
                + (limited ? "" : " WHEN NOT MATCHED THEN INSERT (id, v) VALUES (s.r, 'new')"),
            limited ? "INSERT INTO t VALUES (9, 'new')" : "SELECT 1",
            "UPDATE t SET id = KEY + 50 WHERE id = 5",
            "UPDATE t SET v = 'where' WHERE KEY = 6")
        .forEach(statement -> sql(statement.replace("KEY", key)));

    assertThat(sql("SELECT concat(id, ' ', v) FROM t"))
        .containsExactlyInAnyOrder(
            "[0 int]", "[102 old]", "[4 upsert]", "[55 old]", "[6 where]", "[9 new]");
  }

  @ParameterizedTest
  @CsvSource({
    "rows,updatedAsRows,true",
    "columns,updatedAsColumns,false",
    "overlay,updatedAsOverlay,true"
  })
  void eachStatementIsOneCommitInTheChosenMode(String mode, String metric, boolean stable) {
    create("'javelin.update_mode' = '%s', enable_stable_row_ids = %s".formatted(mode, stable));

    assertMetrics("UPDATE t SET n = n + 10 WHERE id % 2 = 1", Map.of(metric, 3L));
    assertMetrics("DELETE FROM t WHERE id % 4 = 0", Map.of("rowsDeleted", 2L));
    assertMetrics(
        "MERGE INTO t USING (SELECT * FROM VALUES (1, 'a'), (2, 'b'), (3, 'c'), (9, 'd') v(id, name))"
            + " s ON t.id = s.id WHEN MATCHED AND s.id = 1 THEN UPDATE SET name = s.name"
            + " WHEN MATCHED AND s.id = 2 THEN DELETE WHEN MATCHED THEN UPDATE SET n = NULL"
            + " WHEN NOT MATCHED THEN INSERT (id, name) VALUES (s.id, s.name)"
            + " WHEN NOT MATCHED BY SOURCE THEN UPDATE SET n = -1",
        Map.of(metric, 3L, "rowsDeleted", 1L, "rowsInserted", 1L));

    assertThat(sql("SELECT * FROM t"))
        .containsExactly("[1,11,a]", "[3,null,v3]", "[5,-1,v5]", "[9,null,d]");
    assertThat(table().latest().version()).isEqualTo(4);
    assertThat(table().latest().commitProperties())
        .containsEntry("spark.app.id", spark.sparkContext().applicationId());
    if (stable) {
      assertThat(sql("SELECT id FROM t WHERE _rowid <> id")).containsExactly("[9]");
    }
    if (!mode.equals("overlay")) {
      assertThat(reference("t").scan().column("n")).containsExactlyInAnyOrder(11L, null, -1L, null);
    }
  }

  @Test
  void theSessionsModeBeatsTheTablesAndBadOnesAreRefused() {
    create("'javelin.update_mode' = 'rows'");
    sql("SET javelin.update_mode = OVERLAY");
    assertMetrics("UPDATE t SET n = n WHERE _rowid = 1", Map.of("updatedAsOverlay", 1L));

    sql("SET javelin.update_mode = cells");
    assertRefused("UPDATE t SET n = 0", "cells");
    assertRefused("ALTER TABLE t SET TBLPROPERTIES ('javelin.update_mode' = 'cells')", "cells");
  }

  @Test
  void unassignedColumnsAreNotReadAndAPlainUpdateIsNotShuffled() {
    create("'javelin.update_mode' = 'columns'");

    assertThat(sql("EXPLAIN UPDATE t SET n = 1 WHERE id % 2 = 0").get(0))
        .contains("sets [n] in mode columns")
        .doesNotContain("name:string", "n:int", "Exchange");
    assertThat(sql("EXPLAIN " + UPSERT).get(0))
        .contains("ReadSchema: struct<id:bigint,_rowaddr")
        .contains("sets [n] in mode columns");
  }

  @Test
  void aFragmentThatSeveralTasksScanIsRewrittenByOne() {
    sql("CREATE TABLE t AS SELECT id, uuid() name FROM range(0, 100000, 1, 1)");
    spark.conf().set("spark.sql.files.maxPartitionBytes", "64k");
    assertThat(query("SELECT name FROM t").rdd().getNumPartitions()).isGreaterThan(1);

    assertMetrics(
        "UPDATE t SET id = -id WHERE length(name) > 0", Map.of("updatedAsColumns", 100_000L));
    sql("DELETE FROM t WHERE -id IN (SELECT id * 2 FROM range(50000))");

    assertThat(sql("SELECT count(*), sum(id + _rowaddr) FROM t")).containsExactly("[50000,0]");
  }

  @Test
  void valuesThatSparkWouldRoundAreKeptOrRefusedByName() {
    Rows stored =
        Rows.of(
            "id int32 not null, n int32, at timestamp_ns, s struct<a int32, d duration_ns>",
            row(1, 0, 1_001, row(0, 7)));
    stored.withArrow(table().create().property("javelin.update_mode", "rows")::from);
    String merge = "MERGE INTO t USING (SELECT 1 id) u ON t.id = u.id WHEN MATCHED";

    sql("UPDATE t SET n = 1");
    sql(merge + " THEN UPDATE SET n = n + 1");
    assertRefused(UnsupportedFeatureException.class, "UPDATE t SET s.a = 1", "rewrite 's.d'");
    assertRefused(
        UnsupportedFeatureException.class,
        merge + " AND n = 0 THEN UPDATE SET at = NULL WHEN MATCHED THEN UPDATE SET n = 5",
        "rewrite 'at'");

    assertThat(Rows.read(table().latest().scan()::toArrow).values())
        .containsExactly(row(1L, 2L, 1_001L, row(0L, 7L)));
  }

  @Test
  void pathsBranchesViewsAndMetastoreTablesChangeAndTheirCachesFollow() {
    create("max_rows_per_file = 3");
    table().createBranch("dev", 1);
    String path = root.resolve("t.lance").toString();
    spark.read().format("lance").load(path).cache().createOrReplaceTempView("cached");
    assertThat(sql("SELECT sum(n) FROM cached")).containsExactly("[15]");

    sql("UPDATE lance.`%s` SET n = 100 WHERE id = 0".formatted(path));
    assertThat(sql("SELECT sum(n) FROM cached")).containsExactly("[115]");
    sql("DELETE FROM cached WHERE id = 5");
    sql("UPDATE t.branch_dev SET n = 1");
    assertThat(sql("SELECT sum(n) FROM t.branch_dev")).containsExactly("[6]");
    assertThat(sql("SELECT sum(n) FROM cached")).containsExactly("[110]");
    sql("DELETE FROM cached");
    assertThat(sql("SELECT * FROM cached")).isEmpty();
    sql("TRUNCATE TABLE t.branch_dev");
    assertThat(table().branch("dev").latest().fragmentCount()).isZero();
    sql("UNCACHE TABLE cached");

    String name = "spark_catalog.default.changed";
    sql("CREATE TABLE " + name + " USING lance AS SELECT id, 0 n, '' name FROM range(3)");
    sql("DELETE FROM " + name + " WHERE id = 0");
    sql(UPSERT.replace("INTO t", "INTO " + name + " t"));
    assertThat(sql("SELECT id, n FROM " + name)).containsExactly("[1,7]", "[2,0]", "[9,0]");
    sql("DROP TABLE " + name);
  }

  @Test
  void theInsertsOfAMergeAreSpreadOverTasks() {
    create("max_rows_per_file = 1000");
    spark.conf().set("spark.sql.shuffle.partitions", "8");
    spark.conf().set("spark.sql.adaptive.enabled", "false");

    sql(
        UPSERT.replace(
            "(SELECT 1 id UNION ALL SELECT 9)", "(SELECT * FROM range(100, 300, 1, 8))"));

    assertThat(log("t").latest().fragments().stream().skip(1).map(Fragment::physicalRows))
        .hasSizeGreaterThan(1);
    assertThat(sql("SELECT count(*) FROM t")).containsExactly("[206]");
  }

  @Test
  void anOverwriteByFilterIsOneCommit() throws Exception {
    create("max_rows_per_file = 2");

    sql("INSERT INTO t REPLACE WHERE ID < 3 OR name = 'v5' VALUES (0, 50, 'x')");
    query("SELECT 4L id, 60 n, 'y' name").writeTo("t").overwrite(expr("n = 4"));
    sql("INSERT INTO t REPLACE WHERE id = 0 OR id + n = 6 VALUES (0, 0, '')");

    assertThat(sql("SELECT * FROM t")).containsExactly("[0,0,]", "[4,60,y]");
    assertThat(table().latest().version()).isEqualTo(4);
  }

  @Test
  void conflictsAreJudgedFromTheVersionThatWasRead() throws IOException {
    create("primary_key = 'id', 'javelin.update_mode' = 'rows'");
    String path = table().location();
    UDF1<Long, Long> deleting =
        id -> LanceTable.open(path).latest().delete(Filter.equal("id", id)).version();
    UDF1<Long, Long> appending =
        id -> {
          Rows.of("id int64", row(id)).withArrow(LanceTable.open(path).append()::from);
          return id;
        };
    spark.udf().register("deleting", deleting, DataTypes.LongType);
    spark.udf().register("appending", appending, DataTypes.LongType);

    sql("UPDATE t SET n = deleting(id + 1) WHERE id = 0");
    assertThat(sql("SELECT id, n FROM t WHERE id < 2")).containsExactly("[0,2]");
    int files = files("data").size();
    assertRefused(
        CommitConflictException.class, "UPDATE t SET n = deleting(id) WHERE id = 2", "version 4");
    assertThat(files("data")).hasSize(files);

    String insert = " WHEN NOT MATCHED THEN INSERT (id) VALUES (appending(s.id))";
    String merge = "MERGE INTO t USING (SELECT * FROM range(%d, %d)) s ON t.id = s.id";
    assertRefused(CommitConflictException.class, merge.formatted(20, 21) + insert, "added rows");
    assertRefused(
        CommitConflictException.class,
        merge.formatted(21, 22) + " WHEN MATCHED THEN DELETE" + insert,
        "added rows");
    sql(merge.formatted(21, 23) + " WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)");
    assertThat(sql("SELECT id FROM t WHERE id > 9")).containsExactly("[20]", "[21]", "[22]");
  }

  @Test
  void rowsAreDeletedFromATableWithCharColumns() {
    sql("CREATE TABLE t (id INT, code CHAR(3), s STRUCT<c: CHAR(2)>)");
    sql("INSERT INTO t SELECT id, char(97 + id), struct('x') FROM range(0, 6, 1, 1)");

    sql("DELETE FROM t WHERE code = 'a'");
    sql("DELETE FROM t WHERE _rowaddr = 1");
    sql("MERGE INTO t USING (SELECT 2 AS id) s ON t.id = s.id WHEN MATCHED THEN DELETE");
    spark.table("t").createOrReplaceTempView("v");
    sql("DELETE FROM t AS x WHERE x.code IN (SELECT code FROM v WHERE id = 3)");
    assertThat(sql("SELECT id, code FROM t")).containsExactly("[4,e  ]", "[5,f  ]");

    sql("DELETE FROM t");
    assertThat(sql("SELECT * FROM t")).isEmpty();
  }

  @Test
  void aFailedJobLeavesNoFile() throws IOException {
    create("max_rows_per_file = 3, 'javelin.update_mode' = 'rows'");
    spark.conf().set("spark.sql.files.maxPartitionBytes", "1k");
    List<Path> before = files("");

    // The first task finishes before the second has used up its attempts.
    UDF1<Long, Long> failing =
        id -> {
          if (id > 2) {
            Thread.sleep(300);
            throw new IllegalStateException("no value");
          }
          return id;
        };
    spark.udf().register("failing", failing, DataTypes.LongType);
    assertRefused(
        TestSpark.isSpark4() ? SparkException.class : IllegalStateException.class,
        "UPDATE t SET n = failing(id) WHERE id % 3 = 0",
        "no value");

    assertThat(files("")).isEqualTo(before);
  }

  private void create(String properties) {
    sql(
        "CREATE TABLE t TBLPROPERTIES (%s) AS SELECT id, int(id) n, 'v' || id name FROM range(0, 6, 1, 1)"
            .formatted(properties));
  }

  private LanceTable table() {
    return LanceTable.open(root.resolve("t.lance").toString());
  }

  private List<Path> files(String under) throws IOException {
    try (Stream<Path> all = Files.walk(root.resolve("t.lance").resolve(under))) {
      return all.filter(Files::isRegularFile).sorted().toList();
    }
  }

  /** Spark 3.5 takes no metrics from a write's driver. */
  private void assertMetrics(String statement, Map<String, Long> expected) {
    assertThat(metrics(statement)).isEqualTo(TestSpark.isSpark4() ? expected : Map.of());
  }

  /** Runs a statement, and gives those of our metrics that are not zero. */
  private Map<String, Long> metrics(String statement) {
    SparkPlan write =
        ((CommandResultExec) query(statement).queryExecution().executedPlan())
            .commandPhysicalPlan();
    SparkPlan executed = write instanceof AdaptiveSparkPlanExec plan ? plan.executedPlan() : write;
    Map<String, Long> values = new TreeMap<>();
    Scala.asJava(executed.metrics()).forEach((name, metric) -> values.put(name, metric.value()));
    values.entrySet().removeIf(m -> m.getValue() == 0 || !m.getKey().matches("(rows|updatedAs).*"));
    return values;
  }
}
