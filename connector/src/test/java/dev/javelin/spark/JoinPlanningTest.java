package dev.javelin.spark;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static dev.javelin.spark.testing.TestSpark.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.javelin.spark.testing.SqlTest;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which joins get runtime filters. Each is a subquery of the optimized plan. */
class JoinPlanningTest extends SqlTest {
  @BeforeEach
  void createTables() {
    spark.conf().set("spark.sql.adaptive.enabled", "false");
    sql("CREATE TABLE facts AS SELECT id, id div 200 AS day FROM range(0, 20000, 1, 1)");
    sql("CREATE TABLE days AS SELECT id AS day, id div 10 AS year FROM range(0, 100, 1, 1)");
  }

  @Test
  void aFilteredLanceTablePrunesTheFacts() {
    for (String from :
        List.of(
            "facts JOIN days USING (day) WHERE year = 3",
            "days JOIN facts USING (day) WHERE year = 3",
            "facts f JOIN days d ON f.DAY = d.Day WHERE year = 3",
            "facts JOIN (SELECT day FROM days WHERE year = 3 AND day + 1 > 0) USING (day)",
            "facts WHERE day IN (SELECT day FROM days WHERE year + 1 = 4)")) {
      Dataset<Row> sum = query("SELECT count(*), min(id) FROM " + from);

      assertThat(rows(sum)).containsExactly("[2000,6000]");
      assertThat(asJava(sum.queryExecution().executedPlan().collectLeaves()))
          .as(from)
          .filteredOn(BatchScanExec.class::isInstance)
          .anyMatch(scan -> scan.metrics().apply("numOutputRows").value() == 2000)
          .allMatch(scan -> scan.metrics().apply("numOutputRows").value() <= 2000);
    }
  }

  @Test
  void aSmallTableGivesKeysThoughASubqueryFiltersIt() {
    sql("CREATE TABLE calendar AS SELECT id AS day, id div 10 AS week FROM range(0, 30000, 1, 1)");

    for (String test : List.of("=", "IN")) {
      String join =
          "SELECT id FROM facts JOIN calendar USING (day) WHERE week %s (SELECT year FROM days WHERE day = 9)";
      assertThat(query(join.formatted(test)).queryExecution().optimizedPlan().toString())
          .containsPattern("dynamicpruning#\\d+ \\[day#");
    }
  }

  @Test
  void aTableWithNothingToSkipTakesNoKeys() {
    assertThat(filters("SELECT * FROM days JOIN range(9) r ON day = r.id WHERE r.id + 1 = 4"))
        .isEmpty();
  }

  @Test
  void filtersDoNotNest() {
    String chain =
        IntStream.range(1, 8)
            .mapToObj(
                i ->
                    "JOIN facts f%d ON f%1$d.id = f%d.day AND f%1$d.day + 1 < 9"
                        .formatted(i, i - 1))
            .collect(Collectors.joining(" ", "SELECT f0.id FROM facts f0 ", ""));

    assertThat(filters(chain)).isNotEmpty().allMatch(filter -> filter.subqueriesAll().isEmpty());
  }

  @Test
  void nestedSubqueriesDoNotDoubleThePlan() {
    String in = "SELECT id FROM facts WHERE day + 1 < 9";
    String exists = "day + 1 < 9";
    for (int depth = 0; depth < 6; depth++) {
      in = "SELECT id FROM facts WHERE id + 1 < 9000 AND day IN (%s)".formatted(in);
      exists =
          "id + 1 < 9000 AND EXISTS (SELECT 1 FROM facts f%d WHERE id = f%d.day AND %s)"
              .formatted(depth, depth + 1, exists);
    }

    for (String nested : List.of(in, "SELECT id FROM facts f6 WHERE " + exists)) {
      assertThat(filters(nested).size()).as(nested).isBetween(1, 6);
      assertThat(query(nested).count()).isEqualTo(8999);
    }
  }

  private List<LogicalPlan> filters(String query) {
    return asJava(query(query).queryExecution().optimizedPlan().subqueriesAll());
  }
}
