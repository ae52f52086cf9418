package dev.javelin.spark;

import static dev.javelin.spark.testing.TestSpark.sortedRows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.testing.PathTest;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Each filter must give Spark's own rows, and be pushed down exactly when that is safe. */
class FilterPushdownTest extends PathTest {
  private static final String ROWS =
      """
      SELECT *, s COLLATE UTF8_LCASE AS folded, CAST(at AS TIMESTAMP_NTZ) AS wall, date(at) AS day,
        make_ym_interval(0, n) AS months, make_dt_interval(n) AS span, n > 0 AS flag, binary(s) AS bytes,
        IF(id = 2, NULL, named_struct('a.b', n)) AS nest
      FROM VALUES
        (0, 4, -0.0D, 'Fig', 19.99, TIMESTAMP'1969-12-31 23:59:59.999999'),
        (1, NULL, 0.0D, '50%', -0.01, TIMESTAMP'2023-11-05 07:30:00'),
        (2, -7, double('NaN'), '\uFF5E', NULL, TIMESTAMP'1582-10-10 00:00:00'),
        (3, 12, double('Infinity'), '\uD83C\uDF4B', 0, NULL),
        (4, 4, NULL, NULL, 5, TIMESTAMP'1582-10-15 00:00:00'),
        (5, 0, -2.5D, '\uFFFD', 5, TIMESTAMP'1970-01-01 00:00:00')
        AS t(id, n, x, s, price, at)
      """;

  private static final List<String> PUSHED =
      List.of(
          "n NOT IN (4, 5)",
          "n IN (4, NULL)",
          "n NOT IN (4, NULL) OR id = 0",
          "NOT (n <=> 4)",
          "NOT (n > 0 AND id > 2)",
          "x = 0.0D",
          "x < 0.0D",
          "x > 1e300D",
          "x = double('NaN')",
          "x IN (double('NaN'), -2.5D)",
          "s > '\uFF5E'",
          "startswith(s, '50%')",
          "endswith(s, 'ig')",
          "NOT contains(s, '%')",
          "bytes >= X'F0'",
          "price BETWEEN -0.01 AND 0",
          "at = TIMESTAMP'1969-12-31 23:59:59.999999'",
          "wall < TIMESTAMP_NTZ'1970-01-01 00:00:00'",
          "day >= DATE'1969-12-31'",
          "months = INTERVAL '0-4' YEAR TO MONTH",
          "span < INTERVAL '0 00:00:00' DAY TO SECOND",
          "flag",
          "NOT flag",
          "nest.`a.b` IS NULL",
          "nest IS NULL",
          "nest.`a.b` != 4");

  private static final List<String> LEFT_TO_SPARK =
      List.of(
          "folded = 'fig'",
          "folded > 'a'",
          "n > id",
          "s = string(X'FF')",
          "x IN (0.0D, 1.0D)",
          "n = 4 OR abs(x) > 1");

  @Test
  void filtersGiveSparksRows() {
    Dataset<Row> memory = spark.sql(ROWS);
    save(memory.coalesce(1), "error", "max_rows_per_file", "2");

    for (String filter : Stream.concat(PUSHED.stream(), LEFT_TO_SPARK.stream()).toList()) {
      Dataset<Row> stored = load().where(filter).select("id");
      assertThat(sortedRows(stored))
          .as(filter)
          .isEqualTo(sortedRows(memory.where(filter).select("id")));
      assertThat(sparkFilters(stored)).as(filter).isEqualTo(LEFT_TO_SPARK.contains(filter));
    }
    assertThat(sparkFilters(load("pushDownFilters", "false").where("n = 4"))).isTrue();
  }

  @Test
  void theOldCalendarClassesLoseNoDay() {
    Dataset<Row> memory = spark.sql(ROWS);
    save(memory, "error");
    spark.conf().set("spark.sql.datetime.java8API.enabled", "false");

    for (String filter :
        List.of(
            "day = DATE'1582-10-10'",
            "day = DATE'1582-10-15'",
            "day = DATE'1969-12-31'",
            "at = TIMESTAMP'1582-10-10 00:00:00'",
            "at = TIMESTAMP'1969-12-31 23:59:59.999999'")) {
      assertThat(sortedRows(load().where(filter).select("id")))
          .as(filter)
          .hasSize(1)
          .isEqualTo(sortedRows(memory.where(filter).select("id")));
    }
  }

  private static boolean sparkFilters(Dataset<Row> query) {
    return query.queryExecution().optimizedPlan().toString().contains("Filter ");
  }
}
