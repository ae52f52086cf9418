package dev.javelin.spark.internal.isolation;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static dev.javelin.spark.internal.shim.Scala.seq;

import dev.javelin.format.internal.isolation.ReadSet;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.read.Conditions;
import dev.javelin.spark.internal.read.ScanColumns;
import dev.javelin.spark.internal.shim.Shims;
import dev.javelin.spark.internal.version.RowsTable;
import dev.javelin.spark.internal.version.Versions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.connector.write.RowLevelOperation.Command;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.jspecify.annotations.Nullable;

/** What a MERGE reads of its target: the rows with its source's keys, and few of their columns. */
public final class MergeReads {
  private static final TreeNodeTag<MergeReads> TAG = new TreeNodeTag<>("lanceMergeReads");

  private final SparkSession session;
  private final LogicalPlan target;
  private final long firstVersion;

  /** All that decides what becomes of a row. What is assigned matters only in written rows. */
  private final List<Expression> conditions = new ArrayList<>();

  private final List<Expression> bySourceConditions = new ArrayList<>();
  private final List<MergePruning.Keys> pairs = new ArrayList<>();
  private @Nullable SourceKeys keys;
  private List<PlannedRead> sourceReads = List.of();

  private MergeReads(SparkSession session, LogicalPlan target, long firstVersion) {
    this.firstVersion = firstVersion;
    this.session = session;
    this.target = target;
  }

  /** Has the source of a MERGE into a Lance table give its rows once, and report their keys. */
  public static LogicalPlan prepare(SparkSession session, LogicalPlan plan) {
    if (!(plan instanceof V2WriteCommand write) || of(plan).isPresent()) {
      return plan;
    }
    List<LogicalPlan> above = new ArrayList<>(List.of(plan));
    LogicalPlan node = write.query();
    while (node instanceof Project || node instanceof Filter || node instanceof MergeRows) {
      above.add(node);
      node = node.children().head();
    }
    if (!(node instanceof Join join) || !(changesRows(plan) || onlyInserts(write, join))) {
      return plan;
    }
    List<LogicalPlan> sides = new ArrayList<>(asJava(join.children()));
    int source = changesRows(plan) ? 1 : 0;
    MergeReads reads = new MergeReads(session, sides.get(1 - source), tableOf(write).version());
    Expression on = join.condition().getOrElse(Literal::TrueLiteral);
    reads.learnConditions(on, above);
    AttributeSet used =
        above.stream()
            .skip(1)
            .map(LogicalPlan::references)
            .reduce(on.references(), AttributeSet::$plus$plus);
    // A join that keeps the target's unmatched rows must read them all.
    boolean prunable = !List.of(LeftOuter$.MODULE$, FullOuter$.MODULE$).contains(join.joinType());
    LogicalPlan given = sides.get(source);
    reads.learnKeys(on, given);
    MergePruning pruning =
        new MergePruning(reads.target, prunable ? tableOf(write) : null, given, reads.pairs);
    LogicalPlan rows = reads.stable(given, used, pruning.needsKeptSource());
    sides.set(1 - source, pruning.targetFor(rows, rows != given));
    sides.set(source, reads.notingKeys(rows));
    LogicalPlan prepared = join.withNewChildren(seq(sides));
    for (int i = above.size() - 1; i >= 0; i--) {
      prepared = above.get(i).withNewChildren(seq(List.of(prepared)));
    }
    prepared.setTagValue(TAG, reads);
    return prepared;
  }

  static Optional<MergeReads> of(LogicalPlan prepared) {
    return asJava(prepared.getTagValue(TAG));
  }

  private static Manifest tableOf(V2WriteCommand write) {
    Object relation = write instanceof WriteDelta delta ? delta.originalTable() : write.table();
    return ((RowsTable) ((DataSourceV2Relation) relation).table()).loaded();
  }

  private static boolean changesRows(LogicalPlan plan) {
    return plan instanceof WriteDelta write
        && write.originalTable() instanceof DataSourceV2Relation relation
        && relation.table() instanceof RowsTable
        && write.operation().command() == Command.MERGE;
  }

  /** Spark turns a MERGE that only inserts into an append of what an anti join leaves. */
  private static boolean onlyInserts(V2WriteCommand write, Join join) {
    return join.joinType().equals(LeftAnti$.MODULE$)
        && write.table() instanceof DataSourceV2Relation relation
        && relation.table() instanceof RowsTable
        && join.right() instanceof DataSourceV2Relation read
        && read.outputSet().intersect(relation.outputSet()).nonEmpty();
  }

  private void learnConditions(Expression on, List<LogicalPlan> above) {
    conditions.add(on);
    for (LogicalPlan node : above) {
      if (node instanceof MergeRows merge) {
        asJava(merge.matchedInstructions()).forEach(clause -> conditions.add(clause.condition()));
        asJava(merge.notMatchedBySourceInstructions())
            .forEach(clause -> bySourceConditions.add(clause.condition()));
      }
    }
    conditions.addAll(bySourceConditions);
  }

  private LogicalPlan stable(LogicalPlan source, AttributeSet used, boolean wanted) {
    if (!(wanted || Repeatability.mayVary(source)) || Running.isExplain(session)) {
      return source;
    }
    List<NamedExpression> columns = new ArrayList<>(asJava(source.output()));
    columns.removeIf(column -> !used.contains(column));
    LogicalPlan needed = new Project(seq(columns), source);
    needed.setTagValue(Versions.KEPT, Versions.readBy(source));
    StableSource stable = StableSource.of(session, needed);
    sourceReads = stable.reads();
    return stable.rows();
  }

  private void learnKeys(Expression on, LogicalPlan source) {
    for (Expression test : Conditions.conjuncts(on)) {
      boolean equality = test instanceof EqualTo || test instanceof EqualNullSafe;
      for (int side = 0; equality && side < 2; side++) {
        Expression ours = test.children().apply(side);
        Expression theirs = test.children().apply(1 - side);
        if (isKeyOf(target, ours) && isKeyOf(source, theirs)) {
          pairs.add(new MergePruning.Keys(ours, theirs, test instanceof EqualNullSafe));
        }
      }
    }
  }

  private List<Expression> targetKeys() {
    return pairs.stream().map(MergePruning.Keys::target).toList();
  }

  private LogicalPlan notingKeys(LogicalPlan source) {
    List<Expression> sourceKeys = pairs.stream().map(MergePruning.Keys::source).toList();
    if (sourceKeys.isEmpty()) {
      return source;
    }
    keys = new SourceKeys(session.sparkContext());
    return new Filter(new ApplyFunctionExpression(keys, seq(List.of(hash(sourceKeys)))), source);
  }

  /** Strings that a collation takes for equal need not hash alike. */
  private static boolean isKeyOf(LogicalPlan side, Expression value) {
    return value.references().nonEmpty()
        && value.references().subsetOf(side.outputSet())
        && Conditions.isRepeatable(value)
        && Shims.isBinaryStable(value.dataType());
  }

  /** Those of a source that has been run already, and so is missing from the plan. */
  List<PlannedRead> sourceReads() {
    return sourceReads;
  }

  /** The target's version when the statement was analyzed, before its source ran. */
  long firstVersion() {
    return firstVersion;
  }

  boolean isTarget(PlannedRead read) {
    return read.place().stream().anyMatch(target.outputSet()::contains);
  }

  /** Narrows what the scan of the target read. */
  List<ReadSet> narrow(ReadSet scanned) {
    List<Attribute> columns = targetColumnsOf(conditions);
    Schema table = scanned.version().schema();
    Schema fields =
        new ScanColumns(table, table).project(DataTypeUtils.fromAttributes(seq(columns)));
    ReadSet all = ReadSet.of(scanned.version(), fields, scanned.predicate());
    SourceKeys known = keys;
    if (known == null || !known.areComplete()) {
      return List.of(all.ignoringAppends());
    }
    ReadSet matched =
        all.where(
            RowTests.of(
                hash(targetKeys()),
                columns,
                key -> key instanceof Long hash && known.contains(hash)));
    Optional<ReadSet> unmatched =
        bySourceConditions.stream()
            .map(RowTests::repeatablePart)
            .reduce(Or::new)
            .map(any -> all.where(RowTests.meeting(any, columns)))
            .map(read -> read.ignoringRemovals().ignoringAppends());
    return Stream.concat(Stream.of(matched), unmatched.stream()).toList();
  }

  /** Whether two rows with one primary key also have one key here, and all its keys are known. */
  boolean looksUpPrimaryKeyOf(Schema table) {
    return keys != null
        && keys.areComplete()
        && targetColumnsOf(targetKeys()).stream()
            .allMatch(
                column ->
                    Schema.find(table.fields(), column.name())
                        .filter(Field::isPrimaryKey)
                        .isPresent());
  }

  private List<Attribute> targetColumnsOf(List<Expression> values) {
    return asJava(target.output()).stream()
        .filter(column -> values.stream().anyMatch(value -> value.references().contains(column)))
        .toList();
  }

  private static Expression hash(List<Expression> values) {
    return new XxHash64(seq(values), 0);
  }
}
