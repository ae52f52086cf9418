package dev.javelin.format.internal.feed;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.feed.ChangeFeed.Side;
import dev.javelin.format.internal.feed.StreamHistory.Commit;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.scan.ScanPlanner;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.scan.ScanTask;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.ToLongBiFunction;

/**
 * Cuts a table's history into batches, and plans them. Two positions always enclose the same rows.
 * It holds a few manifests at a time however long the history is, and is not thread-safe.
 */
public final class ChangeStream {
  /** What becomes of a commit that deletes or updates rows. */
  public enum OnChange {
    STOP,
    /** Passes over a commit that only deletes, and stops at any other. */
    SKIP_DELETES,
    /** Passes over the whole commit, with any rows that it inserts. */
    SKIP,
    /** Gives its rows, for {@link #planChanges}. */
    EMIT
  }

  /** Rows of consecutive commits that one task can read together. */
  private record Run(List<Object> layout, ScanPlanner planner, List<FragmentRows> pieces) {}

  private final TableLog log;
  private final ScanSpec spec;
  private final OnChange onChange;
  private final StreamHistory history;
  private final StreamColumns columns;

  /** The spec's projection is of version {@code origin}. Its predicate and limit are not used. */
  public ChangeStream(TableLog log, Manifest origin, ScanSpec spec, OnChange onChange) {
    this(log, origin, spec, onChange, onChange == OnChange.EMIT);
  }

  /**
   * @param allNullable whether the reader takes a null in any column, even in a required one
   */
  public ChangeStream(
      TableLog log, Manifest origin, ScanSpec spec, OnChange onChange, boolean allNullable) {
    this.log = log;
    this.spec = spec;
    this.onChange = onChange;
    history = new StreamHistory(log);
    columns = new StreamColumns(log, origin, spec.projection(), allNullable);
  }

  /** The table's latest version. It fails if the position is not one of this table. */
  public Manifest latestAfter(StreamPosition position) {
    return history.latestAfter(position);
  }

  /**
   * The end of the batch that starts at a position, no later than a version. A commit that cannot
   * be read ends the batch, and fails the next: all that precedes it is delivered.
   */
  public StreamPosition advance(StreamPosition from, long lastVersion, StreamBudget budget) {
    StreamPosition reached = from;
    while (reached.nextVersion() <= lastVersion) {
      StreamPosition next;
      try {
        next = advanceInOneCommit(reached, budget);
      } catch (LanceException e) {
        if (reached.equals(from)) {
          throw e;
        }
        break;
      }
      if (next.rows() != StreamPosition.ALL) {
        return next;
      }
      if (next.equals(reached)) {
        break;
      }
      reached = next;
    }
    return reached;
  }

  /**
   * Tasks for the rows that were inserted between two positions.
   *
   * @param splitBytes a task's share, from the batch's bytes and its number of fragments
   */
  public List<ScanTask> planInserts(
      StreamPosition from, StreamPosition to, ToLongBiFunction<Long, Integer> splitBytes) {
    List<Run> runs = new ArrayList<>();
    forEachCommit(
        from,
        to,
        (commit, rows) -> {
          Manifest manifest = commit.after();
          FieldLineage lineage = columns.in(manifest);
          List<Object> layout =
              List.of(lineage, manifest.schema(), manifest.basePaths(), manifest.stableRowIds());
          if (runs.isEmpty() || !runs.get(runs.size() - 1).layout().equals(layout)) {
            ScanPlanner planner = new Side(log, manifest, lineage, spec).planner();
            runs.add(new Run(layout, planner, new ArrayList<>()));
          }
          runs.get(runs.size() - 1).pieces().addAll(rows.pieces());
        });
    long share =
        splitBytes.applyAsLong(
            runs.stream().mapToLong(run -> run.planner().task(run.pieces()).estimatedBytes()).sum(),
            runs.stream().mapToInt(run -> run.pieces().size()).sum());
    return runs.stream().flatMap(run -> run.planner().split(run.pieces(), share).stream()).toList();
  }

  /** Tasks for a {@link ChangeReader}, over all that changed between two positions. */
  public List<ChangeTask> planChanges(StreamPosition from, StreamPosition to, long splitBytes) {
    List<ChangeTask> tasks = new ArrayList<>();
    forEachCommit(
        from,
        to,
        (commit, rows) -> {
          Side now = side(commit.after());
          tasks.addAll(ChangeFeed.tasks(rows, oldSide(commit), now, splitBytes));
        });
    return tasks;
  }

  private StreamPosition advanceInOneCommit(StreamPosition from, StreamBudget budget) {
    Commit commit = commitAt(from, from.nextVersion());
    Manifest manifest = commit.after();
    if (!emits(commit)) {
      return StreamPosition.after(manifest);
    }
    ScanPlanner planner = side(manifest).planner();
    oldSide(commit); // Refuses columns that cannot be read before the batch is promised.
    long start = from.rowsPassedOf(manifest.version());
    long passed = start;
    for (FragmentRows piece : commit.diff().slice(start, StreamPosition.ALL).pieces()) {
      long count = piece.rows().getLongCardinality();
      double bytes = (double) planner.task(List.of(piece)).estimatedBytes();
      long taken = budget.take(count, bytes / count);
      passed += taken;
      if (taken < count) {
        return passed == start
            ? from
            : new StreamPosition(
                manifest.version(), manifest.timestamp(), commit.snapshot(), passed);
      }
    }
    return StreamPosition.after(manifest);
  }

  private void forEachCommit(
      StreamPosition from, StreamPosition to, BiConsumer<Commit, CommitDiff> action) {
    history.check(from);
    history.check(to);
    for (long version = from.nextVersion(); version <= to.version(); version++) {
      Commit commit = commitAt(from, version);
      if (emits(commit)) {
        long end = version == to.version() ? to.rows() : StreamPosition.ALL;
        action.accept(commit, commit.diff().slice(from.rowsPassedOf(version), end));
      }
    }
  }

  private Commit commitAt(StreamPosition from, long version) {
    return history.commit(version, from.snapshot() && version == from.version());
  }

  private Side side(Manifest manifest) {
    return new Side(log, manifest, columns.in(manifest), spec);
  }

  private Side oldSide(Commit commit) {
    Manifest before = commit.before();
    return side(before == null || commit.diff().onlyInserts() ? commit.after() : before);
  }

  private boolean emits(Commit commit) {
    CommitDiff diff = commit.diff();
    if (diff.onlyInserts() || onChange == OnChange.EMIT) {
      return !diff.pieces().isEmpty();
    }
    boolean onlyDeletes = diff.pieces().size() == diff.rows(ChangeType.DELETE).size();
    if (onChange == OnChange.SKIP || (onChange == OnChange.SKIP_DELETES && onlyDeletes)) {
      return false;
    }
    throw new InvalidInputException(
        ("This read follows appends, but version %d of %s (%s) %s rows. Restart it with %s=true to"
                + " pass over such commits, or with readChangeFeed=true to receive their changes.")
            .formatted(
                commit.after().version(),
                log.location(),
                diff.kind(),
                onlyDeletes ? "deleted" : "updated or replaced",
                onlyDeletes ? "ignoreDeletes" : "skipChangeCommits"));
  }
}
