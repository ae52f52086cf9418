package dev.javelin.format.internal.commit;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.CommitUnknownException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.WriteAheadLog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Commits operations; nothing else writes a manifest.
 *
 * <p>An attempt checks each commit made since the read version, applies the operation to the latest
 * one, and puts the result in place if no one else has. After a lost race it tries again, without
 * limit, since every lost race is another writer's progress.
 */
public final class Committer {
  private static final System.Logger LOG = System.getLogger(Committer.class.getName());
  private static final long FIRST_PAUSE_NANOS = 2_000_000;
  private static final int MAX_DOUBLINGS = 5;
  private static final long LONGEST_PAUSE_NANOS = 2_000_000_000;

  /** Well within a pin's life, so that the pin cannot have lapsed since the listing. */
  private static final long LISTING_LIFE_NANOS = VersionPin.LIFETIME.dividedBy(2).toNanos();

  private final TableLog log;
  private final @Nullable Manifest read;
  private final Map<String, String> properties = new TreeMap<>();
  private final Map<String, @Nullable String> config = new TreeMap<>();
  private final List<Premise> premises = new ArrayList<>();
  private @Nullable Operation alteration;
  private Predicate<Manifest> alreadyDone = manifest -> false;
  private boolean overDamage;
  private CommitLabel label = CommitLabel.NONE;

  /** For operations planned on version {@code read}, which is null if there was no table. */
  public Committer(TableLog log, @Nullable Manifest read) {
    this.log = log;
    this.read = read;
    properties.putAll(log.commitProperties());
    if (read != null && read.isPreview() && onlyAddsFields(read)) {
      alteration = new Project(read.schema());
    }
  }

  /** For a {@link Manifest#withSchema preview} with wider columns: the change that it shows. */
  public Committer after(Widen widening) {
    alteration = widening;
    return this;
  }

  /** Says that the version read stands in for the latest, whose manifest is damaged. */
  Committer overDamage() {
    overDamage = true;
    return this;
  }

  public TableLog log() {
    return log;
  }

  /** The version that the operation was planned on; null if there was no table. */
  public @Nullable Manifest read() {
    return read;
  }

  /** Whether the commit changes the schema, even if its operation does nothing. */
  public boolean altersSchema() {
    return alteration != null;
  }

  /** Adds entries to the record of the commit. */
  public Committer properties(Map<String, String> entries) {
    properties.putAll(entries);
    return this;
  }

  /** Also sets config keys in the same commit, whatever they hold by then; null removes one. */
  public Committer config(Map<String, ? extends @Nullable String> changes) {
    config.putAll(changes);
    return this;
  }

  /**
   * Records a user's label. If the table has its mark already, {@link #commit} removes the caller's
   * files, and returns a version that has it.
   */
  public Committer labelled(CommitLabel given) {
    label = given;
    return properties(given.properties()).config(given.config());
  }

  /** For a write that turns out to change nothing, and must not change anything when repeated. */
  public Optional<Manifest> commitMark() {
    return label.mark() == null
        ? Optional.empty()
        : Optional.of(commit(new UpdateConfig(MapChanges.of(label.config()))));
  }

  /**
   * Declares what the operation has read, so that it conflicts with a commit that changed that. One
   * that creates the table has read none of it.
   */
  public Committer reading(Collection<? extends Premise> found) {
    if (read != null) {
      premises.addAll(found);
    }
    return this;
  }

  /**
   * Tests the latest version before each attempt. If it passes, nothing is committed and {@link
   * #commit} returns that version. The test may also throw.
   */
  public Committer unless(Predicate<Manifest> test) {
    alreadyDone = test;
    return this;
  }

  /** Commits for a caller that has no files to remove, or that removes them itself. */
  public Manifest commit(Operation operation) {
    return commit(operation, () -> {});
  }

  /**
   * Commits, and returns the new version.
   *
   * @param undo removes the caller's files without throwing. It runs if the commit is certain to
   *     have failed.
   * @throws CommitUnknownException if the commit may have landed; after any other exception it is
   *     certain not to have
   */
  public Manifest commit(Operation operation, Runnable undo) {
    CommitFiles files = new CommitFiles(log.store());
    Runnable discard =
        () -> {
          files.removeAll();
          undo.run();
        };
    return Undo.onFailure(() -> commitPinned(operation, files, discard), discard);
  }

  private Manifest commitPinned(Operation operation, CommitFiles files, Runnable discard) {
    // The caller may have skipped its work, so this holds even if the mark has gone since.
    if (read != null && label.isRepeatIn(read)) {
      return skip(read.stored(), discard);
    }
    if (read != null) {
      read.checkWritable();
    }
    long needed = operation instanceof Restore restore ? restore.version() : Long.MAX_VALUE;
    try (VersionPin pin = VersionPin.hold(log, Math.min(needed, versionOf(oldestRead())))) {
      if (operation instanceof Restore) {
        CleanupRecord.checkStays(log, needed);
      }
      return commit(operation, pin, files, discard);
    }
  }

  private Manifest commit(
      Operation operation, VersionPin pin, CommitFiles files, Runnable discard) {
    String uuid = UUID.randomUUID().toString();
    Manifest checked = oldestRead();
    long listedNanos = 0;
    long putNanos = 0;
    for (int attempt = 0; ; attempt++) {
      pause(attempt, putNanos);
      pin.renew();
      boolean mayStep =
          attempt > 0 && !overDamage && System.nanoTime() - listedNanos < LISTING_LIFE_NANOS;
      Manifest base = mayStep && checked != null ? stepToLatest(operation, checked) : null;
      boolean stepped = base != null;
      if (!stepped) {
        listedNanos = System.nanoTime();
        base = overDamage ? standIn(operation) : log.findLatest();
      }
      if (base != null) {
        base.checkWritable();
        if (label.isRepeatIn(base)) {
          return skip(base, discard);
        } else if (alreadyDone.test(base)) {
          files.removeAll();
          return base;
        }
      }
      if (attempt == 0) {
        for (Manifest seen : versionsRead().distinct().toList()) {
          checkSameTable(operation, seen, base);
        }
      } else if (versionOf(base) <= versionOf(checked)) {
        checkSameTable(operation, checked, base);
      }
      if (base != null && !stepped) {
        checkRivals(operation, checked, base);
      }
      checked = base;
      Manifest manifest = prepare(operation, base, uuid, files);
      pin.renew();
      long start = System.nanoTime();
      if (Publisher.publish(log, manifest, new Landing(log, manifest, base, pin)::confirm)) {
        return manifest;
      }
      putNanos = System.nanoTime() - start;
    }
  }

  private @Nullable Manifest standIn(Operation operation) {
    if (log.newest().latest() != versionOf(read)) {
      throw conflict(operation, "another writer has changed the damaged table");
    }
    return read;
  }

  private Manifest skip(Manifest marked, Runnable discard) {
    discard.run();
    LOG.log(
        System.Logger.Level.WARNING,
        "{0} has {1} or a later one, so this write is skipped.",
        log.location(),
        label.mark());
    return marked;
  }

  /**
   * After a lost race, reads and checks version after version until one is missing. That costs less
   * than a listing, and leaves others less time to get ahead. The pin keeps cleanup from making a
   * gap after a version that a listing showed as the latest.
   *
   * @return null if there is a conflict or no later version, which a listing must then explain
   */
  private @Nullable Manifest stepToLatest(Operation operation, Manifest checked) {
    Manifest latest = checked;
    for (Manifest next; (next = log.findVersion(latest.version() + 1)) != null; latest = next) {
      Rival rival = new Rival(log, read, latest, next, log.transaction(next));
      if (conflictOf(operation, rival).isPresent()) {
        return null;
      }
    }
    return latest.version() > checked.version() ? latest : null;
  }

  private Manifest prepare(
      Operation operation, @Nullable Manifest base, String uuid, CommitFiles files) {
    if (base != null && !isUpkeep(operation)) {
      WriteAheadLog.checkWritable(log, base);
    }
    Draft draft;
    if (read != null && read.isPreview()) {
      Operation first = Objects.requireNonNull(alteration, "Nothing has written the wider columns");
      draft = Draft.evolving(log, read, Objects.requireNonNull(base), files, first, operation);
    } else {
      draft = new Draft(log, read, base, versionOf(base) + 1, files);
      operation.applyTo(draft);
    }
    Map<String, String> stored = draft.manifest().config();
    draft.manifest().config(MapChanges.of(config).inAnyCase(stored).applyTo(stored));
    Optional<String> outdated = RuleGuard.conflictOf(operation, base, draft);
    if (outdated.isPresent()) {
      throw conflict(operation, outdated.get());
    }
    draft.transaction().putAllProperties(properties);
    if (operation instanceof Append && !premises.isEmpty()) {
      draft.transaction().putProperties(Rival.READ_TABLE, "true");
    }
    return draft.finish(uuid);
  }

  private static boolean onlyAddsFields(Manifest preview) {
    return preview
        .stored()
        .schema()
        .flatten()
        .allMatch(
            old ->
                preview
                    .schema()
                    .byId(old.id())
                    .filter(f -> f.type().equals(old.type()))
                    .isPresent());
  }

  /** Whether an operation leaves the table's rows and columns as they are. */
  private static boolean isUpkeep(Operation operation) {
    return operation instanceof Rewrite
        || operation instanceof ReserveFragments
        || operation instanceof DataReplacement
        || operation instanceof CreateIndex
        || operation instanceof UpdateConfig;
  }

  /** A table that was dropped and made again has the same version numbers, but other commits. */
  private void checkSameTable(
      Operation operation, @Nullable Manifest seen, @Nullable Manifest latest) {
    if (seen == null) {
      return;
    }
    Manifest stored = versionOf(latest) > seen.version() ? log.findVersion(seen.version()) : latest;
    boolean same =
        stored == null
            ? latest != null
            : stored.transactionFile().equals(seen.transactionFile())
                && stored.timestamp().equals(seen.timestamp());
    if (!same) {
      throw conflict(operation, "the table was dropped or replaced");
    }
  }

  private void checkRivals(Operation operation, @Nullable Manifest checked, Manifest latest) {
    Manifest before = checked;
    while (versionOf(before) < latest.version()) {
      Manifest after = nextAfter(versionOf(before), latest);
      if (after.version() > versionOf(before) + 1) {
        check(operation, new Rival(log, read, before, after, null));
      }
      check(operation, new Rival(log, read, before, after, log.transaction(after)));
      before = after;
    }
  }

  private Manifest nextAfter(long version, Manifest latest) {
    Manifest next = version + 1 == latest.version() ? latest : log.findVersion(version + 1);
    if (next != null) {
      return next;
    }
    return log.versions().stream()
        .filter(later -> later > version && later < latest.version())
        .flatMap(later -> Stream.ofNullable(log.findVersion(later)))
        .findFirst()
        .orElse(latest);
  }

  private void check(Operation operation, Rival rival) {
    Optional<String> reason = conflictOf(operation, rival);
    if (reason.isPresent()) {
      String kind = rival.isCleanedUp() ? "" : " (" + rival.kind() + ")";
      throw conflict(operation, "version " + rival.after().version() + kind + " " + reason.get());
    }
  }

  private Optional<String> conflictOf(Operation operation, Rival rival) {
    long version = rival.after().version();
    List<Premise> older =
        premises.stream().filter(premise -> premise.version().version() < version).toList();
    // An overwrite sets the columns too, so one that is made from the table has read those.
    boolean readSchema = operation instanceof Overwrite && !older.isEmpty();
    List<Operation> steps =
        alteration == null ? List.of(operation) : List.of(alteration, operation);
    return Rival.first(
            version > versionOf(read) ? steps : List.<Operation>of(),
            step -> step.conflictWith(rival))
        .or(() -> Rival.first(older, premise -> premise.conflictWith(rival)))
        .or(() -> readSchema ? rival.changedSchema() : Optional.empty());
  }

  private Stream<Manifest> versionsRead() {
    return Stream.concat(Stream.ofNullable(read), premises.stream().map(Premise::version))
        .map(Manifest::stored);
  }

  private @Nullable Manifest oldestRead() {
    return versionsRead().min(Comparator.comparingLong(Manifest::version)).orElse(null);
  }

  private CommitConflictException conflict(Operation operation, String what) {
    String planned = read == null ? "found no table" : "read version " + versionOf(oldestRead());
    return new CommitConflictException(
        "Cannot commit %s to %s: it %s, and since then %s."
            .formatted(operation.name(), log.location(), planned, what),
        "Nothing was committed; run it again.",
        null);
  }

  private static long versionOf(@Nullable Manifest manifest) {
    return manifest == null ? 0 : manifest.version();
  }

  /**
   * Waits a random time that grows with the attempts, so that racing writers spread out. On a slow
   * store they need more room, so it also grows with the time that the lost put took.
   */
  static void pause(int attempt, long putNanos) {
    if (attempt > 0) {
      long first = Math.max(FIRST_PAUSE_NANOS, putNanos);
      long limit = Math.min(first << Math.min(attempt, MAX_DOUBLINGS), LONGEST_PAUSE_NANOS);
      LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(limit));
    }
  }
}
