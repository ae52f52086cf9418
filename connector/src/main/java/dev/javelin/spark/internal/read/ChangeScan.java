package dev.javelin.spark.internal.read;

import dev.javelin.format.internal.feed.ChangeFeed;
import dev.javelin.format.internal.feed.ChangeReader;
import dev.javelin.format.internal.feed.ChangeTask;
import dev.javelin.format.internal.scan.FixedTasks;
import dev.javelin.format.internal.scan.ScanPlanner;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.Serial;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.util.Packing;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.hadoop.StoreHandle;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** A columnar scan of a change feed. Small changes share a task, and large ones are split. */
public final class ChangeScan implements Scan, Batch {
  private final String name;
  private final ChangeFeed feed;
  private final ScanSpec spec;
  private final Schema result;
  private final StoreHandle store;
  private final boolean fixedTasks;
  private InputPartition @Nullable [] partitions;

  /** With {@code fixedTasks}, neither the cores nor the settings decide how the rows are cut. */
  public ChangeScan(
      String name,
      ChangeFeed feed,
      ScanSpec spec,
      Schema result,
      StoreHandle store,
      boolean fixedTasks) {
    this.name = name;
    this.feed = feed;
    this.spec = spec;
    this.result = result;
    this.store = store;
    this.fixedTasks = fixedTasks;
  }

  @Override
  public StructType readSchema() {
    return SparkTypes.toSpark(result);
  }

  @Override
  public String description() {
    return "LanceChanges " + name;
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public synchronized InputPartition[] planInputPartitions() {
    if (partitions == null) {
      partitions =
          fixedTasks ? fixedPartitions() : partitions(spec, bytes -> feed.plan(spec, bytes));
    }
    return partitions;
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new Readers(store, result);
  }

  /** Partitions for {@link #readers}, of the tasks that {@code plan} makes for a split size. */
  public static InputPartition[] partitions(ScanSpec spec, LongFunction<List<ChangeTask>> plan) {
    SQLConf settings = SQLConf.get();
    List<ChangeTask> tasks = plan.apply(settings.filesMaxPartitionBytes());
    long total = tasks.stream().mapToLong(ChangeTask::estimatedBytes).sum();
    long share = ScanPartition.splitBytes(total, tasks.size());
    if (tasks.stream().anyMatch(task -> task.estimatedBytes() > share)) {
      tasks = plan.apply(share);
    }
    return pack(spec, tasks, share, settings.filesOpenCostInBytes());
  }

  public static PartitionReaderFactory readers(StoreHandle store, Schema result) {
    return new Readers(store, result);
  }

  private InputPartition[] fixedPartitions() {
    long share =
        FixedTasks.share(
            feed.plan(spec, Long.MAX_VALUE).stream().mapToLong(ChangeTask::estimatedBytes).sum());
    return pack(spec, feed.plan(spec, share), share, ScanPlanner.OPEN_COST_BYTES);
  }

  private static InputPartition[] pack(
      ScanSpec spec, List<ChangeTask> tasks, long share, long openCost) {
    return Packing.pack(tasks, ChangeTask::estimatedBytes, share, openCost).stream()
        .map(group -> new Partition(spec, group))
        .toArray(InputPartition[]::new);
  }

  /** Bytes, so that any of Spark's serializers can send it. */
  private static final class Partition implements InputPartition {
    private static final long serialVersionUID = 1L;

    private final byte[] tasks;
    private final boolean verifyChecksums;

    Partition(ScanSpec spec, List<ChangeTask> tasks) {
      this.tasks = Serial.toBytes(tasks);
      this.verifyChecksums = spec.verifyChecksums();
    }
  }

  private static final class Readers implements PartitionReaderFactory {
    private static final long serialVersionUID = 1L;

    private final StoreHandle store;
    private final byte[] result;

    Readers(StoreHandle store, Schema result) {
      this.result = Serial.toBytes(result);
      this.store = store;
    }

    @Override
    public boolean supportColumnarReads(InputPartition partition) {
      return true;
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition given) {
      Partition partition = (Partition) given;
      TaskIo io = store.openForTask().withChecksums(partition.verifyChecksums);
      return new TaskReader(
          io, new ChangeReader(io, Serial.fromBytes(result), Serial.fromBytes(partition.tasks)));
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      throw new UnsupportedOperationException("Lance scans are columnar.");
    }
  }
}
