package dev.javelin.spark.internal.fetch;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static dev.javelin.spark.internal.shim.Scala.seq;

import dev.javelin.spark.internal.read.RuntimeFilters;
import dev.javelin.spark.internal.shim.Nodes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SampleExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleOrigin;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.Set;

/**
 * Keeps wide rows out of shuffles that would drop most of them, each time that adaptive execution
 * plans a query. A wide table waits for the other side of its join to be shuffled. If that proves
 * small, Spark broadcasts it or else its keys filter the table, and {@link LateColumns} does the
 * rest. The other side is computed once.
 */
public final class ShuffledReads extends Rule<SparkPlan> {
  static final ShuffleOrigin ADDED_BY_PLANNER = ENSURE_REQUIREMENTS$.MODULE$;

  /** The keys travel in the plan. */
  private static final long MAX_KEYS = 100_000;

  /** How much smaller than the table the other side must be, in bytes and then in rows. */
  private static final long MIN_RATIO = 4;

  private record Key(Expression own, Expression theirs) {}

  @Override
  public SparkPlan apply(SparkPlan plan) {
    return LateColumns.appliesTo(plan) ? rewrite(plan, plan.conf().exchangeReuseEnabled()) : plan;
  }

  /** Less data to shuffle gives other partitions, which a draw above the join would notice. */
  private static SparkPlan rewrite(SparkPlan given, boolean mayNarrow) {
    boolean below =
        mayNarrow
            && !(given instanceof SampleExec)
            && given.expressions().forall(Expression::deterministic);
    SparkPlan node = LateColumns.withoutExchange(given).mapChildren(child -> rewrite(child, below));
    for (int side = 0; below && side < 2 && node instanceof ShuffledJoin join; side++) {
      Optional<SparkPlan> narrowed =
          dropsUnmatched(join.joinType(), side) ? narrow(node, side) : Optional.empty();
      if (narrowed.isPresent()) {
        List<SparkPlan> sides = new ArrayList<>(asJava(node.children()));
        sides.set(side, narrowed.get());
        return node.withNewChildren(seq(sides));
      }
    }
    return node;
  }

  private static boolean dropsUnmatched(JoinType type, int side) {
    return type instanceof InnerLike
        || type == LeftSemi$.MODULE$
        || (side == 0
            ? type == RightOuter$.MODULE$
            : type == LeftOuter$.MODULE$ || type == LeftAnti$.MODULE$);
  }

  private static Optional<SparkPlan> narrow(SparkPlan join, int side) {
    SparkPlan own = join.children().apply(side);
    SparkPlan other = join.children().apply(1 - side);
    SparkPlan shuffled = shuffleBelow(other).orElse(null);
    if (shuffled == null
        || !(unsorted(own) instanceof ShuffleExchangeExec exchange)
        || exchange.shuffleOrigin() != ADDED_BY_PLANNER
        || other.exists(node -> node instanceof AfterExec)) {
      return Optional.empty();
    }
    List<Key> keys = keysOf((ShuffledJoin) join, side, shuffled);
    Deferral table = keys.isEmpty() ? null : Deferral.at(exchange).orElse(null);
    if (table == null) {
      return Optional.empty();
    }
    Optional<SparkPlan> rows;
    if (shuffled instanceof ShuffleQueryStageExec stage && stage.isMaterialized()) {
      long most = Math.min(MAX_KEYS, table.scannedRows() / MIN_RATIO);
      rows =
          asJava(stage.getRuntimeStatistics().rowCount())
              .filter(count -> count.longValue() <= most)
              .map(count -> new FilterExec(keyTest(keys, stage), exchange.child()));
    } else {
      rows =
          mayBeSmall(shuffled, table)
              ? Optional.of(new AfterExec(exchange.child(), other))
              : Optional.empty();
    }
    return rows.map(child -> withChild(exchange, child))
        .map(narrowed -> own == exchange ? narrowed : withChild(own, narrowed));
  }

  /** The shuffle whose values include those of a join's side, for the columns that both have. */
  private static Optional<SparkPlan> shuffleBelow(SparkPlan node) {
    if (node instanceof ShuffleExchangeExec || node instanceof ShuffleQueryStageExec) {
      return Optional.of(node);
    }
    return node instanceof SortExec
            || node instanceof ProjectExec
            || node instanceof FilterExec
            || node instanceof BaseAggregateExec
        ? shuffleBelow(node.children().head())
        : Optional.empty();
  }

  private static List<Key> keysOf(ShuffledJoin join, int side, SparkPlan shuffled) {
    List<Expression> own = asJava(side == 0 ? join.leftKeys() : join.rightKeys());
    List<Expression> theirs = asJava(side == 0 ? join.rightKeys() : join.leftKeys());
    boolean direct = shuffled == unsorted(((SparkPlan) join).children().apply(1 - side));
    return IntStream.range(0, own.size())
        .mapToObj(i -> new Key(own.get(i), theirs.get(i)))
        .filter(key -> RuntimeFilters.isKey(key.own().dataType()))
        .filter(key -> key.theirs().references().subsetOf(shuffled.outputSet()))
        // A computed key could fail on a row that a filter above the shuffle drops.
        .filter(key -> direct || key.theirs().children().isEmpty() || isWidening(key.theirs()))
        .toList();
  }

  private static boolean isWidening(Expression key) {
    return key instanceof Cast cast
        && cast.child().children().isEmpty()
        && Cast.canUpCast(cast.child().dataType(), cast.dataType());
  }

  private static SparkPlan unsorted(SparkPlan side) {
    return side instanceof SortExec sort ? sort.child() : side;
  }

  /** Spark takes what it cannot estimate, such as a Python list, for huge. */
  private static boolean mayBeSmall(SparkPlan shuffled, Deferral table) {
    SparkPlan rows = shuffled instanceof ShuffleExchangeExec exchange ? exchange.child() : shuffled;
    double bytes =
        asJava(rows.logicalLink())
            .map(link -> link.stats().sizeInBytes().doubleValue())
            .orElse(0.0);
    return bytes * MIN_RATIO <= (double) table.scannedRows() * (double) table.rowBytes()
        || bytes >= (double) shuffled.conf().defaultSizeInBytes() / Short.MAX_VALUE;
  }

  /** Tests the key that has the most values. */
  private static Expression keyTest(List<Key> keys, SparkPlan stage) {
    List<NamedExpression> columns =
        keys.stream()
            .<NamedExpression>map(
                key -> Nodes.alias(key.theirs(), "key", NamedExpression.newExprId()))
            .toList();
    InternalRow[] rows = new ProjectExec(seq(columns), new CoalesceExec(1, stage)).executeCollect();
    InSet best = null;
    for (int i = 0; i < keys.size(); i++) {
      int place = i;
      DataType type = keys.get(i).theirs().dataType();
      Set<Object> values =
          seq(Arrays.stream(rows)
                  .filter(row -> !row.isNullAt(place))
                  .map(row -> row.get(place, type))
                  .toList())
              .toSet();
      if (best == null || values.size() > best.hset().size()) {
        best = new InSet(keys.get(i).own(), values);
      }
    }
    return Objects.requireNonNull(best);
  }

  private static SparkPlan withChild(SparkPlan node, SparkPlan child) {
    return node.withNewChildren(seq(List.of(child)));
  }
}
