package dev.javelin.spark.internal.fetch;

import static dev.javelin.spark.internal.shim.Scala.asJava;
import static dev.javelin.spark.internal.shim.Scala.seq;

import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.blob.BlobViews;
import dev.javelin.format.internal.blob.Blobs;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.scan.StoredRows;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.read.LanceScan;
import dev.javelin.spark.internal.read.ScanColumns;
import dev.javelin.spark.internal.shim.Nodes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * The columns that a pipeline only carries, and that are wide enough to be fetched after it.
 *
 * @param late their places in the scan
 * @param rowBytes what they take in storage for each row
 */
record Deferral(Pipeline pipeline, Pipeline.Flow flow, Set<Integer> late, long rowBytes) {
  /** Narrower rows cost no more to read than to hold back, should they all be kept. */
  private static final long MIN_ROW_BYTES = 256;

  private static final long MIN_SCAN_BYTES = 1 << 20;
  private static final String ADDRESS = "_fetch_at";

  /** Of the pipeline that ends at a node. It may read one fragment's footers. */
  static Optional<Deferral> at(SparkPlan last) {
    return Pipeline.endingAt(last)
        .filter(rows -> mayBeWide(rows.scan().base()))
        .flatMap(Deferral::of);
  }

  /** The manifest knows only the sizes of whole files. */
  private static boolean mayBeWide(LanceScan scan) {
    ScanTask rows = scan.whole();
    long stored = rows.pieces().stream().mapToLong(piece -> piece.rows().getCardinality()).sum();
    return rows.estimatedBytes() >= Math.max(MIN_SCAN_BYTES, stored * MIN_ROW_BYTES);
  }

  private static Optional<Deferral> of(Pipeline pipeline) {
    LanceScan scan = pipeline.scan().base();
    Pipeline.Flow flow = pipeline.flow(expression -> false);
    Set<Integer> late = new HashSet<>(flow.passed().values());
    late.removeIf(place -> !canWait(pipeline.fields().get(place), scan));
    if (late.isEmpty()) {
      return Optional.empty();
    }
    ScanTask rows = scan.whole();
    Fragment largest =
        rows.pieces().stream()
            .map(FragmentRows::fragment)
            .max(Comparator.comparingLong(Fragment::physicalRows))
            .orElseThrow();
    try (StoredRows stored =
        new StoredRows(
            scan.source().log().io(), rows.locator(), largest, rows.columns(), Schema.of())) {
      long lateBytes = stored.storedBytes(stored(pipeline, late, true));
      long rowBytes = lateBytes / largest.physicalRows();
      return rowBytes >= MIN_ROW_BYTES
              && rowBytes * rows.maxRows() >= MIN_SCAN_BYTES
              && lateBytes >= stored.storedBytes(stored(pipeline, late, false))
          ? Optional.of(new Deferral(pipeline, flow, late, rowBytes))
          : Optional.empty();
    } catch (LanceException e) { // A task reports it, if the query needs that file.
      return Optional.empty();
    }
  }

  private static Schema stored(Pipeline pipeline, Set<Integer> late, boolean wanted) {
    return new Schema(
        IntStream.range(0, pipeline.fields().size())
            .filter(place -> late.contains(place) == wanted)
            .mapToObj(pipeline.fields()::get)
            .filter(field -> !Blobs.isHollow(field))
            .toList());
  }

  /** A scan may have told Spark how it is partitioned, in terms of its own columns. */
  private static boolean canWait(Field column, LanceScan scan) {
    return MetadataColumn.withId(column.id()).isEmpty()
        && !Blobs.isHollow(column)
        && !BlobViews.isView(column)
        && PartitionSpec.of(scan.source().manifest()).fields().stream()
            .noneMatch(part -> column.flatten().anyMatch(own -> own.id() == part.source().id()));
  }

  /** An upper bound on the rows that the scan gives. */
  long scannedRows() {
    return pipeline.scan().base().whole().maxRows();
  }

  /** The pipeline with addresses in place of the late columns, under a node that fetches those. */
  SparkPlan toPlan() {
    Attribute address =
        Nodes.attributes(new StructType().add(ADDRESS, DataTypes.LongType, false)).get(0);
    List<Field> fields = new ArrayList<>();
    List<Attribute> columns = new ArrayList<>();
    for (int place = 0; place < pipeline.fields().size(); place++) {
      if (!late.contains(place)) {
        fields.add(pipeline.fields().get(place));
        columns.add(pipeline.leaf().output().apply(place));
      }
    }
    fields.add(ScanColumns.metadataField(MetadataColumn.ROW_ADDRESS).withName(ADDRESS));
    columns.add(address);
    SparkPlan narrow =
        pipeline.reading(
            fields,
            columns,
            items ->
                Stream.concat(items.stream().filter(item -> !isLate(item)), Stream.of(address))
                    .toList());

    List<Attribute> result = asJava(pipeline.last().output());
    List<Attribute> fetched = result.stream().filter(this::isLate).toList();
    Schema stored =
        new Schema(fetched.stream().map(column -> pipeline.fields().get(placeOf(column))).toList());
    FetchExec.Job job = new FetchExec.Job(pipeline.scan().base(), stored, rowBytes);
    return FetchExec.gathers(narrow)
        ? new FetchExec(job, address, seq(fetched), seq(result), narrow)
        : new ProjectExec(
            seq(result), new FetchExec(job, address, seq(fetched), seq(List.of()), narrow));
  }

  private boolean isLate(NamedExpression column) {
    return late.contains(placeOf(column));
  }

  private int placeOf(NamedExpression column) {
    return flow.ids().getOrDefault(column.exprId(), -1);
  }
}
