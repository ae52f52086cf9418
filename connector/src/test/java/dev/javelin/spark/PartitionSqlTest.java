package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.testing.Rows;
import dev.javelin.spark.internal.extension.LanceExtensions;
import dev.javelin.spark.testing.StreamTest;
import dev.javelin.spark.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.junit.jupiter.api.Test;
import scala.runtime.BoxedUnit;

/** Partitioned tables in SQL and DataFrames. The manual's examples cover the plain statements. */
class PartitionSqlTest extends StreamTest {
  private static final String TWO_DAYS = "SELECT * FROM VALUES (1, 'mon'), (2, 'tue') v(id, day)";

  @Test
  void scatteredRowsGetOneFragmentAPartition() {
    sql(
        "CREATE TABLE t PARTITIONED BY (days(s.at), bucket(2, id), bucket(2, `a b`), truncate(1, `a b`)) AS"
            + " SELECT id, struct(timestamp_seconds(id % 3 * 86400 + id) AS at) s, 'x' AS `a b` FROM range(0, 60, 1, 3)");

    assertThat(
            sql(
                "SELECT count(*), sum(rows), max(fragments), min(partition.`s.at_day`) FROM t.partitions"))
        .containsExactly("[6,60,1,1970-01-01]");
    assertThat(reference("t").scan().size()).isEqualTo(60);

    sql(query("SHOW CREATE TABLE t").first().getString(0).replaceFirst("shop\\.t", "u"));
    assertThat(PartitionSpec.of(log("u").latest()))
        .hasToString("days(s.at), bucket(2, id), bucket(2, `a b`), truncate(1, `a b`)");
  }

  @Test
  void aDailyJobOnAPathStartsTheTableAndReplacesItsDay() {
    spark.conf().set("spark.sql.sources.partitionOverwriteMode", "dynamic");

    overwrite(TWO_DAYS).partitionBy("day").save(path("t"));
    overwrite("SELECT 'tue' AS DAY, 3S AS id").partitionBy("DAY").save(path("t"));
    overwrite(TWO_DAYS + " WHERE false")
        .option("partitionOverwriteMode", "dynamic")
        .saveAsTable("t");
    assertThatThrownBy(() -> overwrite(TWO_DAYS).partitionBy("id").save(path("t")))
        .hasMessageContaining("partitioned by (day)");
    assertThat(sql("TABLE t")).containsExactly("[1,mon]", "[3,tue]");

    overwrite("SELECT 4 AS id, 'wed' AS day").option("overwrite-mode", "static").save(path("t"));
    assertThat(sql("SHOW PARTITIONS t")).containsExactly("[day=wed]");
  }

  @Test
  void partitionByOutlastsAnotherExtensionsLookAtTheTarget() {
    SparkSessionExtensions extensions = new SparkSessionExtensions();
    extensions.injectCheckRule(session -> PartitionSqlTest::lookAtTarget);
    new LanceExtensions().apply(extensions);
    SparkSession extended = TestSpark.sessionWith(extensions);
    try {
      SparkSession.setActiveSession(extended);
      extended
          .sql(TWO_DAYS)
          .write()
          .format("lance")
          .mode("append")
          .partitionBy("day")
          .save(path("t"));
    } finally {
      SparkSession.setActiveSession(spark);
    }
    assertThat(PartitionSpec.of(log("t").latest())).hasToString("day");
  }

  private static BoxedUnit lookAtTarget(LogicalPlan plan) {
    if (plan instanceof V2WriteCommand write) {
      assertThat(((DataSourceV2Relation) write.table()).table().partitioning()).hasSize(1);
    }
    return BoxedUnit.UNIT;
  }

  @Test
  void replaceWhereTakesAnyConditionAndNoRowOutsideIt() {
    sql("CREATE TABLE t AS " + TWO_DAYS);
    String where = "id > 0 AND upper(day) BETWEEN 'T' AND 'U'";

    assertThatThrownBy(() -> overwrite(TWO_DAYS).option("replaceWhere", where).save(path("t")))
        .hasMessageContaining("outside replaceWhere");
    assertThatThrownBy(
            () -> overwrite(TWO_DAYS).option("replaceWhere", "rand() < 0.5").save(path("t")))
        .hasMessageContaining("random");
    overwrite("SELECT 3 AS id, 'thu' AS day").option("replaceWhere", where).saveAsTable("t");

    assertThat(sql("TABLE t")).containsExactly("[1,mon]", "[3,thu]");
  }

  @Test
  void replaceWherePadsWhatACharIsComparedWith() {
    sql("CREATE TABLE t (id INT, day CHAR(4))");
    sql("INSERT INTO t " + TWO_DAYS);

    overwrite("SELECT 3 AS id, 'wed' AS day")
        .option("replaceWhere", "day <> 'mon'")
        .save(path("t"));

    assertThat(sql("SELECT id FROM t")).containsExactly("[1]", "[3]");
  }

  @Test
  void aDeleteOfWholePartitionsOpensNoneOfTheirFiles() throws IOException {
    sql("CREATE TABLE t PARTITIONED BY (day) AS " + TWO_DAYS);
    for (Fragment fragment : log("t").latest().fragments()) {
      Files.delete(Path.of(path("t"), "data", fragment.files().get(0).path()));
    }
    reference("t").append(Rows.of("id int32, day string", Rows.row(3, "mon"), Rows.row(4, "wed")));

    sql("DELETE FROM t WHERE day = 'mon' OR day = 'tue'");

    assertThat(sql("TABLE t")).containsExactly("[4,wed]");
  }

  @Test
  void aMergeKeepsOnePartitionToAFragment() {
    sql("CREATE TABLE t PARTITIONED BY (day) AS " + TWO_DAYS);

    sql(
        "MERGE INTO t USING (SELECT * FROM VALUES (1, 'wed'), (3, 'mon'), (4, 'tue'), (5, 'mon') v(id, day)) s"
            + " ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");

    assertThat(sql("SELECT partition.day, rows, unplaced_rows FROM t.partitions"))
        .containsExactly("[mon,2,0]", "[tue,2,0]", "[wed,1,0]");
  }

  @Test
  void aMergeGathersThePartitionsOfItsInsertsUnlessItsSourceIsLarge() {
    sql("CREATE TABLE t PARTITIONED BY (bucket(3, id)) AS SELECT 0L AS id");
    sql(
        "MERGE INTO t USING (FROM range(0, 90, 1, 2) SELECT id) s ON t.id = s.id"
            + " WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT *");

    assertThat(sql("SELECT sum(rows), sum(fragments) FROM t.partitions")).containsExactly("[89,3]");

    spark.conf().set("spark.sql.files.maxPartitionBytes", "1k");
    sql("CREATE TABLE u PARTITIONED BY (truncate(10000, id)) AS SELECT 0L AS id");
    sql(
        "MERGE INTO u USING (FROM range(0, 2000, 1, 4) SELECT id) s ON u.id = s.id"
            + " WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT *");
    assertThat(log("u").latest().fragments()).hasSizeGreaterThan(1);
  }

  @Test
  void aStreamPartitionsTheSinkThatItStarts() throws Exception {
    append(0, 6, "max_rows_per_file=2");

    writer(stream().selectExpr("id", "id % 2 AS k"), "sink")
        .format("lance")
        .partitionBy("k")
        .start(path("u"))
        .awaitTermination();

    assertThat(sql("SELECT partition.k, rows, fragments FROM u.partitions"))
        .containsExactly("[0,3,1]", "[1,3,1]");
  }

  @Test
  void tooManyPartitionsAndUnfitTransformsAreRefusedBeforeAnyFile() {
    assertRefused("CREATE TABLE t (id INT) PARTITIONED BY (hours(id))", "must be a timestamp");
    assertThatThrownBy(
            () ->
                spark
                    .range(0, 20_000, 1, 1)
                    .write()
                    .format("lance")
                    .partitionBy("id")
                    .save(path("t")))
        .hasMessageContaining("more than 10000 partitions");

    assertThat(Path.of(path("t"))).doesNotExist();
  }

  private DataFrameWriter<Row> overwrite(String rows) {
    return query(rows).write().format("lance").mode("overwrite");
  }
}
