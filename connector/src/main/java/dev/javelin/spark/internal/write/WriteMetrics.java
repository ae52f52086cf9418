package dev.javelin.spark.internal.write;

import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.spark.internal.read.ScanMetrics;
import dev.javelin.spark.internal.shim.Shims;
import java.util.List;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/**
 * A write's figures in the Spark UI. The driver reports them, because Spark asks a task for its own
 * before the task has flushed its last pages.
 */
public final class WriteMetrics {
  private WriteMetrics() {}

  static CustomMetric[] all() {
    if (!Shims.HAS_WRITE_METRICS) {
      return new CustomMetric[0];
    }
    return new CustomMetric[] {
      new Rows(), new Fragments(), new Bytes(), new ScanMetrics.Requests()
    };
  }

  static CustomTaskMetric[] valuesOf(WriterCommitMessage[] messages, List<Fragment> fragments) {
    long bytes = 0;
    long requests = 0;
    for (WriterCommitMessage message : messages) {
      if (message instanceof WrittenFragments written) {
        bytes += written.bytes();
        requests += written.requests();
      }
    }
    long rows = fragments.stream().mapToLong(Fragment::physicalRows).sum();
    return new CustomTaskMetric[] {
      new ScanMetrics.Value(new Rows().name(), rows),
      new ScanMetrics.Value(new Fragments().name(), fragments.size()),
      new ScanMetrics.Value(new Bytes().name(), bytes),
      new ScanMetrics.Value(new ScanMetrics.Requests().name(), requests)
    };
  }

  /** Of the attempts that were committed. */
  public static final class Rows extends ScanMetrics.Sum {
    public Rows() {
      super("rowsWritten", "rows written");
    }
  }

  /** Of the attempts that were committed. */
  public static final class Fragments extends ScanMetrics.Sum {
    public Fragments() {
      super("fragmentsWritten", "fragments written");
    }
  }

  /** Data files and blob files. */
  public static final class Bytes extends ScanMetrics.Sum {
    public Bytes() {
      super("fileBytesWritten", "bytes written");
    }
  }
}
