package dev.javelin.spark.internal.shim;

import static dev.javelin.spark.testing.TestSpark.rows;
import static dev.javelin.spark.testing.TestSpark.sortedRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.testing.Schemas;
import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.TestSpark;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Takes each rule through its lookups once, which is quick enough for every Spark release. */
class SparkRulesTest extends SqlTest {
  @AfterEach
  void dropFromTheSharedMetastore() {
    spark.sql("DROP TABLE IF EXISTS spark_catalog.default.ruled");
  }

  @Test
  void aBareCallIsFoundWhereverItStands() {
    sql("CREATE TABLE t AS SELECT 1 AS id");
    sql("USE spark_catalog");
    sql("RESET spark.sql.catalog.lance");
    spark.conf().set("spark.sql.scripting.enabled", "true");

    sql("CALL create_tag('shop.t', 'plain')");
    sql("BEGIN IF true THEN CALL create_tag('shop.t', 'scripted'); END IF; END");

    assertThat(sql("SELECT name FROM lance.`/data/shop/t.lance`.tags"))
        .containsExactly("[plain]", "[scripted]");
    assertThat(sql("EXPLAIN CALL optimize('shop.t')").get(0)).contains("system.optimize(shop.t");
    if (spark.version().compareTo("4.1") >= 0) {
      assertThat(sql("DESCRIBE PROCEDURE optimize")).anyMatch(line -> line.contains("sort_by"));
      assertThat(sql("SHOW PROCEDURES IN shop.system")).anyMatch(row -> row.contains("cleanup"));
    }
  }

  @Test
  void namesInSparksOwnCatalogReachVersionsAndBranches() throws Exception {
    sql("USE spark_catalog");
    sql("CREATE TABLE ruled USING lance AS SELECT 1L AS id");
    sql("CALL create_branch('ruled', 'b')");
    sql("INSERT INTO ruled.branch_b VALUES (2)");
    spark.range(3, 4).writeTo("ruled").option("branch", "b").append();
    spark.range(4, 5).write().option("branch", "b").insertInto("ruled");
    sql("ALTER TABLE ruled ADD COLUMN n INT");
    sql("CREATE TEMPORARY VIEW v AS SELECT id FROM ruled");

    assertThatThrownBy(() -> spark.range(1).write().mode("overwrite").saveAsTable("ruled"))
        .hasMessageContaining("would delete its versions");
    assertThatThrownBy(() -> spark.read().option("branch", "b").table("v"))
        .hasMessageContaining("would drop its option");
    assertThat(sortedRows(spark.read().option("branch", "b").table("ruled")))
        .containsExactly("[1]", "[2]", "[3]", "[4]");
    assertThat(sql("SELECT * FROM ruled VERSION AS OF 1")).containsExactly("[1]");
    assertThat(sql("TABLE ruled")).containsExactly("[1,null]");
    assertThat(sql("SHOW CREATE TABLE ruled").get(0)).contains("lance").doesNotContain("LOCATION");
  }

  @Test
  void aBranchInSparksOwnCatalogIsAlteredAndDescribed() {
    sql("USE spark_catalog");
    sql("CREATE TABLE ruled USING lance AS SELECT 1 AS id");
    sql("CALL create_branch('ruled', 'b')");

    sql("ALTER TABLE ruled.branch_b ADD COLUMN n INT");

    assertThat(sql("DESCRIBE ruled.branch_b")).contains("[n,int,null]");
    assertThat(sql("TABLE ruled")).containsExactly("[1]");
  }

  @Test
  void partitionsInSparksOwnCatalogAreArrangedReplacedAndShown() {
    sql("USE spark_catalog");
    sql(
        "CREATE TABLE ruled USING lance PARTITIONED BY (truncate(2, id)) AS SELECT id FROM range(0, 6, 1, 2)");
    sql("INSERT INTO ruled REPLACE WHERE id div 2 = 0 VALUES (9)");
    sql("DELETE FROM ruled WHERE id IN (4, 5)");
    String path = root.resolve("t.lance").toString();
    spark.range(1).write().format("lance").mode("append").partitionBy("id").save(path);

    assertThat(sql("SELECT sum(id), count(DISTINCT _fragid) FROM ruled")).containsExactly("[14,2]");
    assertThat(sql("SHOW PARTITIONS ruled PARTITION (id_trunc = 8)"))
        .containsExactly("[id_trunc=8]");
    assertThat(sql("DESCRIBE shop.t")).anyMatch(line -> line.contains("# Partition Information"));
  }

  @Test
  void aParameterNamesATableByItsPath() {
    sql("CREATE TABLE t AS SELECT id FROM range(0, 3, 1, 1)");
    Map<String, Object> path = Map.of("t", "lance.`" + root.resolve("t.lance") + "`");

    spark.sql("DELETE FROM IDENTIFIER(:t) WHERE id = 1", path);

    assertThat(sortedRows(spark.sql("SELECT id FROM IDENTIFIER(:t)", path)))
        .containsExactly("[0]", "[2]");
  }

  @Test
  void aScriptHandlesOurErrors() {
    sql("CREATE TABLE t (id INT)");
    spark.conf().set("spark.sql.scripting.enabled", "true");
    String failing = "CALL create_index('t', 'di'); END";

    assertRefused("BEGIN " + failing, "There is no column 'di'");
    if (spark.version().compareTo("4.1") >= 0) {
      String handler = "DECLARE EXIT HANDLER FOR SQLSTATE '22023' BEGIN SELECT 'handled'; END; ";
      assertThat(sql("BEGIN " + handler + failing)).containsExactly("[handled]");
    }
  }

  @Test
  void saveAsTableMakesLanceTables() {
    spark.range(1).write().saveAsTable("t");
    sql("USE spark_catalog");
    sql("CREATE TABLE ruled (other INT) USING parquet");
    var failing = query("SELECT int(raise_error('bad')) AS id").write();
    assertThatThrownBy(() -> failing.format("lance").mode("overwrite").saveAsTable("ruled"))
        .hasStackTraceContaining("bad");
    assertThat(spark.table("ruled").columns()).containsExactly("other");
    spark.range(1).write().format("lance").mode("overwrite").saveAsTable("ruled");

    assertThat(sql("SELECT id, _rowaddr FROM shop.t")).containsExactly("[0,0]");
    assertThat(sql("SELECT id, _rowaddr FROM ruled")).containsExactly("[0,0]");
  }

  @Test
  void aCopyOfADefinitionIsAuditedAndReadByRange() {
    sql("CREATE TABLE t TBLPROPERTIES (write.wap.enabled = true) AS SELECT 1 AS id");
    sql("USE spark_catalog");
    sql("CREATE TABLE ruled LIKE shop.t");
    if (spark.version().compareTo("4.2") >= 0) {
      sql("CREATE TABLE IDENTIFIER('shop.' || 'u') LIKE IDENTIFIER('rul' || 'ed')");
      assertThat(sql("TABLE shop.u")).isEmpty();
    }
    sql("SET spark.wap.branch = audit");
    sql("INSERT INTO ruled VALUES (2)");
    for (int attempt = 0; attempt < 2; attempt++) {
      spark.range(3, 4).write().option("txnAppId", "a").option("txnVersion", 1).insertInto("ruled");
    }

    assertThat(sql("TABLE ruled")).containsExactly("[2]", "[3]");
    assertThat(rows(spark.read().option("startingVersion", 3).table("ruled")))
        .containsExactly("[3]");
    assertThat(sql("TABLE ruled.branch_main")).isEmpty();
  }

  @Test
  void columnsAreMatchedByName() throws Exception {
    sql("CREATE TABLE t (id INT, n INT)");
    sql("INSERT INTO t (id) VALUES (1)");
    sql("INSERT INTO t BY NAME SELECT 2 AS id");
    query("SELECT 3 AS id, 'x' AS more").writeTo("t").option("mergeSchema", "true").append();
    String path = root.resolve("t.lance").toString();

    assertThat(sql("TABLE t")).containsExactly("[1,null,null]", "[2,null,null]", "[3,null,x]");
    assertThat(sortedRows(spark.read().format("lance").schema("more string, id long").load(path)))
        .containsExactly("[null,1]", "[null,2]", "[x,3]");
  }

  @Test
  void rowsChangeThroughViewsCharColumnsAndMetadataColumns() {
    sql("CREATE TABLE t (id INT, n INT)");
    sql("INSERT INTO t SELECT id, 0 FROM range(0, 10, 1, 1) WHERE id < 3 OR id = 9");
    spark
        .read()
        .format("lance")
        .load(root.resolve("t.lance").toString())
        .createOrReplaceTempView("v");
    sql("CREATE TABLE padded (id INT, c CHAR(2))");
    sql("INSERT INTO padded VALUES (1, 'a')");

    sql(
        "MERGE INTO t USING (SELECT 0 AS id) s ON t._rowaddr = s.id WHEN MATCHED THEN UPDATE SET n = 1");
    sql(
        "MERGE INTO t USING (SELECT 9 AS id) s ON t._rowid >= 0 AND t.id = s.id WHEN MATCHED THEN DELETE");
    sql("UPDATE v SET n = 2 WHERE id = 1");
    sql(
        "MERGE INTO t USING (SELECT id FROM range(2, 4) WHERE rand() < 2) s ON t.id = s.id"
            + " WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, floor(3 + rand()))");
    sql("DELETE FROM padded WHERE id % 2 = 1 AND c = 'a'");

    assertThat(sql("TABLE t")).containsExactly("[0,1]", "[1,2]", "[3,3]");
    assertThat(sql("TABLE padded")).isEmpty();
  }

  @Test
  void filtersReachTheScanAndTheRestKeepTheirOrder() {
    sql("CREATE TABLE t (s STRING, tags ARRAY<INT>, c CHAR(2))");
    sql("INSERT INTO t VALUES ('1', array(4), 'a'), ('x', array(4), 'a'), ('2', array(5), 'a')");
    String query =
        "SELECT s FROM t WHERE s RLIKE '[0-9]' AND int(s) > 0 AND array_contains(tags, 4) AND c IS NOT NULL";

    assertThat(sql(query)).containsExactly("[1]");
    assertThat(sql("EXPLAIN " + query).get(0)).contains("ReadSchema: struct<s:string>");
  }

  @Test
  void streamsByNameGetTheirColumns() throws Exception {
    TestSpark.needsSpark4("metadata columns in a stream");
    sql("CREATE TABLE t (c CHAR(2))");
    sql("INSERT INTO t VALUES ('a')");

    var changes = spark.readStream().option("readChangeFeed", "true").table("t");
    spark
        .readStream()
        .table("t")
        .select("c", "_rowaddr")
        .writeStream()
        .format("memory")
        .queryName("streamed")
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination();

    assertThat(changes.columns()).containsExactly("c", "_change_type", "_commit_version");
    assertThat(rows(spark.table("streamed"))).containsExactly("[a ,0]");
  }

  @Test
  void aCopyKeepsAStoredTypeThatSparkLacks() {
    var schema = Schemas.parse("n uint8");
    LanceTable.open(root.resolve("t.lance").toString()).create().empty(schema);

    sql("CREATE TABLE copy AS WITH c AS (TABLE t) SELECT n FROM c");

    assertThat(log("copy").latest().schema()).isEqualTo(log("t").latest().schema());
  }

  @Test
  void whatSparkWouldGetWrongIsRefused() {
    sql("CREATE TABLE t (id INT)");
    var wide = Schemas.parse("d decimal256(50,2)");
    LanceTable.open(root.resolve("wide.lance").toString()).create().empty(wide);

    assertRefused(AnalysisException.class, "TABLE lance.missing", "TABLE_OR_VIEW_NOT_FOUND");
    assertRefused(
        UnsupportedFeatureException.class, "CREATE INDEX i ON t (id)", "managed by procedures");
    assertRefused(
        UnsupportedFeatureException.class,
        "SELECT * FROM wide WHERE d BETWEEN '1' AND '2'",
        "Spark sees as text");
  }

  @Test
  void aSchemaEvolvesAndOlderJobsStillWrite() throws Exception {
    sql("CREATE TABLE t (id INT, c VARCHAR(1), s STRUCT<a: INT>)");
    sql("INSERT INTO t VALUES (1, 'c', struct(1))");

    sql("ALTER TABLE t ALTER COLUMN c TYPE VARCHAR(2)");
    sql(
        "MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT id, struct(2 a, 3 b) s, 4 x FROM range(1, 3)) u"
            + " ON t.id = u.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
    query("SELECT 3 id, 'cc' c, struct(5 a) s").writeTo("t").append();

    assertThat(sql("SELECT *, typeof(id) FROM t"))
        .containsExactly("[1,c,[2,3],4,int]", "[2,null,[2,3],4,int]", "[3,cc,[5,null],null,int]");

    spark.sql(
        "MERGE WITH SCHEMA EVOLUTION INTO IDENTIFIER(:t) t USING (SELECT :id id, 6 y) u"
            + " ON t.id = u.id WHEN MATCHED THEN UPDATE SET *",
        Map.<String, Object>of("t", "shop.t", "id", 3));
    assertThat(sql("SELECT id FROM t WHERE y = 6")).containsExactly("[3]");
    if (spark.version().compareTo("4.2") >= 0) {
      sql("INSERT WITH SCHEMA EVOLUTION INTO t BY NAME SELECT 4 id, 7 z");
      assertThat(sql("SELECT id FROM t WHERE z = 7")).containsExactly("[4]");
    }
  }
}
