package dev.javelin.spark.internal.read;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.internal.scan.ScanReader;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.spark.internal.vector.BatchVectors;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one task's batches on the task's thread. Only reads from a remote store run beside it.
 */
final class TaskReader implements PartitionReader<ColumnarBatch> {
  private static final int READ_AHEAD_THREADS = 8;

  private final @Nullable ExecutorService readAhead;
  private final ScanReader reader;
  private final BatchVectors vectors;
  private @Nullable ColumnarBatch current;

  TaskReader(ObjectStore store, ScanTask task) {
    readAhead =
        store.isRemote()
            ? Executors.newFixedThreadPool(READ_AHEAD_THREADS, TaskReader::daemon)
            : null;
    ReadSettings settings =
        ReadSettings.DEFAULT.withChecksums(task.spec().verifyChecksums()).withExecutor(readAhead);
    reader = new ScanReader(store, task, settings);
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
    return ScanMetrics.valuesOf(reader.counters());
  }

  @Override
  public void close() {
    try {
      reader.close();
    } finally {
      if (readAhead != null) {
        readAhead.shutdownNow();
      }
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "javelin-read-ahead");
    thread.setDaemon(true);
    return thread;
  }
}
