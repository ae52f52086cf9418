package dev.javelin.spark.internal.write;

import dev.javelin.format.internal.change.RowChanges;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.isolation.ReadSet;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.isolation.KnownVersions;
import dev.javelin.spark.internal.isolation.StatementReads;
import dev.javelin.spark.internal.options.SessionWrites;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperation.Command;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;

/** The tasks of a statement that changes rows, and its one commit. */
final class RowChangeJob implements DeltaBatchWrite {
  private final ChangeTarget target;
  private final Command command;
  private final RowChangeTasks tasks;
  private final Function<StatementReads, List<ReadSet>> guards;
  private final Supplier<List<RowChanges>> deletions;
  private volatile boolean committing;
  private volatile RowChanges committed = RowChanges.join(List.of());

  /**
   * @param rows the columns of the rows that Spark hands to tasks
   * @param guards what the commit depends on besides its query, under any isolation
   * @param deletions finds what else the commit removes, and writes no file
   */
  RowChangeJob(
      ChangeTarget target,
      Command command,
      StructType rows,
      Assignments assignments,
      Function<StatementReads, List<ReadSet>> guards,
      Supplier<List<RowChanges>> deletions) {
    this.target = target;
    this.command = command;
    this.tasks =
        new RowChangeTasks(target, rows, new Schema(assignments.columns()), assignments.inserts());
    this.guards = guards;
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
    Staging staging = target.staging();
    if (staging != null) {
      staging.receiver().accept(all);
      committed = all;
      return;
    }
    StatementReads reads = new StatementReads(target.log(), target.options());
    Committer committer =
        new Committer(target.log(), target.read())
            .labelled(target.label())
            .properties(all.recordOf(command.name()))
            .reading(reads.ofChange(target.read()))
            .reading(guards.apply(reads));
    committing = true;
    all.commit(committer, target.log().store()).ifPresent(target.afterCommit());
    SessionWrites.after(target.label());
    committed = all;
  }

  /** A commit that failed has removed its files if that was safe. */
  @Override
  public void abort(WriterCommitMessage[] messages) {
    if (!committing) {
      RowChanges.join(changesIn(messages)).abandon(target.log().store());
      tasks.files().remove();
    } else { // The next run must not read the cached rows that may have made this one fail.
      KnownVersions.noteLatest(target.log());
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
