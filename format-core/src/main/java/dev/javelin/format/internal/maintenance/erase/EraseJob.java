package dev.javelin.format.internal.maintenance.erase;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.change.RowChanges;
import dev.javelin.format.internal.commit.CleanupRecord;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.commit.UpdateConfig;
import dev.javelin.format.internal.maintenance.cleanup.CleanupJob;
import dev.javelin.format.internal.maintenance.indexing.IndexJobs;
import dev.javelin.format.internal.maintenance.optimize.OptimizeJob;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Refs;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.WriteAheadLog;
import dev.javelin.format.internal.overwrite.ReplacedRows;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.TaskRunner;
import dev.javelin.format.internal.write.FragmentWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deletes rows, rewrites the fragments and indexes that hold them, and removes the versions that
 * did. It keeps no state: until their versions go, the rows can be found again, and from then on
 * the cleanup has its own record.
 */
public final class EraseJob {
  /**
   * What was done or, in a dry run, would be; then the files are an estimate.
   *
   * @param rowsErased those that were not deleted already
   * @param retainedBy what still holds the rows: tags, branches, the locations of shallow clones,
   *     and versions that a commit in flight has pinned
   */
  public record Result(
      long rowsErased, long filesRemoved, List<String> retainedBy, List<Long> versionsRemoved) {}

  private static final int MAX_ATTEMPTS = 5;

  private final TableLog log;
  private final TaskRunner runner;
  private final Function<Manifest, Selection> binder;
  private final Holders holders;
  private long rowsErased;

  /**
   * @param binder gives the rows in the terms of a version's columns
   */
  public EraseJob(TableLog log, TaskRunner runner, Function<Manifest, Selection> binder) {
    this.log = log;
    this.runner = runner;
    this.binder = binder;
    holders = new Holders(log, runner, binder);
  }

  public Result run(boolean dryRun) {
    log.checkUnowned("remove its versions");
    Manifest latest = log.latest();
    latest.checkWritable();
    WriteAheadLog.checkWritable(log, latest);
    FragmentWriter.check(latest.schema(), latest.fileVersion());
    Selection selection = binder.apply(latest);
    Manifest surveyed = holders.survey();
    checkIndexes(surveyed);
    if (dryRun) {
      return estimate(latest, find(selection.liveIn(latest)).deletedRows());
    }
    if (!holders.isEmpty()) {
      surveyed = clearLatest(surveyed);
    }
    Set<Long> doomed = holders.versions();
    // An interrupted cleanup may have removed the versions by which the others were found.
    List<CleanupRecord> interrupted = CleanupRecord.readAll(log.store());
    interrupted.forEach(record -> doomed.addAll(record.versions()));
    doomed.retainAll(new HashSet<>(log.versions()));
    doomed.remove(surveyed.version());
    long files =
        doomed.isEmpty() && interrupted.isEmpty()
            ? 0
            : new CleanupJob(log, runner).remove(doomed).filesRemoved();
    Set<Long> stayed = new TreeSet<>(log.versions());
    stayed.retainAll(doomed);
    doomed.removeAll(stayed);
    Set<String> keepers = keepersOf(stayed);
    stayed.forEach(version -> keepers.add("version " + version));
    return new Result(rowsErased, files, List.copyOf(keepers), List.copyOf(doomed));
  }

  /** Returns a version that holds nothing of the rows, and has been surveyed. */
  private Manifest clearLatest(Manifest surveyed) {
    Manifest latest = surveyed;
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      long cleared;
      try {
        ReplacedRows rows = binder.apply(latest).liveIn(latest);
        RowChanges found = find(rows);
        Manifest deleted =
            found
                .commit(new Committer(log, latest).reading(List.of(rows)), log.store())
                .orElse(latest);
        rowsErased += found.deletedRows();
        cleared = rewrite(deleted).version();
      } catch (CommitConflictException e) {
        cleared = -1;
      }
      latest = holders.survey();
      checkIndexes(latest);
      if (cleared >= 0 && !holders.areInLatest() && hasOnlyIndexesOf(latest, cleared)) {
        return latest;
      }
    }
    throw new CommitConflictException(
        "Cannot erase rows from %s: other writers keep changing the fragments that hold them."
            .formatted(log.location()),
        "%d rows were deleted, and their bytes remain; run it again.".formatted(rowsErased),
        null);
  }

  /** Returns the version afterwards. */
  private Manifest rewrite(Manifest deleted) {
    long compacted =
        OptimizeJob.rewriting(log, deleted, runner, holders.fragments()).run(false).version();
    Manifest after = new IndexJobs(log, runner).retrain(log.version(compacted), holders.indexes());
    // The latest version stays, so it must not be one whose record may quote the values.
    return log.transaction(after).quotesCondition()
        ? new Committer(log, after).commit(new UpdateConfig(MapChanges.of(Map.of())))
        : after;
  }

  /** An index that was built meanwhile may have read the rows. */
  private boolean hasOnlyIndexesOf(Manifest latest, long cleared) {
    Manifest clean = cleared == latest.version() ? latest : log.findVersion(cleared);
    return clean != null && clean.indexes().containsAll(latest.indexes());
  }

  private RowChanges find(ReplacedRows rows) {
    return rows.find(log, ScanSpec.of(Schema.of()), runner);
  }

  private void checkIndexes(Manifest latest) {
    for (IndexMetadata index : new IndexJobs(log, runner).unerasable(latest)) {
      if (holders.areIn(index)) {
        throw new UnsupportedFeatureException(
            ("Cannot erase these rows from the %s index '%s', which Javelin cannot build. Drop it,"
                    + " erase, and build it again with the tool that made it.")
                .formatted(index.kind(), index.name()));
      }
    }
  }

  private Result estimate(Manifest latest, long rows) {
    List<IndexMetadata> replaced =
        new ArrayList<>(new IndexJobs(log, runner).trained(latest, holders.indexes()));
    latest.indexes().stream().filter(holders::areIn).forEach(replaced::add);
    Set<Long> free = holders.versions(replaced);
    Set<String> keepers = keepersOf(free);
    RoaringBitmap ids = holders.fragments();
    Set<String> files = new HashSet<>();
    for (long version : free) {
      for (Fragment fragment : log.version(version).fragments()) {
        if (ids.contains(fragment.id())) {
          fragment.allFiles().forEach(file -> files.add(file.path()));
        }
      }
    }
    // A version is a manifest and a transaction.
    return new Result(
        rows, files.size() + 2L * free.size(), List.copyOf(keepers), List.copyOf(free));
  }

  /**
   * Names the tags, clones and other branches that hold the rows.
   *
   * @param versions those of this branch that hold them. It loses the ones that these keep.
   */
  private Set<String> keepersOf(Set<Long> versions) {
    Refs refs = new Refs(log);
    Set<String> names = new TreeSet<>();
    Set<Long> kept = new HashSet<>();
    Map<String, Set<Long>> heldByBranch = new HashMap<>();
    List<String> branches = new ArrayList<>(List.of(TableLog.MAIN));
    for (Refs.Branch branch : refs.branches()) {
      branches.add(branch.name());
      if (Objects.equals(branch.parent(), log.branchName())
          && versions.contains(branch.parentVersion())) {
        names.add(branch.name());
        kept.add(branch.parentVersion());
      }
    }
    String own = TableLog.nameOf(log.branchName());
    for (String branch : branches) {
      if (!branch.equals(own)) {
        Holders theirs = new Holders(log.branch(branch), runner, binder);
        theirs.survey();
        heldByBranch.put(branch, theirs.versions());
        if (!theirs.isEmpty()) {
          names.add(branch);
        }
      }
    }
    heldByBranch.put(own, versions);
    Map<String, String> clones = refs.clones();
    for (Refs.Tag tag : refs.tags()) {
      String branch = TableLog.nameOf(tag.branch());
      if (heldByBranch.getOrDefault(branch, Set.of()).contains(tag.version())) {
        names.add(tag.name());
        Optional.ofNullable(clones.get(tag.name())).ifPresent(names::add);
        if (branch.equals(own)) {
          kept.add(tag.version());
        }
      }
    }
    versions.removeAll(kept);
    return names;
  }
}
