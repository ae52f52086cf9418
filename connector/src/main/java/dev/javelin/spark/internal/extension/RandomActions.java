package dev.javelin.spark.internal.extension;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static dev.javelin.spark.internal.shim.Scala.seq;

import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.table.RowOperation;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import scala.collection.Seq;

/**
 * Lets the actions of a MERGE use {@code uuid()}, {@code rand()} and the like. Spark refuses them
 * where it plans the actions, so they are computed just before, for the rows that get them.
 */
final class RandomActions {
  private final List<NamedExpression> computed = new ArrayList<>();

  private RandomActions() {}

  /** Spark 4.0 plans the actions after the analyzer's last hook, and then checks them. */
  static LogicalPlan passCheck(LogicalPlan node) {
    if (!(node instanceof MergeIntoTable merge)) {
      return computeFirst(node);
    }
    return TableNames.behindViews(merge.targetTable()).isEmpty() || !merge.resolved()
        ? node
        : node.transformExpressionsUp(
            PlanRule.everywhere(
                part ->
                    part instanceof Assignment assignment && !assignment.value().deterministic()
                        ? new Assignment(assignment.key(), new Veiled(assignment.value()))
                        : part));
  }

  /** Takes a write before it is optimized. */
  static LogicalPlan unveil(LogicalPlan node) {
    if (!(node instanceof V2WriteCommand write)
        || !write.query().expressions().exists(part -> part.exists(Veiled.class::isInstance))) {
      return node;
    }
    LogicalPlan query =
        write
            .query()
            .transformExpressionsUp(
                PlanRule.everywhere(
                    part -> part instanceof Veiled ? part.children().head() : part));
    return computeFirst(node.withNewChildren(seq(List.of(query))));
  }

  private static LogicalPlan computeFirst(LogicalPlan node) {
    return node instanceof V2WriteCommand write
            && write.query() instanceof MergeRows merge
            && merge.expressions().exists(part -> !part.deterministic())
            && isOurs(write)
        ? node.withNewChildren(seq(List.of(new RandomActions().rewrite(merge))))
        : node;
  }

  private static boolean isOurs(V2WriteCommand write) {
    return write instanceof WriteDelta delta
        ? delta.operation() instanceof RowOperation
        : TableNames.behindViews((LogicalPlan) write.table()).isPresent();
  }

  private LogicalPlan rewrite(MergeRows merge) {
    Expression source = merge.isSourceRowPresent();
    Expression target = merge.isTargetRowPresent();
    LogicalPlan result = merge;
    result =
        rewrite(
            result, "matchedInstructions", merge.matchedInstructions(), new And(source, target));
    result =
        rewrite(
            result,
            "notMatchedInstructions",
            merge.notMatchedInstructions(),
            new And(source, new Not(target)));
    result =
        rewrite(
            result,
            "notMatchedBySourceInstructions",
            merge.notMatchedBySourceInstructions(),
            new And(target, new Not(source)));
    List<NamedExpression> columns = new ArrayList<>(asJava(merge.child().output()));
    columns.addAll(computed);
    return result.withNewChildren(
        seq(List.<LogicalPlan>of(new Project(seq(columns), merge.child()))));
  }

  /** Of one kind of clauses, a row takes the first whose condition it meets. */
  private LogicalPlan rewrite(
      LogicalPlan merge, String field, Seq<MergeRows.Instruction> clauses, Expression rows) {
    List<Expression> rewritten = new ArrayList<>();
    Expression left = rows;
    for (MergeRows.Instruction instruction : asJava(clauses)) {
      Expression clause = (Expression) instruction;
      Expression condition = instruction.condition();
      Expression meets = new EqualNullSafe(condition, Literal.TrueLiteral());
      Expression taken = new If(left, meets, Literal.FalseLiteral());
      rewritten.add(
          clause.mapChildren(
              value ->
                  value.deterministic() || value == condition ? value : compute(value, taken)));
      left = new If(left, new Not(meets), Literal.FalseLiteral());
    }
    return Nodes.with(merge, field, seq(rewritten));
  }

  private Expression compute(Expression value, Expression taken) {
    if (value instanceof CreateNamedStruct) { // AssignedColumns must see which fields it keeps.
      return value.mapChildren(part -> part.deterministic() ? part : compute(part, taken));
    }
    Expression guarded = new If(taken, value, new Literal(null, value.dataType()));
    Alias column = Nodes.alias(guarded, "_action_" + computed.size(), NamedExpression.newExprId());
    computed.add(column);
    return column.toAttribute();
  }
}
