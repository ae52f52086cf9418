package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.testing.SqlTest;
import dev.javelin.spark.testing.TestSpark;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The session setting {@code spark.wap.branch}. */
class AuditBranchTest extends SqlTest {
  private String path;

  @BeforeEach
  void create() {
    sql("CREATE TABLE t TBLPROPERTIES (write.wap.enabled = true) AS SELECT 1L AS id");
    path = root + "/t.lance";
    sql("SET spark.wap.branch = audit");
  }

  @Test
  void everyWriteGoesToTheBranchUntilItIsPublished() {
    sql(
        "MERGE %s INTO t USING (SELECT id, 0 AS x FROM t) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET *"
            .formatted(TestSpark.onSpark4("WITH SCHEMA EVOLUTION")));
    sql("TRUNCATE TABLE t");
    spark.range(2, 3).write().mode("overwrite").saveAsTable("t");
    spark.range(3, 4).write().format("lance").mode("append").save(path);
    sql("ALTER TABLE t ADD COLUMN n BIGINT");
    sql("ALTER TABLE t ADD CONSTRAINT positive CHECK (id > 0)");
    sql("CALL backfill('t', 'n', 'id * 10')");

    assertThat(log("t").versions()).containsExactly(1L);
    assertThat(sql("SELECT t.id, n FROM t")).containsExactly("[2,20]", "[3,30]");
    assertThat(spark.read().format("lance").load(path).count()).isEqualTo(2);
    assertThat(sql("SELECT DISTINCT n FROM lance_changes('t', 1) WHERE n > 20"))
        .containsExactly("[30]");
    assertThat(sql("TABLE t.branch_main")).containsExactly("[1]");

    sql("CALL fast_forward('t', 'main', 'audit')");
    sql("ALTER TABLE t UNSET TBLPROPERTIES (write.wap.enabled)");
    sql("CALL drop_branch('t', 'audit')");
    sql("INSERT INTO t VALUES (4, 40)");

    assertThat(reference("t").scan().column("n")).containsExactlyInAnyOrder(20L, 30L, 40L);
  }

  @Test
  void aReadCreatesNoBranchAndAWriteThatWouldBypassItIsRefused() {
    assertThat(sql("TABLE t")).containsExactly("[1]");
    assertRefused("INSERT INTO t.branch_main VALUES (2)", "names main");
    assertRefused("DELETE FROM t.branch_main WHERE id = 1", "names main");
    assertRefused("CALL backfill('t', 'id', '1', branch => 'main')", "names main");
    assertRefused("ALTER TABLE t.branch_main SET UNENFORCED PRIMARY KEY (id)", "names main");
    sql("SET spark.wap.id = 7");
    assertRefused("INSERT INTO t VALUES (2)", "cannot be staged");

    assertThat(sql("TABLE t.branches")).isEmpty();
    assertThat(log("t").versions()).containsExactly(1L);
  }
}
