package dev.javelin.spark.internal.table;

import dev.javelin.format.internal.feed.ChangeFeed;
import dev.javelin.format.internal.option.Options;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.options.OptionKeys;
import java.util.EnumSet;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A table as a stream with {@code readChangeFeed} sees it: with the change feed's columns. */
public final class ChangeStreamTable implements SupportsRead {
  private final SparkTable table;
  private final StructType columns;

  public ChangeStreamTable(SparkTable table) {
    ChangesTable.checkNames(table.loaded().schema());
    this.table = table;
    columns = SparkTypes.toSpark(ChangeFeed.resultSchema(table.loaded().schema()));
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
    Scan rows = table.newScanBuilder(options).build();
    return () ->
        new Scan() {
          @Override
          public StructType readSchema() {
            return columns;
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
            return rows.toMicroBatchStream(checkpoint);
          }
        };
  }
}
