package dev.javelin.spark.internal.write;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.change.RowChanges;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.isolation.ReadSet;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.overwrite.ReplacedRows;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.spark.internal.hadoop.TableLocation;
import dev.javelin.spark.internal.isolation.StatementReads;
import dev.javelin.spark.internal.options.ReadOptions;
import dev.javelin.spark.internal.task.SparkRunner;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** New rows, and in the same commit the removal of those that match or share their partitions. */
public final class PartialOverwrite extends LanceWrite {
  private final TableWrite write;
  private final Manifest read;
  private final TableLocation location;
  private final @Nullable RowCondition condition;
  private final ScanSpec reading;
  private volatile RowChanges committed = RowChanges.join(List.of());

  /**
   * @param write an append to a table that exists
   * @param condition null replaces the partitions that the rows fall into
   * @param confined whether the new rows must match it
   */
  public PartialOverwrite(
      TableWrite write,
      TableLocation location,
      StructType rows,
      @Nullable RowCondition condition,
      boolean confined,
      Consumer<Manifest> afterCommit) {
    super(write, location.handleFor(write.log()), rows, confined ? condition : null, afterCommit);
    this.write = write;
    this.location = location;
    this.condition = condition;
    read = requireNonNull(write.base());
    reading = ReadOptions.from(write.options()).scanOf(Schema.of());
    write.checkKeepsColumns();
    if (condition == null) {
      ReplacedRows.checkPartitioning(read);
    }
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    List<Fragment> written = fragmentsOf(messages);
    ReplacedRows replaced =
        condition == null ? ReplacedRows.inPartitionsOf(read, written) : condition.rowsOf(read);
    RowChanges removed = replaced.find(write.log(), reading, new SparkRunner(location));
    long inserted = written.stream().mapToLong(Fragment::liveRows).sum();
    RowChanges all =
        new RowChanges(removed.changes(), written, removed.deletedRows(), inserted, Map.of());
    // The query may have read an older version than the one whose rows go, and missed some of them.
    StatementReads reads = new StatementReads(write.log(), write.options());
    List<ReadSet> older =
        reads.ofOverwrite().stream()
            .filter(rows -> rows.version().version() < read.version())
            .toList();
    Committer committer =
        new Committer(write.log(), read)
            .labelled(write.label())
            .reading(reads.ofChange(read))
            .reading(older)
            .reading(List.of(replaced));
    commit(() -> all.commit(committer, write.log().store()));
    committed = all;
  }

  @Override
  public StreamingWrite toStreaming() {
    throw new UnsupportedFeatureException(
        "A stream cannot overwrite some rows of a table. Do that in foreachBatch.");
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return RowChangeMetrics.all();
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    return RowChangeMetrics.valuesOf(committed);
  }

  @Override
  public String toString() {
    return "LanceOverwrite(version %d, %s)"
        .formatted(read.version(), condition == null ? "written partitions" : condition.text());
  }
}
