package dev.javelin.spark.internal.shim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.spark.testing.SqlTest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The statements about rules, which each Spark release plans in its own way. */
class SparkConstraintsTest extends SqlTest {
  @AfterEach
  void dropFromTheSharedMetastore() {
    spark.sql("DROP TABLE IF EXISTS spark_catalog.default.constrained");
  }

  @Test
  void rulesAreDeclaredAndAppliedInSparksOwnCatalog() {
    sql("USE spark_catalog");
    sql(
        "CREATE TABLE constrained (id INT, day DATE DEFAULT '2020-01-02',"
            + " next INT GENERATED ALWAYS AS (id + 1)) USING lance");
    sql("INSERT INTO constrained (id) VALUES (1)");
    sql("ALTER TABLE constrained ALTER COLUMN id SET NOT NULL");
    sql("ALTER TABLE constrained ADD COLUMN n INT DEFAULT 3");
    sql("ALTER TABLE constrained ALTER COLUMN day DROP DEFAULT");
    sql("ALTER TABLE constrained ADD CONSTRAINT low CHECK (id + 1 BETWEEN 0 AND n)");

    assertRefused("UPDATE constrained SET id = 3", "id = 3, n = 3 breaks the constraint 'low'");
    assertRefused("ALTER TABLE constrained ADD CONSTRAINT LOW CHECK (true)", "already");
    sql("ALTER TABLE constrained DROP CONSTRAINT Low");
    sql("ALTER TABLE constrained DROP CONSTRAINT IF EXISTS low");
    assertRefused("ALTER TABLE constrained DROP CONSTRAINT low", "no constraint 'low'");
    sql(
        "MERGE INTO constrained USING (SELECT explode(array(1, 5)) AS k) ON id = k"
            + " WHEN MATCHED THEN UPDATE SET id = 3 WHEN NOT MATCHED THEN INSERT (id) VALUES (k)");

    assertThat(sql("TABLE constrained")).containsExactly("[3,2020-01-02,4,3]", "[5,null,6,3]");
    assertThat(spark.table("constrained").schema().apply("id").nullable()).isFalse();
  }

  @Test
  void rowsAreArrangedByAGeneratedPartitionColumn() {
    sql("CREATE TABLE t (id BIGINT, odd BIGINT GENERATED ALWAYS AS (id % 2)) PARTITIONED BY (odd)");

    sql("INSERT INTO t (id) SELECT id FROM range(0, 8, 1, 2)");

    assertThat(sql("SELECT odd, sum(id), count(DISTINCT _fragid) FROM t GROUP BY odd"))
        .containsExactly("[0,12,1]", "[1,16,1]");
  }

  @Test
  void aNewTableTakesSparksOwnConstraints() {
    assumeFalse(spark.version().compareTo("4.1") < 0, "The syntax came with Spark 4.1");
    sql("CREATE TABLE t (id INT PRIMARY KEY, n INT CHECK (n > 0), CONSTRAINT low CHECK (n < 9))");

    assertRefused("INSERT INTO t VALUES (1, 0)", "the constraint 'check_1' (n > 0)");
    assertRefused("INSERT INTO t VALUES (1, 9)", "the constraint 'low' (n < 9)");
    assertRefused(UnsupportedFeatureException.class, "ALTER TABLE t ADD UNIQUE (n)", "no UNIQUE");
    assertThat(sql("SHOW TBLPROPERTIES t")).contains("[primary_key,id]");
  }
}
