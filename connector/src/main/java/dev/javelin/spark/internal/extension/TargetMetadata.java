package dev.javelin.spark.internal.extension;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static dev.javelin.spark.internal.shim.Scala.seq;

import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.table.RowOperation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Lets UPDATE and MERGE use metadata columns, as in {@code ON t._rowid = s.id}. From 4.1, Spark
 * adds those to a relation and rewrites the statement in either order, and each order leaves a
 * broken plan.
 */
final class TargetMetadata {
  private static final String GROUP_FILTER = "groupFilterCondition";

  private TargetMetadata() {}

  static LogicalPlan repair(LogicalPlan node) {
    if (!(node instanceof WriteDelta write && write.operation() instanceof RowOperation)) {
      return node;
    }
    LogicalPlan query = withOwnColumns(write.query());
    List<Attribute> lost = lostColumns(query);
    if (!lost.isEmpty()) {
      query = withFirstChild(query, reading(query.children().head(), lost));
    }
    if (query instanceof MergeRows merge) {
      query = merge.mapExpressions(part -> cut(part, merge.output().size()));
    }
    LogicalPlan repaired = node.withNewChildren(seq(List.of(query)));
    // From 4.2 a copy of the source serves runtime filters, which our scans of a target never take.
    return Nodes.find(repaired, GROUP_FILTER).orElse(null) instanceof Option<?> filter
            && filter.isDefined()
        ? Nodes.with(repaired, GROUP_FILTER, Option.empty())
        : repaired;
  }

  /** The rewrite reads {@code _rowaddr} and {@code _fragid} itself, and a scan gives each once. */
  private static LogicalPlan withOwnColumns(LogicalPlan query) {
    Map<ExprId, Attribute> own = new HashMap<>();
    for (Attribute lost : lostColumns(query)) {
      asJava(query.collectLeaves().head().output()).stream()
          .filter(column -> column.name().equals(lost.name()))
          .forEach(column -> own.put(lost.exprId(), column));
    }
    var replace =
        PlanRule.<Expression>everywhere(
            part ->
                part instanceof AttributeReference used
                    ? own.getOrDefault(used.exprId(), used)
                    : part);
    return own.isEmpty()
        ? query
        : query.transformUp(PlanRule.everywhere(node -> node.transformExpressionsUp(replace)));
  }

  /** Metadata columns of the target as it was before the rewrite, which nothing offers now. */
  private static List<Attribute> lostColumns(LogicalPlan query) {
    List<Attribute> lost = new ArrayList<>();
    for (LogicalPlan part : asJava(query.map(part -> part))) {
      for (Attribute column : asJava(part.missingInput().toSeq())) {
        if (column.resolved()
            && MetadataAttribute.isValid(column.metadata())
            && lost.stream().noneMatch(column::semanticEquals)
            && !query.exists(other -> offers(other, column))) {
          lost.add(column);
        }
      }
    }
    return lost;
  }

  private static boolean offers(LogicalPlan node, Attribute column) {
    return node.children().isEmpty()
        && (node.outputSet().contains(column)
            || node.metadataOutput().exists(column::semanticEquals));
  }

  /** The target is the leftmost leaf. */
  private static LogicalPlan reading(LogicalPlan plan, List<Attribute> columns) {
    if (plan.children().isEmpty()) {
      return Nodes.with(plan, "output", extended(plan.output(), columns));
    }
    LogicalPlan child = reading(plan.children().head(), columns);
    return plan instanceof Project project
        ? new Project(extended(project.projectList(), columns), child)
        : withFirstChild(plan, child);
  }

  private static Seq<NamedExpression> extended(
      scala.collection.Seq<? extends NamedExpression> columns, List<Attribute> more) {
    List<NamedExpression> all = new ArrayList<>(asJava(columns));
    all.addAll(more);
    return seq(all);
  }

  private static LogicalPlan withFirstChild(LogicalPlan node, LogicalPlan child) {
    List<LogicalPlan> children = new ArrayList<>(asJava(node.children()));
    children.set(0, child);
    return node.withNewChildren(seq(children));
  }

  /** Where the target had its metadata columns already, a clause repeats some at its end. */
  private static Expression cut(Expression instruction, int columns) {
    return instruction instanceof MergeRows.Keep keep && keep.output().size() > columns
        ? Nodes.with(instruction, "output", seq(asJava(keep.output()).subList(0, columns)))
        : instruction;
  }
}
