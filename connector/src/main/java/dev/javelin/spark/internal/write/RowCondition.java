package dev.javelin.spark.internal.write;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.SchemaMismatchException;
import dev.javelin.format.internal.change.RowFilter;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.expr.RowMatcher;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.overwrite.ReplacedRows;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.read.Conditions;
import dev.javelin.spark.internal.read.Filters;
import dev.javelin.spark.internal.read.MatchCall;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.vector.BatchVectors;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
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
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.StringPredicate;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.V2ExpressionBuilder;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * The condition of an overwrite, on stored rows.
 *
 * @param predicate the parts that a scan can test
 * @param fields the columns that {@code rest} is given
 * @param rest the other parts, as Spark evaluates them
 */
public record RowCondition(
    String text, Predicate predicate, Schema fields, @Nullable RowFilter rest)
    implements Serializable {
  /** Spark's translation of anything else is of no use to a scan, and may fail. */
  private static final List<Class<?>> PLAIN =
      List.of(
          And.class,
          Or.class,
          Not.class,
          IsNull.class,
          IsNotNull.class,
          BinaryComparison.class,
          StringPredicate.class,
          In.class,
          InSet.class,
          Attribute.class,
          GetStructField.class,
          Literal.class,
          ApplyFunctionExpression.class);

  /** Takes an optimized condition on columns that have the names of the table's. */
  public static RowCondition of(Expression condition, Schema table) {
    return of(condition.sql(), condition, table);
  }

  /** Gives the text of {@code replaceWhere} the meaning that it has in a {@code WHERE}. */
  public static RowCondition parse(String text, Schema table) {
    LogicalPlan plan = noRows(table).where(functions.expr(text)).queryExecution().optimizedPlan();
    while (plan instanceof Project project) {
      plan = project.child();
    }
    if (plan instanceof Filter filter && filter.child() instanceof LogicalRDD) {
      if (filter.condition().exists(part -> MatchCall.in(part).isPresent())) {
        // These rows are not the table's, so the call lacks the analysis of the column's index.
        throw new InvalidInputException(
            "replaceWhere cannot search text. Use INSERT INTO ... REPLACE WHERE.");
      }
      return of(text, filter.condition(), table);
    } else if (plan.children().isEmpty()) {
      return new RowCondition(
          text, plan instanceof LogicalRDD ? Predicates.TRUE : Predicates.FALSE, Schema.of(), null);
    }
    throw unfit(text);
  }

  /** Columns to plan an expression on, of which the optimizer cannot know that they are empty. */
  static Dataset<Row> noRows(Schema columns) {
    SparkSession spark = SparkSession.active();
    return spark.createDataFrame(
        JavaSparkContext.fromSparkContext(spark.sparkContext()).<Row>emptyRDD(),
        // This form notes the lengths, to which Spark pads what a CHAR is compared with.
        CharVarcharUtils.replaceCharVarcharWithStringInSchema(
            SparkTypes.toSpark(columns).asNullable()));
  }

  private static RowCondition of(String text, Expression condition, Schema table) {
    List<Attribute> used = Scala.asJava(condition.references().toSeq());
    used.forEach(column -> fieldOf(column, table));
    Filters filters = new Filters(name -> Schema.find(table.fields(), name));
    List<Predicate> pushed = new ArrayList<>();
    List<Expression> kept = new ArrayList<>();
    for (Expression part : Conditions.conjuncts(condition)) {
      Optional.of(part)
          .filter(
              whole ->
                  !whole.exists(each -> PLAIN.stream().noneMatch(type -> type.isInstance(each))))
          .flatMap(whole -> Scala.asJava(new V2ExpressionBuilder(whole, true).build()))
          .flatMap(filters::translate)
          .ifPresentOrElse(pushed::add, () -> kept.add(part));
    }
    Expression rest = kept.stream().reduce(And::new).orElse(null);
    if (rest == null) {
      return new RowCondition(text, Predicates.and(pushed), Schema.of(), null);
    }
    List<Attribute> columns = Scala.asJava(rest.references().toSeq());
    Expression bound = Conditions.bind(rest, columns);
    if (!bound.deterministic()
        || bound.exists(part -> part instanceof Unevaluable || part instanceof PlanExpression)) {
      throw unfit(text);
    }
    Schema fields = new Schema(columns.stream().map(column -> fieldOf(column, table)).toList());
    return new RowCondition(text, Predicates.and(pushed), fields, new Evaluated(bound));
  }

  ReplacedRows rowsOf(Manifest read) {
    return ReplacedRows.matching(read, predicate, fields, rest);
  }

  /** Refuses a batch of the table's columns unless all its rows match. For one thread. */
  Consumer<Batch> newCheck(Schema table) {
    RowMatcher matcher = new RowMatcher(predicate, table);
    List<Integer> places = fields.fields().stream().map(table.fields()::indexOf).toList();
    return batch -> {
      boolean[] matches = matcher.match(batch);
      IntPredicate passes =
          rest == null
              ? row -> true
              : rest.bind(
                  new Batch(fields, places.stream().map(batch::column).toList(), batch.rowCount()));
      for (int row = 0; row < batch.rowCount(); row++) {
        if (!matches[row] || !passes.test(row)) {
          throw new InvalidInputException(
              "A row of the data lies outside replaceWhere (%s). Filter the data, or widen the condition. Nothing was committed."
                  .formatted(text));
        }
      }
    };
  }

  private record Evaluated(Expression bound) implements RowFilter {
    @Override
    public IntPredicate bind(Batch batch) {
      ColumnarBatch rows = new BatchVectors(batch.schema()).wrap(batch);
      return row -> Boolean.TRUE.equals(bound.eval(rows.getRow(row)));
    }
  }

  private static Field fieldOf(Attribute column, Schema table) {
    DataType wanted = CharVarcharUtils.replaceCharVarcharWithString(column.dataType());
    return Schema.find(table.fields(), column.name())
        .filter(
            field ->
                CharVarcharUtils.replaceCharVarcharWithString(SparkTypes.typeOf(field))
                    .sameType(wanted))
        .orElseThrow(
            () ->
                new SchemaMismatchException(
                    column.name(),
                    "Column '%s' is gone or has another type now. Load the table again."
                        .formatted(column.name())));
  }

  private static InvalidInputException unfit(String text) {
    return new InvalidInputException(
        ("Cannot overwrite the rows where %s: the condition cannot be random, or have a subquery or"
                + " a Python function. Use MERGE with WHEN NOT MATCHED BY SOURCE.")
            .formatted(text));
  }
}
