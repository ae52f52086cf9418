package dev.javelin.spark.internal.write;

import dev.javelin.format.internal.change.RowChanges;
import dev.javelin.format.internal.change.UpdateMode;
import dev.javelin.spark.internal.read.ScanMetrics;
import dev.javelin.spark.internal.shim.Shims;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** A statement's figures in the Spark UI, which show how its updates were stored. */
public final class RowChangeMetrics {
  private RowChangeMetrics() {}

  static CustomMetric[] all() {
    if (!Shims.HAS_WRITE_METRICS) {
      return new CustomMetric[0];
    }
    return new CustomMetric[] {
      new Deleted(), new Inserted(), new AsRows(), new AsColumns(), new AsOverlay()
    };
  }

  static CustomTaskMetric[] valuesOf(RowChanges changes) {
    return new CustomTaskMetric[] {
      new ScanMetrics.Value(new Deleted().name(), changes.deletedRows()),
      new ScanMetrics.Value(new Inserted().name(), changes.insertedRows()),
      new ScanMetrics.Value(new AsRows().name(), changes.updatedRows(UpdateMode.ROWS)),
      new ScanMetrics.Value(new AsColumns().name(), changes.updatedRows(UpdateMode.COLUMNS)),
      new ScanMetrics.Value(new AsOverlay().name(), changes.updatedRows(UpdateMode.OVERLAY))
    };
  }

  /** Without the rows that an update moved. */
  public static final class Deleted extends ScanMetrics.Sum {
    public Deleted() {
      super("rowsDeleted", "rows deleted");
    }
  }

  /** Without the rows that an update moved. */
  public static final class Inserted extends ScanMetrics.Sum {
    public Inserted() {
      super("rowsInserted", "rows inserted");
    }
  }

  /** Rows that moved to new fragments. */
  public static final class AsRows extends ScanMetrics.Sum {
    public AsRows() {
      super("updatedAsRows", "rows updated in mode rows");
    }
  }

  /** Rows whose fragments got new column files. */
  public static final class AsColumns extends ScanMetrics.Sum {
    public AsColumns() {
      super("updatedAsColumns", "rows updated in mode columns");
    }
  }

  /** Rows whose new values are in overlays. */
  public static final class AsOverlay extends ScanMetrics.Sum {
    public AsOverlay() {
      super("updatedAsOverlay", "rows updated in mode overlay");
    }
  }
}
