package dev.javelin.spark.internal.read;

import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.scan.Aggregates;
import dev.javelin.format.internal.scan.BoundsPruner;
import dev.javelin.format.internal.scan.FixedTasks;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.scan.Reduction;
import dev.javelin.format.internal.scan.ScanPlanner;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.scan.ScanTask;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportPartitioning;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.connector.read.colstats.ColumnStatistics;
import org.apache.spark.sql.connector.read.partitioning.Partitioning;
import org.apache.spark.sql.connector.read.partitioning.UnknownPartitioning;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A scan of one version. Two are equal, and so may be shared, only if they return the same rows.
 */
public final class LanceScan
    implements VersionScan,
        Batch,
        SupportsReportStatistics,
        SupportsReportPartitioning,
        SupportsRuntimeV2Filtering {
  private final ScanSource source;
  private final ScanSpec spec;
  private final StructType output;
  private final @Nullable Reduction reduction;
  private final String pushed;
  private final boolean filterable;
  private final Set<String> keyColumns;
  private final boolean fixedTasks;
  private final Streams streams;
  private final ScanTask whole;
  private final @Nullable ScanGroups groups;

  /**
   * Spark hands over a join's keys and plans the tasks again at once, on the same thread. It may
   * use this object in several places of a plan, so the keys must serve that one planning only.
   */
  private final Map<Thread, Predicate> joinKeys = new ConcurrentHashMap<>();

  private volatile int plannedFragments;

  private volatile @Nullable Statistics statistics;

  private volatile Set<Integer> leftOut = Set.of();

  LanceScan(
      ScanSource source,
      ScanSpec spec,
      @Nullable Reduction reduction,
      StructType output,
      String pushed,
      boolean filterable,
      JoinRole joins,
      boolean fixedTasks,
      Streams streams) {
    this.source = source;
    this.spec = spec;
    this.output = output;
    this.reduction = reduction;
    this.pushed = pushed;
    this.filterable = filterable;
    this.keyColumns = joins.keys();
    this.fixedTasks = fixedTasks;
    this.streams = streams;
    this.whole = source.plan(spec);
    boolean plain = reduction == null && !fixedTasks && spec.limit() == Long.MAX_VALUE;
    this.groups = plain ? ScanGroups.of(source, whole, joins.groups()).orElse(null) : null;
  }

  /** The scan that a node of an optimized plan is, if it is one of these. */
  public static Optional<LanceScan> in(LogicalPlan node) {
    return node instanceof DataSourceV2ScanRelation relation
            && relation.scan() instanceof LanceScan scan
        ? Optional.of(scan)
        : Optional.empty();
  }

  @Override
  public ScanSource source() {
    return source;
  }

  public ScanSpec spec() {
    return spec;
  }

  /** The rows that it may read, before the keys of any join narrow them. */
  public ScanTask whole() {
    return whole;
  }

  /** Whether its tasks give aggregates in place of rows. */
  public boolean aggregates() {
    return reduction instanceof Aggregates;
  }

  /** Whether its tasks give only the rows that may be the first of an order. */
  public boolean keepsTopRows() {
    return reduction != null && !aggregates();
  }

  /** Stops giving the rows of the fragments in which all are known to match, and returns those. */
  public List<Fragment> leaveOutWholeMatches() {
    BoundsPruner bounds = new BoundsPruner(source.manifest(), spec.predicate());
    List<Fragment> matching =
        whole.pieces().stream()
            .map(FragmentRows::fragment)
            .filter(fragment -> spec.useStatistics() && bounds.allMatch(fragment))
            .toList();
    leftOut = matching.stream().map(Fragment::id).collect(Collectors.toSet());
    return matching;
  }

  @Override
  public StructType readSchema() {
    return output;
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpoint) {
    plannedFragments = source.manifest().fragments().size(); // A stream prunes none.
    return streams.open(this, checkpoint);
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public NamedReference[] filterAttributes() {
    return filterable ? RuntimeFilters.attributes(whole, keyColumns) : new NamedReference[0];
  }

  @Override
  public void filter(org.apache.spark.sql.connector.expressions.filter.Predicate[] filters) {
    for (int i = 0; filterable && i < filters.length; i++) {
      joinKeys.merge(
          Thread.currentThread(),
          RuntimeFilters.translate(filters[i], spec.projection()),
          (a, b) -> Predicates.and(List.of(a, b)));
    }
  }

  boolean isFilterable() {
    return filterable;
  }

  /** Runs what has Spark plan the tasks, which then need give only the rows that pass a test. */
  <T> T narrowed(Predicate test, Supplier<T> planning) {
    if (!test.equals(Predicates.TRUE)) {
      joinKeys.put(Thread.currentThread(), test);
    }
    try {
      return planning.get();
    } finally {
      joinKeys.remove(Thread.currentThread());
    }
  }

  @Override
  public Partitioning outputPartitioning() {
    return groups == null ? new UnknownPartitioning(0) : groups.toSpark();
  }

  @Override
  public InputPartition[] planInputPartitions() {
    Predicate keys = joinKeys.remove(Thread.currentThread());
    ScanTask rows =
        keys == null
            ? whole
            : source.plan(spec.withPredicate(Predicates.and(List.of(spec.predicate(), keys))));
    plannedFragments = rows.pieces().size();
    ScanPlanner planner = new ScanPlanner(source.log(), source.manifest(), rows.spec());
    int fragments = source.manifest().fragments().size();
    long splitBytes = ScanPartition.splitBytes(rows.estimatedBytes(), fragments);
    if (groups != null) {
      return groups.tasks(planner, rows.pieces(), splitBytes);
    }
    List<ScanTask> tasks =
        fixedTasks
            ? FixedTasks.of(planner, source.manifest(), rows)
            : planner.split(rows.pieces(), splitBytes);
    if (!leftOut.isEmpty()) { // Only after the cut, on which a write may have relied.
      tasks =
          tasks.stream()
              .map(this::withoutLeftOut)
              .filter(task -> !task.pieces().isEmpty())
              .toList();
    }
    // Spark sums the tasks' counts, and a sum of nothing is null.
    return ScanPartition.of(
        tasks.isEmpty() && reduction instanceof Aggregates ? List.of(rows) : tasks);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new TaskReaderFactory(source.storeHandle(), reduction);
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return ScanMetrics.all();
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    return ScanMetrics.ofPlanning(source.manifest().fragments().size() - plannedFragments);
  }

  @Override
  public Statistics estimateStatistics() {
    Statistics known = statistics;
    if (known == null) {
      known = ScanStatistics.of(source.manifest(), whole);
      statistics = known;
    }
    return known;
  }

  /** What bounds and an analysis tell of the first column. */
  public ColumnStatistics firstColumnStatistics() {
    return ScanStatistics.ofFirstColumn(source.manifest(), whole);
  }

  /** The names of the indexes that narrow it. */
  public List<String> indexes() {
    return whole.indexes();
  }

  @Override
  public String description() {
    String indexes = whole.indexes().isEmpty() ? "" : ", Indexes: " + whole.indexes();
    String grouped = groups == null ? "" : ", GroupedBy: [" + groups.spec() + "]";
    return "Lance %s, %s%s%s, ReadSchema: %s"
        .formatted(source, pushed, indexes, grouped, output.catalogString());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LanceScan that
        && source.equals(that.source)
        && spec.equals(that.spec)
        && fixedTasks == that.fixedTasks
        && Objects.equals(groups, that.groups)
        && Objects.equals(reduction, that.reduction);
  }

  @Override
  public int hashCode() {
    return Objects.hash(source, spec.predicate());
  }

  private ScanTask withoutLeftOut(ScanTask task) {
    return task.withPieces(
        task.pieces().stream().filter(piece -> !leftOut.contains(piece.fragment().id())).toList());
  }
}
