package dev.javelin.spark.internal.table;

import static dev.javelin.spark.internal.table.LocalRows.row;

import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.maintenance.indexing.IndexSummary;
import dev.javelin.format.internal.manifest.Damage;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.DeletionFile;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Refs;
import dev.javelin.format.internal.manifest.StoredFile;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.Transaction;
import dev.javelin.format.internal.scan.PartitionSummary;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.task.SparkRunner;
import dev.javelin.spark.internal.version.TableRef;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The tables that describe a table, such as {@code t.versions}. Only {@code partitions} may read
 * data files.
 */
public enum MetadataTables {
  VERSIONS(
      "version BIGINT, timestamp TIMESTAMP, operation STRING, rows BIGINT, fragments INT,"
          + " application_id STRING, properties MAP<STRING, STRING>, writer STRING,"
          + " statement STRING, inserted_rows BIGINT, updated_rows BIGINT, deleted_rows BIGINT"),
  FRAGMENTS(
      "id INT, physical_rows BIGINT, deleted_rows BIGINT, size_bytes BIGINT, overlays INT,"
          + " data_files INT"),
  FILES(
      "fragment_id INT, kind STRING, path STRING, size_bytes BIGINT, file_format_version STRING,"
          + " columns ARRAY<STRING>"),
  PARTITIONS(
      "partition STRUCT<>, rows BIGINT, fragments INT, size_bytes BIGINT, unplaced_rows BIGINT"),
  TAGS("name STRING, version BIGINT, branch STRING"),
  BRANCHES("name STRING, parent_branch STRING, parent_version BIGINT, created_at TIMESTAMP"),
  INDEXES(
      "name STRING, fields ARRAY<STRING>, index_type STRING, num_indexed_fragments INT,"
          + " num_unindexed_fragments INT, num_indexed_rows BIGINT, num_unindexed_rows BIGINT,"
          + " num_segments INT, size_bytes BIGINT");

  private final String columns;

  MetadataTables(String columns) {
    this.columns = columns;
  }

  public static Optional<MetadataTables> named(String name) {
    return Arrays.stream(values()).filter(kind -> kind.name().equalsIgnoreCase(name)).findFirst();
  }

  public StructType columns() {
    return LocalRows.columns(columns);
  }

  /** Those of {@code partitions} depend on the version. */
  StructType columns(Supplier<Manifest> version) {
    StructField[] fields = columns().fields().clone();
    if (this == PARTITIONS) {
      fields[0] =
          DataTypes.createStructField(
              fields[0].name(), Partitioning.resultsOf(PartitionSpec.of(version.get())), true);
    }
    return new StructType(fields);
  }

  List<Row> rows(TableRef table, Manifest manifest) {
    TableLog log = table.log();
    Stream<Row> rows =
        switch (this) {
          case VERSIONS ->
              versions(log, log.versions().stream().filter(n -> n <= manifest.version()).toList())
                  .stream();
          case FRAGMENTS -> fragments(log, manifest);
          case FILES -> files(log, manifest);
          case PARTITIONS -> partitions(table, manifest);
          case TAGS ->
              new Refs(log)
                  .tags().stream()
                      .map(tag -> row(tag.name(), tag.version(), TableLog.nameOf(tag.branch())));
          case BRANCHES ->
              new Refs(log)
                  .branches().stream()
                      .map(
                          b ->
                              row(
                                  b.name(),
                                  TableLog.nameOf(b.parent()),
                                  b.parentVersion(),
                                  b.created()));
          case INDEXES -> IndexSummary.list(log, manifest).stream().map(MetadataTables::index);
        };
    return rows.toList();
  }

  /** The rows of those of some versions that still exist. */
  static List<Row> versions(TableLog log, List<Long> numbers) {
    return Damage.describe(
        log,
        numbers,
        manifest -> version(log, manifest),
        n ->
            row(
                Arrays.copyOf(
                    new Object[] {n, null, Damage.OPERATION}, VERSIONS.columns().size())));
  }

  private static Row version(TableLog log, Manifest manifest) {
    Transaction commit = log.transaction(manifest);
    return row(
        manifest.version(),
        manifest.timestamp(),
        commit.kind().toString(),
        manifest.rowCount(),
        manifest.fragments().size(),
        commit.properties().get(TableRef.APPLICATION_ID),
        commit.properties(),
        manifest.writer(),
        commit.statement().orElse(null),
        commit.changedRows(Transaction.INSERTED_ROWS),
        commit.changedRows(Transaction.UPDATED_ROWS),
        commit.changedRows(Transaction.DELETED_ROWS));
  }

  private static Stream<Row> fragments(TableLog log, Manifest manifest) {
    FileLocator locator = log.locator(manifest);
    return manifest.fragments().stream()
        .map(
            fragment ->
                row(
                    fragment.id(),
                    (long) fragment.physicalRows(),
                    (long) fragment.deletedRows(),
                    fragment.allFiles().stream()
                        .mapToLong(file -> locator.sizeOf(log.store(), file))
                        .sum(),
                    fragment.overlays().size(),
                    fragment.files().size()));
  }

  private static Stream<Row> files(TableLog log, Manifest manifest) {
    FileLocator locator = log.locator(manifest);
    List<Row> rows = new ArrayList<>();
    for (Fragment fragment : manifest.fragments()) {
      for (DataFile file : fragment.allFiles()) {
        rows.add(
            row(
                fragment.id(),
                fragment.files().contains(file) ? "data" : "overlay",
                locator.dataFile(log.store(), file).location(),
                locator.sizeOf(log.store(), file),
                file.format(),
                manifest.schema().fields().stream()
                    .filter(column -> column.flatten().anyMatch(field -> file.holds(field.id())))
                    .map(Field::name)
                    .toList()));
      }
      DeletionFile deletions = fragment.deletionFile();
      if (deletions != null) {
        StoredFile file = locator.deletionFile(log.store(), fragment.id(), deletions);
        rows.add(row(fragment.id(), "deletion", file.location(), file.sizeOrZero(), null, null));
      }
    }
    return rows.stream();
  }

  private static Stream<Row> partitions(TableRef table, Manifest manifest) {
    PartitionSpec spec = PartitionSpec.of(manifest);
    return PartitionSummary.list(table.log(), manifest, new SparkRunner(table.location())).stream()
        .map(
            each ->
                row(
                    row(spec.toJava(each.partition()).toArray()),
                    each.rows(),
                    each.fragments(),
                    each.sizeBytes(),
                    each.unplacedRows()));
  }

  private static Row index(IndexSummary index) {
    return row(
        index.name(),
        index.columns(),
        index.type(),
        index.indexedFragments(),
        index.unindexedFragments(),
        index.indexedRows(),
        index.unindexedRows(),
        index.segments(),
        index.sizeBytes());
  }

  /** The bytes of a version's data and overlay files. */
  public static long sizeBytes(TableLog log, Manifest manifest) {
    FileLocator locator = log.locator(manifest);
    return manifest.dataFiles().mapToLong(file -> locator.sizeOf(log.store(), file)).sum();
  }
}
