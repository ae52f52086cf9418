package dev.javelin.format.internal.maintenance.optimize;

import static java.util.Objects.requireNonNull;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.commit.AbandonedFiles;
import dev.javelin.format.internal.commit.Committer;
import dev.javelin.format.internal.commit.MapChanges;
import dev.javelin.format.internal.commit.UpdateConfig;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.layout.ClusterKey;
import dev.javelin.format.internal.layout.OrderMark;
import dev.javelin.format.internal.layout.PartitionSpec;
import dev.javelin.format.internal.maintenance.indexing.IndexJobs;
import dev.javelin.format.internal.maintenance.optimize.OptimizeCommits.Done;
import dev.javelin.format.internal.maintenance.optimize.OptimizePlan.Unit;
import dev.javelin.format.internal.maintenance.optimize.OptimizeSettings.Budget;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.scan.BoundsPruner;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.scan.ScanPlanner;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.Task;
import dev.javelin.format.internal.task.TaskRunner;
import dev.javelin.format.internal.util.RandomId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Compacts one branch: plans from metadata, rewrites in tasks, and commits. */
public final class OptimizeJob {
  /**
   * What was done or, in a dry run, would be; then what is added is an estimate, and no bytes are
   * counted.
   *
   * @param fragmentsErased those that stored a dropped field or replaced values
   * @param fragmentsLeft those that another run with the same arguments would take
   * @param fragmentsUnindexed those whose rows an index covered before the run and does not after
   */
  public record Result(
      long version,
      long fragmentsRemoved,
      long fragmentsAdded,
      long filesRemoved,
      long filesAdded,
      long overlaysFolded,
      long fragmentsErased,
      long bytesWritten,
      long fragmentsLeft,
      long fragmentsUnindexed) {
    Result then(Result next) {
      return new Result(
          next.version,
          fragmentsRemoved + next.fragmentsRemoved,
          fragmentsAdded + next.fragmentsAdded,
          filesRemoved + next.filesRemoved,
          filesAdded + next.filesAdded,
          overlaysFolded + next.overlaysFolded,
          fragmentsErased + next.fragmentsErased,
          bytesWritten + next.bytesWritten,
          next.fragmentsLeft,
          fragmentsUnindexed + next.fragmentsUnindexed);
    }
  }

  private final TableLog log;
  private final Manifest read;
  private final TaskRunner runner;
  private final OptimizeSettings settings;
  private final OptimizePlan plan;
  private final Candidates candidates;
  private Predicate filter = Predicates.TRUE;
  private @Nullable SortOrder order;
  private boolean orderGiven;
  private boolean force;
  private @Nullable RoaringBitmap only;
  private long lastCommitted;
  private boolean scattered;

  /**
   * @param arguments by the names in {@link OptimizeSettings#KEYS}
   */
  public OptimizeJob(
      TableLog log, Manifest read, TaskRunner runner, Map<String, String> arguments) {
    this(log, read, runner, OptimizeSettings.from(arguments, read.config()));
  }

  OptimizeJob(TableLog log, Manifest read, TaskRunner runner, OptimizeSettings settings) {
    read.checkWritable();
    this.log = log;
    this.read = read;
    this.runner = runner;
    this.settings = settings;
    plan = new OptimizePlan(settings);
    candidates = new Candidates(log, runner, settings);
    ClusterKey clustering = ClusterKey.of(read);
    order = clustering.isEmpty() ? null : SortOrder.of(clustering);
  }

  /** A job that rewrites these fragments, whatever they need and the budget is, and no others. */
  public static OptimizeJob rewriting(
      TableLog log, Manifest read, TaskRunner runner, RoaringBitmap fragmentIds) {
    String any = Long.toString(Long.MAX_VALUE / 16);
    OptimizeJob job =
        new OptimizeJob(
            log,
            read,
            runner,
            Map.of("max_source_fragments", any, "max_source_rows", any, "max_source_bytes", any));
    job.only = fragmentIds;
    job.force = true;
    job.order = null;
    return job;
  }

  /** Takes only fragments that hold a matching row. */
  public OptimizeJob filter(Predicate predicate) {
    filter = predicate;
    return this;
  }

  /** Also takes every fragment that is not in an order such as {@code day, id DESC}. */
  public OptimizeJob sortBy(String columns) {
    return orderBy(SortOrder.parse(columns, read.schema()));
  }

  /** Clusters by columns such as {@code x, y}, instead of by the table's. */
  public OptimizeJob zorderBy(String columns) {
    ClusterKey key = ClusterKey.parse(columns, read.schema());
    if (key.isEmpty()) {
      throw new InvalidOptionException(
          "zorder_by",
          "Bad value '" + columns + "' for zorder_by: it must name columns, as in 'x, y'.");
    }
    return orderBy(SortOrder.of(key));
  }

  private OptimizeJob orderBy(SortOrder wanted) {
    if (orderGiven) {
      throw new InvalidOptionException("zorder_by", "Give sort_by or zorder_by, not both.");
    }
    orderGiven = true;
    order = wanted;
    return this;
  }

  /** Takes every fragment that the filter allows, whatever its state. */
  public OptimizeJob force(boolean all) {
    force = all;
    return this;
  }

  /**
   * Only joins some fragments that no index has to be rewritten for. Returns the version
   * afterwards.
   */
  Manifest join(List<Fragment> fragments) {
    order = null;
    List<Candidate> free =
        candidates.of(read, fragments, null, false).stream()
            .filter(
                c ->
                    read.stableRowIds()
                        ? c.indexes().equals(c.following())
                        : c.indexes().isEmpty() && c.following().isEmpty())
            .toList();
    List<Unit> units =
        plan.affordable(plan.units(free).stream().filter(u -> u.sources().size() > 1).toList());
    return units.isEmpty() ? read : carryOut(units, false).last();
  }

  public Result run(boolean dryRun) {
    try {
      Result first = optimize(dryRun);
      if (!scattered
          || only != null
          || first.fragmentsLeft() == 0
          || !settings.budget().equals(Budget.ANY)) {
        return first;
      }
      // Only now is it known which small fragments the scattered rows can join.
      OptimizeJob second =
          new OptimizeJob(log, log.version(first.version()), runner, settings).filter(filter);
      second.order = order;
      return first.then(second.optimize(false));
    } catch (CommitConflictException e) {
      if (lastCommitted == 0) {
        throw e;
      }
      String outcome =
          "What optimize committed up to version %d stays; run it again to finish."
              .formatted(lastCommitted);
      // With no cause, whose message would say that nothing was committed.
      throw new CommitConflictException(e.reason(), outcome, null);
    }
  }

  private Result optimize(boolean dryRun) {
    IntPredicate matches = only == null ? matching() : only::contains;
    List<Unit> units = units(read, fragment -> matches.test(fragment.id()), force);
    List<Unit> chosen = plan.affordable(units);
    if (force && chosen.size() < units.size()) {
      // Each further run would start over.
      throw new InvalidInputException(
          ("force takes %d fragments, which the max_source limits do not allow. Raise them, or take"
                  + " a part of the table with filter.")
              .formatted(OptimizePlan.fragmentCount(units)));
    }
    if (chosen.isEmpty() && !units.isEmpty()) {
      throw overBudget(units.get(0));
    }
    chosen = OptimizePlan.joinedForSorting(chosen, order != null && !order.clusters());
    if (dryRun || chosen.isEmpty()) {
      long left = OptimizePlan.fragmentCount(units) - OptimizePlan.fragmentCount(chosen);
      Manifest after = dryRun ? read : tidyIndexes(read);
      return report(after, chosen.stream().map(this::estimate).toList(), left);
    }
    OptimizeCommits commits = carryOut(chosen, true);
    scattered = commits.landed().stream().anyMatch(done -> done.unit().scatters());
    // What was written here matches the filter, and later appends are the next run's business.
    RoaringBitmap known = new RoaringBitmap();
    read.fragments().forEach(fragment -> known.add(fragment.id()));
    Set<String> written = paths(commits.landed());
    Manifest rewritten = commits.last() == read ? log.latest() : commits.last();
    Manifest after = tidyIndexes(rewritten);
    List<Unit> remaining =
        units(
            after,
            fragment ->
                known.contains(fragment.id())
                    ? matches.test(fragment.id())
                    : fragment.files().stream().anyMatch(file -> written.contains(file.path())),
            false);
    List<Outcome> outcomes =
        commits.landed().stream()
            .map(d -> new Outcome(d.unit(), d.output().fragments().size(), d.output().bytes()))
            .toList();
    return report(after, outcomes, OptimizePlan.fragmentCount(remaining));
  }

  private List<Unit> units(
      Manifest version, java.util.function.Predicate<Fragment> eligible, boolean all) {
    List<Fragment> fragments = version.fragments().stream().filter(eligible).toList();
    List<Candidate> judged = candidates.of(version, fragments, order, all);
    return order != null && order.clusters()
        ? new ClusterPlan(settings, order, version, all)
            .units(judged, candidates.of(version, fragments, null, all))
        : plan.units(judged);
  }

  /** Returns the version afterwards. */
  private Manifest tidyIndexes(Manifest manifest) {
    Manifest repaired = new ReuseRepair(log, manifest).run(runner);
    if (repaired.version() != manifest.version()) {
      lastCommitted = repaired.version();
    }
    Manifest erased = new IndexJobs(log, runner).tidy(read, repaired);
    // Any commit of ours drops the bounds of what another writer has removed.
    return erased.bounds().outlive(erased)
        ? new Committer(log, erased).commit(new UpdateConfig(MapChanges.of(Map.of())))
        : erased;
  }

  /**
   * @param sweep whether to list the data folder for the files of failed tasks even if all lands
   */
  private OptimizeCommits carryOut(List<Unit> units, boolean sweep) {
    String random = RandomId.next();
    String jobId = random.substring(OrderMark.LENGTH);
    RewriteTarget target =
        new RewriteTarget(
            read.schema(),
            PartitionSpec.of(read),
            read.fileVersion(),
            read.stableRowIds(),
            settings.write(),
            order == null ? Set.of() : order.fieldIds(),
            random);
    OptimizeCommits commits = new OptimizeCommits(log, read, runner);
    try {
      commits.commit(
          write(units, target, order == null ? target : target.withJobId(order.mark() + jobId)));
    } finally {
      lastCommitted = commits.landed().isEmpty() ? 0 : commits.last().version();
      if (sweep || commits.landed().size() < units.size()) {
        AbandonedFiles.removeJob(log.store(), jobId, paths(commits.mayHaveLanded()));
      }
    }
    return commits;
  }

  /** The files of {@code target} bear the order's mark, and those of {@code unordered} do not. */
  private List<Done> write(List<Unit> units, RewriteTarget unordered, RewriteTarget target) {
    ScanPlanner scans = new ScanPlanner(log, read, ScanSpec.of(target.movedColumns()));
    List<Done> done = new ArrayList<>();
    List<Unit> direct = new ArrayList<>();
    List<Task<Rewritten>> tasks = new ArrayList<>();
    for (Unit unit : units) {
      List<Fragment> fragments = unit.fragments();
      if (!unit.keepsOrder()) {
        continue;
      }
      direct.add(unit);
      tasks.add(
          unit.foldsInPlace()
              ? new FoldTask(
                  target,
                  log.locator(read),
                  fragments.get(0),
                  target.spec().stored(requireNonNull(unit.sources().get(0).partition())))
              : new RewriteTask(
                  target, scans.task(fragments.stream().map(FragmentRows::all).toList())));
    }
    // Cells are cut for one partition, so scattered rows are clustered by the second pass.
    done.addAll(
        sort(
            units.stream().filter(u -> u.scatters() && !u.sorts()).toList(),
            unordered,
            SortOrder.NONE));
    if (order != null) {
      done.addAll(sort(units.stream().filter(Unit::sorts).toList(), target, order));
    }
    String description = "optimize: rewriting " + OptimizePlan.fragmentCount(direct) + " fragments";
    List<Rewritten> results = runner.run(log.io(), description, tasks);
    for (int i = 0; i < results.size(); i++) {
      done.add(new Done(direct.get(i), results.get(i)));
    }
    return done;
  }

  private List<Done> sort(List<Unit> units, RewriteTarget target, SortOrder by) {
    List<Rewritten> results = new SortedRewrite(log, read, target, by, runner).run(units);
    return IntStream.range(0, units.size())
        .mapToObj(i -> new Done(units.get(i), results.get(i)))
        .toList();
  }

  private IntPredicate matching() {
    if (filter.equals(Predicates.TRUE) || units(read, fragment -> true, force).isEmpty()) {
      return id -> true;
    }
    boolean clusters = order != null && order.clusters();
    ScanPlanner scans =
        new ScanPlanner(log, read, ScanSpec.of(Schema.of()).withPredicate(filter).withLimit(1));
    List<FragmentRows> pieces =
        candidates.of(read, read.fragments(), order, force).stream()
            .filter(candidate -> clusters || plan.mayTake(candidate))
            .map(Candidate::fragment)
            .filter(new BoundsPruner(read, filter)::mayMatch)
            .map(FragmentRows::all)
            .toList();
    List<MatchTask> tasks = runner.share(pieces, part -> new MatchTask(scans.task(part)));
    RoaringBitmap ids = new RoaringBitmap();
    runner.run(log.io(), "optimize: applying the filter", tasks).forEach(ids::or);
    return ids::contains;
  }

  private Outcome estimate(Unit unit) {
    if (unit.foldsInPlace()) {
      return new Outcome(unit, FoldTask.newFiles(read.schema(), unit.fragments().get(0)).size(), 0);
    }
    Budget cost = unit.cost();
    long byRows =
        (cost.rows() + settings.write().maxRowsPerFile() - 1) / settings.write().maxRowsPerFile();
    long byBytes = (cost.bytes() - 1) / settings.write().maxBytesPerFile() + 1;
    return new Outcome(unit, Math.max(byRows, byBytes), 0);
  }

  private record Outcome(Unit unit, long files, long bytes) {}

  private Result report(Manifest after, List<Outcome> outcomes, long left) {
    long fragmentsRemoved = 0;
    long fragmentsAdded = 0;
    long filesRemoved = 0;
    long overlays = 0;
    long erased = 0;
    for (Outcome outcome : outcomes) {
      boolean inPlace = outcome.unit().foldsInPlace();
      fragmentsAdded += inPlace ? 0 : outcome.files();
      for (Candidate source : outcome.unit().sources()) {
        Fragment old = source.fragment();
        fragmentsRemoved += inPlace ? 0 : 1;
        filesRemoved +=
            inPlace
                ? FoldTask.filesReplaced(read.schema(), old)
                : old.allFiles().size() + (old.deletionFile() == null ? 0 : 1);
        overlays += old.overlays().size();
        erased += source.need().erases() ? 1 : 0;
      }
    }
    return new Result(
        after.version(),
        fragmentsRemoved,
        fragmentsAdded,
        filesRemoved,
        outcomes.stream().mapToLong(Outcome::files).sum(),
        overlays,
        erased,
        outcomes.stream().mapToLong(Outcome::bytes).sum(),
        left,
        unindexed(outcomes));
  }

  private long unindexed(List<Outcome> outcomes) {
    RoaringBitmap taken = new RoaringBitmap();
    long count = 0;
    for (Outcome outcome : outcomes) {
      if (!outcome.unit().foldsInPlace()) {
        outcome.unit().fragments().forEach(fragment -> taken.add(fragment.id()));
      }
      count += outcome.unit().losesIndex() ? outcome.files() : 0;
    }
    ReuseRepair repair = new ReuseRepair(log, read);
    boolean repaired = taken.contains(repair.doubtful());
    return count + (repaired ? RoaringBitmap.andNotCardinality(repair.stranded(), taken) : 0);
  }

  private static Set<String> paths(List<Done> work) {
    return work.stream()
        .flatMap(done -> done.output().fragments().stream())
        .flatMap(fragment -> fragment.files().stream())
        .map(DataFile::path)
        .collect(Collectors.toSet());
  }

  private static InvalidInputException overBudget(Unit unit) {
    return new InvalidInputException(
        ("Nothing fits within max_source_rows and max_source_bytes: fragment %d alone has %d rows in"
                + " %d bytes. Raise the limit.")
            .formatted(unit.fragments().get(0).id(), unit.cost().rows(), unit.cost().bytes()));
  }
}
