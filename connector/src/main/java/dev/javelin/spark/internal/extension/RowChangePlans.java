package dev.javelin.spark.internal.extension;

import static dev.javelin.spark.internal.shim.Scala.seq;

import dev.javelin.format.internal.schema.Field;
import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.table.RowOperation;
import dev.javelin.spark.internal.table.SparkTable;
import dev.javelin.spark.internal.write.RowChangeWrite;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BitwiseNot;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SparkPartitionID;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.Option;

/** Tells statements that change rows what Spark's interfaces do not, before they are optimized. */
final class RowChangePlans {
  private RowChangePlans() {}

  static LogicalPlan prepare(LogicalPlan plan) {
    return plan.exists(node -> node instanceof V2WriteCommand || node instanceof DeleteFromTable)
        ? plan.transformDown(PlanRule.everywhere(node -> prepareNode(RandomActions.unveil(node))))
        : plan;
  }

  /** Lets a statement change a table through a view of all of it, such as one of {@code load}. */
  static LogicalPlan unwrapTarget(LogicalPlan node) {
    boolean changesRows =
        node instanceof DeleteFromTable
            || node instanceof UpdateTable
            || node instanceof MergeIntoTable;
    if (!changesRows || !node.children().head().exists(part -> part instanceof View)) {
      return node;
    }
    LogicalPlan target = node.children().head();
    return TableNames.behindViews(target).isPresent()
        ? Nodes.replacing(node, target, withoutViews(target))
        : node;
  }

  /**
   * Spark pads the char columns that it reads by a projection, and cannot change rows through one.
   * It spares the target of a statement that assigns something, and this spares the others.
   */
  static LogicalPlan unpadTarget(LogicalPlan node) {
    boolean ready =
        (node instanceof DeleteFromTable && node.resolved())
            || (node instanceof MergeIntoTable merge && node.resolved() && merge.aligned());
    // A copy of the relation has other metadata columns, so Spark must have added those in use.
    return ready
            && node.missingInput().isEmpty()
            && TableNames.behindViews(node.children().head()).isPresent()
        ? Nodes.replacing(node, node.children().head(), withoutCharTypes(node.children().head()))
        : node;
  }

  private static LogicalPlan withoutCharTypes(LogicalPlan target) {
    return target instanceof DataSourceV2Relation
        ? Nodes.mapOutput(target, CharVarcharUtils::cleanAttrMetadata)
        : target.mapChildren(RowChangePlans::withoutCharTypes);
  }

  private static LogicalPlan withoutViews(LogicalPlan target) {
    if (target instanceof View view) {
      return withoutViews(view.child());
    }
    return target.mapChildren(RowChangePlans::withoutViews);
  }

  private static LogicalPlan prepareNode(LogicalPlan node) {
    if (node instanceof WriteDelta write && write.operation() instanceof RowOperation operation) {
      operation.takeOptions(((DataSourceV2Relation) write.table()).options());
      if (onlyFiltersAndProjects(write.query())) {
        operation.keepScanOrder();
      }
      LogicalPlan query =
          new AssignedColumns(operation, ((LogicalPlan) write.table()).output())
              .prune(write.query());
      return node.withNewChildren(
          seq(List.of(query instanceof MergeRows merge ? spreadInserts(merge) : query)));
    }
    if (node instanceof DeleteFromTable) {
      // A DELETE of all rows keeps its target as a child, which Spark would swap for cached data.
      return node.transformUp(
          PlanRule.everywhere(
              part ->
                  part instanceof DataSourceV2Relation relation
                          && relation.table() instanceof SparkTable table
                      ? Nodes.with(part, "table", table.forStatement())
                      : part));
    }
    if (node instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation relation
        && relation.table() instanceof SparkTable table) {
      if (node instanceof OverwriteByExpression overwrite) {
        return overwrite.deleteExpr().equals(Literal.TrueLiteral())
            ? node
            : replace(node, relation, table.forStatement());
      }
      // Spark turns a MERGE that only inserts into an append of what an anti join leaves.
      if (table.loaded().schema().flatten().anyMatch(Field::isPrimaryKey)
          && write
              .query()
              .exists(part -> part instanceof Join join && join.right().equals(relation))) {
        return replace(node, relation, table.forStatement());
      }
    }
    return node;
  }

  private static LogicalPlan replace(LogicalPlan write, DataSourceV2Relation old, Table table) {
    DataSourceV2Relation relation = (DataSourceV2Relation) Nodes.with(old, "table", table);
    return Nodes.replacing(write, old, relation)
        .transformDown(PlanRule.everywhere(node -> node.equals(old) ? relation : node));
  }

  private static boolean onlyFiltersAndProjects(LogicalPlan query) {
    return query.subqueriesAll().isEmpty()
        && !query.exists(
            node ->
                !(node instanceof Project
                    || node instanceof Filter
                    || node instanceof DataSourceV2Relation));
  }

  /**
   * Rows go to tasks by fragment, and inserted ones have none. They get the number of the partition
   * that they come from instead, which keeps them as parallel and as clustered as they were.
   */
  private static LogicalPlan spreadInserts(MergeRows merge) {
    if (merge.notMatchedInstructions().isEmpty()) {
      return merge;
    }
    List<NamedExpression> columns = new ArrayList<>();
    for (Attribute column : Scala.asJava(merge.output())) {
      if (column.name().equals(RowChangeWrite.FRAGMENT.describe())) {
        Expression group =
            new Coalesce(seq(List.<Expression>of(column, new BitwiseNot(new SparkPartitionID()))));
        columns.add(
            new Alias(
                group,
                column.name(),
                NamedExpression.newExprId(),
                column.qualifier(),
                Option.apply(column.metadata()),
                seq(List.of())));
      } else {
        columns.add(column);
      }
    }
    return new Project(seq(columns), merge);
  }
}
