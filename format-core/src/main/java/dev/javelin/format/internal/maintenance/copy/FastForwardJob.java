package dev.javelin.format.internal.maintenance.copy;

import static java.util.stream.Collectors.joining;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.Contents;
import dev.javelin.format.internal.commit.FastForward;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Refs;
import dev.javelin.format.internal.manifest.RowLineage;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.Transaction;
import dev.javelin.format.internal.manifest.WriteAheadLog;
import dev.javelin.format.internal.task.TaskRunner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves a branch up to a version that descends from its latest, in one commit. Files are copied
 * into the branch's own folder, because dropping the other branch deletes that one's.
 */
public final class FastForwardJob {
  private final TableLog target;
  private final TableLog source;
  private final Refs refs;
  private final Manifest head;

  /**
   * The source's versions that the target's last few equal, ending with its head's. The commit
   * records them, so that the next fast-forward can follow on.
   */
  private final List<Long> steps;

  private FastForwardJob(TableLog target, TableLog source, Manifest version) {
    this.target = target;
    this.source = source;
    refs = new Refs(target);
    head = target.latest();
    steps =
        new ArrayList<>(
            recordedSteps()
                .or(() -> sharedVersion().map(List::of))
                .filter(known -> known.get(known.size() - 1) <= version.version())
                .orElseThrow(() -> diverged(version)));
  }

  /** Returns the target's version afterwards. */
  public static Manifest run(
      TableLog target, TableLog source, Manifest version, TaskRunner runner) {
    return new FastForwardJob(target, source, version).run(version, runner);
  }

  private Manifest run(Manifest version, TaskRunner runner) {
    if (steps.get(steps.size() - 1) == version.version()) {
      return head;
    }
    head.checkWritable();
    version.checkWritable();
    WriteAheadLog.checkWritable(source, version);
    Map<String, String> properties = new HashMap<>();
    if (!head.schema().equals(version.schema()) && mayHaveUpdated(version)) {
      properties.put(Transaction.ASSIGNS_NEW_FIELDS, "true");
    }
    steps.add(version.version());
    VersionCopy copy = new VersionCopy(source, version, target, head);
    String record = steps.stream().map(String::valueOf).collect(joining(",", sourceName(), ""));
    properties.put(FastForward.PROPERTY, record);
    return new Committer(target, head)
        .properties(properties)
        .commit(new FastForward(renumbered(copy.run(runner))), copy::undo);
  }

  /** Otherwise the change feed can take the files of new fields for a schema change alone. */
  private boolean mayHaveUpdated(Manifest version) {
    return LongStream.rangeClosed(steps.get(steps.size() - 1) + 1, version.version())
        .mapToObj(
            number -> Optional.ofNullable(source.findVersion(number)).map(source::transaction))
        .anyMatch(commit -> commit.filter(FastForwardJob::updatesNoRow).isEmpty());
  }

  private static boolean updatesNoRow(Transaction commit) {
    return commit.preservesRows()
        || commit.kind() == Transaction.Kind.APPEND
        || commit.kind() == Transaction.Kind.DELETE;
  }

  /** A branch that is dropped and made again is another branch. */
  private String sourceName() {
    String name = source.branchName();
    if (name == null) {
      return TableLog.MAIN + " versions ";
    }
    Refs.Branch branch = refs.branch(name);
    return "%s of %s from %d versions ".formatted(name, branch.created(), branch.parentVersion());
  }

  private Optional<List<Long>> recordedSteps() {
    String prefix = sourceName();
    return Optional.ofNullable(target.transaction(head).properties().get(FastForward.PROPERTY))
        .filter(record -> record.startsWith(prefix))
        .map(record -> Stream.of(record.substring(prefix.length()).split(",")))
        .map(numbers -> numbers.map(Long::valueOf).toList());
  }

  /** The head's own number, if the source has it: a fork goes on counting from its parent. */
  private Optional<Long> sharedVersion() {
    Set<String> seen = new HashSet<>();
    for (String name = target.branchName(); ; ) {
      if (reaches(name)) {
        return Optional.of(head.version());
      }
      Refs.Branch branch = name == null || !seen.add(name) ? null : refs.branch(name);
      if (branch == null || branch.parentVersion() != head.version()) {
        return Optional.empty();
      }
      name = branch.parent(); // It has no commit of its own.
    }
  }

  /** Whether the source's history has the version of a branch that has the head's number. */
  private boolean reaches(@Nullable String branchName) {
    Set<String> seen = new HashSet<>(); // Damaged records could go round in a circle.
    for (String name = source.branchName(); !Objects.equals(name, branchName); ) {
      Refs.Branch branch = name == null || !seen.add(name) ? null : refs.branch(name);
      if (branch == null || branch.parentVersion() < head.version()) {
        return false;
      }
      name = branch.parent();
    }
    return true;
  }

  /** Rows, overlays and indexes carry version numbers, which must become the target's. */
  private Contents renumbered(Contents copied) {
    List<Fragment> fragments = new ArrayList<>();
    for (Fragment stored : copied.fragments()) {
      Fragment fragment =
          stored.withOverlays(each -> each.committedAt(renumber(each.committedVersion())));
      if (fragment.hasRowIds()) {
        FileLocator inline = FileLocator.LOCAL;
        fragment =
            fragment
                .withCreatedAt(
                    RowLineage.createdAt(target.store(), inline, stored).map(this::renumber))
                .withUpdatedAt(
                    RowLineage.updatedAt(target.store(), inline, stored).map(this::renumber));
      }
      fragments.add(fragment);
    }
    // An index may not have seen the overlays that now share its number.
    return new Contents(
        copied.source(),
        fragments,
        copied.indexes().stream()
            .map(
                index ->
                    index.tableVersion() <= steps.get(0)
                        ? index
                        : index.withTableVersion(renumber(index.tableVersion()) - 1))
            .toList(),
        copied.bases());
  }

  /** The target's first version that shows what one of the source's did. */
  private long renumber(long version) {
    long laterSteps = steps.stream().filter(step -> step >= version).count() - 1;
    return version <= steps.get(0) ? version : head.version() + 1 - Math.max(0, laterSteps);
  }

  private InvalidInputException diverged(Manifest version) {
    return new InvalidInputException(
        ("Cannot fast-forward '%s' of %s to version %d of '%s', which lacks its version %d. Create"
                + " a branch from the latest version and write to that, or bring the rows over with"
                + " MERGE.")
            .formatted(
                TableLog.nameOf(target.branchName()),
                target.rootStore().location(),
                version.version(),
                TableLog.nameOf(source.branchName()),
                head.version()));
  }
}
