package dev.javelin.spark.internal.extension;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static dev.javelin.spark.internal.shim.Scala.seq;

import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.scan.ScanEstimate;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.spark.internal.isolation.SecondPass;
import dev.javelin.spark.internal.read.Conditions;
import dev.javelin.spark.internal.read.KeyHint;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.table.RowOperation;
import dev.javelin.spark.internal.table.SparkTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Exists;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InSubquery;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.collection.Seq;

/**
 * Gives a large table's scan the keys of a small list: that of an {@code IN} or {@code EXISTS}, or
 * a join's other side in which Spark sees no filter, and so plans no dynamic pruning.
 */
record KeyLists(SparkSession session) {
  /** A joined table is a list of keys, and no dimension, if it has few of the column's values. */
  private static final int MIN_VALUES_A_KEY = 10;

  private static final int FILE_BYTES_A_KEY = 4;

  /** {@code joined} if the rows are a side of a join; a subquery's are optimized already. */
  private record Keys(Expression key, LogicalPlan rows, boolean joined) {}

  /** Runs just before scans are built, when filters have reached their tables. */
  LogicalPlan bring(LogicalPlan plan) {
    return (plan.containsPattern(TreePattern.JOIN())
                || plan.containsPattern(TreePattern.PLAN_EXPRESSION()))
            && plan.exists(node -> versionOf(node).filter(KeyHint::paysFor).isPresent())
        ? plan.transformUp(PlanRule.everywhere(this::bringAt))
        : plan;
  }

  private LogicalPlan bringAt(LogicalPlan node) {
    List<LogicalPlan> inputs = new ArrayList<>(asJava(node.children()));
    if (node instanceof Join join) {
      for (JoinKey key : JoinKey.of(join)) {
        LogicalPlan other = inputs.get(1 - key.side());
        if (key.isPrunable() && SecondPass.isSafe(other) && !JoinRoles.hasFilter(other)) {
          Keys keys = new Keys(key.theirs(), other, true);
          inputs.set(key.side(), hinted(inputs.get(key.side()), key.own(), keys));
        }
      }
    } else if (node instanceof Filter filter) {
      LogicalPlan rows = filter;
      for (Expression part : Conditions.conjuncts(filter.condition())) {
        rows = forSubquery(rows, part);
      }
      return rows;
    }
    return node.withNewChildren(seq(inputs));
  }

  private LogicalPlan forSubquery(LogicalPlan filter, Expression condition) {
    LogicalPlan rows = filter;
    if (condition instanceof InSubquery in && SecondPass.isSafe(in.query().plan())) {
      LogicalPlan list = in.query().plan();
      for (int i = 0; i < in.values().size(); i++) {
        rows = hinted(rows, in.values().apply(i), new Keys(list.output().apply(i), list, false));
      }
    } else if (condition instanceof Exists exists && SecondPass.isSafe(exists.plan())) {
      for (Object test : asJava((Seq<?>) Nodes.get(exists, "joinCond"))) {
        for (int own = 0; test instanceof EqualTo equal && own < 2; own++) {
          Expression theirs = equal.children().apply(1 - own);
          if (JoinKey.isOf(theirs, exists.plan())) {
            rows =
                hinted(rows, equal.children().apply(own), new Keys(theirs, exists.plan(), false));
          }
        }
      }
    }
    return rows;
  }

  /** Follows a key down to its table, through the nodes that treat each of its rows alone. */
  private LogicalPlan hinted(LogicalPlan node, Expression key, Keys keys) {
    Attribute column = KeyHint.columnOf(key).filter(node.outputSet()::contains).orElse(null);
    if (column == null || !node.expressions().forall(Expression::deterministic)) {
      return node;
    } else if (node instanceof DataSourceV2Relation) {
      return hint(node, column, keys).<LogicalPlan>map(h -> new Filter(h, node)).orElse(node);
    } else if (node instanceof Filter filter && filter.child() instanceof DataSourceV2Relation) {
      Expression old = filter.condition();
      return Conditions.conjuncts(old).stream().filter(KeyHint::is).count() >= KeyHint.MAX_HINTS
          ? node
          : hint(filter.child(), column, keys)
              .<LogicalPlan>map(hint -> new Filter(new And(old, hint), filter.child()))
              .orElse(node);
    } else if (node instanceof Project project) {
      NamedExpression given = project.projectList().apply(placeOf(column, node));
      Expression below = given instanceof Alias alias ? alias.child() : (Expression) given;
      return node.mapChildren(child -> hinted(child, below, keys));
    }
    // An outer join may then give nulls for the rows that are left out, which match no key either.
    return node instanceof Filter || node instanceof Join
        ? node.mapChildren(child -> hinted(child, column, keys))
        : node;
  }

  private Optional<Expression> hint(LogicalPlan relation, Attribute spelled, Keys keys) {
    Attribute column = relation.output().apply(placeOf(spelled, relation));
    Manifest table = versionOf(relation).filter(KeyHint::paysFor).orElse(null);
    Field field = table == null ? null : KeyHint.fieldOf(table, column).orElse(null);
    if (table == null
        || field == null
        || !KeyHint.isKey(keys.key())
        || !SecondPass.isCheap(keys.rows(), table)
        || (keys.joined() && !isList(keys.rows(), table, field))) {
      return Optional.empty();
    }
    LogicalPlan query = KeyHint.keysOf(field, keys.key(), keys.rows(), false);
    if (keys.joined()) {
      query = session.sessionState().optimizer().execute(new Subquery(query, false));
      query = query.children().head();
    }
    return Optional.of(KeyHint.on(column, query));
  }

  private static boolean isList(LogicalPlan side, Manifest table, Field column) {
    double keys = asJava(side.collectLeaves()).stream().mapToDouble(KeyLists::rowsOf).sum();
    if (keys * MIN_VALUES_A_KEY > table.rowCount()) {
      return false;
    }
    OptionalLong distinct = ScanEstimate.distinctValues(table, column);
    if (distinct.isPresent()) {
      return keys * MIN_VALUES_A_KEY <= distinct.getAsLong();
    }
    return column.isPrimaryKey()
        || side.collectLeaves()
            .forall(leaf -> leaf instanceof LocalRelation || leaf instanceof Range)
        || table.indexes().stream().anyMatch(index -> index.fieldIds().contains(column.id()));
  }

  private static double rowsOf(LogicalPlan leaf) {
    if (leaf.maxRows().isDefined()) {
      return (Long) leaf.maxRows().get();
    }
    return versionOf(leaf)
        .map(Manifest::rowCount)
        .orElseGet(() -> SecondPass.bytesOf(leaf).orElse(Long.MAX_VALUE) / FILE_BYTES_A_KEY);
  }

  private static int placeOf(Attribute column, LogicalPlan node) {
    return node.output().indexWhere(own -> own.exprId().equals(column.exprId()));
  }

  private static Optional<Manifest> versionOf(LogicalPlan node) {
    Object table = node instanceof DataSourceV2Relation relation ? relation.table() : null;
    if (table instanceof RowLevelOperationTable target
        && target.operation() instanceof RowOperation operation) {
      return Optional.of(operation.read());
    }
    return table instanceof SparkTable rows ? Optional.of(rows.version()) : Optional.empty();
  }
}
