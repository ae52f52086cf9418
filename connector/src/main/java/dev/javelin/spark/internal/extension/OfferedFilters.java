package dev.javelin.spark.internal.extension;

import static dev.javelin.spark.internal.shim.Scala.asJava;

import dev.javelin.spark.internal.read.ArrayContainsCall;
import dev.javelin.spark.internal.read.Conditions;
import dev.javelin.spark.internal.read.MatchCall;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.table.ConditionalTarget;
import dev.javelin.spark.internal.table.RowOperation;
import dev.javelin.spark.internal.table.SparkTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ArrayContains;
import org.apache.spark.sql.catalyst.expressions.ArraysOverlap;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.StringPredicate;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Decides what Spark offers to our tables: tests of one column against constants, with {@code
 * array_contains} and {@code arrays_overlap} among them. Other conditions stay out of its V2
 * translation, which moves those it can express before those it cannot. A cast would then run
 * before the test that guards it.
 */
final class OfferedFilters {
  private OfferedFilters() {}

  /** Runs last before scans are built, so that no rule joins the filters again. */
  static LogicalPlan arrange(LogicalPlan plan) {
    return plan.exists(node -> isOurs(node) || node instanceof OverwriteByExpression)
        ? plan.transformUp(PlanRule.everywhere(OfferedFilters::arrangeNode))
        : plan;
  }

  private static LogicalPlan arrangeNode(LogicalPlan node) {
    if (node instanceof Filter filter && isOurs(filter.child())) {
      return split(filter);
    } else if (node instanceof OverwriteByExpression overwrite
        && overwrite.table() instanceof DataSourceV2Relation relation
        && relation.table() instanceof SparkTable table
        && !overwrite.deleteExpr().equals(Literal.TrueLiteral())) {
      // Spark refuses a condition that it cannot translate, so the target carries it.
      Expression condition =
          Conditions.conjuncts(overwrite.deleteExpr()).stream()
              .map(part -> offer(part).orElse(part))
              .reduce(And::new)
              .orElseThrow();
      LogicalPlan target = Nodes.with(relation, "table", new ConditionalTarget(table, condition));
      return Nodes.with(
          Nodes.replacing(node, relation, target), "deleteExpr", Literal.FalseLiteral());
    }
    return node;
  }

  /** Spark offers only a filter that lies directly on the table. */
  private static LogicalPlan split(Filter filter) {
    List<Expression> offered = new ArrayList<>();
    List<Expression> kept = new ArrayList<>();
    for (Expression part : Conditions.conjuncts(filter.condition())) {
      offer(part).ifPresentOrElse(offered::add, () -> kept.add(part));
    }
    LogicalPlan table = filter.child();
    return where(
        kept,
        offered.isEmpty()
            ? new Project(Scala.seq(asJava(table.output())), table)
            : where(offered, table));
  }

  private static LogicalPlan where(List<Expression> parts, LogicalPlan rows) {
    return parts.stream().reduce(And::new).<LogicalPlan>map(c -> new Filter(c, rows)).orElse(rows);
  }

  /** The condition as it is offered, if it is. */
  private static Optional<Expression> offer(Expression condition) {
    List<Expression> operands = asJava(condition.children());
    if (condition instanceof And || condition instanceof Or || condition instanceof Not) {
      List<Expression> parts = new ArrayList<>();
      for (Expression operand : operands) {
        offer(operand).ifPresent(parts::add);
      }
      return parts.size() == operands.size()
          ? Optional.of(condition.withNewChildren(Scala.seq(parts)))
          : Optional.empty();
    } else if (condition instanceof ArrayContains test && isColumn(test.left())) {
      return ArrayContainsCall.of(test).map(Expression.class::cast);
    } else if (MatchCall.in(condition).isPresent() && isColumn(operands.get(0))) {
      return MatchCall.offered(condition);
    } else if (condition instanceof ArraysOverlap test
        && (isColumn(test.left()) || isColumn(test.right()))) {
      return ArrayContainsCall.of(test).map(Expression.class::cast);
    } else if (condition instanceof IsNull || condition instanceof IsNotNull) {
      return Optional.of(unpadded(operands.get(0)))
          .filter(OfferedFilters::isColumn)
          .map(column -> condition.withNewChildren(Scala.seq(List.of(column))));
    }
    boolean compares =
        condition instanceof BinaryComparison
            || condition instanceof StringPredicate
            || condition instanceof In
            || condition instanceof InSet;
    List<Expression> variables =
        operands.stream().filter(operand -> !(operand instanceof Literal)).toList();
    return isColumn(condition) || (compares && variables.size() == 1 && isColumn(variables.get(0)))
        ? Optional.of(condition)
        : Optional.empty();
  }

  /** Spark pads a {@code CHAR} column as it reads it, which keeps its nulls. */
  static Expression unpadded(Expression value) {
    return value instanceof StaticInvoke call && call.functionName().equals("readSidePadding")
        ? call.arguments().head()
        : value;
  }

  private static boolean isColumn(Expression value) {
    return value instanceof GetStructField field
        ? isColumn(field.child())
        : value instanceof Attribute;
  }

  private static boolean isOurs(Object node) {
    return node instanceof DataSourceV2Relation relation
        && (relation.table() instanceof SparkTable
            || (relation.table() instanceof RowLevelOperationTable target
                && target.operation() instanceof RowOperation));
  }
}
