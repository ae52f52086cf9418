package dev.javelin.spark.internal.extension;

import dev.javelin.spark.internal.read.Conditions;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * One equality of a join, as one of its sides sees it.
 *
 * @param side 0 for the left, 1 for the right
 */
record JoinKey(Join join, int side, Expression own, Expression theirs) {
  /** Two for each equality between the sides, the left's first. */
  static List<JoinKey> of(Join join) {
    List<JoinKey> keys = new ArrayList<>();
    if (join.condition().isEmpty()) {
      return keys;
    }
    for (Expression part : Conditions.conjuncts(join.condition().get())) {
      for (int first = 0; part instanceof EqualTo && first < 2; first++) {
        Expression left = part.children().apply(first);
        Expression right = part.children().apply(1 - first);
        if (isOf(left, join.left()) && isOf(right, join.right())) {
          keys.add(new JoinKey(join, 0, left, right));
          keys.add(new JoinKey(join, 1, right, left));
        }
      }
    }
    return keys;
  }

  static boolean isOf(Expression key, LogicalPlan rows) {
    return key.references().nonEmpty() && key.references().subsetOf(rows.outputSet());
  }

  LogicalPlan ownRows() {
    return join.children().apply(side);
  }

  LogicalPlan theirRows() {
    return join.children().apply(1 - side);
  }

  /** Whether the join has no use for this side's rows that match none. */
  boolean isPrunable() {
    JoinType type = join.joinType();
    return type instanceof InnerLike
        || type.equals(LeftSemi$.MODULE$)
        || type.equals(side == 0 ? RightOuter$.MODULE$ : LeftOuter$.MODULE$);
  }
}
