package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.testing.SqlTest;
import org.junit.jupiter.api.Test;

class StatementRecordTest extends SqlTest {
  @Test
  void versionsNameEachStatementAndCountItsRows() {
    sql("CREATE TABLE t AS SELECT id, 0 AS n FROM range(0, 10, 1, 2)");
    String merge = "MERGE INTO t USING (SELECT id FROM range(%d, %d, 1, 1)) s ON t.id = s.id ";
    String inserts = "WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, 2)";

    sql(
        merge.formatted(7, 13)
            + "WHEN MATCHED AND s.id = 7 THEN DELETE WHEN MATCHED THEN UPDATE SET n = 1 "
            + inserts);
    sql(merge.formatted(12, 15) + inserts);
    sql("UPDATE t SET n = 5 WHERE id < 3");
    sql("DELETE FROM t WHERE id < 6");
    sql("INSERT INTO t SELECT id, 0 FROM range(0, 7, 1, 1) s ANTI JOIN t USING (id)");
    sql("TRUNCATE TABLE t");

    assertThat(
            sql(
                "SELECT version, statement, inserted_rows, updated_rows, deleted_rows FROM t.versions"))
        .containsExactly(
            "[1,null,null,null,null]",
            "[2,MERGE,3,2,1]",
            "[3,MERGE,2,0,0]",
            "[4,UPDATE,0,3,0]",
            "[5,DELETE,0,0,6]",
            "[6,null,null,null,null]",
            "[7,DELETE,0,0,14]");
  }

  @Test
  void aRandomActionIsComputedForItsOwnRowsOnly() {
    sql("CREATE TABLE t (id BIGINT NOT NULL, key STRING NOT NULL, n DOUBLE)");
    sql("INSERT INTO t SELECT id, 'old', 0 FROM range(0, 4, 1, 1)");

    // Each division is by zero in the rows of another clause.
    sql(
        """
        MERGE INTO t USING (SELECT id FROM range(2, 7, 1, 1)) s ON t.id = s.id
        WHEN MATCHED AND s.id = 2 THEN UPDATE SET key = uuid()
        WHEN MATCHED THEN UPDATE SET n = (1 + rand()) / (s.id - 2)
        WHEN NOT MATCHED THEN INSERT (id, key, n) VALUES (s.id, uuid(), 0 * rand() / (s.id - 3))
        WHEN NOT MATCHED BY SOURCE AND t.id = 1 THEN UPDATE SET n = (5 + rand()) / t.id
        """);
    sql(
        """
        MERGE INTO t USING (SELECT id FROM range(6, 9, 1, 1)) s ON t.id = s.id
        WHEN NOT MATCHED AND s.id = 7 THEN INSERT (id, key, n) VALUES (s.id, uuid(), 7)
        WHEN NOT MATCHED THEN INSERT (id, key, n) VALUES (s.id, uuid(), 8 + rand())
        """);

    assertThat(sql("SELECT id, length(key), floor(n) FROM t"))
        .containsExactly(
            "[0,3,0]",
            "[1,3,5]",
            "[2,36,0]",
            "[3,3,1]",
            "[4,36,0]",
            "[5,36,0]",
            "[6,36,0]",
            "[7,36,7]",
            "[8,36,8]");
    assertThat(sql("SELECT count(DISTINCT key) FROM t")).containsExactly("[7]");
  }
}
