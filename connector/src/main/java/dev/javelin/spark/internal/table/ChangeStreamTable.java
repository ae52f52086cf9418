package dev.javelin.spark.internal.table;

import dev.javelin.format.internal.feed.ChangeFeed;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.streaming.LanceStream;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A table as a stream with {@code readChangeFeed} sees it: with the change feed's columns. */
public final class ChangeStreamTable implements SupportsRead, SupportsMetadataColumns {
  private final SparkTable table;
  private final StructType columns;

  /** The metadata columns that its scans give after those. */
  private final List<Field> metadata;

  public ChangeStreamTable(SparkTable table) {
    this(table, List.of());
  }

  private ChangeStreamTable(SparkTable table, List<Field> metadata) {
    this.metadata = metadata;
    ChangesTable.checkNames(table.loaded().schema());
    this.table = table;
    columns = SparkTypes.toSpark(ChangeFeed.resultSchema(table.loaded().schema()));
  }

  /** The table whose scans give these columns: all of its own, and then any metadata columns. */
  public ChangeStreamTable scanning(StructType wanted) {
    List<Field> used = ChangesTable.metadataAmong(wanted, table.loaded().schema());
    return used.equals(metadata) ? this : new ChangeStreamTable(table, used);
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return SparkMetadataColumn.of(ChangesTable.metadataBeside(table.loaded().schema()));
  }

  @Override
  public String name() {
    return "changes of " + table.name();
  }

  @Override
  @SuppressWarnings("deprecation") // Abstract in Spark 4.0, where columns() is derived from it.
  public StructType schema() {
    return columns;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return EnumSet.of(TableCapability.MICRO_BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
    Options options = OptionKeys.checked(given.asCaseSensitiveMap());
    Schema stored = table.loaded().schema();
    Schema result = ChangeFeed.resultSchema(stored, metadata);
    StructType scanned = SparkTypes.toSpark(ChangeFeed.scanned(stored, metadata));
    Scan rows = table.scanning(scanned).newScanBuilder(options).build();
    return () ->
        new Scan() {
          @Override
          public StructType readSchema() {
            return SparkTypes.toSpark(result);
          }

          @Override
          public String description() {
            return "Lance " + name();
          }

          @Override
          public ColumnarSupportMode columnarSupportMode() {
            return ColumnarSupportMode.SUPPORTED;
          }

          @Override
          public MicroBatchStream toMicroBatchStream(String checkpoint) {
            return ((LanceStream) rows.toMicroBatchStream(checkpoint)).givingChangesWith(metadata);
          }
        };
  }
}
