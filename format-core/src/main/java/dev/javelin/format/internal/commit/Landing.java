package dev.javelin.format.internal.commit;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.TableNotFoundException;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.DeletionFile;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Listing;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.Refs;
import dev.javelin.format.internal.manifest.TableLayout;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.Transaction;
import dev.javelin.format.storage.FileStatus;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a manifest that was just put continues its table. Put-if-absent also succeeds
 * where a cleanup has removed an earlier commit of that number, and where the table was dropped.
 *
 * @param base the version that {@code manifest} was built on; null if there was no table
 */
record Landing(TableLog log, Manifest manifest, @Nullable Manifest base, VersionPin pin) {
  private enum Outcome {
    LANDED,
    DROPPED,
    PASSED_OVER
  }

  /** Withdraws the manifest and throws, unless it has landed. */
  void confirm() {
    Outcome outcome;
    try {
      outcome = outcome();
    } catch (TableNotFoundException beingDropped) {
      outcome = Outcome.DROPPED;
    } catch (RuntimeException e) {
      if (pin.isOverdue()) {
        throw Publisher.unknown(log, manifest, "the writer stalled, and then the store failed", e);
      }
      return; // The put succeeded, and nothing speaks against it.
    }
    if (outcome == Outcome.LANDED) {
      return;
    }
    withdraw();
    throw outcome == Outcome.DROPPED
        ? new CommitConflictException(
            "Cannot commit to %s: it was dropped or replaced meanwhile.".formatted(log.location()),
            "Nothing was committed.",
            null)
        : Publisher.unknown(log, manifest, "a cleanup removed the versions around it", null);
  }

  /** By now the number may belong to a commit of a table that was made in a dropped one's place. */
  private void withdraw() {
    try {
      Manifest stored = log.findVersion(manifest.version());
      if (stored != null && stored.transactionFile().equals(manifest.transactionFile())) {
        AbandonedFiles.removeQuietly(log.store(), log.manifestPath(manifest.version()));
      }
    } catch (RuntimeException expected) {
      // What cannot be shown to be ours stays.
    }
  }

  private Outcome outcome() {
    Listing listed = log.newest();
    boolean isLatest = listed.latest() == manifest.version();
    List<Long> versions = isLatest || listed.whole() ? listed.versions() : log.versions();
    boolean followsBase = isLatest && showsBase(listed);
    boolean pinned = !followsBase && pin.hasHeld();
    if (followsBase || (isLatest && pinned)) {
      log.remember(listed, manifest);
      return Outcome.LANDED;
    }
    if (!pinned) { // A drop removes pins.
      Manifest stored = base == null ? null : log.findVersion(base.version());
      if (base != null && stored != null) {
        if (!stored.transactionFile().equals(base.transactionFile())) {
          return Outcome.DROPPED;
        }
      } else if (witnessIsGone()) {
        versions = log.versions(); // The writer may have stalled since the first listing.
        if (laterAmong(versions).isEmpty()) {
          return Outcome.DROPPED;
        }
      }
    }
    // Cleanup keeps the latest version, so a number that it removed always has a later one.
    List<Long> later = laterAmong(versions);
    if (later.isEmpty()) {
      return Outcome.LANDED;
    }
    // A listing beside busy writers can miss one new name and show the next.
    Manifest next =
        Stream.concat(Stream.of(manifest.version() + 1), later.stream())
            .flatMap(version -> Stream.ofNullable(log.findVersion(version)))
            .findFirst()
            .orElse(null);
    return (next == null ? pinned : isFollowedBy(next, versions, pinned))
        ? Outcome.LANDED
        : Outcome.PASSED_OVER;
  }

  /** Whether the file that the commit was built on is still there, which a drop would end. */
  private boolean showsBase(Listing listed) {
    Manifest stored = base == null ? null : log.recall(listed, base.version());
    return base != null
        && stored != null
        && stored.transactionFile().equals(base.transactionFile())
        && stored.timestamp().equals(base.timestamp());
  }

  private List<Long> laterAmong(List<Long> versions) {
    return versions.stream().filter(version -> version > manifest.version()).toList();
  }

  /** Looks for one file that a drop removes, and that a cleanup keeps until a later version. */
  private boolean witnessIsGone() {
    Set<String> inherited = base == null ? Set.of() : filesOf(base);
    String witness =
        manifest
            .dataFiles()
            .filter(file -> file.baseId().isEmpty())
            .map(DataFile::path)
            .max(Comparator.comparing(inherited::contains))
            .map(name -> TableLayout.DATA + "/" + name)
            .orElse(TableLayout.TRANSACTIONS + "/" + manifest.transactionFile());
    return log.store().stat(witness).isEmpty();
  }

  private boolean isFollowedBy(Manifest next, List<Long> versions, boolean pinned) {
    Set<String> added = filesOf(manifest);
    added.removeAll(base == null ? Set.of() : filesOf(base));
    if (!Collections.disjoint(added, filesOf(next))) {
      return true;
    }
    if (next.version() > manifest.version() + 1
        || (!added.isEmpty() && log.transaction(next).kind() == Transaction.Kind.APPEND)) {
      return false;
    }
    // The next commit may have replaced all that ours added, so look for signs of a cleanup.
    return pinned && !wasStoredAfter(next) && (base == null || followsUnheldVersion(versions));
  }

  /** By the store's own clock, which may be too coarse to tell. */
  private boolean wasStoredAfter(Manifest next) {
    Optional<Instant> theirs = storedAt(next);
    return theirs.isPresent() && storedAt(manifest).filter(theirs.get()::isBefore).isPresent();
  }

  private Optional<Instant> storedAt(Manifest version) {
    return log.store().stat(log.manifestPath(version.version())).map(FileStatus::modified);
  }

  /** Reference Lance's cleanup ignores pins, but leaves no older version that no ref holds. */
  private boolean followsUnheldVersion(List<Long> versions) {
    Refs refs = new Refs(log);
    Set<Long> unheld = new HashSet<>(versions);
    refs.tags().stream()
        .filter(tag -> Objects.equals(tag.branch(), log.branchName()))
        .forEach(tag -> unheld.remove(tag.version()));
    refs.branches().stream()
        .filter(branch -> Objects.equals(branch.parent(), log.branchName()))
        .forEach(branch -> unheld.remove(branch.parentVersion()));
    return LongStream.iterate(manifest.version() - 1, version -> version - 1)
        .takeWhile(version -> Collections.binarySearch(versions, version) >= 0)
        .anyMatch(unheld::contains);
  }

  /** The names of a version's data files, deletion files and index segments. */
  private static Set<String> filesOf(Manifest version) {
    Set<String> names = new HashSet<>();
    version.dataFiles().forEach(file -> names.add(file.path()));
    for (Fragment fragment : version.fragments()) {
      DeletionFile deletions = fragment.deletionFile();
      if (deletions != null) {
        names.add(deletions.name(fragment.id()));
      }
    }
    version.indexes().forEach(index -> names.add(index.uuid().toString()));
    return names;
  }
}
