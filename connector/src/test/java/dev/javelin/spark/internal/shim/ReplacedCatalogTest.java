package dev.javelin.spark.internal.shim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.spark.testing.TestSpark;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.DelegatingCatalogExtension;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Lance tables in a {@code spark_catalog} that an extension has replaced. {@code .ci/sparks} also
 * runs this beside Delta and Iceberg, whose settings it gives as system properties.
 */
class ReplacedCatalogTest {
  private static final String ENGINE = "javelin.beside";
  private static final String CATALOG = "spark.sql.catalog.spark_catalog";

  private final SparkSession spark = TestSpark.newSession();
  @TempDir Path folder;

  /** Passes everything on, as other engines do with the tables that are not theirs. */
  public static final class Passing extends DelegatingCatalogExtension {}

  /** Gets no catalog to pass anything on to. */
  public static final class Apart implements CatalogPlugin {
    @Override
    public void initialize(String name, CaseInsensitiveStringMap options) {}

    @Override
    public String name() {
      return "spark_catalog";
    }
  }

  @BeforeEach
  void createTable() {
    spark.conf().set(CATALOG, System.getProperty(CATALOG, Passing.class.getName()));
    sql("CREATE DATABASE beside LOCATION '" + folder + "/db'");
    sql("USE beside");
    sql("CREATE TABLE t USING lance AS VALUES (1, 'a'), (2, 'b') AS v(id, s)");
  }

  @AfterEach
  void dropDatabase() {
    sql("DROP DATABASE beside CASCADE");
  }

  @Test
  void aCatalogThatExtendsNothingGetsNoTableThatItWouldHide() {
    SparkSession other = TestSpark.newSession();
    other.conf().set(CATALOG, Apart.class.getName());

    assertThatThrownBy(() -> other.sql("CREATE TABLE beside.u (id INT) USING lance"))
        .hasMessageContaining("shows only its own tables");
    assertThat(sql("SHOW TABLES")).hasSize(1);
  }

  @Test
  void aTableLivesAsInAPlainSession() {
    sql("INSERT INTO t (id) VALUES (3)");
    sql("DELETE FROM spark_catalog.beside.t WHERE spark_catalog.beside.t.id = 1");
    sql("ALTER TABLE t RENAME COLUMN s TO name");
    sql("ALTER TABLE t RENAME TO beside.u");

    assertThat(sql("SELECT * FROM u")).containsExactly("[2,b]", "[3,null]");
    assertThat(sql("SELECT * FROM u VERSION AS OF 1")).containsExactly("[1,a]", "[2,b]");
    if (TestSpark.isSpark4()) { // Spark 3.5 has it for none of a catalog's tables.
      assertThat(sql("SHOW COLUMNS IN u")).containsExactly("[id]", "[name]");
    }
    assertThat(folder.resolve("db/u")).exists();
    sql("DROP TABLE u");
    assertThat(folder.resolve("db")).isEmptyDirectory();
  }

  @Test
  @EnabledIfSystemProperty(named = ENGINE, matches = ".+")
  void writersStreamsAndStatementsWork() throws Exception {
    Dataset<Row> more = spark.sql("SELECT 3 id, 'c' s");
    more.write().format("lance").mode("append").saveAsTable("t");
    more.selectExpr("4", "'d'").write().insertInto("t");
    sql("UPDATE t SET s = 'x' WHERE id = 2");
    sql("CALL create_tag('t', 'kept')");
    sql("OPTIMIZE t");
    sql("ALTER TABLE t CREATE BRANCH trial");
    assertThat(sql("SELECT count(*) FROM t.branch_trial.fragments")).containsExactly("[1]");
    spark
        .readStream()
        .table("t")
        .writeStream()
        .format("lance")
        .option("checkpointLocation", folder + "/checkpoint")
        .trigger(Trigger.AvailableNow())
        .toTable("copy")
        .awaitTermination();
    more.write().format("lance").mode("overwrite").saveAsTable("t");

    assertThat(sql("SELECT * FROM copy")).containsExactly("[1,a]", "[2,x]", "[3,c]", "[4,d]");
    assertThat(sql("SELECT * FROM t")).containsExactly("[3,c]");
    assertThat(sql("SELECT count(*) FROM t VERSION AS OF 1")).containsExactly("[2]");
  }

  @Test
  @EnabledIfSystemProperty(named = ENGINE, matches = ".+")
  void clusteringSurvivesAnotherParser() {
    sql("CREATE TABLE c (id INT, s STRING) USING lance CLUSTER BY (id)");
    sql("ALTER TABLE t CLUSTER BY (s, id)");

    assertThat(sql("SHOW CREATE TABLE c").get(0)).contains("CLUSTER BY (id)");
    assertThat(sql("SHOW CREATE TABLE t").get(0)).contains("CLUSTER BY (s, id)");
  }

  /** Spark checks the values of these, and our defaults for them, only if Delta is there. */
  @Test
  @EnabledIfSystemProperty(named = ENGINE, matches = "delta")
  void deltasSettingsApplyToLanceTables() {
    spark.conf().set("spark.databricks.delta.write.txnAppId", "job");
    spark.conf().set("spark.databricks.delta.write.txnVersion", "1");

    sql("INSERT INTO t VALUES (3, 'c')");
    sql("INSERT INTO t VALUES (3, 'c')");

    assertThat(sql("SELECT count(*) FROM t")).containsExactly("[3]");
  }

  @Test
  @EnabledIfSystemProperty(named = ENGINE, matches = ".+")
  void eachEngineKeepsItsOwnTables() {
    String engine = System.getProperty(ENGINE);
    sql("CREATE TABLE theirs USING " + engine + " AS SELECT id + 1 id, upper(s) s FROM t");
    String merge =
        "MERGE INTO %s a USING %s b ON a.id = b.id WHEN MATCHED THEN UPDATE SET s = b.s"
            + " WHEN NOT MATCHED THEN INSERT *";
    sql(merge.formatted("t", "theirs"));
    sql("INSERT INTO theirs SELECT * FROM t WHERE id = 1");
    sql(
        engine.equals("delta")
            ? "OPTIMIZE theirs"
            : "CALL system.rewrite_manifests(table => 'beside.theirs')");
    assertThatThrownBy(() -> sql("CREATE OR REPLACE TABLE theirs USING lance AS SELECT 1 id"))
        .hasMessageContaining("not a Lance table");

    for (String table : List.of("t", "theirs")) {
      assertThat(sql("SELECT * FROM " + table)).containsExactly("[1,a]", "[2,A]", "[3,B]");
    }
    assertThat(sql("DESCRIBE EXTENDED theirs")).contains("[Provider," + engine + ",]");
    sql("DROP TABLE theirs");
  }

  private List<String> sql(String statement) {
    return TestSpark.sortedRows(spark.sql(statement));
  }
}
