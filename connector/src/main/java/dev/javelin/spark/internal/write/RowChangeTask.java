package dev.javelin.spark.internal.write;

import dev.javelin.format.internal.change.RowChangeWriter;
import dev.javelin.format.internal.change.RowChanges;
import dev.javelin.format.internal.change.UpdateContext;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.task.Serial;
import dev.javelin.spark.internal.convert.RowBatcher;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/** One attempt at one partition of a DELETE, UPDATE or MERGE. A row's id is its address. */
final class RowChangeTask implements DeltaWriter<InternalRow> {
  /** A task's uncommitted changes, as bytes so that any of Spark's serializers can send them. */
  static final class Result implements WriterCommitMessage {
    private static final long serialVersionUID = 1L;

    private final byte[] changes;

    Result(RowChanges changes) {
      this.changes = Serial.toBytes(changes);
    }

    RowChanges changes() {
      return Serial.fromBytes(changes);
    }
  }

  /** Turns rows into batches. It is set up by the first row, as many tasks get none. */
  private static final class Lane {
    private final RuledRows rows;
    private final Consumer<Batch> receiver;
    private @Nullable UnsafeProjection projection;
    private @Nullable RowBatcher batcher;

    Lane(RuledRows rows, Consumer<Batch> receiver) {
      this.rows = rows;
      this.receiver = receiver;
    }

    void add(InternalRow row) {
      if (projection == null || batcher == null) {
        projection = rows.selection().newProjection();
        batcher = rows.newBatcher(receiver);
      }
      batcher.add(projection.apply(row));
    }

    void flush() {
      if (batcher != null) {
        batcher.flush();
      }
    }
  }

  private final RowChangeWriter writer;
  private final Lane updates;
  private final Lane inserts;

  /** Of the updates that are waiting in their lane. */
  private long[] addresses = new long[64];

  private int waiting;

  RowChangeTask(UpdateContext context, RuledRows updated, RuledRows inserted) {
    writer = new RowChangeWriter(context);
    updates = new Lane(updated, this::writeUpdates);
    inserts = new Lane(inserted, writer::insert);
  }

  @Override
  public void delete(InternalRow metadata, InternalRow id) {
    writer.delete(id.getLong(0));
  }

  @Override
  public void update(InternalRow metadata, InternalRow id, InternalRow row) {
    if (waiting == addresses.length) {
      addresses = Arrays.copyOf(addresses, 2 * waiting);
    }
    addresses[waiting++] = id.getLong(0);
    updates.add(row);
  }

  @Override
  public void insert(InternalRow row) {
    inserts.add(row);
  }

  @Override
  public WriterCommitMessage commit() {
    updates.flush();
    inserts.flush();
    RowChanges changes = writer.finish();
    TaskContext task = TaskContext.get();
    if (task != null && task.isInterrupted()) {
      throw new TaskKilledException("Nobody would receive its files."); // Spark then aborts.
    }
    return new Result(changes);
  }

  @Override
  public void abort() {
    writer.abort();
  }

  @Override
  public void close() {}

  private void writeUpdates(Batch values) {
    writer.update(addresses, values);
    waiting = 0;
  }
}
