package dev.javelin.spark.internal.search;

import static org.apache.spark.sql.functions.expr;

import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.option.ReadKeys;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.spark.internal.options.Dialect;
import dev.javelin.spark.internal.read.LanceScan;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.table.SparkTable;
import dev.javelin.spark.internal.version.TableRef;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * A filter that is given as text. Spark parses it and gives it its meaning, as in a {@code WHERE}.
 */
public final class SqlFilter {
  private final String text;
  private final @Nullable Dataset<Row> matches;

  /**
   * Analyzes the text against one version. A blank one keeps every row.
   *
   * @param pushDown false leaves the filter to Spark
   */
  public SqlFilter(SparkSession spark, TableRef table, String text, boolean pushDown) {
    this(spark, table, text, pushDown, Dialect.OWN);
  }

  /** The official connector's filters are in {@link LanceSql}. */
  public SqlFilter(
      SparkSession spark, TableRef table, String text, boolean pushDown, Dialect dialect) {
    this.text = text;
    if (text.isBlank()) {
      matches = null;
    } else if (dialect == Dialect.OFFICIAL) {
      LogicalPlan rows = rows(spark, table, pushDown).queryExecution().analyzed();
      matches = Shims.dataFrame(spark, new LanceSql(spark, rows).where(text));
    } else {
      matches = rows(spark, table, pushDown).where(expr(text));
    }
  }

  /** The filter as a predicate, if a scan can apply all of it. */
  public Optional<Predicate> pushed() {
    if (matches == null) {
      return Optional.of(Predicates.TRUE);
    }
    LogicalPlan plan = matches.select(new Column[0]).queryExecution().optimizedPlan();
    return isEmpty(plan)
        ? Optional.of(Predicates.FALSE)
        : onlyScan(plan).map(scan -> scan.spec().predicate());
  }

  /** The scan of an optimized filter, if it leaves no test to Spark. */
  static Optional<LanceScan> onlyScan(LogicalPlan optimized) {
    return optimized instanceof Project project
        ? onlyScan(project.child())
        : LanceScan.in(optimized);
  }

  static boolean isEmpty(LogicalPlan optimized) {
    return optimized instanceof Project project
        ? isEmpty(project.child())
        : optimized instanceof LocalRelation none && none.data().isEmpty();
  }

  /** The analyzed plan of the addresses of the rows that match, unless the text is blank. */
  public Optional<LogicalPlan> addresses() {
    String address = MetadataColumn.ROW_ADDRESS.field().name();
    return Optional.ofNullable(matches)
        .map(rows -> rows.select(rows.metadataColumn(address)).queryExecution().analyzed());
  }

  @Override
  public String toString() {
    return text;
  }

  /** With an option, the relation also differs from a cached one, which would hide the scan. */
  private static Dataset<Row> rows(SparkSession spark, TableRef table, boolean pushDown) {
    LogicalPlan relation =
        DataSourceV2Relation.create(
            SparkTable.load(table.toString(), table), Option.empty(), Option.empty());
    Map<String, String> options = Map.of(ReadKeys.PUSH_DOWN_FILTERS, String.valueOf(pushDown));
    return Shims.dataFrame(
        spark, Nodes.with(relation, "options", new CaseInsensitiveStringMap(options)));
  }
}
