package dev.javelin.spark.internal.shim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.TestSpark;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The rules that apply under the official connector's names, on each release of Spark. */
class SparkOfficialTest extends SqlTest {
  @BeforeEach
  void createTable() {
    spark.conf().set("spark.sql.catalog.lance", "org.lance.spark.LanceNamespaceSparkCatalog");
    spark.conf().set("spark.sql.catalog.lance.root", root.toString());
    sql("USE lance");
    sql(
        """
        CREATE TABLE t TBLPROPERTIES ('b.lance.encoding' = 'blob') AS
        SELECT /*+ COALESCE(1) */ id, binary(s) b, array(float(id)) v
        FROM VALUES (1, 'abc'), (2, repeat('x', 70000)), (3, null) AS r(id, s)""");
  }

  @Test
  void aWriteOfDescriptorsCopiesTheirBlobs() {
    sql("CREATE TEMPORARY VIEW small AS SELECT id, b AS image FROM t WHERE b.size < 10");

    sql("CREATE TABLE copy AS SELECT id, b FROM t WHERE b.size > 10");
    spark
        .read()
        .format("lance")
        .load(root + "/t.lance")
        .where("b.size = 3")
        .selectExpr("5 id", "b")
        .write()
        .format("lance")
        .mode("append")
        .save(root + "/copy.lance");
    sql("INSERT INTO copy SELECT 6, s.image FROM t JOIN small s ON t.id = s.id");
    sql(
        "MERGE %s INTO copy c USING t ON c.id = t.id WHEN NOT MATCHED THEN INSERT *"
            .formatted(TestSpark.onSpark4("WITH SCHEMA EVOLUTION")));

    assertThat(sql("SELECT id, length(b) FROM shop.copy"))
        .containsExactly("[1,3]", "[2,70000]", "[3,null]", "[5,3]", "[6,3]");
    assertThat(sql("SHOW TBLPROPERTIES copy")).contains("[b.lance.encoding,blob]");
    assertRefused("CREATE TABLE u AS SELECT b FROM t UNION ALL SELECT b FROM copy", "__blob_bytes");
  }

  @Test
  void aSearchsFilterIsInLancesSql() {
    String filter = "array_has([2, 3], id) AND id / 2 = 1 AND v[1] BETWEEN 2.5 AND 3.5";

    assertThat(sql("SELECT id FROM vector_search('t', array(1), 'v', filter => '" + filter + "')"))
        .containsExactly("[3]");
  }
}
