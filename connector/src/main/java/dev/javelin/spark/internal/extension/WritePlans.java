package dev.javelin.spark.internal.extension;

import dev.javelin.spark.internal.read.LanceScan;
import dev.javelin.spark.internal.shim.Nodes;
import dev.javelin.spark.internal.shim.Scala;
import dev.javelin.spark.internal.table.SinkTable;
import dev.javelin.spark.internal.write.Arrangement;
import dev.javelin.spark.internal.write.Labelled;
import dev.javelin.spark.internal.write.RowChangeWrite;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.datasources.v2.WriteToDataSourceV2;
import org.apache.spark.sql.execution.streaming.sources.MicroBatchWrite;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;

/** Adapts a write's query once its scans and its write are built, which no optimizer rule sees. */
final class WritePlans extends SparkStrategy {
  @Override
  public Seq<SparkPlan> apply(LogicalPlan node) {
    Object write = writeOf(node);
    Optional<LogicalPlan> query = Optional.empty();
    // A stream's batch must run even if its rows are not needed, or its state would not be saved.
    if (write instanceof Labelled labelled && labelled.isRepeat() && !SinkTable.isInStream()) {
      query =
          Optional.of(node.children().head())
              .filter(rows -> !(rows instanceof LocalRelation))
              .map(rows -> LocalRelation.fromExternalRows(rows.output(), Scala.seq(List.of())));
    } else if (write instanceof RowChangeWrite change && node instanceof WriteDelta delta) {
      if (delta.operation().command() == RowLevelOperation.Command.DELETE) {
        unfilteredScan(delta.query())
            .ifPresent(scan -> change.alsoDelete(scan.leaveOutWholeMatches()));
      }
      query = change.arrangeInserts(delta.query());
    } else if (write instanceof Arrangement.Asking asking) {
      query = asking.arrangement().applyTo(node.children().head());
    }
    return Scala.seq(
        query.stream()
            .map(rows -> planLater(node.withNewChildren(Scala.seq(List.of(rows)))))
            .toList());
  }

  @SuppressWarnings("deprecation") // Streams still write through that node.
  private static @Nullable Object writeOf(LogicalPlan node) {
    if (node instanceof WriteToDataSourceV2 epoch) {
      return epoch.batchWrite() instanceof MicroBatchWrite batch ? batch.writeSupport() : null;
    }
    return node instanceof V2WriteCommand
            && Nodes.find(node, "write").orElse(null) instanceof Option<?> write
        ? Scala.asJava(write).orElse(null)
        : null;
  }

  /** The scan, if the query gives all its rows. */
  private static Optional<LanceScan> unfilteredScan(LogicalPlan query) {
    if (query instanceof Project || query instanceof RepartitionByExpression) {
      return unfilteredScan(query.children().head());
    }
    return LanceScan.in(query);
  }
}
