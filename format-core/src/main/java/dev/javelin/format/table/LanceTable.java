package dev.javelin.format.table;

import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.commit.Operation;
import dev.javelin.format.internal.commit.RefChanges;
import dev.javelin.format.internal.commit.Restore;
import dev.javelin.format.internal.commit.UpdateConfig;
import dev.javelin.format.internal.file.ReadCache;
import dev.javelin.format.internal.hadoop.StoreSettings;
import dev.javelin.format.internal.hadoop.Stores;
import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.maintenance.TableConfig;
import dev.javelin.format.internal.maintenance.copy.CloneJob;
import dev.javelin.format.internal.maintenance.copy.FastForwardJob;
import dev.javelin.format.internal.maintenance.optimize.UpgradeJob;
import dev.javelin.format.internal.manifest.BlobRoots;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Refs;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.overwrite.ReplacedRows;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.task.ThreadRunner;
import dev.javelin.format.internal.write.StagedFragments;
import dev.javelin.format.internal.write.TableWrite;
import dev.javelin.format.storage.ObjectStore;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * The place of a Lance table, which need not exist yet. It holds no version and nothing to close,
 * only a cache of file metadata, and threads may share it. Failures are unchecked {@link
 * dev.javelin.format.error.LanceException}s.
 *
 * <pre>{@code
 * LanceTable table = LanceTable.open("/data/events.lance");
 * table.append().from(reader);
 * try (ArrowReader rows = table.latest().scan().toArrow(allocator)) { ... }
 * }</pre>
 */
public final class LanceTable {
  /** For the footers and page metadata that scans and takes have read. */
  private static final long CACHE_BYTES = 64 << 20;

  private final TableLog log;

  private LanceTable(TableLog log) {
    this.log = log;
  }

  /**
   * The table at a local path or a URI. Any scheme but {@code file:} needs Hadoop on the class
   * path. This reads no file.
   */
  public static LanceTable open(String location) {
    return open(location, Map.of());
  }

  /**
   * Like {@link #open(String)}, with Lance's storage options, such as {@code region}, or Hadoop's
   * settings, such as {@code fs.s3a.endpoint}. They override {@code core-site.xml} for this table
   * alone.
   */
  public static LanceTable open(String location, Map<String, String> storageOptions) {
    return open(new Stores(null, StoreSettings.of(storageOptions)).openTyped(location, true));
  }

  /** The table at the root of a store. This reads nothing. */
  public static LanceTable open(ObjectStore store) {
    return new LanceTable(new TableLog(TaskIo.of(store).withCache(new ReadCache(CACHE_BYTES))));
  }

  /**
   * This table, with external blobs readable under these absolute paths or URIs. Otherwise they are
   * read only under the table's folder and its base paths.
   */
  public LanceTable withExternalBlobRoots(String... roots) {
    List<String> checked = BlobRoots.checked(List.of(roots));
    return new LanceTable(log.withBlobRoots(() -> checked));
  }

  /** The table's folder, as an absolute path or URI. It is the same for all its branches. */
  public String location() {
    return log.rootStore().location();
  }

  /** Whether a version has been committed. */
  public boolean exists() {
    return log.exists();
  }

  /** The numbers of the versions that can be read, oldest first. */
  public List<Long> versions() {
    return List.copyOf(log.versions());
  }

  /**
   * The newest version.
   *
   * @throws dev.javelin.format.error.TableNotFoundException if there is no table
   */
  public Snapshot latest() {
    return new Snapshot(log, log.latest());
  }

  /** A version by its number; the first is 1. */
  public Snapshot version(long version) {
    return new Snapshot(log, log.version(version));
  }

  /** The newest version that was committed at or before a time. */
  public Snapshot asOf(Instant time) {
    return new Snapshot(log, log.asOf(time));
  }

  /** The version that a tag names, on whichever branch it lies. */
  public Snapshot tag(String name) {
    Refs refs = new Refs(log);
    Refs.Tag tag = refs.tag(name);
    TableLog branch = refs.logOf(tag);
    return new Snapshot(branch, branch.version(tag.version()));
  }

  /** A branch of this table, to read and write like the table itself. This reads nothing. */
  public LanceTable branch(String name) {
    return new LanceTable(log.branch(name));
  }

  /** A write that starts the table, and fails if it exists. */
  public Write create() {
    return new Write(log, TableWrite.Mode.CREATE);
  }

  /**
   * A write that adds rows, or starts the table. Columns match by name, in any letter case, and
   * keep their stored types; a nullable one that the data lacks is filled with null.
   */
  public Write append() {
    return new Write(log, TableWrite.Mode.APPEND);
  }

  /**
   * A write that replaces the rows and the schema, or starts the table. Data with just the table's
   * columns keeps their stored types and metadata. Older versions stay readable.
   */
  public Write overwrite() {
    return new Write(log, TableWrite.Mode.OVERWRITE);
  }

  /**
   * A write that replaces the rows which match, or starts the table. Columns match as in {@link
   * #append}, and the new rows need not match the filter. It cannot be staged.
   */
  public Write overwrite(Filter replaced) {
    return new Write(
        log,
        read -> {
          ReplacedRows rows = ReplacedRows.matching(read, replaced.bind(log, read));
          return written -> rows;
        });
  }

  /**
   * A write that replaces the partitions which its rows fall into, or starts the table. A table
   * without partitions is one. Columns match as in {@link #append}. It cannot be staged.
   */
  public Write overwritePartitions() {
    return new Write(
        log,
        read -> {
          ReplacedRows.checkPartitioning(read);
          return written -> ReplacedRows.inPartitionsOf(read, written);
        });
  }

  /**
   * Commits other terms for {@link Write#partitionBy}, or none. They apply to later writes, and
   * {@link #optimize} moves the rows that are there.
   */
  public Snapshot partitionBy(String... terms) {
    Manifest read = log.latest();
    String stored = PartitionSpec.parse(String.join(", ", terms), read.schema()).stored();
    Operation update = new UpdateConfig(MapChanges.of(Map.of(PartitionSpec.KEY, stored)));
    return new Snapshot(log, new Committer(log, read).commit(update));
  }

  /**
   * Commits the columns by which {@link #optimize} keeps rows together, or none. It moves no rows.
   */
  public Snapshot clusterBy(String... columns) {
    Manifest read = log.latest();
    String stored = ClusterKey.parse(String.join(", ", columns), read.schema()).stored();
    Operation update = new UpdateConfig(MapChanges.of(Map.of(ClusterKey.KEY, stored)));
    return new Snapshot(log, new Committer(log, read).commit(update));
  }

  /**
   * Commits staged writes of one mode and schema as one version, their rows in this order. It is
   * safe to repeat: if they have been committed, it returns that version. After a failure their
   * files remain, for another try or for {@link #abort}.
   */
  public Snapshot commit(List<StagedWrite> writes) {
    return Snapshot.afterWrite(log, StagedFragments.join(unwrap(writes)).commit(log));
  }

  /**
   * Removes the files of staged writes that no one is committing. It refuses writes that have been
   * committed.
   */
  public void abort(List<StagedWrite> writes) {
    StagedFragments.abort(log, unwrap(writes));
  }

  /** Schema changes to the newest version. */
  public Alteration alter() {
    return new Alteration(log, log.latest());
  }

  /** The indexes, to build, refresh, list and drop. */
  public Indexes indexes() {
    return new Indexes(log);
  }

  /** Commits a table property. One named like a write option becomes its default. */
  public Snapshot setProperty(String key, String value) {
    return changeProperties(MapChanges.of(Map.of(key, value)));
  }

  /** Commits the removal of a table property. */
  public Snapshot removeProperty(String key) {
    return changeProperties(MapChanges.removing(List.of(key)));
  }

  /** Commits a new version that equals an earlier one. */
  public Snapshot restore(long version) {
    return new Snapshot(log, new Restore(version).commit(log));
  }

  /** Commits a new version that equals the one that was the latest at a time. */
  public Snapshot restore(Instant time) {
    return restore(log.asOf(time).version());
  }

  /** Moves this branch up to the latest version of one that descends from its own latest. */
  public Snapshot fastForward(String toBranch) {
    TableLog source = log.branch(toBranch);
    return new Snapshot(log, FastForwardJob.run(log, source, source.latest(), new ThreadRunner()));
  }

  /** Starts a table with a version of this branch. It shares the files, which a tag here keeps. */
  public Snapshot shallowClone(long version, LanceTable target) {
    return cloneInto(version, target, false);
  }

  /** Starts a table with a version of this branch, and copies of its files. */
  public Snapshot deepClone(long version, LanceTable target) {
    return cloneInto(version, target, true);
  }

  private Snapshot cloneInto(long version, LanceTable target, boolean deep) {
    return new Snapshot(
        target.log, CloneJob.run(log, log.version(version), target.log, deep, new ThreadRunner()));
  }

  /** The names of the tags, on all branches. */
  public List<String> tags() {
    return new Refs(log).tags().stream().map(Refs.Tag::name).toList();
  }

  /** Names a version of this branch. */
  public void createTag(String name, long version) {
    new RefChanges(log).createTag(name, version);
  }

  /** Removes a tag, which must exist. */
  public void dropTag(String name) {
    new RefChanges(log).dropTag(name);
  }

  /** The names of the branches other than {@code main}. */
  public List<String> branches() {
    return new Refs(log).branches().stream().map(Refs.Branch::name).toList();
  }

  /** Forks a branch from a version of this one, copying no data, and returns it. */
  public LanceTable createBranch(String name, long version) {
    return new LanceTable(new RefChanges(log).createBranch(name, version));
  }

  /** Removes a branch and its files, unless a tag or another branch depends on them. */
  public void dropBranch(String name) {
    new RefChanges(log).dropBranch(name);
  }

  /** A compaction of this branch. */
  public Optimize optimize() {
    return new Optimize(log);
  }

  /** Rewrites a table of file format 0.1 in that of a new table. Any other stays as it is. */
  public Snapshot upgrade() {
    return new Snapshot(log, UpgradeJob.run(log, log.latest(), new ThreadRunner(), null).after());
  }

  /** Like {@link #upgrade()}, to a format such as {@code 2.0}. */
  public Snapshot upgrade(String fileFormatVersion) {
    return new Snapshot(
        log, UpgradeJob.run(log, log.latest(), new ThreadRunner(), fileFormatVersion).after());
  }

  /** A removal of this branch's old versions and unneeded files. */
  public Cleanup cleanup() {
    return new Cleanup(log);
  }

  /** The filling of a column's nulls, in many commits. */
  public Backfill backfill(String column) {
    return new Backfill(log, column);
  }

  /** The removal of the matching rows from every file and version. */
  public Erase erase(Filter filter) {
    return new Erase(log, filter);
  }

  @Override
  public String toString() {
    return "LanceTable[" + log.location() + "]";
  }

  private Snapshot changeProperties(MapChanges changes) {
    TableConfig.refuseRules(changes.applyTo(Map.of()));
    Manifest read = log.latest();
    Operation update = new UpdateConfig(TableConfig.checked(read, changes));
    return new Snapshot(log, new Committer(log, read).commit(update));
  }

  private static List<StagedFragments> unwrap(List<StagedWrite> writes) {
    return writes.stream().map(StagedWrite::fragments).toList();
  }
}
