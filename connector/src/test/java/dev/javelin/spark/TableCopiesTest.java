package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.javelin.format.error.TableNotFoundException;
import dev.javelin.format.table.LanceTable;
import dev.javelin.format.table.Snapshot;
import dev.javelin.format.testing.Schemas;
import dev.javelin.format.testing.TableFixture;
import dev.javelin.spark.testing.SqlTest;
import java.util.function.Function;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** {@code CREATE TABLE LIKE}, and a Lance table in the place of one of another format. */
class TableCopiesTest extends SqlTest {
  @AfterEach
  void dropFromTheSharedMetastore() {
    sql("DROP DATABASE IF EXISTS spark_catalog.copies CASCADE");
  }

  @Test
  void likeCopiesTheExactDefinitionAndNothingElse() {
    TableFixture source = new TableFixture(root.resolve("t.lance"));
    source
        .table
        .create()
        .option("file_format_version", "2.1")
        .option("enable_stable_row_ids", "true")
        .option("txnAppId", "job")
        .option("txnVersion", "1")
        .property("team", "a")
        .property("kept", "yes")
        .partitionBy("bucket(4, id)")
        .empty(Schemas.parse("id int64 not null, h half, n uint8, s struct<d date64>"));
    source.table.alter().primaryKey("id").commit();
    sql("ALTER TABLE t ALTER COLUMN n COMMENT 'small'");
    sql("INSERT INTO t (id) VALUES (1)");

    sql("CREATE TABLE u LIKE t TBLPROPERTIES (team = 'b')");
    sql("CREATE TABLE IF NOT EXISTS u LIKE t");

    Snapshot copy = LanceTable.open(root + "/u.lance").latest();
    assertThat(copy.schema()).isEqualTo(source.table.latest().schema());
    assertThat(copy.partitioning()).containsExactly("bucket(4, id)");
    assertThat(sql("SHOW TBLPROPERTIES u"))
        .contains(
            "[team,b]", "[kept,yes]", "[file_format_version,2.1]", "[enable_stable_row_ids,true]")
        .noneMatch(row -> row.contains("txn"));
    assertThat(reference("u").scan().size()).isZero();
    assertRefused(AnalysisException.class, "CREATE TABLE u LIKE t", "already exists");
    assertRefused(TableNotFoundException.class, "CREATE TABLE v LIKE missing", "no table");
  }

  @Test
  void likeCopiesTheRules() {
    sql("CREATE TABLE t (id INT, n INT DEFAULT 5, twice INT GENERATED ALWAYS AS (n * 2))");
    sql("ALTER TABLE t ADD CONSTRAINT positive CHECK (n > 0)");

    sql("CREATE TABLE u LIKE t");

    assertThat(log("u").latest().schema()).isEqualTo(log("t").latest().schema());
    assertThat(sql("SHOW TBLPROPERTIES u")).isEqualTo(sql("SHOW TBLPROPERTIES t"));
  }

  @Test
  void likeCrossesFormats() {
    sql("CREATE DATABASE spark_catalog.copies");
    sql("USE spark_catalog.copies");
    sql("CREATE TABLE p (c VARCHAR(2), day INT) USING parquet PARTITIONED BY (day)");

    sql("CREATE TABLE l LIKE p USING lance LOCATION '/data/l.lance'");
    sql("ALTER TABLE l ADD COLUMN more INT");
    sql("CREATE TABLE back LIKE l USING parquet");

    assertThat(LanceTable.open(folder + "/l.lance").latest().partitioning()).containsExactly("day");
    assertThat(sql("SHOW CREATE TABLE back").get(0))
        .contains("c VARCHAR(2)", "more INT", "USING parquet");
  }

  @Test
  void aParquetTableStaysUntilItsReplacementIsWhole() {
    sql("CREATE DATABASE spark_catalog.copies");
    sql("USE spark_catalog.copies");
    sql("CREATE TABLE p USING parquet AS SELECT 1 AS id");
    Function<String, DataFrameWriter<Row>> saving =
        rows -> query(rows).write().format("lance").mode("overwrite");

    assertThatThrownBy(() -> saving.apply("SELECT int(raise_error('bad')) AS id").saveAsTable("p"))
        .hasStackTraceContaining("bad");
    assertThatThrownBy(
            () -> saving.apply("TABLE p").option("replaceWhere", "id = 1").saveAsTable("p"))
        .hasMessageContaining("replaces all of it");
    String inside = spark.conf().get("spark.sql.warehouse.dir") + "/copies.db/p/new";
    assertThatThrownBy(() -> saving.apply("TABLE p").option("path", inside).saveAsTable("p"))
        .hasMessageContaining("goes when that table is replaced");
    assertThat(sql("SHOW TABLES")).containsExactly("[copies,p,false]");

    saving.apply("SELECT id + 1 AS id FROM p").saveAsTable("p");

    assertThat(sql("SELECT id, _rowaddr FROM p")).containsExactly("[2,0]");
    assertThat(sql("SHOW TABLES")).containsExactly("[copies,p,false]");
  }
}
