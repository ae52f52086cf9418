package dev.javelin.spark.internal.read;

import dev.javelin.format.internal.scan.Reduction;
import dev.javelin.spark.internal.hadoop.StoreHandle;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Opens {@link ScanPartition}s on executors. */
public final class TaskReaderFactory implements PartitionReaderFactory {
  private static final long serialVersionUID = 1L;

  private final StoreHandle store;
  private final byte @Nullable [] reduction;

  public TaskReaderFactory(StoreHandle store, @Nullable Reduction reduction) {
    this.reduction = reduction == null ? null : reduction.toBytes();
    this.store = store;
  }

  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return true;
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
    return new TaskReader(
        store.open(),
        ((ScanPartition) partition).task(),
        reduction == null ? null : Reduction.fromBytes(reduction));
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    throw new UnsupportedOperationException("Lance scans are columnar.");
  }
}
