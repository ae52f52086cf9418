package dev.javelin.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.testing.SqlTest;
import java.util.List;
import org.junit.jupiter.api.Test;

class InputFileTest extends SqlTest {
  /** The rows are wide enough to be read after the filter, and one task reads all fragments. */
  @Test
  void eachRowNamesTheDataFileOfItsFragment() {
    spark.conf().set("spark.sql.files.minPartitionNum", 1);
    sql(
        "CREATE TABLE t TBLPROPERTIES (max_rows_per_file = 200) AS SELECT id,"
            + " transform(sequence(1, 256), x -> xxhash64(id, x)) AS wide FROM range(0, 600, 1, 1)");
    List<String> files = sql("SELECT fragment_id, path, size_bytes FROM t.files");

    for (String rows : List.of("t", "lance_changes('t', 0)")) {
      String named =
          "SELECT id DIV 200, input_file_name(), input_file_block_length(), wide FROM "
              + rows
              + " WHERE id % 200 = 7";
      assertThat(query(named).collectAsList())
          .map(row -> "[%s,%s,%s]".formatted(row.get(0), row.get(1), row.get(2)))
          .hasSize(3)
          .containsExactlyInAnyOrderElementsOf(files);
    }
  }
}
