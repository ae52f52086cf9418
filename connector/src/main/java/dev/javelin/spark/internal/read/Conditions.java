package dev.javelin.spark.internal.read;

import dev.javelin.spark.internal.shim.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.execution.dynamicpruning.PartitionPruning$;

/** Takes Catalyst's conditions apart, and evaluates them outside their query. */
public final class Conditions {
  private Conditions() {}

  /** The parts that {@code AND} joins. */
  public static List<Expression> conjuncts(Expression condition) {
    return Scala.asJava(PartitionPruning$.MODULE$.splitConjunctivePredicates(condition));
  }

  /** A user's function may be slow, or have effects, or need an executor. */
  public static boolean isRepeatable(Expression value) {
    return value.deterministic()
        && !value.exists(
            part -> part instanceof UserDefinedExpression || part instanceof PlanExpression);
  }

  /** The same value of rows that have these columns. */
  public static Expression bind(Expression value, List<Attribute> columns) {
    return BindReferences.bindReference(
        value, package$.MODULE$.AttributeSeq(Scala.seq(columns)), false);
  }
}
