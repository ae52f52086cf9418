package dev.javelin.spark.internal.streaming;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.feed.ChangeFeed;
import dev.javelin.format.internal.feed.ChangeStream;
import dev.javelin.format.internal.feed.ChangeStream.OnChange;
import dev.javelin.format.internal.feed.StreamBudget;
import dev.javelin.format.internal.feed.StreamHistory;
import dev.javelin.format.internal.feed.StreamPosition;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.spark.internal.hadoop.TableLocation;
import dev.javelin.spark.internal.options.StreamOptions;
import dev.javelin.spark.internal.read.ChangeScan;
import dev.javelin.spark.internal.read.ScanPartition;
import dev.javelin.spark.internal.read.ScanSource;
import dev.javelin.spark.internal.read.TaskReaderFactory;
import dev.javelin.spark.internal.shim.Shims;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadAllAvailable;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.jspecify.annotations.Nullable;

/** One run of a streaming read. {@link ChangeStream} decides what each batch holds. */
public final class LanceStream implements MicroBatchStream, SupportsTriggerAvailableNow {
  public static final String START_FILE = "start.json";

  private final ScanSource source;
  private final ScanSpec spec;
  private final StreamOptions options;
  private final ObjectStore checkpoint;
  private final ChangeStream changes;
  private @Nullable Schema changeColumns;
  private long lastVersion = Long.MAX_VALUE;
  private @Nullable Offset initial;
  private @Nullable Offset available;

  /** Spark asks for the partitions of one batch several times. */
  private List<Offset> plannedRange = List.of();

  private InputPartition[] planned = {};

  /** The spec's columns are those of the source's version, and stay the stream's. */
  public LanceStream(ScanSource source, ScanSpec spec, StreamOptions options, String checkpoint) {
    if (!spec.predicate().equals(Predicates.TRUE) || spec.limit() != Long.MAX_VALUE) {
      throw new UnsupportedFeatureException(
          "This Spark pushed a filter or a limit into a stream. Set pushDownFilters=false.");
    }
    this.source = source;
    this.spec = spec;
    this.options = options;
    this.checkpoint = TableLocation.of(checkpoint).store();
    changes = new ChangeStream(source.log(), source.manifest(), spec, options.onChange());
  }

  /** Makes it a change feed with these metadata columns. */
  public LanceStream givingChangesWith(List<Field> metadata) {
    changeColumns = ChangeFeed.resultSchema(spec.projection(), metadata);
    return this;
  }

  /** Spark logs only where batches end, so a repeated first batch needs its start from us. */
  @Override
  public synchronized Offset initialOffset() {
    if (initial == null) {
      if (checkpoint.stat(START_FILE).isEmpty()) {
        checkpoint.put(START_FILE, new StreamOffset(chooseStart()).json().getBytes(UTF_8));
      }
      initial = StreamOffset.parse(new String(checkpoint.read(START_FILE), UTF_8));
    }
    return initial;
  }

  @Override
  public synchronized void prepareForTriggerAvailableNow() {
    // The start first, or a commit in between would put it beyond the end.
    lastVersion =
        checkpoint.stat(START_FILE).isEmpty()
            ? changes.latestAfter(StreamOffset.positionOf(initialOffset())).version()
            : source.log().latest().version();
  }

  @Override
  public ReadLimit getDefaultReadLimit() {
    List<ReadLimit> limits = new ArrayList<>();
    if (options.maxRows() != Long.MAX_VALUE) {
      limits.add(ReadLimit.maxRows(options.maxRows()));
    }
    if (options.maxBytes() != Long.MAX_VALUE) {
      limits.add(Shims.maxBytes(options.maxBytes()));
    }
    if (options.maxFragments() != Long.MAX_VALUE) {
      limits.add(ReadLimit.maxFiles((int) options.maxFragments()));
    }
    return limits.isEmpty()
        ? ReadLimit.allAvailable()
        : ReadLimit.compositeLimit(limits.toArray(ReadLimit[]::new));
  }

  /** The limit is the default one, or none under {@code Trigger.Once}. */
  @Override
  public synchronized Offset latestOffset(Offset start, ReadLimit limit) {
    StreamPosition from = StreamOffset.positionOf(start);
    Manifest latest = changes.latestAfter(from);
    available = new StreamOffset(StreamPosition.after(latest));
    StreamBudget budget =
        limit instanceof ReadAllAvailable
            ? StreamBudget.unlimited()
            : new StreamBudget(options.maxRows(), options.maxBytes(), options.maxFragments());
    return new StreamOffset(changes.advance(from, Math.min(latest.version(), lastVersion), budget));
  }

  @Override
  public Offset latestOffset() {
    throw new UnsupportedOperationException("Spark passes a start to a source with read limits.");
  }

  @Override
  public synchronized @Nullable Offset reportLatestOffset() {
    return available;
  }

  @Override
  public synchronized InputPartition[] planInputPartitions(Offset start, Offset end) {
    if (!plannedRange.equals(List.of(start, end))) {
      StreamPosition from = StreamOffset.positionOf(start);
      StreamPosition to = StreamOffset.positionOf(end);
      planned =
          options.onChange() == OnChange.EMIT
              ? ChangeScan.partitions(spec, bytes -> changes.planChanges(from, to, bytes))
              : ScanPartition.of(changes.planInserts(from, to, ScanPartition::splitBytes));
      plannedRange = List.of(start, end);
    }
    return planned;
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return options.onChange() == OnChange.EMIT
        ? ChangeScan.readers(source.storeHandle(), requireNonNull(changeColumns))
        : new TaskReaderFactory(source.storeHandle(), null);
  }

  @Override
  public Offset deserializeOffset(String json) {
    return StreamOffset.parse(json);
  }

  @Override
  public void commit(Offset end) {}

  @Override
  public void stop() {}

  @Override
  public String toString() {
    return "Lance[" + source.log().location() + "]";
  }

  private StreamPosition chooseStart() {
    StreamHistory history = new StreamHistory(source.log());
    if (options.startingTime() != null) {
      return history.before(options.startingTime());
    }
    Long version = options.startingVersion();
    if (version == null) {
      return StreamPosition.snapshotOf(source.log().latest());
    }
    return version == StreamOptions.LATEST
        ? StreamPosition.after(source.log().latest())
        : history.before(version);
  }
}
