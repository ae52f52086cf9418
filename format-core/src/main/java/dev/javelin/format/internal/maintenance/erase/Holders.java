package dev.javelin.format.internal.maintenance.erase;

import dev.javelin.format.error.LanceException;
import dev.javelin.format.internal.change.FilterDeletion;
import dev.javelin.format.internal.change.RowFilter;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.Transaction;
import dev.javelin.format.internal.scan.BoundsPruner;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.scan.ScanPlanner;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.task.TaskRunner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The fragments and versions of a branch that hold some rows.
 *
 * <p>A fragment holds them if a stored row matches in any version, deleted or not. A row may also
 * have had other values, under which an update left a copy of it behind. Nothing ties that copy to
 * the row, so every fragment that the update took rows from counts as holding it.
 */
final class Holders {
  /** What is kept of a version, and of how it differs from the one that remains before it. */
  private static final class Step {
    final long version;
    final Transaction.Kind kind;
    final RoaringBitmap fragments = new RoaringBitmap();
    final Set<UUID> segments;

    /** Whether it may tell values of rows that it lacks: in bounds, or in a delete's condition. */
    final boolean tellsOfOthers;

    /** Those that have deleted rows, which the version before did not. */
    final RoaringBitmap thinned = new RoaringBitmap();

    /** Those in which the tested columns may have had other values before. */
    final RoaringBitmap reassigned = new RoaringBitmap();

    Step(Manifest manifest, Transaction commit) {
      version = manifest.version();
      kind = commit.kind();
      manifest.fragments().forEach(fragment -> fragments.add(fragment.id()));
      segments = manifest.indexes().stream().map(IndexMetadata::uuid).collect(Collectors.toSet());
      tellsOfOthers = manifest.bounds().outlive(manifest) || commit.quotesCondition();
    }
  }

  private record Search(ScanTask scan, @Nullable RowFilter rest) implements Task<RoaringBitmap> {
    @Override
    public RoaringBitmap run(TaskIo io) {
      RoaringBitmap ids = new RoaringBitmap();
      FilterDeletion.run(io, scan, rest).changes().forEach(change -> ids.add(change.fragmentId()));
      return ids;
    }
  }

  private static final long TASK_BYTES = 64 << 20;

  private final TableLog log;
  private final TaskRunner runner;
  private final Function<Manifest, Selection> binder;
  private final Map<Schema, Optional<Selection>> byName = new HashMap<>();

  /**
   * Each state of a fragment's tested columns is read once, however often the branch is surveyed.
   */
  private final Set<List<?>> searched = new HashSet<>();

  private final RoaringBitmap matched = new RoaringBitmap();
  private final Map<UUID, RoaringBitmap> everCovered = new HashMap<>();
  private final Map<UUID, String> indexNames = new HashMap<>();

  /** Newest first. */
  private final List<Step> steps = new ArrayList<>();

  private final RoaringBitmap holding = new RoaringBitmap();

  /**
   * @param binder finds the columns by name, and throws a {@link LanceException} if it cannot
   */
  Holders(TableLog log, TaskRunner runner, Function<Manifest, Selection> binder) {
    this.log = log;
    this.runner = runner;
    this.binder = binder;
  }

  /** Looks at every version, and returns the latest. */
  Manifest survey() {
    Manifest latest = log.latest();
    List<Long> older = new ArrayList<>(log.versions());
    older.removeIf(version -> version >= latest.version());
    steps.clear();
    List<Search> searches = new ArrayList<>();
    Manifest after = latest;
    Optional<Selection> selection = named(latest);
    while (after != null) {
      Step step = new Step(after, log.transaction(after));
      steps.add(step);
      for (IndexMetadata index : after.indexes()) {
        indexNames.put(index.uuid(), index.name());
        everCovered
            .computeIfAbsent(index.uuid(), any -> new RoaringBitmap())
            .or(index.coverage() == null ? step.fragments : index.coveredIds());
      }
      List<Field> tested = List.of();
      if (selection.isPresent()) {
        tested = selection.get().testedIn(after.schema());
        searches.addAll(searchesOf(after, selection.get(), tested));
      }
      Manifest before = null;
      while (before == null && !older.isEmpty()) {
        before = log.findVersion(older.remove(older.size() - 1));
      }
      compare(step, before, after, tested);
      if (before != null && (selection.isEmpty() || !keepsMeaning(step, before, tested))) {
        selection = named(before);
        step.reassigned.or(step.fragments);
      }
      after = before;
    }
    runner.run(log.io(), "erase: finding the rows' files", searches).forEach(matched::or);
    trace();
    return latest;
  }

  private Optional<Selection> named(Manifest version) {
    return byName.computeIfAbsent(
        version.schema(),
        any -> {
          try {
            return Optional.of(binder.apply(version));
          } catch (LanceException e) {
            return Optional.empty();
          }
        });
  }

  /** A column is followed through a rename by its id, which an overwrite may give to another. */
  private static boolean keepsMeaning(Step step, Manifest before, List<Field> tested) {
    boolean sameIds = before.version() + 1 == step.version && !replacesTable(step);
    return tested.stream()
        .allMatch(
            field ->
                before
                    .schema()
                    .byId(field.id())
                    .filter(old -> old.type().equals(field.type()))
                    .filter(old -> sameIds || old.name().equals(field.name()))
                    .isPresent());
  }

  private static boolean replacesTable(Step step) {
    return step.kind == Transaction.Kind.OVERWRITE || step.kind == Transaction.Kind.RESTORE;
  }

  private List<Search> searchesOf(Manifest version, Selection selection, List<Field> tested) {
    Set<Integer> ids = idsOf(tested);
    BoundsPruner bounds = new BoundsPruner(version, selection.predicate());
    List<FragmentRows> pieces =
        version.fragments().stream()
            .filter(f -> searched.add(List.of(f.id(), ids, f.homesOf(ids::contains))))
            .filter(bounds::mayMatch)
            .map(fragment -> FragmentRows.all(fragment.withoutDeletions()))
            .toList();
    if (pieces.isEmpty()) {
      return List.of();
    }
    List<Field> columns = new ArrayList<>(List.of(MetadataColumn.ROW_ADDRESS.field()));
    columns.addAll(selection.fields().fields());
    ScanSpec spec = ScanSpec.of(new Schema(columns)).withPredicate(selection.predicate());
    return new ScanPlanner(log, version, spec)
        .split(pieces, TASK_BYTES).stream()
            .map(scan -> new Search(scan, selection.rest()))
            .toList();
  }

  private static void compare(
      Step step, @Nullable Manifest before, Manifest after, List<Field> tested) {
    Set<Integer> ids = idsOf(tested);
    for (Fragment now : after.fragments()) {
      Fragment old = before == null ? null : before.findFragment(now.id());
      if (now.deletedRows() > (old == null ? 0 : old.deletedRows())) {
        step.thinned.add(now.id());
      }
      if (old != null && !old.homesOf(ids::contains).equals(now.homesOf(ids::contains))) {
        step.reassigned.add(now.id());
      }
    }
  }

  private static Set<Integer> idsOf(List<Field> fields) {
    return fields.stream().map(Field::id).collect(Collectors.toSet());
  }

  /** Follows the rows back through the commits that moved them. */
  private void trace() {
    holding.or(matched);
    // A compaction changes no value, so only for these can its sources hold the rows unnoticed.
    RoaringBitmap unmatched = new RoaringBitmap();
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      Step before = i + 1 < steps.size() ? steps.get(i + 1) : null;
      boolean follows = before != null && before.version + 1 == step.version;
      RoaringBitmap earlier = before == null ? new RoaringBitmap() : before.fragments;
      unmatched.or(RoaringBitmap.and(holding, step.reassigned));
      RoaringBitmap arrived = RoaringBitmap.andNot(step.fragments, earlier);
      arrived.and(follows && step.kind == Transaction.Kind.REWRITE ? unmatched : holding);
      if (!arrived.isEmpty() && !(follows && replacesTable(step))) {
        RoaringBitmap sources = RoaringBitmap.andNot(earlier, step.fragments);
        sources.or(step.thinned);
        sources.remove(arrived.last() + 1L, 1L << Integer.SIZE); // Rows move to newer fragments.
        holding.or(sources);
        unmatched.or(sources);
      }
    }
  }

  boolean isEmpty() {
    return holding.isEmpty();
  }

  /** The ids of the fragments that hold the rows, in any version. */
  RoaringBitmap fragments() {
    return holding.clone();
  }

  boolean areInLatest() {
    return RoaringBitmap.intersects(holding, steps.get(0).fragments);
  }

  /** Whether a segment has ever covered a fragment that holds the rows. */
  boolean areIn(IndexMetadata segment) {
    return RoaringBitmap.intersects(holding, everCovered.getOrDefault(segment.uuid(), holding));
  }

  /** The names of the indexes that have ever covered a fragment that holds the rows. */
  Set<String> indexes() {
    return everCovered.entrySet().stream()
        .filter(segment -> RoaringBitmap.intersects(holding, segment.getValue()))
        .map(segment -> indexNames.get(segment.getKey()))
        .collect(Collectors.toSet());
  }

  /**
   * The versions that hold the rows. An index or a bound may do so after their fragments are gone,
   * so later versions count if they have one that the latest does not.
   */
  Set<Long> versions() {
    return versions(List.of());
  }

  /** Like {@link #versions()}, once some segments of the latest version have been replaced. */
  Set<Long> versions(List<IndexMetadata> replaced) {
    Set<UUID> clean = new HashSet<>(steps.get(0).segments);
    replaced.forEach(segment -> clean.remove(segment.uuid()));
    Set<Long> versions = new TreeSet<>();
    for (int i = steps.size() - 1; i >= 0; i--) {
      Step step = steps.get(i);
      boolean outlived = step.tellsOfOthers || !clean.containsAll(step.segments);
      if (RoaringBitmap.intersects(holding, step.fragments) || (outlived && !versions.isEmpty())) {
        versions.add(step.version);
      }
    }
    return versions;
  }
}
