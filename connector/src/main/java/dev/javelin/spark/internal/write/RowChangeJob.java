package dev.javelin.spark.internal.write;

import dev.javelin.format.internal.change.RowChanges;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;

/** The tasks of a statement that changes rows, and its one commit. */
final class RowChangeJob implements DeltaBatchWrite {
  private final ChangeTarget target;
  private final RowChangeTasks tasks;
  private final boolean excludesInserts;
  private final Supplier<List<RowChanges>> deletions;
  private volatile boolean committing;
  private volatile RowChanges committed = RowChanges.join(List.of());

  /**
   * @param rows the columns of the rows that Spark hands to tasks
   * @param deletions finds what else the commit removes, and writes no file
   */
  RowChangeJob(
      ChangeTarget target,
      StructType rows,
      Assignments assignments,
      boolean excludesInserts,
      Supplier<List<RowChanges>> deletions) {
    this.target = target;
    this.tasks =
        new RowChangeTasks(target, rows, new Schema(assignments.columns()), assignments.inserts());
    this.excludesInserts = excludesInserts;
    this.deletions = deletions;
  }

  @Override
  public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return tasks.reading(target.read());
  }

  /** Attempts never share a file, and the driver hears one of each, so none needs permission. */
  @Override
  public boolean useCommitCoordinator() {
    return false;
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    List<RowChanges> parts = new ArrayList<>(deletions.get());
    parts.addAll(changesIn(messages));
    RowChanges all = RowChanges.join(parts);
    committing = true;
    all.commit(new Committer(target.log(), target.read()), target.log().store(), excludesInserts)
        .ifPresent(target.afterCommit());
    committed = all;
  }

  /** A commit that failed has removed its files if that was safe, so then nothing is left to do. */
  @Override
  public void abort(WriterCommitMessage[] messages) {
    if (!committing) {
      RowChanges.join(changesIn(messages)).abandon(target.log().store());
      tasks.files().remove();
    }
  }

  CustomTaskMetric[] metrics() {
    return RowChangeMetrics.valuesOf(committed);
  }

  /** A task that never reported has no message. */
  private static List<RowChanges> changesIn(WriterCommitMessage[] messages) {
    return Arrays.stream(messages)
        .filter(Objects::nonNull)
        .map(message -> ((RowChangeTask.Result) message).changes())
        .toList();
  }
}
