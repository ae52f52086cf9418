package dev.javelin.format.internal.maintenance.backfill;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.CommitUnknownException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.change.RowChanges;
import dev.javelin.format.internal.change.UpdateMode;
import dev.javelin.format.internal.commit.AppendOnly;
import dev.javelin.format.internal.commit.ChangeRows;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.FragmentChange;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.commit.Premise;
import dev.javelin.format.internal.commit.Rival;
import dev.javelin.format.internal.commit.Rules;
import dev.javelin.format.internal.commit.UpdateConfig;
import dev.javelin.format.internal.manifest.Deletions;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.WriteAheadLog;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.TaskRunner;
import dev.javelin.format.internal.write.PlainEmbeddings;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Fills the nulls of one column, some fragments to a commit. A fragment that another writer changes
 * meanwhile is left to a later pass, and the others land.
 */
public final class BackfillJob {
  /**
   * What a run did.
   *
   * @param fragmentsLeft those that another run would take
   */
  public record Result(long version, long rowsUpdated, long fragmentsLeft) {}

  /** The second takes the rows that were moved or appended during the first. */
  private static final int PASSES = 2;

  /** Bounds all that other writers can make a run repeat. */
  private static final int MAX_TRIES = 10;

  /** By default rounds grow until one takes this long, so that commits cost little. */
  private static final Duration SHORT_ROUND = Duration.ofSeconds(15);

  private final TableLog log;
  private final TaskRunner runner;
  private final Field column;
  private final Formula formula;
  private final Progress progress;
  private final Consumer<Manifest> afterCommit;
  private long rowsUpdated;
  private boolean disturbed;

  /** Takes a column that {@link #columnOf} gave for the version. */
  public BackfillJob(
      TableLog log,
      Manifest version,
      TaskRunner runner,
      Field column,
      Formula formula,
      Consumer<Manifest> afterCommit) {
    this.log = log;
    this.runner = runner;
    this.column = column;
    this.formula = formula;
    this.afterCommit = afterCommit;
    version.checkWritable();
    WriteAheadLog.checkWritable(log, version);
    AppendOnly.check(version, "backfill");
    progress = new Progress(version, column, formula.text());
  }

  /** The column of this name, if it can be filled. */
  public static Field columnOf(Manifest version, String name) {
    Field column = version.schema().resolve(name);
    if (!version.schema().fields().contains(column)) {
      throw new InvalidInputException(
          "Cannot backfill '%s': it is a field of another column. Use an update.".formatted(name));
    }
    if (!column.nullable()) {
      throw new InvalidInputException(
          "Cannot backfill '%s': it is NOT NULL, and a backfill fills only nulls. Use an update."
              .formatted(name));
    }
    return column;
  }

  /**
   * @param commitEvery the fragments of a round; null adapts it to the work
   */
  public Result run(@Nullable Long commitEvery) {
    long roundSize = commitEvery == null ? runner.parallelism() : commitEvery;
    Manifest latest = log.latest();
    List<Fragment> pending = progress.pending(latest);
    for (int pass = 0; !pending.isEmpty() && pass < (disturbed ? MAX_TRIES : PASSES); pass++) {
      disturbed = false;
      for (int from = 0, to; from < pending.size(); from = to) {
        to = from + (int) Math.min(roundSize, pending.size() - from);
        long start = System.nanoTime();
        round(pending.subList(from, to).stream().map(Fragment::id).toList());
        if (commitEvery == null && System.nanoTime() - start < SHORT_ROUND.toNanos()) {
          roundSize = Math.min(2 * roundSize, Integer.MAX_VALUE);
        }
      }
      latest = log.latest();
      checkColumn(latest);
      pending = progress.pending(latest);
    }
    if (pending.isEmpty() && progress.isRecordedIn(latest)) {
      latest =
          new Committer(log, latest).commit(new UpdateConfig(MapChanges.of(progress.record(true))));
    }
    return new Result(latest.version(), rowsUpdated, pending.size());
  }

  private void round(List<Integer> fragmentIds) {
    Formula.Computed computed = formula.compute(fragmentIds, progress.newJobId());
    Manifest read = computed.read();
    RowChanges all = computed.changes();
    Map<Boolean, List<FragmentChange>> inPlace =
        all.changes().stream()
            .collect(Collectors.partitioningBy(FragmentChange::onlyRewritesColumns));
    RowChanges moves =
        new RowChanges(
            inPlace.getOrDefault(false, List.of()), all.newFragments(), 0, 0, all.updatedRows());
    Written written;
    try {
      Schema inputs =
          new Schema(
              Stream.concat(
                      formula.inputs().stream().map(name -> read.schema().resolve(List.of(name))),
                      Rules.of(read).touching(List.of(column)).columns().stream()
                          .filter(other -> other.id() != column.id()))
                  .distinct()
                  .toList());
      written = new Written(read, checkColumn(read), inputs, inPlace.getOrDefault(true, List.of()));
    } catch (RuntimeException e) {
      all.abandon(log.store());
      throw e;
    }
    Set<Integer> changed =
        all.changes().stream().map(FragmentChange::fragmentId).collect(Collectors.toSet());
    for (int id : fragmentIds) {
      if (read.findFragment(id) == null) {
        disturbed = true;
      } else if (!changed.contains(id)) {
        progress.finish(id);
      }
    }
    try {
      land(written, 0);
    } catch (RuntimeException e) {
      moves.abandon(log.store());
      throw e;
    }
    commitMoves(read, moves);
  }

  /** An index or the partitions may make rows move. Those of a round share their new fragments. */
  private void commitMoves(Manifest read, RowChanges moves) {
    try {
      moves
          .commit(new Committer(log, read).config(progress.record(false)), log.store())
          .ifPresent(afterCommit);
      moves.changes().forEach(change -> progress.finish(change.fragmentId()));
      rowsUpdated += moves.updatedRows(UpdateMode.ROWS);
    } catch (CommitConflictException e) {
      disturbed = true;
    }
  }

  /** Commits what fits, and carries the other values over to where their rows are by then. */
  private void land(Written written, int reuses) {
    Set<FragmentChange> unused = new HashSet<>(written.changes());
    try {
      commitFitting(written, reuses == 0, unused);
      disturbed |= !unused.isEmpty();
      if (!unused.isEmpty() && formula.isRepeatable() && reuses < MAX_TRIES) {
        Manifest latest = log.latest();
        List<ReuseTask> tasks =
            written
                .with(written.read(), List.copyOf(unused))
                .reuseIn(log, latest, progress.pending(latest));
        List<FragmentChange> reused =
            runner.run(log.io(), "backfill: following moved rows", tasks).stream()
                .flatMap(List::stream)
                .toList();
        land(written.with(latest, reused), reuses + 1);
      }
    } finally {
      unused.forEach(change -> change.abandon(log.store()));
    }
  }

  /**
   * @param finishes whether the changes leave nothing to do in their fragments
   * @param unused loses the changes that have landed, or may have
   */
  private void commitFitting(Written written, boolean finishes, Set<FragmentChange> unused) {
    for (int attempt = 0; attempt < MAX_TRIES && !unused.isEmpty(); attempt++) {
      Manifest latest = log.latest();
      List<FragmentChange> fitting = written.fitting(latest);
      if (fitting.isEmpty()) {
        return;
      }
      Set<Integer> ids =
          fitting.stream().map(FragmentChange::fragmentId).collect(Collectors.toSet());
      boolean ends =
          finishes && progress.pending(latest).stream().allMatch(left -> ids.contains(left.id()));
      Manifest committed;
      try {
        committed =
            new Committer(log, latest)
                .config(progress.record(ends))
                .reading(List.of(new SameInputs(latest, ids, written.fieldIds())))
                .commit(new ChangeRows(fitting, List.of()));
      } catch (CommitUnknownException e) {
        fitting.forEach(unused::remove);
        throw e;
      } catch (CommitConflictException e) {
        continue;
      }
      List<FragmentChange> landed =
          fitting.stream().filter(c -> committed.findFragment(c.fragmentId()) != null).toList();
      landed.forEach(unused::remove);
      PlainEmbeddings.warn(log, latest, committed);
      afterCommit.accept(committed);
      for (FragmentChange change : landed) {
        rowsUpdated += liveRows(change, written.read(), committed);
        if (finishes) {
          progress.finish(change.fragmentId());
        }
      }
      return;
    }
  }

  private long liveRows(FragmentChange change, Manifest read, Manifest committed) {
    Fragment now = committed.fragment(change.fragmentId());
    RoaringBitmap rows = change.updatedRows();
    if (!Objects.equals(read.fragment(now.id()).deletionFile(), now.deletionFile())) {
      rows.andNot(Deletions.read(log.store(), log.locator(committed), now));
    }
    return rows.getLongCardinality();
  }

  private Field checkColumn(Manifest version) {
    return version
        .schema()
        .byId(column.id())
        .filter(now -> now.name().equals(column.name()))
        .orElseThrow(
            () ->
                new CommitConflictException(
                    "Column '%s' of %s was dropped, renamed or replaced during its backfill."
                        .formatted(column.name(), log.location()),
                    "What was committed before that stays.",
                    null));
  }

  private record SameInputs(Manifest version, Set<Integer> fragmentIds, Set<Integer> fieldIds)
      implements Premise {
    @Override
    public Optional<String> conflictWith(Rival rival) {
      return fragmentIds.stream().flatMap(id -> rival.assigned(id, fieldIds).stream()).findFirst();
    }
  }
}
