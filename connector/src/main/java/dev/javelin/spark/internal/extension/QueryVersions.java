package dev.javelin.spark.internal.extension;

import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.spark.internal.extension.ReadScope.Read;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.table.ForwardingTable;
import dev.javelin.spark.internal.table.RowOperation;
import dev.javelin.spark.internal.table.SparkTable;
import dev.javelin.spark.internal.version.QueryTable;
import dev.javelin.spark.internal.version.Reading;
import dev.javelin.spark.internal.version.TableRef;
import dev.javelin.spark.internal.version.Versions;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Has all scans of a query read one version of each table. Plan normalization is the only step that
 * sees a whole query each time that it is planned. It also serves lookups in Spark's cache, so this
 * reads nothing: the first scan chooses the version.
 */
final class QueryVersions {
  private final Versions query = new Versions();
  private final Set<Versions> kept = new HashSet<>();
  private final Set<TableRef> written = new HashSet<>();
  private final boolean forCache;
  private boolean hasTables;

  /**
   * A table's copy on its way into a plan. Catalyst drops a replacement that equals the original,
   * as the copy must for Spark's cache.
   */
  private record Pending(QueryTable table) implements ForwardingTable {}

  private QueryVersions(SparkSession session) {
    // Spark turns this off to plan what it caches, whose partitions then serve every later query.
    // A sample of cached rows must be the one that the table gives once they are dropped.
    forCache = !session.sessionState().conf().autoBucketedScanEnabled();
  }

  static LogicalPlan pin(SparkSession session, LogicalPlan plan) {
    QueryVersions versions = new QueryVersions(session);
    versions.survey(plan);
    if (!versions.hasTables) {
      return plan;
    }
    LogicalPlan pending = versions.copyTables(plan, ReadScope.ROOT);
    var settle =
        PlanRule.<LogicalPlan>everywhere(
            node -> withTable(node, t -> t instanceof Pending copy ? copy.table() : t));
    // The search for subqueries visits every expression.
    return plan.containsPattern(TreePattern.PLAN_EXPRESSION())
        ? pending.transformDownWithSubqueries(settle)
        : pending.transformDown(settle);
  }

  private void survey(LogicalPlan node) {
    node.getTagValue(Versions.KEPT).foreach(kept::add);
    hasTables |=
        ReadScope.tableOf(node instanceof V2WriteCommand write ? write.table() : node).isPresent();
    if (node instanceof WriteDelta write && write.operation() instanceof RowOperation operation) {
      query.offer(operation.ref(), operation.read());
      written.add(operation.ref());
    } else if (node instanceof V2WriteCommand write) {
      ReadScope.tableOf(write.table()).ifPresent(table -> written.add(table.ref()));
    }
    ReadScope.inputs(node).forEach(this::survey);
  }

  private LogicalPlan copyTables(LogicalPlan node, ReadScope outer) {
    ReadScope scope = outer.enter(node);
    LogicalPlan copy = node.mapChildren(child -> copyTables(child, scope));
    if (node.subqueries().nonEmpty()) {
      copy =
          copy.transformExpressionsUp(
              PlanRule.everywhere(
                  part ->
                      part instanceof SubqueryExpression subquery
                          ? subquery.withNewPlan(copyTables(subquery.plan(), scope))
                          : part));
    }
    return withTable(
        copy,
        table ->
            table instanceof QueryTable ours
                ? new Pending(ours.reading(reading(new Read(ours, scope))))
                : table);
  }

  private Reading reading(Read read) {
    Optional<Manifest> version =
        read.scope().keptVersion(read.table().ref()).or(() -> keptElsewhere(read));
    return new Reading(query, version.orElse(null), forCache || read.scope().seeded());
  }

  /**
   * The version that another part of the query keeps, as in {@code rows.except(rows.sample(...))}.
   * It must not hide a commit from a table that was named after that commit, as one in a view may
   * have been, nor from a statement that writes the table.
   */
  private Optional<Manifest> keptElsewhere(Read read) {
    if (!(read.table() instanceof SparkTable table)
        || table.ref().pinned() != null
        || read.scope().inView()
        || written.contains(table.ref())) {
      return Optional.empty();
    }
    return kept.stream()
        .flatMap(versions -> versions.find(table.ref()).stream())
        .max(Comparator.comparingLong(Manifest::version))
        .filter(version -> version.version() >= table.loaded().version())
        .filter(version -> !version.timestamp().isBefore(table.loaded().timestamp()));
  }

  /** Changes the table of a relation, or of a write's target, which is not the write's child. */
  private static LogicalPlan withTable(LogicalPlan node, UnaryOperator<Table> change) {
    if (node instanceof DataSourceV2Relation relation) {
      Table table = change.apply(relation.table());
      return table == relation.table() ? node : Nodes.with(node, "table", table);
    }
    if (node instanceof V2WriteCommand write && write.table() instanceof DataSourceV2Relation old) {
      DataSourceV2Relation target = (DataSourceV2Relation) withTable(old, change);
      return target.equals(old) ? node : Nodes.replacing(node, old, target);
    }
    return node;
  }
}
