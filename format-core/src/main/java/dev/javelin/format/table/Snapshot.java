package dev.javelin.format.table;

import dev.javelin.format.internal.arrow.ArrowSchemas;
import dev.javelin.format.internal.change.FilterDeletion;
import dev.javelin.format.internal.change.RowChanges;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.feed.ChangeFeed;
import dev.javelin.format.internal.isolation.ReadSet;
import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.PartitionField;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.maintenance.optimize.AutoOptimize;
import dev.javelin.format.internal.maintenance.verify.VerifyJob;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.WriteAheadLog;
import dev.javelin.format.internal.overwrite.ReplacedRows;
import dev.javelin.format.internal.scan.BlobTaker;
import dev.javelin.format.internal.scan.PartitionSummary;
import dev.javelin.format.internal.scan.RowTaker;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.task.ThreadRunner;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** One version of a table. It never changes, holds no resource, and threads may share it. */
public final class Snapshot {
  private final TableLog log;
  private final Manifest manifest;
  private final boolean baseOnly;
  private @Nullable RowTaker taker;

  Snapshot(TableLog log, Manifest manifest) {
    this(log, manifest, false);
  }

  private Snapshot(TableLog log, Manifest manifest, boolean baseOnly) {
    this.baseOnly = baseOnly;
    this.log = log;
    this.manifest = manifest;
  }

  /** The version's number; a table's first is 1. */
  public long version() {
    return manifest.version();
  }

  /** When the version was committed, by its writer's clock. */
  public Instant timestamp() {
    return manifest.timestamp();
  }

  /** Lance's name for what the commit did, such as {@code Append}, or else {@code Unknown}. */
  public String operation() {
    return log.transaction(manifest).kind().toString();
  }

  /** What the writer recorded with the commit, such as its Spark application id. */
  public Map<String, String> commitProperties() {
    return Map.copyOf(log.transaction(manifest).properties());
  }

  /**
   * The columns. A dictionary field has the type of its values, as in an IPC stream's schema; in a
   * reader's batches it has that of its keys.
   */
  public Schema schema() {
    return ArrowSchemas.toArrow(manifest.schema());
  }

  /** The number of rows, without deleted ones. This reads no data. */
  public long rowCount() {
    return readable().rowCount();
  }

  /** The number of fragments that hold the rows. */
  public int fragmentCount() {
    return manifest.fragments().size();
  }

  /** The format of the data files, such as {@code 2.2}. */
  public String fileFormatVersion() {
    return manifest.format();
  }

  /** The table's properties, which Lance calls its config. */
  public Map<String, String> properties() {
    return Map.copyOf(
        MapChanges.removing(List.of(PartitionSpec.KEY, ClusterKey.KEY)).applyTo(manifest.config()));
  }

  /** The terms that the table is partitioned by, as {@link Write#partitionBy} takes them. */
  public List<String> partitioning() {
    return PartitionSpec.of(manifest).fields().stream().map(PartitionField::toString).toList();
  }

  /** The columns that the table is clustered by, as {@link Write#clusterBy} takes them. */
  public List<String> clustering() {
    return ClusterKey.of(manifest).names();
  }

  /**
   * The version that a write has committed, once any compaction that the table asks for is done.
   */
  static Snapshot afterWrite(TableLog log, Manifest committed) {
    AutoOptimize.after(log, committed, ThreadRunner::new);
    return new Snapshot(log, committed);
  }

  /**
   * The partitions that hold rows, in the order of their values. It reads the partition columns of
   * fragments that were not written by these terms, and no other data.
   */
  public List<PartitionInfo> partitions() {
    PartitionSpec spec = PartitionSpec.of(manifest);
    return PartitionSummary.list(log, readable(), new ThreadRunner()).stream()
        .map(summary -> new PartitionInfo(spec, summary))
        .toList();
  }

  /**
   * This version, to be read without the rows that wait in Lance's write-ahead log. While there are
   * any, other snapshots refuse to be read.
   */
  public Snapshot baseTable() {
    return new Snapshot(log, manifest, true);
  }

  /** A read of all rows and columns, which can be narrowed. */
  public Scan scan() {
    return new Scan(log, readable());
  }

  /** A read of the rows at these places in a full scan, counted from 0. They may repeat. */
  public Take take(long... positions) {
    long[] wanted = positions.clone();
    return new Take(manifest.schema(), projection -> taker().byPosition(wanted, projection));
  }

  /** A read of the rows with these values of {@code _rowid}. They may repeat. */
  public Take takeByRowId(long... rowIds) {
    long[] wanted = rowIds.clone();
    return new Take(manifest.schema(), projection -> taker().byRowId(wanted, projection));
  }

  /**
   * Opens the blob at a place in a full scan, counted from 0, to read it by range. Empty if the
   * value is null.
   *
   * @param column a blob column, or a blob inside structs such as {@code media.video}
   */
  public Optional<Blob> blob(String column, long position) {
    return BlobTaker.open(log, manifest, taker(), column, position).map(Blob::new);
  }

  /** A read of what the commits after {@code version}, up to this one, changed; 0 gives all. */
  public Changes changesSince(long version) {
    return new Changes(log, version, manifest, manifest.schema());
  }

  /** A read of what the commits after a time, up to this one, changed. */
  public Changes changesSince(Instant time) {
    return changesSince(ChangeFeed.versionAt(log, time, manifest));
  }

  /**
   * Commits the deletion of this version's matching rows, and returns the new version. If no row
   * matches, it commits nothing and returns this one.
   */
  public Snapshot delete(Filter filter) {
    manifest.checkWritable();
    WriteAheadLog.checkWritable(log, manifest);
    ScanSpec matching = FilterDeletion.spec(filter.bind(log, manifest));
    List<ReadSet> read = ReadSet.ofDelete(manifest, matching.predicate());
    RowChanges deleted =
        ReplacedRows.matching(manifest, matching.predicate()).find(log, matching, null);
    Committer committer = new Committer(log, manifest).properties(deleted.recordOf("DELETE"));
    return deleted
        .commit(committer.reading(read), log.store())
        .map(committed -> new Snapshot(log, committed))
        .orElse(this);
  }

  /** An update of this version's rows, to be committed as a new version. */
  public Update update() {
    return new Update(log, manifest);
  }

  /**
   * Reads every file that this version needs, and returns all that is wrong with them: nothing, if
   * it is whole. Files with checksums are checked against them, and others are decoded.
   */
  public List<Problem> verify() {
    return new VerifyJob(log, new ThreadRunner())
        .run(version()).stream().map(Problem::new).toList();
  }

  @Override
  public String toString() {
    return "Snapshot[" + log.location() + ", version " + version() + "]";
  }

  private Manifest readable() {
    if (!baseOnly) {
      WriteAheadLog.checkReadable(log, manifest);
    }
    return manifest;
  }

  private synchronized RowTaker taker() {
    if (taker == null) {
      taker = new RowTaker(log, readable());
    }
    return taker;
  }
}
