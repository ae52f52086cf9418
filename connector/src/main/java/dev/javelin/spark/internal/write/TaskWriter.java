package dev.javelin.spark.internal.write;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.Counters;
import dev.javelin.format.internal.write.PartitionedWriter;
import dev.javelin.spark.internal.convert.RowBatcher;
import dev.javelin.spark.internal.convert.RowShape;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;

/** One attempt at one partition. It encodes on the task's thread, into files that only it names. */
final class TaskWriter implements DataWriter<InternalRow> {
  private final Counters counters;
  private final PartitionedWriter fragments;
  private final RowBatcher batcher;
  private long rows;

  TaskWriter(
      Counters counters,
      PartitionedWriter fragments,
      RowRules rules,
      Consumer<Batch> check,
      Schema schema,
      RowShape shape) {
    this.counters = counters;
    this.fragments = fragments;
    this.batcher =
        new RowBatcher(schema, shape, rules.before(schema, check.andThen(fragments::write)));
  }

  @Override
  public void write(InternalRow row) {
    batcher.add(row);
    rows++;
  }

  /** The inherited loop would be shared with every other data source, and so not be inlined. */
  @SuppressWarnings("MissingOverride") // Spark 3.5 lacks the method.
  public void writeAll(Iterator<InternalRow> records) {
    while (records.hasNext()) {
      write(records.next());
    }
  }

  @Override
  public WrittenFragments commit() {
    batcher.flush();
    List<Fragment> written = fragments.finish();
    TaskContext task = TaskContext.get();
    if (task != null) {
      if (task.isInterrupted()) {
        throw new TaskKilledException("Nobody would receive its files."); // Spark then aborts.
      }
      task.taskMetrics().outputMetrics().setBytesWritten(fragments.bytesWritten());
      task.taskMetrics().outputMetrics().setRecordsWritten(rows);
    }
    return new WrittenFragments(written, counters.bytes(), counters.requests());
  }

  @Override
  public void abort() {
    fragments.abort();
  }

  @Override
  public void close() {}
}
