package dev.javelin.format.internal.maintenance.indexing;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.CreateIndex;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.commit.Operation;
import dev.javelin.format.internal.commit.UpdateConfig;
import dev.javelin.format.internal.index.IndexBuilder;
import dev.javelin.format.internal.index.IndexKind;
import dev.javelin.format.internal.index.IndexKinds;
import dev.javelin.format.internal.index.Segment;
import dev.javelin.format.internal.index.SegmentJob;
import dev.javelin.format.internal.index.WaitingIndex;
import dev.javelin.format.internal.manifest.FragmentReuse;
import dev.javelin.format.internal.manifest.IndexMetadata;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.option.Options;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.task.TaskRunner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates, refreshes and drops the indexes of a branch. */
public final class IndexJobs {
  /**
   * What a job did for one index.
   *
   * @param index as the job left it
   * @param fragmentsIndexed the fragments whose rows it read from the table
   */
  public record Result(IndexSummary index, int fragmentsIndexed) {}

  private static final String NUM_SEGMENTS = "num_segments";
  private static final String TRAIN = "train";
  private static final String REPLACE = "replace";
  private static final List<String> COMMON_OPTIONS = List.of(NUM_SEGMENTS, TRAIN, REPLACE);
  private static final int MAX_SEGMENTS = 1 << 16;

  private final TableLog log;
  private final TaskRunner runner;
  private final IndexLimits limits;

  public IndexJobs(TableLog log, TaskRunner runner) {
    this(log, runner, IndexLimits.DEFAULT);
  }

  IndexJobs(TableLog log, TaskRunner runner, IndexLimits limits) {
    this.log = log;
    this.runner = runner;
    this.limits = limits;
  }

  /**
   * Indexes a column, or a field of its structs. An index of the same name, column and type is
   * built anew.
   *
   * @param type one that a kind lists, such as {@code btree}
   * @param name null for the column's name and {@code _idx}
   * @param given the kind's own options; {@code num_segments}; {@code train}, which if false leaves
   *     the build to {@link #optimize}; and {@code replace}, which says whether any index of the
   *     name gives way
   */
  public Result create(
      String column, String type, @Nullable String name, Map<String, String> given) {
    IndexKinds.Type parsed = IndexKinds.parse(type);
    IndexKind kind = parsed.kind();
    Options options = Options.of(given);
    options.refuseUnknown(Stream.concat(COMMON_OPTIONS.stream(), kind.options().stream()).toList());
    int segments = options.number(1, MAX_SEGMENTS, NUM_SEGMENTS).orElse(1L).intValue();
    Manifest read = writable();
    Field field = read.schema().resolve(column);
    IndexKinds.checkIndexable(read.schema(), field, kind);
    IndexBuilder builder = kind.builder(parsed.name(), field, options);
    String indexName = name != null ? name : read.schema().nameOf(field.id()) + "_idx";
    if (indexName.isBlank() || indexName.startsWith("__lance")) {
      throw new InvalidInputException(
          "An index cannot be named '%s'. Choose a name that is not blank and does not start with __lance."
              .formatted(indexName));
    }
    List<IndexMetadata> replaced = IndexSummary.byName(read).getOrDefault(indexName, List.of());
    for (IndexMetadata old : replaced) {
      boolean same = old.fieldIds().equals(List.of(field.id())) && old.kind().equals(kind.name());
      if (!options.flag(REPLACE).orElse(same)) {
        throw new InvalidInputException(
            "There is already a %s index named '%s', on %s. Choose another name, or drop it first."
                .formatted(
                    old.kind(),
                    indexName,
                    old.fieldIds().stream().map(read.schema()::nameOf).toList()));
      }
    }
    if (!options.flag(TRAIN).orElse(true)) {
      Map<String, String> own = new TreeMap<>();
      kind.options().forEach(key -> options.text(key).ifPresent(value -> own.put(key, value)));
      return declare(read, new WaitingIndex(indexName, field, parsed, own), replaced);
    }
    IndexPlanner planner = new IndexPlanner(log, read, runner, indexName, field, builder);
    planner.scan(read.fragments());
    IndexChange change =
        new IndexChange(
            indexName, replaced, planner.plan(segments, limits), planner.scannedFragments());
    FragmentReuse reuse = FragmentReuse.read(log, read);
    return results(List.of(change), apply(read, List.of(change)), reuse).get(0);
  }

  private Result declare(Manifest read, WaitingIndex index, List<IndexMetadata> replaced) {
    Manifest base = replaced.isEmpty() ? read : commit(read, List.of(), replaced);
    Map<String, String> entry =
        Map.of(WaitingIndex.keyOf(index.name()), index.stored(base.schema()));
    new Committer(log, base).commit(new UpdateConfig(MapChanges.of(entry)));
    return new Result(IndexSummary.of(index, base), 0);
  }

  /**
   * Makes indexes cover every fragment, and take in newer overlays. It commits nothing if they all
   * do.
   *
   * @param name null for every index that Javelin can build
   */
  public List<Result> optimize(@Nullable String name) {
    Manifest read = writable();
    Map<String, List<IndexMetadata>> indexes = IndexSummary.byName(read);
    IndexUpkeep upkeep = new IndexUpkeep(log, read, runner, limits);
    List<IndexChange> changes = new ArrayList<>();
    Map<String, WaitingIndex> waiting = WaitingIndex.of(read);
    for (String each : name == null ? names(read) : List.of(resolve(names(read), name))) {
      List<IndexMetadata> segments = indexes.get(each);
      if (segments == null) {
        changes.add(buildAgain(read, Objects.requireNonNull(waiting.get(each)), name != null));
      } else if (segments.stream().allMatch(upkeep::canRefresh)) {
        changes.add(upkeep.refresh(segments));
      } else if (name != null) {
        throw new UnsupportedFeatureException(
            "Javelin cannot update the %s index '%s'. Update it with the tool that built it."
                .formatted(segments.get(0).kind(), each));
      }
    }
    List<IndexChange> needed = changes.stream().filter(c -> c.fragmentsIndexed() > 0).toList();
    return results(changes, needed.isEmpty() ? read : apply(read, needed), upkeep.reuse());
  }

  /** An index that the present rows do not suffice for goes on waiting, unless it is asked for. */
  private IndexChange buildAgain(Manifest read, WaitingIndex index, boolean named) {
    IndexChange none = new IndexChange(index.name(), List.of(), List.of(), 0);
    if (read.rowCount() == 0) {
      return none;
    }
    IndexPlanner planner =
        new IndexPlanner(log, read, runner, index.name(), index.field(), index.builder());
    planner.scan(read.fragments());
    try {
      return new IndexChange(
          index.name(), List.of(), planner.plan(1, limits), planner.scannedFragments());
    } catch (InvalidInputException e) {
      if (named) {
        throw e;
      }
      warnUnbuilt(index, e);
      return none;
    }
  }

  private void warnUnbuilt(WaitingIndex index, InvalidInputException reason) {
    System.getLogger(IndexJobs.class.getName())
        .log(
            System.Logger.Level.WARNING,
            "Index '%s' of %s is not built. %s"
                .formatted(index.name(), log.location(), reason.getMessage()));
  }

  /**
   * Mends the indexes after a compaction, and returns the version afterwards.
   *
   * @param before the version that it read
   */
  public Manifest tidy(Manifest before, Manifest after) {
    List<IndexChange> changes = new IndexUpkeep(log, after, runner, limits).regain(before);
    return erase(changes.isEmpty() ? after : apply(after, changes));
  }

  /** Rebuilds the segments that hold deleted or replaced values. Returns the version afterwards. */
  public Manifest erase(Manifest read) {
    List<IndexChange> changes = new IndexUpkeep(log, read, runner, limits).erase();
    return changes.isEmpty() ? read : apply(read, changes);
  }

  /** The segments that {@link #erase} has to leave as they are. */
  public List<IndexMetadata> unerasable(Manifest read) {
    IndexUpkeep upkeep = new IndexUpkeep(log, read, runner, limits);
    return read.indexes().stream()
        .filter(index -> !index.isSystem() && !upkeep.canRefresh(index))
        .toList();
  }

  /** The segments that {@link #retrain} replaces. */
  public List<IndexMetadata> trained(Manifest read, Set<String> names) {
    return trainedByName(read, names).stream().flatMap(List::stream).toList();
  }

  /**
   * Builds those of the named indexes anew that have a model, and returns the version afterwards.
   * One that the remaining rows do not suffice for waits.
   */
  public Manifest retrain(Manifest read, Set<String> names) {
    Manifest latest = read;
    for (List<IndexMetadata> segments : trainedByName(read, names)) {
      Segment old = Objects.requireNonNull(Segment.of(segments.get(0), read, log.locator(read)));
      WaitingIndex same = indexLike(old, old.kind().retraining(old, log.io()).orElseThrow());
      IndexPlanner planner =
          new IndexPlanner(log, latest, runner, same.name(), same.field(), same.builder());
      planner.scan(latest.fragments());
      List<IndexPlanner.Planned> planned;
      try {
        planned = planner.plan(segments.size(), limits);
      } catch (InvalidInputException e) {
        warnUnbuilt(same, e);
        declare(latest, indexLike(old, old.kind().definition(old, log.io())), segments);
        latest = log.latest();
        continue;
      }
      int scanned = planner.scannedFragments();
      latest = apply(latest, List.of(new IndexChange(same.name(), segments, planned, scanned)));
    }
    return latest;
  }

  private List<List<IndexMetadata>> trainedByName(Manifest read, Set<String> names) {
    IndexUpkeep upkeep = new IndexUpkeep(log, read, runner, limits);
    return IndexSummary.byName(read).values().stream()
        .filter(segments -> names.contains(segments.get(0).name()))
        .filter(segments -> segments.stream().allMatch(upkeep::canRefresh))
        .filter(
            segments -> {
              Segment first = Segment.of(segments.get(0), read, log.locator(read));
              return first != null && first.kind().retraining(first, log.io()).isPresent();
            })
        .toList();
  }

  private static WaitingIndex indexLike(Segment old, IndexKind.Definition definition) {
    return new WaitingIndex(
        old.metadata().name(),
        old.field(),
        IndexKinds.parse(definition.type()),
        definition.options());
  }

  /** Removes an index of any type, and returns its name. Its files stay until cleanup. */
  public String drop(String name) {
    Manifest read = writable();
    Map<String, List<IndexMetadata>> indexes = IndexSummary.byName(read);
    String found = resolve(names(read), name);
    List<IndexMetadata> segments = indexes.get(found);
    Operation removal =
        segments == null
            ? new UpdateConfig(MapChanges.removing(List.of(WaitingIndex.keyOf(found))))
            : new CreateIndex(List.of(), segments);
    new Committer(log, read).commit(removal);
    return found;
  }

  private Manifest apply(Manifest read, List<IndexChange> changes) {
    String subject = "index " + String.join(", ", changes.stream().map(IndexChange::name).toList());
    List<IndexPlanner.Planned> planned =
        changes.stream().flatMap(change -> change.segments().stream()).toList();
    List<SegmentJob> jobs = planned.stream().map(IndexPlanner.Planned::job).toList();
    List<IndexMetadata> added = new ArrayList<>();
    for (IndexFiles files : SegmentWrites.run(log.io(), runner, limits, subject, jobs)) {
      added.add(planned.get(added.size()).metadata().withFiles(files.folder(), files.sizes()));
    }
    List<IndexMetadata> removed =
        changes.stream().flatMap(change -> change.replaced().stream()).toList();
    Manifest after = commit(read, added, removed);
    if (after.stableRowIds() || after.indexes().containsAll(added)) {
      return after;
    }
    // A racing column rewrite has left entries that Lance's next update of the index would revive.
    try {
      return erase(after);
    } catch (CommitConflictException e) {
      return after;
    }
  }

  private Manifest commit(Manifest read, List<IndexMetadata> added, List<IndexMetadata> removed) {
    return new Committer(log, read)
        .commit(new CreateIndex(added, removed), () -> IndexRemap.abandon(log.store(), added));
  }

  /** An index that needed nothing may have been dropped meanwhile. */
  private static List<Result> results(
      List<IndexChange> changes, Manifest after, FragmentReuse reuse) {
    Map<String, IndexSummary> indexes = IndexSummary.all(after, reuse);
    List<Result> results = new ArrayList<>();
    for (IndexChange change : changes) {
      IndexSummary index = indexes.get(change.name());
      if (index != null) {
        results.add(new Result(index, change.fragmentsIndexed()));
      }
    }
    return results;
  }

  private Manifest writable() {
    Manifest latest = log.latest();
    latest.checkWritable();
    return latest;
  }

  private static Set<String> names(Manifest manifest) {
    Set<String> names = new TreeSet<>(IndexSummary.byName(manifest).keySet());
    names.addAll(WaitingIndex.of(manifest).keySet());
    return names;
  }

  /** The index with exactly this name or, failing that, the only one with it in another case. */
  private static String resolve(Set<String> indexes, String name) {
    List<String> loose = indexes.stream().filter(name::equalsIgnoreCase).toList();
    if (indexes.contains(name) || loose.size() == 1) {
      return loose.size() == 1 ? loose.get(0) : name;
    }
    throw new InvalidInputException(
        "There is no index '%s'. The table has %s."
            .formatted(name, indexes.isEmpty() ? "none" : indexes));
  }
}
