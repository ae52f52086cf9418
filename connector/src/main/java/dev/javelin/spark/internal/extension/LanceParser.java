package dev.javelin.spark.internal.extension;

import dev.javelin.spark.internal.name.TableNames;
import dev.javelin.spark.internal.shim.ParserProxy;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.statement.Statements;
import dev.javelin.spark.internal.statement.TypedStatement;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableOrView;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.DescribeColumn;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkSqlParser;
import scala.collection.Seq;

/** Sees each call of the session's parser, {@link OuterParser before} other extensions do. */
final class LanceParser implements ParserProxy.Handler {
  private final SparkSession session;
  private final boolean lacksEarlyRules;

  private LanceParser(SparkSession session) {
    this.session = session;
    lacksEarlyRules =
        !Shims.HAS_EARLY_RULES
            || session
                .sparkContext()
                .conf()
                .get("spark.sql.catalogImplementation", "")
                .equals("hive");
  }

  static ParserInterface around(SparkSession session, ParserInterface delegate) {
    return ParserProxy.of(delegate, new LanceParser(session));
  }

  @Override
  @SuppressWarnings("unchecked") // The result of that method.
  public Object answer(String method, List<Object> arguments, Supplier<Object> forward) {
    if (lacksEarlyRules) {
      EarlyRules.install(session);
    }
    if (method.startsWith("parsePlan")) {
      return Statements.recognize((String) arguments.get(0))
          .<Object>map(
              statement ->
                  theirPlan(statement, forward)
                      .orElseGet(() -> statement.toPlan(sql -> parse(sql, method, arguments))))
          .orElseGet(forward);
    }
    Object result = forward.get();
    return method.equals("parseMultipartIdentifier")
        ? Scala.seq(new WriterNames(session).redirect(Scala.asJava((Seq<String>) result)))
        : result;
  }

  /** What Spark or another extension makes of a statement, unless that is on a Lance table. */
  private Optional<Object> theirPlan(TypedStatement statement, Supplier<Object> forward) {
    Object plan;
    try {
      plan = forward.get();
    } catch (Exception e) { // Scala throws a checked one without declaring it.
      return Optional.empty();
    }
    return session.withActive(
        () ->
            statement.isOnTable(this::isLanceTable)
                    || statement.callsOurs(session)
                    || describesNoTable(plan)
                ? Optional.empty()
                : Optional.of(plan));
  }

  /** Another engine's name may be one that ours refuse. */
  private boolean isLanceTable(String name) {
    OwnCatalogs.register();
    try {
      return TableNames.resolve(session, name, null).log().isOccupied();
    } catch (Exception e) {
      return false;
    }
  }

  /** To Spark, {@code DESCRIBE HISTORY t} is the column {@code t} of a table {@code history}. */
  private boolean describesNoTable(Object plan) {
    return plan instanceof DescribeColumn column
        && column.relation() instanceof UnresolvedTableOrView table
        && !session.catalog().tableExists(table.multipartIdentifier().mkString("."));
  }

  /** The same call with other SQL, of Spark's own parser: Delta's would drop the parameters. */
  private static LogicalPlan parse(String sql, String method, List<Object> arguments) {
    Object[] given = arguments.toArray();
    given[0] = sql;
    try {
      return (LogicalPlan) MethodUtils.invokeMethod(new SparkSqlParser(), method, given);
    } catch (ReflectiveOperationException e) {
      return ExceptionUtils.rethrow(e.getCause() == null ? e : e.getCause());
    }
  }
}
