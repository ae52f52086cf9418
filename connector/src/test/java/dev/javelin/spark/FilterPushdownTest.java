package dev.javelin.spark;

import static dev.javelin.spark.testing.TestSpark.sortedRows;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.testing.PathTest;
import dev.javelin.spark.testing.TestSpark;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Each filter must give Spark's own rows, and be pushed down exactly when that is safe. */
class FilterPushdownTest extends PathTest {
  private static final String COLLATE = " COLLATE UTF8_LCASE";

  private static final String ROWS =
      """
      SELECT *, s COLLATE UTF8_LCASE AS folded, CAST(at AS TIMESTAMP_NTZ) AS wall, date(at) AS day,
        make_ym_interval(0, n) AS months, make_dt_interval(n) AS span, n > 0 AS flag, binary(s) AS bytes,
        IF(id = 2, NULL, named_struct('a.b', n)) AS nest,
        CASE WHEN id = 3 THEN array() WHEN id < 5 THEN array(n, 1) END AS numbers,
        array(x, 1D) AS floats, array(date(at)) AS days, array(s COLLATE UTF8_LCASE) AS folds,
        IF(id = 0, NULL, named_struct('tags', array('a', s))) AS post, array(array(n)) AS grid
      FROM VALUES
        (0, 4, -0.0D, 'Fig', 19.99, TIMESTAMP'1969-12-31 23:59:59.999999'),
        (1, NULL, 0.0D, '50%', -0.01, TIMESTAMP'2023-11-05 07:30:00'),
        (2, -7, double('NaN'), '\uFF5E', NULL, TIMESTAMP'1582-10-10 00:00:00'),
        (3, 12, double('Infinity'), '\uD83C\uDF4B', 0, NULL),
        (4, 4, NULL, NULL, 5, TIMESTAMP'1582-10-15 00:00:00'),
        (5, 0, -2.5D, '\uFFFD', 5, TIMESTAMP'1970-01-01 00:00:00')
        AS t(id, n, x, s, price, at)
      """
          .replace(COLLATE, TestSpark.onSpark4(COLLATE));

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
          "nest.`a.b` != 4",
          "4 < n",
          "flag <=> true",
          "n IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12)",
          "s IN ('Fig', NULL)",
          "s = string(X'FF')",
          "s = '\uFFFD'",
          "day = DATE'1582-10-10'",
          "at < TIMESTAMP'1582-10-15 00:00:00'",
          "array_contains(numbers, 4)",
          "NOT array_contains(numbers, 4)",
          "NOT array_contains(NUMBERS, 12) OR n = 4",
          "array_contains(numbers, 1) AND numbers IS NOT NULL",
          "array_contains(floats, 0.0D)",
          "NOT array_contains(floats, double('NaN'))",
          "array_contains(days, DATE'1582-10-10')",
          "arrays_overlap(numbers, array(4, 12))",
          "NOT arrays_overlap(array(4, 12), numbers)",
          "NOT arrays_overlap(post.tags, array('a', 'z'))",
          "arrays_overlap(floats, array(double('NaN')))",
          "array_contains(post.tags, 'a')",
          "NOT array_contains(post.tags, '50%')");

  private static final List<String> LEFT_TO_SPARK =
      List.of(
          "folded = 'fig'",
          "folded > 'a'",
          "n > id",
          "s COLLATE UTF8_LCASE = 'fig'",
          "coalesce(flag, id = 1)",
          "(boolean(n) AND id > 0) = flag",
          "array_contains(numbers, id)",
          "NOT arrays_overlap(numbers, array(4, NULL))",
          "NOT arrays_overlap(numbers, array())",
          "arrays_overlap(floats, array(0.0D))",
          "arrays_overlap(numbers, numbers)",
          "array_contains(folds, 'fig')",
          "array_contains(grid, array(4))",
          "NOT array_contains(numbers, 4) OR folded = 'fig'",
          "x IN (0.0D, 1.0D)",
          "n = 4 OR abs(x) > 1");

  @Test
  void filtersGiveSparksRows() {
    Dataset<Row> memory = spark.sql(ROWS);
    save(memory.coalesce(1), "error", "max_rows_per_file", "2");

    for (String filter : Stream.concat(PUSHED.stream(), LEFT_TO_SPARK.stream()).toList()) {
      if (!TestSpark.isSpark4() && filter.matches(".*(fold|COLLATE).*")) {
        continue; // Spark 3.5 has no collations.
      }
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

  @Test
  void aGuardRunsBeforeTheCastThatItGuards() {
    save(range(0, 4, 1, "id", "IF(id = 2, 'two', string(id)) AS s", "'x' AS wide"), "error");
    spark.conf().set("spark.sql.ansi.enabled", "true");
    String guarded = "s RLIKE '^[0-9]$' AND int(s) > 0";

    for (String filter : List.of(guarded, guarded + " AND id < 9")) {
      Dataset<Row> stored = load().where(filter).select("id");
      assertThat(sortedRows(stored)).containsExactly("[1]", "[3]");
      assertThat(stored.queryExecution().executedPlan().toString()).doesNotContain("wide");
    }
  }

  @Test
  void explainShowsConstantsAsSql() {
    save(spark.sql(ROWS), "error");
    spark.conf().set("spark.sql.maxMetadataStringLength", "1000");

    Dataset<Row> stored = load().where("day > DATE'2020-02-03' AND array_contains(numbers, 4)");

    assertThat(stored.queryExecution().executedPlan().toString())
        .contains("day > DATE '2020-02-03'", "array_contains(numbers, 4)");
  }

  @Test
  void rowChangesAndOverwritesFindListsByAnItem() throws Exception {
    spark.conf().set("spark.sql.catalog.lists", LanceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.lists.root", folder.toString());
    spark.sql("USE lists");
    range(0, 6, 2, "id", "array(id % 3, IF(id = 5, NULL, 7)) AS l").writeTo("t").create();

    spark.sql("UPDATE t SET l = array(9L) WHERE array_contains(l, 1) AND id % 2 = 0");
    spark.sql("DELETE FROM t WHERE NOT array_contains(l, 0) AND id IN (2, 5)");
    range(8, 9, 1, "id", "array(0L) AS l").writeTo("t").overwrite(expr("array_contains(l, 0)"));

    assertThat(sortedRows(spark.table("t").select("id")))
        .containsExactly("[1]", "[4]", "[5]", "[8]");
    assertThat(sortedRows(spark.table("t").where("array_contains(l, 9)").select("id")))
        .containsExactly("[4]");
  }

  @Test
  void explainNamesTheIndexesThatAScanUses() throws Exception {
    spark.conf().set("spark.sql.catalog.indexed", LanceCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.indexed.root", folder.toString());
    spark.sql("USE indexed");
    Dataset<Row> rows = range(0, 9, 1, "id", "array(id) AS l", "concat('ab', id, 'c') AS s");
    rows.writeTo("t").create();
    spark.sql("CALL create_index('t', 'id', 'bloomfilter', options => map('probability', '0.01'))");
    spark.sql("CALL create_index('t', 'l', 'label_list')");
    spark.sql("CALL create_index('t', 's', 'ngram')");
    rows.writeTo("t").replace();
    assertThat(spark.sql("CALL optimize_indexes('t')").count()).isEqualTo(3);

    Dataset<Row> any =
        spark.sql("SELECT id FROM t WHERE id = 1 OR arrays_overlap(l, array(2)) OR s LIKE '%b3c%'");
    Dataset<Row> none = spark.sql("SELECT id FROM t WHERE id = 1 OR s LIKE '%3%'");

    assertThat(sortedRows(any)).containsExactly("[1]", "[2]", "[3]");
    assertThat(any.queryExecution().executedPlan().toString())
        .contains("Indexes: [id_idx, l_idx, s_idx]");
    assertThat(none.queryExecution().executedPlan().toString()).doesNotContain("Indexes");
  }

  private static boolean sparkFilters(Dataset<Row> query) {
    return query.queryExecution().optimizedPlan().toString().contains("Filter ");
  }
}
