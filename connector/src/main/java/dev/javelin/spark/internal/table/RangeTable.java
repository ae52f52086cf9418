package dev.javelin.spark.internal.table;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.error.HistoryGoneException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.feed.ChangeStream;
import dev.javelin.format.internal.feed.ChangeStream.OnChange;
import dev.javelin.format.internal.feed.StreamHistory;
import dev.javelin.format.internal.feed.StreamPosition;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.scan.FixedTasks;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.spark.internal.convert.SparkTypes;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.options.RangeOptions;
import dev.javelin.spark.internal.options.ReadOptions;
import dev.javelin.spark.internal.read.ScanColumns;
import dev.javelin.spark.internal.read.ScanPartition;
import dev.javelin.spark.internal.read.TaskReaderFactory;
import dev.javelin.spark.internal.version.QueryTable;
import dev.javelin.spark.internal.version.Reading;
import dev.javelin.spark.internal.version.TableRef;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** The rows that a range of commits appended: what a stream over them would give, in one batch. */
public final class RangeTable implements QueryTable {
  private final TableRef last;
  private final StreamPosition from;
  private final OnChange onChange;
  private final boolean fixedTasks;

  private RangeTable(TableRef last, StreamPosition from, OnChange onChange, boolean fixedTasks) {
    this.last = last;
    this.from = from;
    this.onChange = onChange;
    this.fixedTasks = fixedTasks;
  }

  /** A range of a branch's commits, as rows or as the change feed. */
  public static QueryTable of(TableRef branch, RangeOptions range) {
    TableLog log = branch.log();
    Manifest end =
        range.until() != null
            ? log.asOf(range.until())
            : range.last() != null ? log.version(range.last()) : log.latest();
    if (range.after() != null) {
      checkOrder(range.after(), end);
    }
    StreamHistory history = new StreamHistory(log);
    StreamPosition from =
        inHistory(
            log,
            () ->
                range.since() != null
                    ? history.before(range.since())
                    : history.before(requireNonNull(range.after()) + 1));
    checkOrder(from.version(), end);
    TableRef last = branch.at(end);
    return range.onChange() == OnChange.EMIT
        ? new ChangesTable(last, from.version())
        : new RangeTable(last, from, range.onChange(), false);
  }

  /** A range that starts just after its end is empty, as it is for a job that has caught up. */
  private static void checkOrder(long after, Manifest end) {
    if (after > end.version()) {
      throw new InvalidInputException(
          "The range starts after version %d, but ends with version %d. Start it earlier."
              .formatted(after, end.version()));
    }
  }

  /** The advice that a stream gets is about its checkpoint. */
  private static <T> T inHistory(TableLog log, Supplier<T> read) {
    try {
      return read.get();
    } catch (HistoryGoneException e) {
      throw new HistoryGoneException(
          ("The range needs versions of %s that were cleaned up or are not on this branch. Start it"
                  + " later, or read the whole table.")
              .formatted(log.location()));
    }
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
  public RangeTable reading(Reading reading) {
    return new RangeTable(last, from, onChange, reading.fixedTasks());
  }

  @Override
  public String name() {
    return "rows added after version " + from.version() + " up to " + last;
  }

  /** A column may be null in rows that are older than it, or than its being required. */
  @Override
  @SuppressWarnings("deprecation") // Abstract in Spark 4.0, where columns() is derived from it.
  public StructType schema() {
    return SparkTypes.toSpark(last.manifest().schema()).asNullable();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return EnumSet.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
    Schema stored = last.manifest().schema();
    ReadOptions options =
        ReadOptions.from(
            OptionKeys.checked(given.asCaseSensitiveMap()).withDefaults(last.manifest().config()));
    return new SupportsPushDownRequiredColumns() {
      private Schema projection = stored;

      @Override
      public void pruneColumns(StructType wanted) {
        if (!fixedTasks) { // The columns that are read decide how the rows are cut.
          projection = new ScanColumns(stored, stored).project(wanted);
        }
      }

      @Override
      public Scan build() {
        return new Rows(options.scanOf(projection));
      }
    };
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RangeTable that
        && last.equals(that.last)
        && last.manifest().timestamp().equals(that.last.manifest().timestamp())
        && from.version() == that.from.version()
        && onChange == that.onChange;
  }

  @Override
  public int hashCode() {
    return last.hashCode();
  }

  private final class Rows implements Scan, Batch {
    private final ScanSpec spec;
    private InputPartition @Nullable [] partitions;

    Rows(ScanSpec spec) {
      this.spec = spec;
    }

    @Override
    public StructType readSchema() {
      return SparkTypes.toSpark(spec.projection()).asNullable();
    }

    @Override
    public String description() {
      return "Lance " + name();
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
    public synchronized InputPartition[] planInputPartitions() {
      if (partitions == null) {
        partitions = ScanPartition.of(inHistory(last.log(), this::plan));
      }
      return partitions;
    }

    private List<ScanTask> plan() {
      return new ChangeStream(last.log(), last.manifest(), spec, onChange, true)
          .planInserts(
              from,
              StreamPosition.after(last.manifest()),
              fixedTasks
                  ? (bytes, fragments) -> FixedTasks.share(bytes)
                  : ScanPartition::splitBytes);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return new TaskReaderFactory(last.location().handleFor(last.log()), null);
    }
  }
}
