package dev.javelin.spark.internal.table;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.change.FilterDeletion;
import dev.javelin.format.internal.change.RowChanges;
import dev.javelin.format.internal.commit.CommitLabel;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.isolation.ReadSet;
import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.WriteAheadLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.search.TextQuery;
import dev.javelin.spark.internal.cache.CachedPlans;
import dev.javelin.spark.internal.convert.ColumnRules;
import dev.javelin.spark.internal.convert.Partitioning;
import dev.javelin.spark.internal.options.OptionKeys;
import dev.javelin.spark.internal.options.ReadOptions;
import dev.javelin.spark.internal.options.SessionWrites;
import dev.javelin.spark.internal.options.StreamOptions;
import dev.javelin.spark.internal.property.TableProperties;
import dev.javelin.spark.internal.read.BlobColumn;
import dev.javelin.spark.internal.read.JoinRole;
import dev.javelin.spark.internal.read.LanceScanBuilder;
import dev.javelin.spark.internal.read.ScanColumns;
import dev.javelin.spark.internal.read.ScanSource;
import dev.javelin.spark.internal.shim.CallingWriter;
import dev.javelin.spark.internal.streaming.LanceStream;
import dev.javelin.spark.internal.version.AuditBranch;
import dev.javelin.spark.internal.version.Reading;
import dev.javelin.spark.internal.version.RowsTable;
import dev.javelin.spark.internal.version.TableRef;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRowLevelOperations;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TruncatableTable;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperationBuilder;
import org.apache.spark.sql.connector.write.RowLevelOperationInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A table that exists. Its columns are those it had when it was loaded, and Spark resolves writes
 * against them; each query reads the version that its {@link Reading} gives.
 */
public final class SparkTable
    implements RowsTable,
        SupportsWrite,
        SupportsMetadataColumns,
        SupportsRowLevelOperations,
        TruncatableTable {

  private final String name;
  private final TableRef ref;
  private final Manifest loaded;
  private final StructType columns;
  private final Reading reading;

  /** In the plan of cached data, the oldest version that the data may be of. */
  private volatile long cachedSince;

  /** Set in the copy that one statement both reads and writes. */
  private final @Nullable Manifest statementVersion;

  /** Set in the copy whose scans start from other columns than the table's. */
  private final @Nullable StructType scanned;

  public SparkTable(String name, TableRef ref, Manifest loaded) {
    this(name, ref, loaded, Reading.LATEST, null, null);
  }

  private SparkTable(
      String name,
      TableRef ref,
      Manifest loaded,
      Reading reading,
      @Nullable Manifest statementVersion,
      @Nullable StructType scanned) {
    this.scanned = scanned;
    this.statementVersion = statementVersion;
    this.name = name;
    this.ref = ref;
    this.loaded = loaded;
    this.reading = reading;
    this.cachedSince = loaded.version();
    this.columns = ColumnRules.writable(loaded.schema());
  }

  /** Reads the table's manifest, and fails if there is none. */
  public static SparkTable load(String name, TableRef ref) {
    return new SparkTable(name, ref, ref.manifest());
  }

  /**
   * A copy for a statement that adds rows in view of those it has seen: it reads {@link #version},
   * from which its commit is judged.
   */
  public SparkTable forStatement() {
    return statementVersion == null
        ? new SparkTable(name, ref, loaded, reading, version(), scanned)
        : this;
  }

  /** A copy for a statement that is planned on this version, which may be a preview. */
  public SparkTable forStatement(Manifest version) {
    return new SparkTable(name, ref, version, reading, version, scanned);
  }

  /** Null unless this is a copy for one statement. */
  @Nullable Manifest statementVersion() {
    return statementVersion;
  }

  /** A copy whose scans give these columns, unless Spark asks for others. */
  public SparkTable scanning(StructType wanted) {
    return new SparkTable(name, ref, loaded, reading, statementVersion, wanted);
  }

  @Override
  public SparkTable reading(Reading query) {
    return new SparkTable(name, ref, loaded, query, statementVersion, scanned);
  }

  /** A copy whose scan has this part in its query's joins. */
  public SparkTable joining(JoinRole role) {
    return reading(reading.joining(role));
  }

  @Override
  public TableRef ref() {
    return ref;
  }

  @Override
  public Manifest version() {
    return statementVersion != null ? statementVersion : reading.version(ref, ref);
  }

  @Override
  public boolean keepsVersion() {
    return ref.pinned() != null || reading.kept() != null;
  }

  @Override
  public void recachedAfter(Manifest committed) {
    cachedSince = committed.version();
  }

  @Override
  public Manifest loaded() {
    return loaded;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  @SuppressWarnings("deprecation") // Abstract in Spark 4.0, where columns() is derived from it.
  public StructType schema() {
    return columns;
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = TableProperties.of(loaded);
    properties.put(TableCatalog.PROP_PROVIDER, "lance");
    properties.put(TableCatalog.PROP_LOCATION, ref.location().toString());
    return properties;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return EnumSet.of(
        TableCapability.BATCH_READ,
        TableCapability.BATCH_WRITE,
        TableCapability.MICRO_BATCH_READ,
        TableCapability.STREAMING_WRITE,
        TableCapability.TRUNCATE,
        TableCapability.OVERWRITE_BY_FILTER,
        TableCapability.OVERWRITE_DYNAMIC);
  }

  @Override
  public Transform[] partitioning() {
    PartitionSpec spec = PartitionSpec.of(loaded);
    ClusterKey clustering = ClusterKey.of(loaded);
    // A writer can state only one of the two, and Spark wants that to equal all that is given here.
    if (!spec.isEmpty() && !clustering.isEmpty()) {
      Transform[] stated = CallingWriter.partitioning().orElse(new Transform[0]);
      if (stated.length > 0) {
        return Partitioning.clusters(stated[0])
            ? Partitioning.toTransforms(PartitionSpec.NONE, clustering)
            : Partitioning.toTransforms(spec);
      }
    }
    return Partitioning.toTransforms(spec, clustering);
  }

  @Override
  public org.apache.spark.sql.connector.catalog.MetadataColumn[] metadataColumns() {
    return Stream.of(
            Arrays.stream(MetadataColumn.values()).map(ScanColumns::metadataField),
            Stream.of(TextQuery.SCORE),
            loaded.schema().fields().stream().flatMap(BlobColumn::allOf))
        .flatMap(fields -> fields)
        .map(SparkMetadataColumn::new)
        .toArray(SparkMetadataColumn[]::new);
  }

  @Override
  public LanceScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
    Options options = OptionKeys.checked(given.asCaseSensitiveMap());
    if (StreamOptions.readsChangeFeed(options)) {
      throw new InvalidOptionException(
          "readChangeFeed",
          "readChangeFeed is an option of a read or a stream of the table, by its name or its path.");
    }
    return newScanBuilder(options);
  }

  LanceScanBuilder newScanBuilder(Options options) {
    TableRef selected = ref.select(options);
    Manifest read = selected.equals(ref) ? version() : reading.version(ref, selected);
    return scanOf(selected, read, options)
        .withFixedTasks(reading.fixedTasks())
        .joining(reading.joins())
        .streamingBy(
            (scan, checkpoint) -> {
              if (selected.pinned() != null
                  || options.text(OptionKeys.TIMESTAMP_AS_OF).isPresent()) {
                throw new InvalidInputException(
                    "A stream cannot follow one version, time or tag. Give startingVersion or startingTimestamp instead.");
              }
              return new LanceStream(
                  scan.source(), scan.spec(), StreamOptions.from(options), checkpoint);
            });
  }

  LanceScanBuilder scanOf(TableRef branch, Manifest version, Options options) {
    ScanSource source = new ScanSource(ref.location(), branch.log(), version);
    ReadOptions reading = ReadOptions.from(options.withDefaults(loaded.config()));
    reading.checkReadable(branch.log(), version);
    LanceScanBuilder scan = new LanceScanBuilder(source, loaded.schema(), reading);
    if (scanned != null) {
      scan.pruneColumns(scanned);
    }
    return scan;
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    SparkTable target = forWriting();
    return LanceWriteBuilder.keepingColumns(target.ref, info, target.statementVersion);
  }

  @Override
  public RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo info) {
    return () -> new RowOperation(forWriting(), info.command());
  }

  @Override
  public boolean truncateTable() {
    forWriting().truncate();
    return true;
  }

  /** This table, or a copy on the session's audit branch. */
  public SparkTable forWriting() {
    TableRef target = AuditBranch.forWriting(ref, AuditBranch.isChosen(name, Options.NONE));
    if (target.equals(ref)) {
      return this;
    }
    Manifest read =
        statementVersion == null ? null : target.log().findVersion(statementVersion.version());
    return new SparkTable(name, target, loaded, reading, read, scanned);
  }

  private void truncate() {
    CommitLabel label = CommitLabel.from(SessionWrites.forBatch(Options.NONE));
    ref.checkWritable();
    Manifest read = ref.manifest();
    read.checkWritable();
    WriteAheadLog.checkWritable(ref.log(), read);
    RowChanges deleted = FilterDeletion.all(read);
    deleted
        .commit(
            new Committer(ref.log(), read)
                .labelled(label)
                .properties(deleted.recordOf("DELETE"))
                .reading(ReadSet.ofDelete(read, Predicates.TRUE)),
            ref.log().store())
        .ifPresent(committed -> CachedPlans.refresh(ref, committed));
    SessionWrites.after(label);
  }

  /** Spark finds cached data by this. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SparkTable that
        && ref.equals(that.ref)
        && columns.equals(that.columns)
        && readsSameVersion(that)
        && reading.joins().equals(that.reading.joins())
        && Objects.equals(statementVersion, that.statementVersion)
        && Objects.equals(scanned, that.scanned);
  }

  /** Cached data of the latest version serves a kept one too, until a commit refreshes it. */
  private boolean readsSameVersion(SparkTable that) {
    Manifest mine = ref.pinned() == null ? reading.kept() : ref.pinned();
    Manifest theirs = that.ref.pinned() == null ? that.reading.kept() : that.ref.pinned();
    if (mine == null) {
      return theirs == null || theirs.version() >= cachedSince;
    }
    // A table that was dropped and made again has the same version numbers, but not their times.
    return theirs == null
        ? mine.version() >= that.cachedSince
        : mine.version() == theirs.version() && mine.timestamp().equals(theirs.timestamp());
  }

  @Override
  public int hashCode() {
    return ref.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}
