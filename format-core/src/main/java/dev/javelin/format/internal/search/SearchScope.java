package dev.javelin.format.internal.search;

import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.index.RowSet;
import dev.javelin.format.internal.index.Segment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.scan.ScanPlanner;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.task.TaskRunner;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows of one version that a search may return, and how to cut them. It stays on the driver.
 */
public final class SearchScope {
  private static final long MIN_SHARD_BYTES = 4 << 20;
  static final long MAX_SHARD_BYTES = 128 << 20;

  private final TableLog log;
  private final Manifest manifest;
  private final ScanSpec rows;
  private final TaskRunner runner;
  private final @Nullable RowSet matched;
  private final long shardBytes;

  /**
   * The rows that pass a scan's predicate. Its projection does not matter.
   *
   * @param runner evaluates the predicate, if an index needs to know its rows
   */
  public SearchScope(TableLog log, Manifest manifest, ScanSpec rows, TaskRunner runner) {
    this(log, manifest, rows, runner, null, 0);
  }

  private SearchScope(
      TableLog log,
      Manifest manifest,
      ScanSpec rows,
      TaskRunner runner,
      @Nullable RowSet matched,
      long shardBytes) {
    this.log = log;
    this.manifest = manifest;
    this.rows = rows;
    this.runner = runner;
    this.matched = matched;
    this.shardBytes = shardBytes;
  }

  /** Only the rows at these addresses: those that an engine's own filter matched. */
  public SearchScope matching(RowSet only) {
    return new SearchScope(log, manifest, rows, runner, only, shardBytes);
  }

  /** By default the rows are shared among the runner's workers, in shards of 4 to 128 MiB. */
  public SearchScope withShardBytes(long bytes) {
    return new SearchScope(log, manifest, rows, runner, matched, bytes);
  }

  public TableLog log() {
    return log;
  }

  public Manifest manifest() {
    return manifest;
  }

  /** The driver's own. */
  public TaskIo io() {
    return log.io().withChecksums(rows.verifyChecksums());
  }

  TaskRunner runner() {
    return runner;
  }

  /** A caller that sets the size of shards keeps its workers busy in its own way. */
  int parallelism() {
    return shardBytes > 0 ? 1 : runner.parallelism();
  }

  /** Whether it may leave out a live row. */
  public boolean isFiltered() {
    return matched != null || !rows.predicate().equals(Predicates.TRUE);
  }

  /** Scans of all its rows: the shards of a search without an index. */
  public List<ScanTask> scans(Schema projection) {
    return split(rows.withProjection(projection), candidates());
  }

  /** What {@link SearchResults} needs to read these columns of any row. */
  public ScanTask fetch(Schema columns) {
    return ScanPlanner.single(log, manifest, unfiltered(columns));
  }

  /**
   * Plans any kind of search, and trims its results.
   *
   * @param prefilter if false, all rows are searched, and the winners that fail the filter go
   * @param offset how many winners go after that, so the planner looks for so many more
   */
  public SearchPlan plan(boolean prefilter, int offset, Function<SearchScope, SearchPlan> planner) {
    if (prefilter || !isFiltered()) {
      return offset == 0 ? planner.apply(this) : new TrimmedPlan(planner.apply(this), null, offset);
    }
    SearchScope all =
        new SearchScope(log, manifest, unfiltered(rows.projection()), runner, null, shardBytes);
    ScanTask filter = new ScanPlanner(log, manifest, addresses()).task(candidates());
    return new TrimmedPlan(planner.apply(all), filter, offset);
  }

  /**
   * Shares its rows among the segments of one index. The filter is evaluated here, once, for the
   * fragments that they cover.
   */
  public Coverage cover(List<Segment> segments) {
    return new Coverage(this, segments);
  }

  /** Rows that may pass the filter. */
  List<FragmentRows> candidates() {
    List<FragmentRows> pieces = ScanPlanner.single(log, manifest, addresses(), runner).pieces();
    return matched == null ? pieces : narrow(pieces, matched);
  }

  /** Of some candidates, the rows that pass the filter. Deleted ones may be among them. */
  List<FragmentRows> evaluate(List<FragmentRows> pieces) {
    if (rows.predicate().equals(Predicates.TRUE) || pieces.isEmpty()) {
      return pieces;
    }
    List<MatchedRows> tasks = split(addresses(), pieces).stream().map(MatchedRows::new).toList();
    RowSet passed = new RowSet();
    runner.run(io(), "Filter a search", tasks).forEach(passed::addAll);
    return narrow(pieces, passed);
  }

  /** Scans of some candidates, with the filter. */
  List<ScanTask> scans(Schema projection, List<FragmentRows> pieces) {
    return split(rows.withProjection(projection), pieces);
  }

  ScanSpec unfiltered(Schema projection) {
    return rows.withProjection(projection).withPredicate(Predicates.TRUE);
  }

  List<ScanTask> split(ScanSpec spec, List<FragmentRows> pieces) {
    ScanPlanner planner = new ScanPlanner(log, manifest, spec);
    long bytes =
        planner.task(pieces).estimatedBytes() + pieces.size() * ScanPlanner.OPEN_COST_BYTES;
    long share = Math.max(MIN_SHARD_BYTES, bytes / (2L * parallelism()) + 1);
    return planner.split(pieces, shardBytes > 0 ? shardBytes : Math.min(share, MAX_SHARD_BYTES));
  }

  long maxShardBytes() {
    return shardBytes > 0 ? shardBytes : MAX_SHARD_BYTES;
  }

  /** The pieces' rows that are among these addresses. */
  static List<FragmentRows> narrow(List<FragmentRows> pieces, RowSet only) {
    List<FragmentRows> narrowed = new ArrayList<>();
    for (FragmentRows piece : pieces) {
      RoaringBitmap some = only.rowsOf(piece.fragment().id());
      if (RoaringBitmap.intersects(some, piece.rows())) {
        narrowed.add(new FragmentRows(piece.fragment(), RoaringBitmap.and(some, piece.rows())));
      }
    }
    return narrowed;
  }

  private ScanSpec addresses() {
    return rows.withProjection(Schema.of(MetadataColumn.ROW_ADDRESS.field()));
  }
}
