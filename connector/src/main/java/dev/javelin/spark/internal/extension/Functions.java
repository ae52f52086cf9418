package dev.javelin.spark.internal.extension;

import dev.javelin.spark.internal.procedure.Arguments;
import dev.javelin.spark.internal.procedure.ChangesFunction;
import dev.javelin.spark.internal.procedure.MatchFunctions;
import dev.javelin.spark.internal.procedure.Parameter;
import dev.javelin.spark.internal.procedure.SearchFunction;
import dev.javelin.spark.internal.procedure.TextFunctions;
import dev.javelin.spark.internal.search.FusedSearch;
import dev.javelin.spark.internal.search.VectorFunction;
import dev.javelin.spark.internal.search.WordSearch;
import dev.javelin.spark.internal.shim.Scala;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Tuple3;

/**
 * Our SQL functions. They join Spark's built-in ones, which each new session copies: before 4.2,
 * Spark takes an extension's for temporary, and refuses them in a stored view.
 */
final class Functions {
  private static boolean registered;

  private Functions() {}

  static synchronized void register() {
    if (registered) {
      return;
    }
    SparkSessionExtensions spark = new SparkSessionExtensions();
    injectFunction(spark, ChangesFunction.NAME, ChangesFunction.PARAMETERS, ChangesFunction::plan);
    injectFunction(spark, SearchFunction.NAME, SearchFunction.PARAMETERS, SearchFunction::plan);
    injectFunction(
        spark, WordSearch.FUNCTION, TextFunctions.SEARCH_PARAMETERS, TextFunctions::search);
    injectFunction(
        spark, FusedSearch.FUNCTION, TextFunctions.HYBRID_PARAMETERS, TextFunctions::hybrid);
    VectorFunction.injectMissing(spark);
    injectCondition(spark, MatchFunctions.MATCH, MatchFunctions::match);
    injectCondition(spark, MatchFunctions.PHRASE, MatchFunctions::phrase);
    injectCondition(spark, MatchFunctions.MULTI, MatchFunctions::multiMatch);
    spark.registerFunctions(FunctionRegistry.builtin());
    spark.registerTableFunctions(TableFunctionRegistry.builtin());
    registered = true;
  }

  private static void injectCondition(
      SparkSessionExtensions spark, String name, Function<List<Expression>, Expression> body) {
    spark.injectFunction(
        new Tuple3<>(
            new FunctionIdentifier(name),
            new ExpressionInfo(Functions.class.getName(), name),
            given -> body.apply(Scala.asJava(given))));
  }

  /** A table function whose arguments are positional or named. */
  private static void injectFunction(
      SparkSessionExtensions spark,
      String name,
      List<Parameter> parameters,
      Function<Arguments, LogicalPlan> body) {
    spark.injectTableFunction(
        new Tuple3<>(
            new FunctionIdentifier(name),
            new ExpressionInfo(Functions.class.getName(), name),
            given -> {
              List<Expression> arguments =
                  Scala.asJava(given).stream().map(TextFunctions::renamed).toList();
              return body.apply(Arguments.bind(SparkSession.active(), name, parameters, arguments));
            }));
  }
}
