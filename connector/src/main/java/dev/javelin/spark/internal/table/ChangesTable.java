package dev.javelin.spark.internal.table;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.feed.ChangeFeed;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.options.ReadOptions;
import dev.javelin.spark.internal.read.ChangeScan;
import dev.javelin.spark.internal.read.ScanColumns;
import dev.javelin.spark.internal.version.QueryTable;
import dev.javelin.spark.internal.version.Reading;
import dev.javelin.spark.internal.version.TableRef;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** The rows that a range of commits changed. */
public final class ChangesTable implements QueryTable, SupportsMetadataColumns {
  private static final List<Field> METADATA =
      List.of(ScanColumns.metadataField(MetadataColumn.ROW_ID), ChangeFeed.COMMIT_TIMESTAMP);

  private final TableRef last;
  private final long from;
  private final ChangeFeed feed;
  private final boolean fixedTasks;

  /** The commits after version {@code from}, up to the one that {@code last} is pinned to. */
  public ChangesTable(TableRef last, long from) {
    this(last, from, new ChangeFeed(last.log(), from, last.manifest()), false);
    checkNames(last.manifest().schema());
  }

  private ChangesTable(TableRef last, long from, ChangeFeed feed, boolean fixedTasks) {
    this.last = last;
    this.from = from;
    this.feed = feed;
    this.fixedTasks = fixedTasks;
  }

  static void checkNames(Schema stored) {
    for (Field added : List.of(ChangeFeed.CHANGE_TYPE, ChangeFeed.COMMIT_VERSION)) {
      if (Schema.find(stored.fields(), added.name()).isPresent()) {
        throw new InvalidInputException(
            "The change feed adds a column %s, and the table has one. Rename the table's."
                .formatted(added.name()));
      }
    }
  }

  /** The feed's metadata columns, but for those that a stored column hides. */
  static List<Field> metadataBeside(Schema stored) {
    return METADATA.stream()
        .filter(column -> Schema.find(stored.fields(), column.name()).isEmpty())
        .toList();
  }

  static List<Field> metadataAmong(StructType wanted, Schema stored) {
    List<String> names = List.of(wanted.fieldNames());
    return metadataBeside(stored).stream().filter(column -> names.contains(column.name())).toList();
  }

  @Override
  public org.apache.spark.sql.connector.catalog.MetadataColumn[] metadataColumns() {
    return SparkMetadataColumn.of(metadataBeside(last.manifest().schema()));
  }

  @Override
  public TableRef ref() {
    return last;
  }

  @Override
  public boolean keepsVersion() {
    return true;
  }

  @Override
  public ChangesTable reading(Reading reading) {
    return new ChangesTable(last, from, feed, reading.fixedTasks());
  }

  @Override
  public String name() {
    return "changes after version " + from + " up to " + last;
  }

  @Override
  @SuppressWarnings("deprecation") // Abstract in Spark 4.0, where columns() is derived from it.
  public StructType schema() {
    return SparkTypes.toSpark(ChangeFeed.resultSchema(last.manifest().schema()));
  }

  @Override
  public Set<TableCapability> capabilities() {
    return EnumSet.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
    Manifest manifest = last.manifest();
    ReadOptions options = ReadOptions.from(Options.of(manifest.config()));
    return new SupportsPushDownRequiredColumns() {
      private Schema projection = manifest.schema();
      private List<Field> metadata = List.of();

      @Override
      public void pruneColumns(StructType wanted) {
        metadata = metadataAmong(wanted, manifest.schema());
        if (fixedTasks) {
          return; // The stored columns that are read decide how the changes are cut.
        }
        StructField[] stored =
            Arrays.stream(wanted.fields())
                .filter(
                    column -> Schema.find(manifest.schema().fields(), column.name()).isPresent())
                .toArray(StructField[]::new);
        projection =
            new ScanColumns(manifest.schema(), manifest.schema()).project(new StructType(stored));
      }

      @Override
      public Scan build() {
        ScanSpec spec = options.scanOf(ChangeFeed.scanned(projection, metadata));
        return new ChangeScan(
            name(),
            feed,
            spec,
            ChangeFeed.resultSchema(spec.projection(), metadata),
            last.location().handleFor(last.log()),
            fixedTasks);
      }
    };
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ChangesTable that && feed.equals(that.feed);
  }

  @Override
  public int hashCode() {
    return feed.hashCode();
  }
}
