package dev.javelin.spark.internal.read;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static dev.javelin.spark.internal.shim.Scala.seq;

import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.shim.JavaNode;
import dev.javelin.spark.internal.shim.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Strategy$;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.IndexedSeq;
import scala.collection.Iterator;
import scala.collection.Seq;

/**
 * Gives the scan below it the conditions that wait for a subquery's value, which Spark never pushes
 * down. The filter above still tests them, so leaving one out costs only time.
 */
@SuppressWarnings({"serial", "MissingOverride"}) // Scala's lists are serializable. See JavaNode.
public final class NarrowedScanExec extends SparkPlan implements JavaNode {
  private static final long serialVersionUID = 1L;

  private final Seq<Expression> conditions;
  private final SparkPlan child;

  /** The only hook that sees each stage's plan with its subqueries, adaptive or not. */
  public static final class Insertion extends ColumnarRule {
    @Override
    public Rule<SparkPlan> preColumnarTransitions() {
      return new Rule<>() {
        @Override
        public SparkPlan apply(SparkPlan plan) {
          return insert(plan);
        }
      };
    }
  }

  public NarrowedScanExec(Seq<Expression> conditions, SparkPlan child) {
    this.conditions = conditions;
    this.child = child;
  }

  private static SparkPlan insert(SparkPlan plan) {
    if (!plan.containsPattern(TreePattern.PLAN_EXPRESSION())) {
      return plan;
    }
    SparkPlan node = plan.mapChildren(NarrowedScanExec::insert);
    if (!(node instanceof FilterExec filter)) {
      return node;
    }
    List<Expression> parts = Conditions.conjuncts(filter.condition());
    List<Expression> waiting = parts.stream().filter(NarrowedScanExec::waits).toList();
    boolean narrows =
        scanOf(filter.child()).isPresent()
            && filter.condition().deterministic()
            && !waiting.isEmpty();
    if (!narrows && parts.stream().noneMatch(KeyHint::is)) {
      return node;
    }
    SparkPlan rows = narrows ? new NarrowedScanExec(seq(waiting), filter.child()) : filter.child();
    Expression rest =
        parts.stream()
            .filter(part -> !KeyHint.is(part))
            .reduce(And::new)
            .orElse(Literal.TrueLiteral());
    SparkPlan narrowed = rest.equals(Literal.TrueLiteral()) ? rows : new FilterExec(rest, rows);
    narrowed.copyTagsFrom(filter);
    return narrowed;
  }

  private static boolean waits(Expression condition) {
    return condition.references().nonEmpty()
        && condition.exists(part -> part instanceof PlanExpression && part.references().isEmpty())
        && !(condition instanceof BloomFilterMightContain);
  }

  private static Optional<ProjectedScan> scanOf(SparkPlan node) {
    return node instanceof BatchScanExec exec
        ? ProjectedScan.of(exec.scan()).filter(scan -> scan.base().isFilterable())
        : Optional.empty();
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    ProjectedScan scan = scanOf(child).orElse(null);
    if (scan == null) {
      return child.executeColumnar();
    }
    List<Predicate> tests = new ArrayList<>();
    for (Expression condition : asJava(conditions)) {
      translate(condition, scan.columns()).ifPresent(tests::add);
    }
    return scan.base().narrowed(Predicates.and(tests), child::executeColumnar);
  }

  private Optional<Predicate> translate(Expression condition, Schema columns) {
    if (KeyHint.is(condition)) {
      return KeyHint.columnOf(condition.children().head())
          .map(column -> placeOf(column) < 0 ? null : columns.field(placeOf(column)))
          .map(
              field -> KeyHint.toPredicate(field, (byte[]) condition.children().last().eval(null)));
    }
    try {
      return asJava(DataSourceV2Strategy$.MODULE$.translateFilterV2(withValues(condition, columns)))
          .flatMap(new Filters(name -> exactly(columns, name))::translate);
    } catch (RuntimeException e) { // The filter fails likewise, if any row gets that far.
      return Optional.empty();
    }
  }

  /** With constants for the subqueries, and each column bare and under its stored name. */
  private Expression withValues(Expression part, Schema columns) {
    if (part.references().isEmpty()) {
      return new Literal(part.eval(null), part.dataType());
    }
    return KeyHint.columnOf(part)
        .<Expression>map(column -> column.withName(columns.field(placeOf(column)).name()))
        .orElseGet(() -> part.mapChildren(operand -> withValues(operand, columns)));
  }

  private int placeOf(Attribute column) {
    return child.output().indexWhere(own -> own.exprId().equals(column.exprId()));
  }

  private static Optional<Field> exactly(Schema columns, String name) {
    return columns.fields().stream().filter(field -> field.name().equals(name)).findFirst();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return child.execute();
  }

  @Override
  public boolean supportsColumnar() {
    return child.supportsColumnar();
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public scala.collection.immutable.Seq<Attribute> output() {
    return child.output().toList();
  }

  @Override
  public List<@Nullable Object> fields() {
    return List.of(conditions, child);
  }

  @Override
  public scala.collection.immutable.Seq<SparkPlan> children() {
    return seq(List.of(child));
  }

  public SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> children) {
    return withNewChildrenInternal((IndexedSeq<SparkPlan>) children);
  }

  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return new NarrowedScanExec(conditions, children.head());
  }

  @Override
  public Iterator<Object> stringArgs() {
    return Scala.<Object>seq(List.of(conditions)).iterator();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return hasFieldsOf(other);
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }
}
