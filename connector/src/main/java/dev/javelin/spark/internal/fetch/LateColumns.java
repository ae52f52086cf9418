package dev.javelin.spark.internal.fetch;

import static dev.javelin.spark.internal.shim.Scala.asJava;

import dev.javelin.format.internal.blob.Blobs;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.spark.internal.options.SessionSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GlobalLimitExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SampleExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;

/**
 * Moves the reading of wide columns above the last node of a stage that drops rows, and leaves
 * blobs unread that are only tested for null. It runs when all else is planned, so versions, read
 * sets, estimates and the scans' tasks are what they would be without it.
 */
public final class LateColumns extends ColumnarRule {
  /** A larger sample touches nearly every chunk. */
  private static final double MAX_SAMPLE = 0.2;

  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return appliesTo(plan) ? rewrite(plan) : plan;
      }
    };
  }

  static boolean appliesTo(SparkPlan plan) {
    return plan.exists(Pipeline::isScan)
        && SessionSettings.readsColumnsLate(plan.conf())
        && !plan.exists(node -> node.expressions().exists(LateColumns::asksForFile));
  }

  /** Such a function sees where the scan is, which is ahead of rows that were held back. */
  private static boolean asksForFile(Expression value) {
    return value.exists(
        part ->
            part instanceof InputFileName
                || part instanceof InputFileBlockStart
                || part instanceof InputFileBlockLength);
  }

  private static SparkPlan rewrite(SparkPlan given) {
    if (given instanceof AfterExec waited) {
      return rewrite(waited.rows());
    }
    SparkPlan node = withHollowBlobs(withoutExchange(given));
    return deferralAt(node).map(Deferral::toPlan).orElse(node).mapChildren(LateColumns::rewrite);
  }

  /** Has a node with an offset shuffle its rows itself, so that it is in the stage of its scan. */
  static SparkPlan withoutExchange(SparkPlan node) {
    if (node instanceof GlobalLimitExec limit && limit.offset() > 0) {
      SparkPlan rows =
          limit.child() instanceof ShuffleExchangeExec exchange
                  && exchange.shuffleOrigin() == ShuffledReads.ADDED_BY_PLANNER
              ? exchange.child()
              : limit.child();
      SparkPlan gathered = new CollectLimitExec(limit.limit(), rows, limit.offset());
      gathered.copyTagsFrom(limit);
      return deferralAt(gathered).isPresent() ? gathered : node;
    }
    return node;
  }

  private static Optional<Deferral> deferralAt(SparkPlan node) {
    if (node instanceof CollectLimitExec limit && limit.offset() > 0) {
      return Deferral.at(node)
          .filter(
              rows ->
                  2L * limit.offset() >= (limit.limit() < 0 ? rows.scannedRows() : limit.limit()));
    }
    return dropsRows(node) ? Deferral.at(node) : Optional.empty();
  }

  private static boolean dropsRows(SparkPlan node) {
    if (node instanceof FilterExec filter) {
      return mayBeSelective(filter.condition());
    } else if (node instanceof SampleExec sample) {
      return sample.upperBound() - sample.lowerBound() <= MAX_SAMPLE;
    } else if (node instanceof BroadcastHashJoinExec join) {
      return join.joinType() instanceof InnerLike
          || join.joinType() == LeftSemi$.MODULE$
          || join.joinType() == LeftAnti$.MODULE$;
    }
    return node instanceof TakeOrderedAndProjectExec top
        && Pipeline.endingAt(top)
            .filter(rows -> top.offset() > 0 || !rows.scan().base().keepsTopRows())
            .filter(
                rows -> 4L * (top.limit() - top.offset()) <= rows.scan().base().whole().maxRows())
            .isPresent();
  }

  private static boolean mayBeSelective(Expression condition) {
    if (condition instanceof And both) {
      return mayBeSelective(both.left()) || mayBeSelective(both.right());
    }
    return !(condition instanceof IsNotNull)
        && !(condition instanceof Not not && not.child() instanceof EqualTo);
  }

  private static SparkPlan withHollowBlobs(SparkPlan node) {
    Pipeline rows =
        node instanceof ProjectExec || node instanceof BaseAggregateExec
            ? Pipeline.endingAt(node).orElse(null)
            : null;
    if (rows == null
        || rows.scan().base().aggregates()
        || rows.fields().stream().noneMatch(Blobs::contains)) {
      return node;
    }
    Pipeline.Flow flow = rows.flow(LateColumns::seesOnlyNulls);
    List<Field> fields = new ArrayList<>(rows.fields());
    for (int place = 0; place < fields.size(); place++) {
      if (!flow.used().contains(place) && !flow.passed().containsValue(place)) {
        fields.set(place, Blobs.hollow(fields.get(place)));
      }
    }
    return fields.equals(rows.fields())
        ? node
        : rows.reading(fields, List.copyOf(asJava(rows.leaf().output())), items -> items);
  }

  private static boolean seesOnlyNulls(Expression test) {
    return (test instanceof IsNull || test instanceof IsNotNull || test instanceof Count)
        && test.children().forall(operand -> operand instanceof Attribute);
  }
}
