package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.spark.testing.SqlTest;
import org.junit.jupiter.api.Test;

class RecoverySqlTest extends SqlTest {
  @Test
  void aTableWithADamagedLatestManifestIsRepairedByName() {
    sql("CREATE TABLE t AS SELECT 1 AS id");
    sql("CALL create_tag('t', 'first')");
    sql("INSERT INTO t VALUES (2)");
    String damaged = log("t").manifestPath(2);
    log("t").store().put(damaged, new byte[100]);

    assertRefused(CorruptDataException.class, "SELECT * FROM t", "restore an earlier version");
    assertThat(query("CALL verify('t')").first().getString(0)).endsWith(damaged);
    assertThat(sql("CALL cleanup('t', keep_versions => 1)").get(0)).contains("damaged version 2");
    assertThat(sql("SELECT version, operation FROM t.versions")).contains("[2,Damaged]");
    assertThat(sql("DESCRIBE HISTORY t LIMIT 1").get(0)).startsWith("[2,null,Damaged");
    sql("CALL drop_tag('t', 'first')");
    sql("RESTORE TABLE t TO VERSION AS OF 1");

    assertThat(sql("SELECT * FROM t")).containsExactly("[1]");
    assertThat(sql("SELECT version FROM t.versions WHERE timestamp > '2020-01-01'"))
        .containsExactly("[1]", "[3]");
    sql("CALL cleanup('t', keep_versions => 1)");
    assertThat(log("t").versions()).containsExactly(3L);
  }
}
