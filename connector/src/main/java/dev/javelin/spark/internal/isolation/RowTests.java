package dev.javelin.spark.internal.isolation;

import dev.javelin.format.internal.isolation.ReadSet.RowTest;
import dev.javelin.spark.internal.read.Conditions;
import dev.javelin.spark.internal.vector.BatchVectors;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Evaluates a statement's expressions on the driver, for the rows that another commit changed. */
final class RowTests {
  private RowTests() {}

  /** Passes the rows that meet those parts of a condition which can be evaluated again. */
  static RowTest meeting(Expression condition, List<Attribute> columns) {
    Expression known = repeatablePart(condition);
    return known.equals(Literal.TrueLiteral())
        ? RowTest.ALL
        : of(known, columns, Boolean.TRUE::equals);
  }

  /** Passes the rows on which an expression gives an accepted value, or fails. */
  static RowTest of(
      Expression value, List<Attribute> columns, Predicate<@Nullable Object> accepts) {
    Expression bound = Conditions.bind(value, columns);
    return batch -> {
      ColumnarBatch rows = new BatchVectors(batch.schema()).wrap(batch);
      return row -> passes(bound, rows.getRow(row), accepts);
    };
  }

  /** A condition that holds wherever this one does. */
  static Expression repeatablePart(Expression condition) {
    return Conditions.conjuncts(condition).stream()
        .filter(Conditions::isRepeatable)
        .reduce(And::new)
        .orElse(Literal.TrueLiteral());
  }

  private static boolean passes(
      Expression bound, InternalRow row, Predicate<@Nullable Object> accepts) {
    try {
      return accepts.test(bound.eval(row));
    } catch (Exception e) { // The statement would have met this row, and failed on it.
      return true;
    }
  }
}
