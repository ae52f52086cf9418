package dev.javelin.spark.internal.read;

import dev.javelin.format.internal.scan.ScanCounters;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** A scan's figures in the Spark UI. Spark finds each by its class, so each needs a public one. */
public final class ScanMetrics {
  private ScanMetrics() {}

  static CustomMetric[] all() {
    return new CustomMetric[] {new FragmentsRead(), new FragmentsSkipped(), new RowsSkipped()};
  }

  static CustomTaskMetric[] valuesOf(ScanCounters counters) {
    return new CustomTaskMetric[] {
      new Value(new FragmentsRead().name(), counters.fragmentsRead()),
      new Value(new FragmentsSkipped().name(), counters.fragmentsSkipped()),
      new Value(new RowsSkipped().name(), counters.rowsSkipped())
    };
  }

  /** One task's figure, or the driver's. */
  public record Value(String name, long value) implements CustomTaskMetric {}

  /** A sum over tasks. */
  public abstract static class Sum extends CustomSumMetric {
    private final String name;
    private final String description;

    protected Sum(String name, String description) {
      this.name = name;
      this.description = description;
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public String description() {
      return description;
    }
  }

  /** A fragment that several tasks share counts once for each. */
  public static final class FragmentsRead extends Sum {
    public FragmentsRead() {
      super("fragmentsRead", "fragments read");
    }
  }

  /** Fragments that were ruled out whole. */
  public static final class FragmentsSkipped extends Sum {
    public FragmentsSkipped() {
      super("fragmentsSkipped", "fragments skipped");
    }
  }

  /** Rows that were ruled out without being read. */
  public static final class RowsSkipped extends Sum {
    public RowsSkipped() {
      super("rowsSkipped", "rows skipped");
    }
  }
}
