package dev.javelin.format.internal.maintenance.cleanup;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.commit.CleanupRecord;
import dev.javelin.format.internal.commit.VersionPin;
import dev.javelin.format.internal.manifest.Damage;
import dev.javelin.format.internal.manifest.Refs;
import dev.javelin.format.internal.manifest.TableLayout;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.task.TaskRunner;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Removes old versions of one branch, and then its files that no remaining version, tag or branch
 * needs. The order of its steps is what makes it safe beside writers and across a crash: see {@link
 * VersionPin} and {@link CleanupRecord}.
 *
 * <p>A damaged manifest goes like any other once it has expired. One that stays may need any file,
 * so everything stays with it. A damaged tag may name any version, so it keeps all of those.
 */
public final class CleanupJob {
  /**
   * What was removed, or in a dry run would be.
   *
   * @param filesRemoved manifests too
   * @param retainedBy the tags, branches and damaged versions that hold files which would otherwise
   *     have gone
   */
  public record Result(
      long oldVersions, long filesRemoved, long bytesRemoved, List<String> retainedBy) {}

  private static final System.Logger LOG = System.getLogger(CleanupJob.class.getName());

  private final TableLog log;
  private final ObjectStore store;
  private final TaskRunner runner;

  public CleanupJob(TableLog log, TaskRunner runner) {
    this.log = log;
    this.runner = runner;
    store = log.store();
  }

  /**
   * @param deleteUnverified also removes young files that no version names, as a write's are
   */
  public Result run(Retention retention, boolean deleteUnverified, boolean dryRun) {
    try {
      log.latest().checkWritable();
    } catch (CorruptDataException e) {
      Damage.latestOrThrow(log, e); // The plan will meet it again, and keep everything.
    }
    List<Long> expired = retention.expired(log, log.versions(), Instant.now());
    return remove(expired, deleteUnverified, dryRun, true);
  }

  /** Removes any versions but the latest, such that a rerun is sure to find all of their files. */
  public Result remove(Collection<Long> versions) {
    return remove(versions, false, false, false);
  }

  private Result remove(
      Collection<Long> versions, boolean deleteUnverified, boolean dryRun, boolean evenIfFull) {
    log.checkUnowned("remove its versions");
    Instant now = Instant.now();
    List<CleanupRecord> earlier = CleanupRecord.readAll(store);
    Set<Long> doomed = new TreeSet<>(versions);
    CleanupRecord intent = CleanupRecord.intended(doomed);
    if (!dryRun && !doomed.isEmpty()) {
      intent.write(store, evenIfFull);
    }
    Plan plan;
    try {
      plan = plan(doomed, earlier, deleteUnverified ? Instant.MAX : now.minus(Retention.GRACE));
    } catch (RuntimeException e) {
      if (!dryRun) {
        store.delete(intent.path()); // Nothing was removed, so the versions may be tagged again.
      }
      throw e;
    }
    if (!dryRun) {
      carryOut(plan, doomed, intent, evenIfFull);
      earlier.forEach(record -> record.revoke(log, !plan.blind()));
    }
    List<FileStatus> removed = new ArrayList<>(plan.manifests());
    removed.addAll(plan.files());
    long bytes = removed.stream().mapToLong(FileStatus::size).sum();
    return new Result(plan.manifests().size(), removed.size(), bytes, plan.retainedBy());
  }

  /**
   * @param blind whether damage hides which files are needed
   */
  private record Plan(
      List<FileStatus> manifests, List<FileStatus> files, List<String> retainedBy, boolean blind) {}

  /** Takes out of {@code doomed} the versions that turn out to be held. */
  private Plan plan(Set<Long> doomed, List<CleanupRecord> earlier, Instant unnamedBefore) {
    // Files are listed first, so that any commit which names one of them is seen below.
    List<FileStatus> listed = FileNames.withoutOtherTables(listFiles());
    VersionPin.oldestPinned(log).ifPresent(oldest -> doomed.removeIf(version -> version >= oldest));

    Refs refs = new Refs(log);
    Set<String> retainedBy = new TreeSet<>();
    Set<Long> held = new TreeSet<>();
    for (String name : refs.tagNames()) {
      Set<Long> tagged = heldByTag(refs, name, doomed);
      if (!tagged.isEmpty()) {
        held.addAll(tagged);
        retainedBy.add(name);
      }
    }
    Set<String> damaged = new TreeSet<>();
    List<Refs.Branch> branches = branches(refs, damaged);
    Set<String> needed = neededBy(log, doomed, damaged);
    Set<String> present =
        listed.stream().map(file -> FileNames.of(file.path())).collect(Collectors.toSet());
    Set<String> heldByRefs = new HashSet<>();
    for (Refs.Branch branch : branches) {
      if (damaged.isEmpty() && !branch.name().equals(log.branchName())) {
        Set<String> names = neededBy(log.branch(branch.name()), Set.of(), damaged);
        Optional<Long> fork = forkVersion(refs, branch).filter(doomed::contains);
        if (fork.isPresent() && names.stream().anyMatch(present::contains)) {
          // The fork's version stays too: without it, nothing would vouch for these files later.
          held.add(fork.get());
          reach(log, List.of(fork.get())).names().stream()
              .filter(name -> !name.endsWith(".txn"))
              .forEach(names::add);
        }
        if (names.stream().anyMatch(name -> present.contains(name) && !needed.contains(name))) {
          retainedBy.add(branch.name());
        }
        heldByRefs.addAll(names);
      }
    }
    needed.addAll(heldByRefs);
    needed.addAll(reach(log, held).noting(damaged).names());
    if (!damaged.isEmpty()) {
      LOG.log(
          System.Logger.Level.WARNING,
          "Cleanup removes nothing from {0}, since any file may be needed by its {1}. Restore an"
              + " earlier version if that is the latest, then clean up with limits that let it go."
              + " Drop a damaged branch.",
          log.location(),
          String.join(" or ", damaged));
      doomed.clear();
      retainedBy.addAll(damaged);
      return new Plan(List.of(), List.of(), List.copyOf(retainedBy), true);
    }
    doomed.removeAll(held);

    Set<String> once = reach(log, doomed).names();
    earlier.forEach(record -> once.addAll(record.files()));
    Set<String> manifestPaths = doomed.stream().map(log::manifestPath).collect(Collectors.toSet());
    return new Plan(
        listed.stream().filter(file -> manifestPaths.contains(file.path())).toList(),
        listed.stream().filter(file -> isGarbage(file, needed, once, unnamedBefore)).toList(),
        List.copyOf(retainedBy),
        false);
  }

  private Set<Long> heldByTag(Refs refs, String name, Set<Long> doomed) {
    try {
      return refs.findCheckedTagOfBranch(name).map(Refs.Tag::version).stream()
          .filter(doomed::contains)
          .collect(Collectors.toSet());
    } catch (CorruptDataException e) {
      LOG.log(System.Logger.Level.WARNING, "Cleanup keeps every version. " + e.getMessage());
      return Set.copyOf(doomed);
    }
  }

  private static List<Refs.Branch> branches(Refs refs, Set<String> damaged) {
    List<Refs.Branch> branches = new ArrayList<>();
    for (String name : refs.branchNames()) {
      try {
        refs.findBranch(name).ifPresent(branches::add);
      } catch (CorruptDataException e) {
        damaged.add("damaged branch " + name);
      }
    }
    return branches;
  }

  /** The version of this branch from which another descends, through any others between. */
  private Optional<Long> forkVersion(Refs refs, Refs.Branch branch) {
    Set<String> visited = new HashSet<>();
    for (Refs.Branch at = branch; at != null && visited.add(at.name()); ) {
      String parent = at.parent();
      if (Objects.equals(parent, log.branchName())) {
        return Optional.of(at.parentVersion());
      }
      at = parent == null ? null : refs.findBranch(parent).orElse(null);
    }
    return Optional.empty();
  }

  private static boolean isGarbage(
      FileStatus file, Set<String> needed, Set<String> onceNamed, Instant unnamedBefore) {
    String name = FileNames.of(file.path());
    if (name == null || needed.contains(name)) {
      return false;
    }
    if (!FileNames.isInUsualPlace(file.path())) {
      return onceNamed.contains(name);
    }
    if (name.endsWith(".pin")) {
      return file.modified().isBefore(Instant.now().minus(VersionPin.LIFETIME));
    }
    return onceNamed.contains(name) || file.modified().isBefore(unnamedBefore);
  }

  private void carryOut(Plan plan, Set<Long> doomed, CleanupRecord intent, boolean evenIfFull) {
    List<String> paths = plan.files().stream().map(FileStatus::path).toList();
    CleanupRecord decision =
        CleanupRecord.decided(
            doomed, paths.stream().map(FileNames::of).collect(Collectors.toSet()));
    if (!paths.isEmpty() || !doomed.isEmpty()) {
      decision.write(store, evenIfFull);
    }
    try {
      if (!doomed.isEmpty()) {
        CleanupRecord.checkHolds(store, intent.path());
      }
    } catch (CommitConflictException revoked) {
      store.delete(decision.path());
      throw revoked;
    }
    List<String> manifests = doomed.stream().map(log::manifestPath).toList();
    runner.run(
        log.io(),
        "cleanup: removing old versions",
        runner.share(manifests, part -> new DeleteVersionsTask(decision.path(), part)));
    delete("cleanup: removing files", paths);
    delete(
        "cleanup: removing emptied folders",
        paths.stream()
            .map(path -> path.substring(0, path.lastIndexOf('/')))
            .filter(folder -> folder.contains("/") && !folder.startsWith(TableLayout.REFS))
            .distinct()
            .toList());
    store.delete(intent.path());
    store.delete(decision.path());
  }

  private List<FileStatus> listFiles() {
    List<String> folders = new ArrayList<>(TableLayout.BRANCH_FOLDERS);
    if (log.branchName() == null) {
      folders.add(TableLayout.REFS);
    }
    return runner
        .run(log.io(), "cleanup: listing files", folders.stream().map(ListTask::new).toList())
        .stream()
        .flatMap(List::stream)
        .map(ListTask.Listed::status)
        .toList();
  }

  /**
   * What all but some of a branch's versions need. If another cleanup removes one meanwhile, later
   * versions have taken its place, and those are read instead.
   */
  private Set<String> neededBy(TableLog branch, Set<Long> ignored, Set<String> damaged) {
    Set<String> names = new HashSet<>();
    Set<Long> seen = new HashSet<>(ignored);
    while (true) {
      Reach reach = reach(branch, branch.versions().stream().filter(seen::add).toList());
      names.addAll(reach.noting(damaged).names());
      if (reach.complete()) {
        return names;
      }
    }
  }

  private record Reach(boolean complete, Set<String> names, Set<String> damaged) {
    Reach noting(Set<String> allDamaged) {
      allDamaged.addAll(damaged);
      return this;
    }
  }

  private Reach reach(TableLog branch, Collection<Long> versions) {
    String name = TableLog.nameOf(branch.branchName());
    List<ReachTask> tasks = runner.share(List.copyOf(versions), part -> new ReachTask(name, part));
    Set<String> names = new HashSet<>();
    Set<String> damaged = new HashSet<>();
    String where = branch.branchName() == null ? "" : " of branch " + name;
    boolean complete = true;
    for (ReachTask.Result result :
        runner.run(log.branch(null).io(), "cleanup: reading versions", tasks)) {

      complete &= result.complete();
      names.addAll(result.names());
      result.damaged().forEach(version -> damaged.add("damaged version " + version + where));
    }
    return new Reach(complete, names, damaged);
  }

  private void delete(String description, List<String> paths) {
    runner.run(log.io(), description, runner.share(paths, DeleteTask::new));
  }
}
