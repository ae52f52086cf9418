package dev.javelin.spark.internal.write;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidValueException;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.commit.Rule;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.vector.BatchVectors;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.Star;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;

/**
 * A stored rule as an expression that a task can evaluate. The current time in it is the moment at
 * which it was bound, and so the same for a whole write.
 *
 * @param value on rows of the {@code inputs}
 */
record BoundRule(Rule rule, Schema inputs, Expression value, String timeZone)
    implements Serializable {
  private static final int SHOWN_CHARACTERS = 100;

  /** Refuses a rule that another session could not evaluate, or would evaluate otherwise. */
  static BoundRule of(Rule rule, Schema table) {
    Schema inputs = new Schema(rule.inputs(table));
    try {
      return new BoundRule(rule, inputs, bind(rule, inputs, table), zone());
    } catch (AnalysisException e) {
      throw new InvalidInputException(cannotEvaluate(rule, e.getSimpleMessage()), e);
    }
  }

  private static String zone() {
    return SQLConf.get().sessionLocalTimeZone();
  }

  /** Scala throws the checked exception without declaring it. */
  private static Expression bind(Rule rule, Schema inputs, Schema table) throws AnalysisException {
    Expression parsed =
        SparkSession.active().sessionState().sqlParser().parseExpression(rule.sql());
    require(
        !parsed.exists(BoundRule::dependsOnSession),
        rule,
        "It may use only the row's columns and Spark's built-in functions, with no * or subquery.");
    Column column = functions.expr(rule.sql());
    if (rule.kind() == Rule.Kind.DEFAULT) {
      Field own = table.resolve(List.of(rule.name()));
      column = column.cast(CharVarcharUtils.replaceCharVarcharWithString(SparkTypes.typeOf(own)));
    }
    QueryExecution query = RowCondition.noRows(inputs).select(column.as("value")).queryExecution();
    LogicalPlan analyzed = query.analyzed();
    require(
        analyzed.deterministic()
            && !analyzed.exists(node -> !(node instanceof Project || node instanceof LogicalRDD))
            && !analyzed.expressions().exists(each -> each.exists(BoundRule::isVariable)),
        rule,
        "It must give one value for each row, which is not random and reads no variable.");
    if (rule.kind() == Rule.Kind.GENERATED) {
      require(
          !analyzed.containsPattern(TreePattern.CURRENT_LIKE())
              && inputs.fields().stream().noneMatch(BoundRule::isGenerated),
          rule,
          "It cannot read the current time or user, or another generated column.");
    }
    LogicalPlan plan = query.optimizedPlan();
    Expression value = inlined(plan.output().head(), plan);
    require(
        rule.kind() != Rule.Kind.CHECK || value.dataType().equals(DataTypes.BooleanType),
        rule,
        "It must be a condition.");
    return value;
  }

  private static boolean isGenerated(Field column) {
    return Rules.generationOf(column).isPresent();
  }

  private static boolean dependsOnSession(Expression part) {
    if (part instanceof UnresolvedFunction call) {
      String name = String.join(".", Scala.asJava(call.nameParts()));
      return !FunctionRegistry.expressions().contains(name.toLowerCase(Locale.ROOT));
    }
    return part instanceof Star || part instanceof PlanExpression;
  }

  private static boolean isVariable(Expression part) {
    return part.nodeName().equals("VariableReference"); // Spark 3.5 lacks the class.
  }

  /** The optimizer puts the parts that an expression uses twice into projections below it. */
  private static Expression inlined(Expression value, LogicalPlan plan) {
    if (!(value instanceof Attribute column)) {
      return value.mapChildren(part -> inlined(part, plan));
    }
    int place =
        Scala.asJava(plan.output()).stream()
            .map(Attribute::exprId)
            .toList()
            .indexOf(column.exprId());
    if (!(plan instanceof Project project)) {
      return new BoundReference(place, column.dataType(), true);
    }
    Expression source = (Expression) project.projectList().apply(place);
    return inlined(source instanceof Alias alias ? alias.child() : source, project.child());
  }

  static void require(boolean holds, Rule rule, String reason) {
    if (!holds) {
      throw new InvalidInputException(cannotEvaluate(rule, reason));
    }
  }

  private static String cannotEvaluate(Rule rule, String reason) {
    return "Cannot evaluate %s. %s If the table has it already: %s."
        .formatted(rule, reason, rule.removal());
  }

  /** The value as a column of a query, if that has the inputs in their stored types. */
  Optional<NamedExpression> on(LogicalPlan query) {
    List<Attribute> columns = new ArrayList<>();
    for (Field input : inputs.fields()) {
      Scala.asJava(query.output()).stream()
          .filter(column -> column.name().equalsIgnoreCase(input.name()))
          .filter(column -> column.dataType().sameType(SparkTypes.typeOf(input)))
          .findFirst()
          .ifPresent(columns::add);
    }
    return columns.size() < inputs.fields().size()
        ? Optional.empty()
        : Optional.of(
            Nodes.alias(unbound(value, columns), rule.name(), NamedExpression.newExprId()));
  }

  private static Expression unbound(Expression value, List<Attribute> columns) {
    return value instanceof BoundReference input
        ? columns.get(input.ordinal())
        : value.mapChildren(part -> unbound(part, columns));
  }

  /** Shows the inputs among a batch's columns to Spark. For one thread. */
  Function<Batch, ColumnarBatch> newView(Schema batches) {
    List<String> names = batches.fields().stream().map(Field::name).toList();
    List<Integer> places = inputs.fields().stream().map(Field::name).map(names::indexOf).toList();
    BatchVectors vectors = new BatchVectors(inputs);
    return batch ->
        vectors.wrap(
            new Batch(inputs, places.stream().map(batch::column).toList(), batch.rowCount()));
  }

  /**
   * @param row of the inputs
   * @param also other values to show
   */
  InvalidValueException brokenBy(InternalRow row, List<String> also, String advice) {
    List<String> values = new ArrayList<>(also);
    for (int i = 0; i < inputs.fields().size(); i++) {
      values.add(shown(inputs.field(i), row, i));
    }
    boolean namesInput = rule.kind() == Rule.Kind.CHECK && !inputs.fields().isEmpty();
    return new InvalidValueException(
        namesInput ? inputs.field(0).name() : rule.name(),
        "A row%s breaks %s. %s Nothing was committed."
            .formatted(values.isEmpty() ? "" : " with " + String.join(", ", values), rule, advice));
  }

  String shown(Field column, InternalRow row, int place) {
    Expression stored = new BoundReference(place, SparkTypes.typeOf(column), true);
    Object value =
        new Cast(stored, DataTypes.StringType, Option.apply(timeZone), EvalMode.LEGACY()).eval(row);
    String text = value == null ? "NULL" : value.toString();
    return column.name()
        + " = "
        + (text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "..." : text);
  }
}
