package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.testing.SqlTest;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.junit.jupiter.api.Test;

/** An overwrite as Lance of a Parquet table, where the parser could not see the writer. */
class ReplacedFormatsTest extends SqlTest {
  /** Enters {@code saveAsTable} after it has parsed the name. */
  private static void save(DataFrameWriter<Row> writer) throws ReflectiveOperationException {
    MethodUtils.invokeMethod(writer, true, "saveAsTable", new TableIdentifier("unseen"));
  }

  private DataFrameWriter<Row> overwrite() {
    return query("SELECT 1 AS id, 'a' AS day").write().format("lance").mode("overwrite");
  }

  @Test
  void theNameGetsALanceTable() throws ReflectiveOperationException {
    sql("USE spark_catalog");
    sql("CREATE TABLE unseen (other INT) USING parquet");
    try {
      save(overwrite().partitionBy("day"));

      assertThat(sql("SELECT id, _rowaddr FROM unseen")).containsExactly("[1,0]");
      assertThat(sql("SHOW PARTITIONS unseen")).containsExactly("[day=a]");
    } finally {
      sql("DROP TABLE IF EXISTS unseen");
    }
  }
}
