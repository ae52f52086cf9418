package dev.javelin.spark.internal.read;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.internal.scan.Reduction;
import dev.javelin.format.internal.scan.ScanCounters;
import dev.javelin.format.internal.scan.ScanReader;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.spark.internal.hadoop.MeteredStore;
import dev.javelin.spark.internal.vector.BatchVectors;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one task's batches on the task's thread. Only reads from a remote store run beside it.
 */
final class TaskReader implements PartitionReader<ColumnarBatch> {
  private final ReadAhead readAhead;
  private final MeteredStore store;
  private final ScanCounters counters = new ScanCounters();
  private final BatchSource reader;
  private final BatchVectors vectors;
  private @Nullable ColumnarBatch current;
  private boolean closed;

  TaskReader(ObjectStore files, ScanTask task, @Nullable Reduction reduction) {
    store = new MeteredStore(files);
    readAhead = new ReadAhead(store);
    ReadSettings settings = readAhead.settings().withChecksums(task.spec().verifyChecksums());
    try {
      reader =
          reduction == null
              ? new ScanReader(store, task, settings, counters)
              : reduction.open(store, task, settings, counters);
    } catch (RuntimeException e) {
      readAhead.close();
      throw e;
    }
    vectors = new BatchVectors(reader.schema());
  }

  @Override
  public boolean next() {
    current = reader.next() ? vectors.wrap(reader.batch()) : null;
    return current != null;
  }

  @Override
  public ColumnarBatch get() {
    return requireNonNull(current);
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return ScanMetrics.valuesOf(counters, store);
  }

  @Override
  public void close() {
    TaskContext task = TaskContext.get();
    if (!closed && task != null && !store.isRemote()) { // Spark itself counts what Hadoop reads.
      task.taskMetrics().inputMetrics().incBytesRead(store.bytes());
    }
    closed = true;
    try {
      reader.close();
    } finally {
      readAhead.close();
    }
  }
}
