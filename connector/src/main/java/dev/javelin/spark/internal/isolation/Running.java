package dev.javelin.spark.internal.isolation;

import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.command.ExplainCommand;

/** The statement that this thread is executing. Spark plans and commits a write on that thread. */
record Running(long id, QueryExecution query) {
  /** Whether it is an EXPLAIN, which must run nothing of the statement that it plans. */
  static boolean isExplain(SparkSession session) {
    return statement(session)
        .filter(it -> it.query.analyzed() instanceof ExplainCommand)
        .isPresent();
  }

  static Optional<Running> statement(SparkSession session) {
    return Optional.ofNullable(
            session.sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY()))
        .map(Long::valueOf)
        .flatMap(
            id ->
                Optional.ofNullable(SQLExecution.getQueryExecution(id))
                    .map(query -> new Running(id, query)));
  }
}
