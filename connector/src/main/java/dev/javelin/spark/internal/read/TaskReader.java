package dev.javelin.spark.internal.read;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.scan.ScannedRows;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.spark.internal.hadoop.StoreHandle;
import dev.javelin.spark.internal.vector.BatchVectors;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one task's batches on the task's thread, and tells {@code input_file_name()} where each
 * is from. Only reads from a remote store run beside it.
 */
final class TaskReader implements PartitionReader<ColumnarBatch> {
  private final TaskIo io;
  private final BatchSource reader;
  private final BatchVectors vectors;
  private @Nullable ColumnarBatch current;
  private boolean closed;

  TaskReader(TaskIo io, BatchSource reader) {
    this.io = io;
    this.reader = reader;
    vectors = new BatchVectors(reader.schema());
  }

  @Override
  public boolean next() {
    current = reader.next() ? vectors.wrap(reader.batch()) : null;
    if (current == null) {
      InputFileBlockHolder.unset();
    } else if (reader instanceof ScannedRows rows) {
      ScannedRows.Origin file = rows.origin();
      InputFileBlockHolder.set(file.location(), 0, Math.max(-1, file.sizeBytes()));
    }
    return current != null;
  }

  @Override
  public ColumnarBatch get() {
    return requireNonNull(current);
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return ScanMetrics.valuesOf(io.counters());
  }

  @Override
  public void close() {
    TaskContext task = TaskContext.get();
    if (!closed && task != null) {
      StoreHandle.reportBytesRead(io, task);
    }
    closed = true;
    reader.close();
  }
}
