package dev.javelin.spark.internal.catalog;

import dev.javelin.format.error.CommitUnknownException;
import dev.javelin.spark.internal.namespace.Placement;
import dev.javelin.spark.internal.table.ForwardingTable;
import dev.javelin.spark.internal.table.StagedSparkTable;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;

/** A table that gets its name only after its first version is committed. */
final class NewTable implements ForwardingTable, StagedTable, SupportsWrite {
  private final StagedSparkTable table;
  private final Placement placement;
  private boolean mayBePublished;

  NewTable(StagedSparkTable table, Placement placement) {
    this.table = table;
    this.placement = placement;
  }

  @Override
  public StagedTable table() {
    return table;
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return table.newWriteBuilder(info);
  }

  @Override
  public void commitStagedChanges() {
    table.commitStagedChanges();
    try {
      placement.publish().run();
      mayBePublished = true;
    } catch (CommitUnknownException e) {
      mayBePublished = true;
      throw e;
    }
  }

  @Override
  public void abortStagedChanges() {
    if (!mayBePublished) {
      placement.withdraw().run();
    }
  }
}
