package dev.javelin.spark.internal.shim;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static dev.javelin.spark.testing.TestSpark.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.javelin.spark.testing.SqlTest;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.CreateTable;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.OverwritePartitionsDynamic;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.junit.jupiter.api.Test;

/** What the connector takes for granted of Spark, where being wrong would raise no error. */
class SparkAssumptionsTest extends SqlTest {
  @Test
  void aLookupThatFindsNothingThrows() {
    LogicalPlan range = spark.range(3).queryExecution().analyzed();

    assertThat(Nodes.get(Nodes.with(range, "end", 7L), "end")).isEqualTo(7L);
    assertThat(Nodes.find(range, "table")).isEmpty();
    assertThatThrownBy(() -> Nodes.with(range, "table", 7L))
        .hasMessageContainingAll("Range has no field 'table'", "[start, end,");
    assertThatThrownBy(() -> Nodes.replacing(range, new OneRowRelation(), range))
        .hasMessageContaining("Range has no field that holds its OneRowRelation");
  }

  @Test
  void aSortGoesThroughTheShuffleAndFindsWhereToSpill() {
    sql("CREATE TABLE t AS SELECT id FROM range(0, 4, 1, 2)");

    sql("CALL optimize('t', sort_by => 'id DESC', target_rows_per_fragment => 2)");

    assertThat(query("SELECT id FROM t").collectAsList())
        .map(row -> row.getLong(0))
        .containsExactly(3L, 2L, 1L, 0L);
  }

  @Test
  void fieldsThatRulesOnlyLookForHaveTheirNames() {
    assertThat(
            List.of(
                AppendData.class, OverwriteByExpression.class, OverwritePartitionsDynamic.class))
        .allMatch(type -> fieldsOf(type).contains("writeOptions"));
    assertThat(
            List.of(
                CreateTable.class,
                CreateTableAsSelect.class,
                ReplaceTable.class,
                ReplaceTableAsSelect.class))
        .allMatch(type -> fieldsOf(type).contains("tableSpec"));
    assertThat(fieldsOf(WriteDelta.class).contains("groupFilterCondition"))
        .isEqualTo(spark.version().compareTo("4.2") >= 0);
  }

  /** That of a session with Hive support is such a one: it overrides no hint rules. */
  @Test
  void aPlainAnalyzerTakesAnEarlyRule() throws Exception {
    var constructor =
        Arrays.stream(Analyzer.class.getConstructors())
            .filter(one -> one.getParameterTypes()[0] == CatalogManager.class)
            .max(Comparator.comparingInt(Constructor::getParameterCount))
            .orElseThrow();
    Object[] arguments = new Object[constructor.getParameterCount()];
    for (int i = 0; i < arguments.length; i++) {
      String name = constructor.getParameters()[i].getName();
      var field = Analyzer.class.getDeclaredField(name);
      field.setAccessible(true);
      arguments[i] = field.get(spark.sessionState().analyzer());
    }
    Analyzer analyzer = (Analyzer) constructor.newInstance(arguments);

    Shims.ensureEarlyRule(analyzer, NoNames.class, NoNames::new);
    Shims.ensureEarlyRule(analyzer, NoNames.class, () -> fail("The rule is there already"));

    assertThat(analyzer.execute(spark.sessionState().sqlParser().parsePlan("TABLE missing")))
        .isInstanceOf(OneRowRelation.class);
  }

  @Test
  void theCacheCanBeListedSoACommitUnderAnotherNameRefreshesIt() {
    sql("CREATE TABLE t AS SELECT 1 AS id");
    Dataset<Row> cached = spark.table("t").cache();
    try {
      assertThat(rows(cached)).containsExactly("[1]");

      sql("INSERT INTO lance.`/data/shop/t.lance` VALUES (2)");

      assertThat(sql("EXPLAIN TABLE t").get(0)).contains("InMemoryRelation");
      assertThat(sql("TABLE t")).containsExactly("[1]", "[2]");
    } finally {
      spark.catalog().clearCache();
    }
  }

  @Test
  void aJoinsKeysComeOnTheThreadThatPlansTheScan() {
    spark.conf().set("spark.sql.adaptive.enabled", "false");
    sql("CREATE TABLE facts AS SELECT id div 200 AS day FROM range(0, 20000, 1, 1)");
    sql("CREATE TABLE days AS SELECT id AS day, id div 10 AS year FROM range(0, 100, 1, 1)");
    Dataset<Row> count = query("SELECT count(*) FROM facts JOIN days USING (day) WHERE year = 3");

    assertThat(rows(count)).containsExactly("[2000]");
    assertThat(asJava(count.queryExecution().executedPlan().collectLeaves()))
        .filteredOn(BatchScanExec.class::isInstance)
        .anyMatch(scan -> scan.metrics().apply("numOutputRows").value() == 2000);
  }

  @Test
  void onlyAReadOfAPathAsksForTimeTravel() {
    String path = folder.resolve("new.lance").toString();

    assertThatThrownBy(() -> spark.read().format("lance").load(path))
        .hasMessageContaining("new.lance");
    spark.range(1).write().format("lance").mode("append").save(path);

    assertThat(rows(spark.read().format("lance").load(path))).containsExactly("[0]");
  }

  @Test
  void aStatementKeepsItsVersionsInTheAnalyzersCacheOfRelations() {
    sql("CREATE TABLE t AS SELECT 1 AS id, array(1F, 0F) AS v");
    Dataset<Row> following = spark.table("t").select("id");
    Dataset<Row> sample = spark.table("t").sample(1.0, 7).select("id");
    Dataset<Row> search = query("SELECT id FROM vector_search('t', array(1, 0), 'v')");

    sql("INSERT INTO t VALUES (2, array(0F, 1F))");

    assertThat(following.count()).isEqualTo(2);
    assertThat(rows(sample)).containsExactly("[1]");
    assertThat(rows(search)).containsExactly("[1]");
  }

  @Test
  void aRowChangesPlanShowsWhichColumnsItAssigns() {
    sql(
        "CREATE TABLE t (id INT, n INT, name STRING NOT NULL)"
            + " TBLPROPERTIES ('javelin.update_mode' = 'columns')");

    for (String statement :
        List.of(
            "UPDATE t SET n = 1 WHERE id % 2 = 0",
            "MERGE INTO t USING (SELECT 0 AS id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = 1")) {
      assertThat(sql("EXPLAIN " + statement).get(0))
          .contains("sets [n]", "id:int")
          .doesNotContain("name:string");
    }
  }

  private static List<String> fieldsOf(Class<?> node) {
    return Arrays.stream(node.getDeclaredFields()).map(field -> field.getName()).toList();
  }

  private static final class NoNames extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      return plan.resolved() ? plan : new OneRowRelation();
    }
  }
}
