package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.spark.testing.SqlTest;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;

/** Idempotent writes, a commit's metadata, and Spark's limit on a file's rows. */
class LabelledWriteSqlTest extends SqlTest {
  private static final String TXN = "spark.databricks.delta.write.txn";

  private DataFrameWriter<Row> once(String rows, long version) {
    return query(rows)
        .write()
        .format("lance")
        .option("txnAppId", "job")
        .option("txnVersion", version);
  }

  @Test
  void aRepeatIsSkippedByEveryRouteWithoutRunningItsQuery() {
    String failing = "SELECT IF(id = 0, raise_error('ran'), id) AS id FROM range(1)";
    once("SELECT 1L AS id", 1).saveAsTable("t");

    once(failing, 1).mode("append").save(root + "/t.lance");
    once(failing, 1).mode("overwrite").saveAsTable("t");
    once(failing, 0).mode("overwrite").option("replaceWhere", "id > 0").insertInto("t");
    sql("INSERT INTO t WITH (txnAppId = 'job', txnVersion = 2) VALUES (2)");

    assertThat(sql("TABLE t")).containsExactly("[1]", "[2]");
    assertThat(log("t").versions()).containsExactly(1L, 2L);
    assertThat(sql("SHOW TBLPROPERTIES t")).contains("[javelin.txn.job,2]");
    assertThat(sql("SHOW CREATE TABLE t").get(0)).doesNotContain("txn");
  }

  @Test
  void theSessionsMarkCoversEveryChangeOfRows() {
    sql("SET " + TXN + "AppId = job");
    sql("SET " + TXN + "Version = 1");
    sql("CREATE TABLE t (id INT)");
    sql("INSERT INTO t VALUES (1)");
    sql("UPDATE t SET id = 9");
    sql("DELETE FROM t");
    assertThat(sql("TABLE t")).containsExactly("[1]");

    sql("SET " + TXN + "Version = 2");
    sql("SET " + TXN + "Version.autoReset.enabled = true");
    sql("DELETE FROM t WHERE id = 7");

    assertThat(log("t").latest().config()).containsEntry("javelin.txn.job", "2");
    assertRefused("INSERT INTO t VALUES (2)", "Give both, or neither");
  }

  @Test
  void aBatchThatIsRepeatedAfterACrashMergesOnce() throws Exception {
    sql("CREATE TABLE source AS SELECT 1 AS id");
    sql("CREATE TABLE counts AS SELECT 1 AS id, 0 AS n");
    AtomicInteger runs = new AtomicInteger();
    var stream =
        spark
            .readStream()
            .table("source")
            .writeStream()
            .option("checkpointLocation", folder.resolve("checkpoint").toString())
            .trigger(Trigger.AvailableNow())
            .foreachBatch(
                (VoidFunction2<Dataset<Row>, Long>)
                    (batch, id) -> {
                      batch.createOrReplaceTempView("batch");
                      batch.sparkSession().conf().set(TXN + "AppId", "counter");
                      batch.sparkSession().conf().set(TXN + "Version", id);
                      batch
                          .sparkSession()
                          .sql(
                              "MERGE INTO shop.counts c USING batch b ON c.id = b.id WHEN MATCHED THEN UPDATE SET n = n + 1");
                      assertThat(runs.incrementAndGet()).as("crash").isEqualTo(2);
                    });

    assertThatThrownBy(() -> stream.start().awaitTermination()).hasStackTraceContaining("crash");
    stream.start().awaitTermination();

    assertThat(runs).hasValue(2);
    assertThat(sql("TABLE counts")).containsExactly("[1,1]");
    assertThatThrownBy(
            () ->
                stream
                    .format("lance")
                    .options(Map.of("txnAppId", "job", "txnVersion", "1"))
                    .option("checkpointLocation", folder.resolve("other").toString())
                    .start(root + "/sink.lance")
                    .awaitTermination())
        .hasStackTraceContaining("A stream commits each epoch once");
  }

  @Test
  void versionsShowWhatTheWriteOrTheSessionSaid() {
    sql("SET spark.databricks.delta.commitInfo.userMetadata = nightly");
    spark
        .range(1)
        .write()
        .option("userMetadata", "first")
        .option("snapshot-property.Ticket", 7)
        .saveAsTable("t");
    sql("ALTER TABLE t ADD COLUMN n INT");
    sql("RESET spark.databricks.delta.commitInfo.userMetadata");
    sql("INSERT INTO t WITH (`snapshot-property.run` = 8) VALUES (1, 1)");

    assertThat(
            sql(
                "SELECT version, properties.userMetadata, coalesce(properties.Ticket, properties.run) FROM t.versions"))
        .containsExactly("[1,first,7]", "[2,nightly,null]", "[3,null,8]");
  }

  @Test
  void maxRecordsPerFileBoundsFragments() {
    spark.conf().set("spark.sql.files.maxRecordsPerFile", 4);
    var rows = spark.range(0, 6, 1, 1);
    rows.write().saveAsTable("t");
    rows.write().option("maxRecordsPerFile", 5).insertInto("t");
    rows.write().option("maxRecordsPerFile", 0).insertInto("t");
    rows.write().option("max_rows_per_file", 3).insertInto("t");

    assertThat(log("t").latest().fragments())
        .map(Fragment::physicalRows)
        .containsExactly(4, 2, 5, 1, 6, 3, 3);
  }
}
