package dev.javelin.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import com.google.common.io.Resources;
import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.metric.SQLMetric;

/**
 * What TPC-DS's star joins read of {@code store_sales}, partitioned by day in Parquet and in
 * Javelin. The queries are those of Spark's tests, which the profile {@code bench} unpacks.
 */
public final class StarJoinBenchmark {
  /** Those with a calendar and no other table of facts. */
  private static final String QUERIES =
      "3 6 7 13 19 27 34 36 42 43 46 47 48 52 53 55 59 63 65 67 68 70 73 79 89 98";

  private static final List<Table> TABLES =
      List.of(
          Table.STORE_SALES,
          Table.DATE_DIM,
          Table.ITEM,
          Table.STORE,
          Table.PROMOTION,
          Table.CUSTOMER,
          Table.CUSTOMER_ADDRESS,
          Table.CUSTOMER_DEMOGRAPHICS,
          Table.HOUSEHOLD_DEMOGRAPHICS);
  private static final List<String> FORMATS = List.of("parquet", "lance");
  private static final AdaptiveSparkPlanHelper PLANS = new AdaptiveSparkPlanHelper() {};

  private record Read(int answers, long rows, long files) {}

  private StarJoinBenchmark() {}

  public static void main(String[] args) throws Exception {
    try (Scratch scratch = new Scratch();
        SparkSession spark = SparkBenchmark.start(scratch)) {
      spark.conf().set("spark.sql.ansi.enabled", "false"); // Small data has sums of zero.
      FORMATS.forEach(format -> spark.sql("CREATE DATABASE " + format + "_ds"));
      for (Table table : TABLES) {
        load(spark, table, scratch.path(table.getName() + ".txt"));
      }
      Report report =
          new Report(
              "Query",
              "Parquet's rows",
              "Javelin's rows",
              "Parquet's files",
              "Javelin's fragments");
      List<String> queries = List.of(QUERIES.split(" "));
      for (String query : queries.subList(0, Settings.size(queries.size(), 3))) {
        String text = Resources.toString(Resources.getResource("tpcds/q" + query + ".sql"), UTF_8);
        Read theirs = run(spark, "parquet", text);
        Read ours = run(spark, "lance", text);
        if (theirs.answers() != ours.answers()) {
          throw new IllegalStateException("Query " + query + " gave other rows.");
        }
        report.row(
            query, "" + theirs.rows(), "" + ours.rows(), "" + theirs.files(), "" + ours.files());
      }
    }
  }

  private static void load(SparkSession spark, Table table, Path text) throws IOException {
    Session generator = Session.getDefaultSession().withScale(0.01).withTable(table);
    try (Writer out = Files.newBufferedWriter(text)) {
      for (List<List<String>> rows : Results.constructResults(table, generator)) {
        out.write(
            rows.get(0).stream().map(v -> Objects.toString(v, "")).collect(joining("|", "", "\n")));
      }
    }
    String columns =
        Arrays.stream(table.getColumns()).map(StarJoinBenchmark::ddl).collect(joining(","));
    Dataset<Row> rows = spark.read().schema(columns).option("sep", "|").csv(text.toString());
    for (String format : FORMATS) {
      var writer =
          table == Table.STORE_SALES
              ? rows.coalesce(1).write().partitionBy("ss_sold_date_sk")
              : rows.write();
      writer.format(format).saveAsTable(format + "_ds." + table.getName());
    }
  }

  private static String ddl(Column column) {
    ColumnType type = column.getType();
    return column.getName()
        + switch (type.getBase()) {
          case IDENTIFIER, INTEGER -> " INT";
          case DATE -> " DATE";
          case DECIMAL ->
              " DECIMAL(%d, %d)".formatted(type.getPrecision().get(), type.getScale().get());
          default -> " STRING";
        };
  }

  private static Read run(SparkSession spark, String format, String text) {
    spark.sql("USE " + format + "_ds");
    Dataset<Row> query = spark.sql(text);
    int answers = query.collectAsList().size();
    SparkPlan whole = query.queryExecution().executedPlan();
    List<SparkPlan> plans = new ArrayList<>(asJava(PLANS.subqueriesAll(whole)));
    plans.add(whole);
    // By the id of a scan's count, because a reused scan appears more than once.
    Map<Long, Read> scans = new HashMap<>();
    for (SparkPlan plan : plans) {
      for (SparkPlan node : asJava(PLANS.mapPlans(plan, each -> each))) {
        if ((node instanceof FileSourceScanExec || node instanceof BatchScanExec)
            && node.output().head().name().startsWith("ss_")) {
          SQLMetric rows = node.longMetric("numOutputRows");
          SQLMetric files =
              node.longMetric(node instanceof BatchScanExec ? "fragmentsRead" : "numFiles");
          scans.put(rows.id(), new Read(answers, rows.value(), files.value()));
        }
      }
    }
    return new Read(
        answers,
        scans.values().stream().mapToLong(Read::rows).sum(),
        scans.values().stream().mapToLong(Read::files).sum());
  }
}
