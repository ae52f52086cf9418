package dev.javelin.spark.internal.write;

import dev.javelin.format.internal.change.FilterDeletion;
import dev.javelin.format.internal.change.UpdateMode;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.distributions.Distributions;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.RowLevelOperation.Command;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/** A DELETE, UPDATE or MERGE. One task must get all of a fragment's rows, with updates in order. */
public final class RowChangeWrite implements DeltaWrite, RequiresDistributionAndOrdering, Labelled {
  public static final NamedReference ADDRESS =
      Expressions.column(MetadataColumn.ROW_ADDRESS.field().name());
  public static final NamedReference FRAGMENT =
      Expressions.column(MetadataColumn.FRAGMENT_ID.field().name());

  private final ChangeTarget target;
  private final Assignments assignments;
  private final boolean inScanOrder;
  private final RowChangeJob job;
  private volatile List<Fragment> wholeFragments = List.of();

  /**
   * @param inScanOrder whether the rows come straight from scan tasks that share no fragment, and
   *     so need no shuffle
   */
  public RowChangeWrite(
      ChangeTarget target,
      Command command,
      StructType rows,
      Assignments assignments,
      boolean inScanOrder) {
    this.target = target;
    this.assignments = assignments;
    this.inScanOrder = inScanOrder;
    Schema written =
        assignments.inserts() ? target.read().schema() : new Schema(assignments.columns());
    boolean writesKeys = written.flatten().anyMatch(Field::isPrimaryKey);
    job =
        new RowChangeJob(
            target,
            command,
            rows,
            assignments,
            reads -> writesKeys ? reads.ofPrimaryKey(target.read()) : List.of(),
            () -> List.of(FilterDeletion.all(wholeFragments)));
  }

  /** Has the commit remove fragments whose rows the tasks will not be given. */
  public void alsoDelete(List<Fragment> fragments) {
    wholeFragments = fragments;
  }

  /** The query with its inserts arranged by partition, if that is left to do. */
  public Optional<LogicalPlan> arrangeInserts(LogicalPlan query) {
    return assignments.inserts()
        ? new Arrangement(PartitionSpec.of(target.read()), target.options()).applyToInserts(query)
        : Optional.empty();
  }

  @Override
  public Distribution requiredDistribution() {
    return inScanOrder
        ? Distributions.unspecified()
        : Distributions.clustered(new Expression[] {FRAGMENT});
  }

  /**
   * Left to itself, Spark would go by the size of the shuffled values. That says little: a task
   * also copies the rest of the rows that it moves, or of the columns that it rewrites.
   */
  @Override
  public int requiredNumPartitions() {
    if (inScanOrder) {
      return 0;
    }
    SQLConf conf = SQLConf.get();
    int cores = SparkSession.active().sparkContext().defaultParallelism();
    long storedBytes =
        target.read().fragments().stream()
            .flatMap(fragment -> fragment.files().stream())
            .mapToLong(
                file -> file.sizeBytes() < 0 ? conf.filesMaxPartitionBytes() : file.sizeBytes())
            .sum();
    long wanted = Math.max(2L * cores, storedBytes / conf.filesMaxPartitionBytes());
    return (int) Math.min(wanted, Math.max(cores, conf.numShufflePartitions()));
  }

  @Override
  public SortOrder[] requiredOrdering() {
    return inScanOrder || assignments.columns().isEmpty()
        ? new SortOrder[0]
        : new SortOrder[] {Expressions.sort(ADDRESS, SortDirection.ASCENDING)};
  }

  @Override
  public boolean isRepeat() {
    return target.label().isRepeatIn(target.read());
  }

  @Override
  public DeltaBatchWrite toBatch() {
    return job;
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return RowChangeMetrics.all();
  }

  @SuppressWarnings("MissingOverride") // Spark 3.5 lacks the method.
  public CustomTaskMetric[] reportDriverMetrics() {
    return job.metrics();
  }

  @Override
  public String toString() {
    List<String> names = assignments.columns().stream().map(Field::name).toList();
    String updates = ", sets %s in mode %s".formatted(names, UpdateMode.from(target.options()));
    return "LanceRowChanges(version %d%s)"
        .formatted(target.read().version(), names.isEmpty() ? "" : updates);
  }
}
