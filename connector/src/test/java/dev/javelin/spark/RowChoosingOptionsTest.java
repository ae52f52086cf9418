package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.TestSpark;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A setting that decides which rows are read or written is honoured or refused, by every route. */
class RowChoosingOptionsTest extends SqlTest {
  private String path;

  @BeforeEach
  void create() {
    sql("CREATE TABLE t AS SELECT 1L AS id, 'mon' AS day");
    path = root + "/t.lance";
  }

  @Test
  void readOptionsOfOtherFormatsAreRefusedByPathAndByName() {
    for (String key :
        List.of(
            "asof",
            "as_of",
            "snapshotId",
            "end-snapshot-id",
            "filter",
            "limit",
            "full_text_query",
            "readChangeData",
            "modifiedAfter",
            "pathGlobFilter",
            "fromVersion")) {
      assertThatThrownBy(() -> spark.read().format("lance").option(key, "1").load(path).count())
          .hasMessageContaining(key);
      assertThatThrownBy(() -> spark.read().option(key, "1").table("t").count())
          .hasMessageContaining(key);
    }
    Map<String, String> idle = Map.of("readChangeData", "false", "header", "true", "mode", "x");
    assertThat(spark.read().options(idle).table("t").count()).isEqualTo(1);
  }

  @Test
  void writeOptionsThatAskForOtherRowsAreRefused() {
    Map.of(
            "overwrite-mode", "dynamic",
            "partition_overwrite_mode", "Dynamic",
            "replace_where", "id = 2",
            "replaceUsing", "id",
            "mode", "append",
            "dataChange", "false",
            "timestampAsOf", "2020-01-01")
        .forEach(
            (key, value) -> {
              var writer = overwrite("SELECT 2L AS id, 'tue' AS day").option(key, value);
              assertThatThrownBy(() -> writer.insertInto("t")).hasMessageContaining(key);
              assertThatThrownBy(() -> writer.saveAsTable("t")).hasMessageContaining(key);
              assertThatThrownBy(() -> writer.format("lance").save(path)).hasMessageContaining(key);
            });

    assertThat(log("t").versions()).containsExactly(1L);
  }

  @Test
  void anOverwriteThatMayNotReplaceTheColumnsKeepsThem() {
    var other = overwrite("SELECT 'x' AS other").format("lance").option("overwriteSchema", false);
    assertThatThrownBy(() -> other.save(path)).hasMessageContaining("other");
    assertThatThrownBy(() -> other.saveAsTable("t")).hasMessageContaining("other");

    overwrite("SELECT 9 AS extra, 3 AS ID").format("lance").option("mergeSchema", true).save(path);
    assertThat(spark.table("t").schema().toDDL()).isEqualTo("id BIGINT,day STRING,extra INT");
    assertThat(sql("SELECT * FROM t")).containsExactly("[3,null,9]");

    overwrite("SELECT 'wed' AS day").option("mergeSchema", true).saveAsTable("t");
    assertThat(sql("SELECT * FROM t")).containsExactly("[null,wed,null]");

    other.option("overwriteSchema", true).option("mergeSchema", true).save(path);
    assertThat(sql("SELECT * FROM t")).containsExactly("[x]");
  }

  @Test
  void aDynamicOverwriteWithNoRowsChangesNothing() throws Exception {
    sql("SET spark.sql.sources.partitionOverwriteMode = dynamic");

    sql("INSERT OVERWRITE t SELECT id, 'tue' FROM range(4) WHERE id > 9");
    query("SELECT * FROM t WHERE false").writeTo("t").overwritePartitions();

    assertThat(log("t").versions()).containsExactly(1L);
  }

  @Test
  void aMergeAddsColumnsUnderDeltasSetting() {
    sql("SET spark.databricks.delta.schema.autoMerge.enabled = true");
    String merge =
        "MERGE INTO t USING (SELECT 3 AS id, 'wed' AS DAY %s) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *";

    sql(merge.formatted(""));
    sql(merge.formatted(", 9 AS extra").replace("3 AS id", "30 AS id"));

    assertThat(sql("SELECT id, extra FROM t")).containsExactly("[1,null]", "[3,null]", "[30,9]");
  }

  @Test
  void aBranchCannotBeReplacedOrContradicted() {
    sql("CALL create_branch('t', 'dev')");
    sql("CALL create_tag('t', 'old')");

    assertRefused("CREATE OR REPLACE TABLE t OPTIONS (branch 'dev') AS SELECT 7 AS id", "branch");
    assertRefused("REPLACE TABLE t (id INT) OPTIONS (TAG 'old')", "TAG");
    assertRefused(
        "REPLACE TABLE t OPTIONS (replaceWhere 'id = 7') AS SELECT 7 AS id", "replaceWhere");
    assertRefused("SELECT * FROM t.tag_old WITH (branch = 'dev')", "Keep one");
    assertRefused(
        "INSERT OVERWRITE t.branch_dev WITH (branch = 'main') VALUES (7, 'x')", "Keep one");

    assertThat(log("t").versions()).containsExactly(1L);
  }

  @Test
  void aViewRefusesTheOptionsThatSparkWouldDrop() throws Exception {
    sql("CALL create_branch('t', 'dev')");
    sql("CREATE TEMPORARY VIEW some AS SELECT * FROM t WHERE id > 0");
    spark.table("t").createTempView("whole");
    sql(
        "CREATE VIEW spark_catalog.default.stored_view AS SELECT (SELECT max(id) FROM shop.t) AS n");
    sql("CREATE TEMPORARY VIEW unrelated AS SELECT 1");

    for (String statement :
        List.of(
            "SELECT * FROM some WITH (tag = 'old')",
            "SELECT * FROM whole WITH (as_of = 1)",
            "SELECT * FROM whole WITH (startingVersion = 1)",
            "SELECT * FROM spark_catalog.default.stored_view WITH (branch = 'dev')",
            "INSERT OVERWRITE whole WITH (branch = 'dev') VALUES (7, 'x')")) {
      assertRefused(statement, "is a view");
    }

    sql("DROP VIEW spark_catalog.default.stored_view");
    assertThat(sql("SELECT * FROM unrelated WITH (branch = 'dev')")).containsExactly("[1]");
    assertThat(sql("SELECT * FROM whole WITH (batch_size = 5)")).containsExactly("[1,mon]");
    assertThat(log("t").versions()).containsExactly(1L);
  }

  @Test
  void insertIntoKeepsItsOptionsInSparksCatalogAndThroughAView() throws Exception {
    sql("USE spark_catalog");
    sql("CREATE TABLE inserted USING lance AS SELECT 1L AS id");
    sql("CREATE TABLE not_lance (id BIGINT) USING parquet");
    sql("CALL create_branch('inserted', 'dev')");
    spark.table("inserted").createTempView("whole");

    overwrite("SELECT 2").option("branch", "dev").insertInto("inserted");
    var third = query("SELECT 3").write().option("branch", "dev");
    SparkSession.setActiveSession(spark.newSession());
    third.insertInto("whole");
    SparkSession.setActiveSession(spark);
    query("SELECT 4L AS id").writeTo("whole").option("branch", "dev").append();
    query("SELECT 5").write().insertInto("default.inserted");
    query("SELECT 6").write().option("branch", "dev").insertInto("not_lance");
    assertThatThrownBy(
            () -> overwrite("SELECT 7").option("replaceWhere", "id = 8").insertInto("whole"))
        .hasMessageContaining("replaceWhere");

    assertThat(sql("SELECT * FROM inserted")).containsExactly("[1]", "[5]");
    assertThat(sql("SELECT * FROM inserted.branch_dev")).containsExactly("[2]", "[3]", "[4]");
    assertThat(sql("SELECT * FROM not_lance")).containsExactly("[6]");
    sql("DROP TABLE inserted");
    sql("DROP TABLE not_lance");
  }

  @Test
  void saveAsTableWithoutAFormatLeavesALanceTableInSparksCatalogStanding() {
    sql("USE spark_catalog");
    sql("CREATE TABLE saved USING lance AS SELECT 1L AS id");
    sql("CALL create_branch('saved', 'dev')");

    assertThatThrownBy(
            () -> overwrite("SELECT 2L AS id").option("branch", "dev").saveAsTable("saved"))
        .hasMessageContaining("Give format(\"lance\")");
    query("SELECT 3L AS id").write().mode("append").option("branch", "dev").saveAsTable("saved");
    query("SELECT 4L AS id").write().mode("ignore").saveAsTable("saved");

    assertThat(sql("SELECT * FROM saved")).containsExactly("[1]");
    assertThat(sql("SELECT * FROM saved.branch_dev")).containsExactly("[1]", "[3]");
    sql("DROP TABLE saved");
  }

  @Test
  void saveAsTableReplacesATableOfAnotherFormat() {
    sql("USE spark_catalog");
    sql("CREATE TABLE converted USING parquet AS SELECT 1L AS id");
    assertThatThrownBy(
            () ->
                query("SELECT 2L AS id")
                    .write()
                    .format("lance")
                    .mode("append")
                    .saveAsTable("converted"))
        .hasMessageContaining("format");
    assertThat(sql("SELECT * FROM converted")).containsExactly("[1]");

    overwrite("SELECT 3L AS id, 'new' AS note").format("lance").saveAsTable("converted");

    assertThat(sql("SELECT * FROM converted VERSION AS OF 1")).containsExactly("[3,new]");
    sql("DROP TABLE converted");
  }

  @Test
  void insertIntoABranchGoesByTheColumnsOfTheBranch() {
    sql("CALL create_branch('t', 'dev')");
    sql("ALTER TABLE t.branch_dev ALTER COLUMN day FIRST");

    overwrite("SELECT '7', 8").option("branch", "dev").insertInto("t");

    assertThat(TestSpark.rows(query("SELECT id, day FROM t.branch_dev"))).containsExactly("[8,7]");
  }

  private DataFrameWriter<Row> overwrite(String rows) {
    return query(rows).write().mode("overwrite");
  }
}
