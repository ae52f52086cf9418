package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.TestSpark;
import java.util.List;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaEvolutionTest extends SqlTest {
  private static final String MERGE =
      "MERGE WITH SCHEMA EVOLUTION INTO t USING (%s) s ON t.id = s.id ";
  private static final String UPSERT =
      MERGE + "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";

  @ParameterizedTest
  @ValueSource(strings = {"rows", "columns", "overlay"})
  void aMergeAddsItsColumnsInItsOwnCommit(String mode) {
    sql(
        "CREATE TABLE t (id INT, kept CHAR(2), gps STRUCT<lat: INT>) TBLPROPERTIES (javelin.update_mode = '%s')"
            .formatted(mode));
    sql("INSERT INTO t SELECT /*+ COALESCE(1) */ id, 'k', struct(0) FROM range(1, 3)");

    sql(
        UPSERT.formatted(
            "SELECT int(id) ID, named_struct('lat', 5, 'alt', 6) gps, 'x' `a b` FROM range(2, 4, 1, 1)"));

    assertThat(sql("TABLE t"))
        .containsExactly("[1,k ,[0,null],null]", "[2,k ,[5,6],x]", "[3,null,[5,6],x]");
    assertThat(sql("SELECT statement, updated_rows FROM t.versions WHERE version > 2"))
        .containsExactly("[MERGE,1]");
    if (!mode.equals("overlay")) {
      assertThat(reference("t").scan().column("a b")).containsExactlyInAnyOrder(null, "x", "x");
    }
  }

  @Test
  void onlyAssignedColumnsComeAndTheFeedShowsTheirValues() {
    sql("CREATE TABLE t TBLPROPERTIES (javelin.update_mode = 'columns') AS SELECT 1 id, 0 n");

    sql(
        "WITH c AS (SELECT 1L id, 7 x, 8 y, 9L n) "
            + MERGE.formatted("FROM c SELECT *")
            + "WHEN MATCHED THEN UPDATE SET t.x = s.x + 1");
    sql(
        MERGE.formatted("SELECT 2 id, 'z' z")
            + "WHEN NOT MATCHED THEN INSERT (id, z) VALUES (s.id, s.z)");
    sql(MERGE.formatted("SELECT 9 id, true none") + "WHEN MATCHED THEN UPDATE SET *");

    assertThat(spark.table("t").schema().catalogString())
        .isEqualTo("struct<id:int,n:int,x:int,z:string,none:boolean>");
    assertThat(sql("SELECT id, x, z, _change_type, _commit_version FROM lance_changes('t', 1)"))
        .containsExactly("[1,8,null,insert,2]", "[1,null,null,delete,2]", "[2,null,z,insert,3]");
  }

  @Test
  void aMergeThatDoesNotRunChangesNoColumn() {
    sql("CREATE TABLE t AS SELECT 1 id");
    String wider = UPSERT.formatted("SELECT 5L id, 1 x");

    assertThat(sql("EXPLAIN " + wider).get(0)).contains("WriteDelta");
    assertRefused(AnalysisException.class, wider.replace("s.id", "s.di"), "UNRESOLVED_COLUMN");
    assertRefused(
        Exception.class, UPSERT.formatted("SELECT 1 id, int(raise_error('stop')) x"), "stop");
    assertRefused(Exception.class, UPSERT.formatted("SELECT 5000000000 id, 1 x"), "overflow");
    assertThat(log("t").versions()).containsExactly(1L);

    sql(wider);
    assertThat(sql("TABLE t")).containsExactly("[1,null]", "[5,1]");
  }

  @Test
  void aNumberThatARuleReadsKeepsItsType() {
    sql(
        "CREATE TABLE t (id INT, price INT) TBLPROPERTIES (javelin.constraints.paid = 'price > 0')");

    sql(UPSERT.formatted("SELECT 1L id, 2L price"));
    sql("INSERT INTO t WITH (mergeSchema = true) BY NAME SELECT 3L id, 4L price, 5 more");

    assertThat(spark.table("t").schema().catalogString())
        .isEqualTo("struct<id:bigint,price:int,more:int>");
    assertThat(sql("TABLE t")).containsExactly("[1,2,null]", "[3,4,5]");
  }

  @Test
  void columnsAreWidenedByNameAndOldVersionsKeepTheirTypes() {
    sql(
        "CREATE TABLE t (id INT NOT NULL COMMENT 'key', v VARCHAR(2), m MAP<STRING, FLOAT>, later VOID)"
            + TestSpark.onSpark4(" CLUSTER BY (id)"));
    sql("INSERT INTO t VALUES (1, 'ab', map('k', 0.5), NULL)");
    sql("CACHE LAZY TABLE t");

    for (String change :
        List.of("v TYPE VARCHAR(4)", "id TYPE BIGINT", "m.value TYPE DOUBLE", "later TYPE DATE")) {
      sql("ALTER TABLE t ALTER COLUMN " + change);
    }
    sql("INSERT INTO t VALUES (5000000000, 'abcd', map('k', 0.1D), DATE '2024-01-02')");

    assertThat(sql("SELECT id, v, m.k, later FROM t"))
        .containsExactly("[1,ab,0.5,null]", "[5000000000,abcd,0.1,2024-01-02]");
    assertThat(sql("DESCRIBE t")).contains("[id,bigint,key]", "[v,varchar(4),null]");
    assertThat(sql("DESCRIBE t").contains("[# Clustering Information,,]"))
        .isEqualTo(TestSpark.isSpark4());
    assertThat(sql("SELECT typeof(id) FROM t VERSION AS OF 3")).containsExactly("[int]");
    assertThat(log("t").version(3).fragments()).isEqualTo(log("t").version(2).fragments());
    assertThat(reference("t").scan().column("id")).containsExactly(1L, 5_000_000_000L);
    assertRefused(
        Exception.class, "INSERT INTO t (id, v) VALUES (2, 'abcde')", "EXCEED_LIMIT_LENGTH");
    sql("ALTER TABLE t ALTER COLUMN v TYPE STRING");
    sql("INSERT INTO t (id, v) VALUES (2, 'abcde')");
    sql("UNCACHE TABLE IF EXISTS t");
  }

  @Test
  void mergeSchemaWidensNumbersAndVoidsButNotEmbeddings() {
    sql(
        "CREATE TABLE t TBLPROPERTIES (mergeSchema = true) AS SELECT 1 n, 1F f, array(1F) e, NULL note, array() tags");

    sql(
        "INSERT INTO t BY NAME SELECT 2L n, 0.1D f, array(0.5D) e, struct(1 a) note, array('x') tags");
    sql("INSERT INTO t BY NAME SELECT 3 n");

    assertThat(spark.table("t").schema().catalogString())
        .isEqualTo(
            "struct<n:bigint,f:double,e:array<float>,note:struct<a:int>,tags:array<string>>");
    assertThat(sql("SELECT n, f, note.a, size(tags) FROM t WHERE n < 3"))
        .containsExactly("[1,1.0,null,0]", "[2,0.1,1,1]");
    assertThat(log("t").versions()).hasSize(3);
    assertThat(reference("t").scan().column("n")).containsExactly(1L, 2L, 3L);
  }

  @Test
  void aStreamThatRestartsAfterAWideningGetsItsUnreadRows() throws Exception {
    sql("CREATE TABLE t AS SELECT 1 n");
    sql("INSERT INTO t VALUES (2)");
    sql("ALTER TABLE t ALTER COLUMN n TYPE BIGINT");
    sql("INSERT INTO t VALUES (5000000000)");

    spark
        .readStream()
        .option("startingVersion", 2)
        .table("t")
        .writeStream()
        .format("memory")
        .queryName("widened")
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination();

    assertThat(sql("TABLE widened")).containsExactly("[2]", "[5000000000]");
  }

  @Test
  void anOlderJobWritesAfterStructsHaveGrown() throws Exception {
    sql("CREATE TABLE t (id INT, gps STRUCT<lat: INT, c: VARCHAR(1)>, l ARRAY<STRUCT<x: INT>>)");
    sql("ALTER TABLE t ADD COLUMNS (gps.alt INT FIRST, l.element.y INT, more INT)");
    String rows = "SELECT %d id, named_struct('LAT', 5, 'c', 'c') gps, array(struct(6 x)) l";

    query(rows.formatted(0)).writeTo("t").append();
    query(rows.formatted(1)).writeTo("t").overwrite(functions.expr("id = 0"));
    sql("INSERT INTO t BY NAME " + rows.formatted(2));
    query(rows.formatted(3)).write().mode("append").saveAsTable("t");

    assertThat(sql("SELECT id, gps, l[0] FROM t"))
        .containsExactly(
            "[1,[null,5,c],[6,null]]", "[2,[null,5,c],[6,null]]", "[3,[null,5,c],[6,null]]");
  }
}
