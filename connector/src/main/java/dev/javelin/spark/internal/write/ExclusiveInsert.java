package dev.javelin.spark.internal.write;

import dev.javelin.format.internal.layout.PartitionSpec;
import java.util.List;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.RowLevelOperation.Command;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.types.StructType;

/** A MERGE that only adds missing primary keys, and must be alone in that under any isolation. */
public final class ExclusiveInsert implements Write, Arrangement.Asking, Labelled {
  private final ChangeTarget target;
  private final RowChangeJob job;

  public ExclusiveInsert(ChangeTarget target, StructType rows) {
    this.target = target;
    job =
        new RowChangeJob(
            target,
            Command.MERGE,
            rows,
            new Assignments(List.of(), true),
            reads -> reads.ofPrimaryKey(target.read()),
            List::of);
  }

  @Override
  public Arrangement arrangement() {
    return new Arrangement(PartitionSpec.of(target.read()), target.options());
  }

  @Override
  public boolean isRepeat() {
    return target.label().isRepeatIn(target.read());
  }

  @Override
  public BatchWrite toBatch() {
    return job;
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return RowChangeMetrics.all();
  }

  @SuppressWarnings("MissingOverride") // Spark 3.5 lacks the method.
  public CustomTaskMetric[] reportDriverMetrics() {
    return job.metrics();
  }

  @Override
  public String toString() {
    return "LanceExclusiveInsert(version " + target.read().version() + ")";
  }
}
