package dev.javelin.spark.internal.read;

import dev.javelin.format.internal.scan.ScanPlanner;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.schema.Kind;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A scan of one version. Two are equal, and so may be shared, only if they return the same rows.
 */
public final class LanceScan implements Scan, Batch, SupportsReportStatistics {
  private final ScanSource source;
  private final ScanSpec spec;
  private final StructType output;
  private final List<Filter> filters;
  private final ScanTask whole;

  LanceScan(ScanSource source, ScanSpec spec, StructType output, List<Filter> filters) {
    this.source = source;
    this.spec = spec;
    this.output = output;
    this.filters = filters;
    this.whole = ScanPlanner.single(source.log(), source.manifest(), spec);
  }

  public ScanSource source() {
    return source;
  }

  public ScanSpec spec() {
    return spec;
  }

  @Override
  public StructType readSchema() {
    return output;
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
  public InputPartition[] planInputPartitions() {
    long splitBytes =
        ScanPartition.splitBytes(whole.estimatedBytes(), source.manifest().fragments().size());
    return ScanPartition.of(
        new ScanPlanner(source.log(), source.manifest(), spec).split(whole.pieces(), splitBytes));
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new TaskReaderFactory(source.storeHandle());
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return ScanMetrics.all();
  }

  /** Errs on the large side: a table that is wrongly taken for small is broadcast. */
  @Override
  public Statistics estimateStatistics() {
    long rows = Math.min(whole.maxRows(), source.manifest().rowCount());
    boolean fixedWidth =
        spec.projection()
            .flatten()
            .allMatch(field -> field.kind().isFixedWidth() || field.kind() == Kind.STRUCT);
    long rowBytes =
        Long.BYTES
            + output.defaultSize()
            + spec.projection().flatten().mapToLong(field -> field.type().size()).sum();
    return new Estimate(
        OptionalLong.of(Math.max(rows * rowBytes, fixedWidth ? 0 : whole.estimatedBytes())),
        OptionalLong.of(rows));
  }

  @Override
  public String description() {
    String limit = spec.limit() == Long.MAX_VALUE ? "" : ", PushedLimit: " + spec.limit();
    return "Lance %s, PushedFilters: %s%s, ReadSchema: %s"
        .formatted(source, filters, limit, output.catalogString());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LanceScan that && source.equals(that.source) && spec.equals(that.spec);
  }

  @Override
  public int hashCode() {
    return Objects.hash(source, spec.predicate());
  }

  private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}
}
