package dev.javelin.format.internal.search;

import com.google.common.primitives.Ints;
import dev.javelin.format.internal.index.ivf.IvfSegment;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.task.TaskIo;
import dev.javelin.format.internal.util.Packing;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finishes queries that an index has answered: measures their candidates, and searches again with
 * more effort for as long as a query is short of rows or its result is in doubt.
 *
 * <p>No fixed number of partitions or candidates suits all data. But the neighbours that a search
 * has missed are seldom more than those that it owes to the second half of its effort. So where the
 * user has set none, an effort grows while its second half finds over one in 25 of the nearest
 * rows. Vectors without clusters would so visit most of the index several times, and so the queries
 * of a batch share one exact scan as soon as that costs less than their next efforts.
 */
final class Settling {
  private static final int ROWS_A_LATE_ONE = 25;

  /** A query with so large a share of late rows would not be settled by twice the effort. */
  private static final int FAR_FROM_SETTLED = 5;

  private static final class Pending {
    final QueryVector query;
    Effort effort;
    Candidates found;
    @Nullable Best nearest;

    /** How many of the damaged segments have been scanned for it. */
    int scanned;

    Pending(QueryVector query, Effort effort, Candidates found) {
      this.query = query;
      this.effort = effort;
      this.found = found;
    }
  }

  private final TaskIo io;
  private final VectorQuery search;
  private final VectorQuery.Tuning tuning;
  private final VectorPlan.Index index;
  private final List<SearchedSegment> usable;
  private final List<SearchedSegment> damaged = new ArrayList<>();

  Settling(TaskIo io, VectorQuery search, VectorPlan.Index index) {
    this.io = io;
    this.search = search;
    this.tuning = search.tuning();
    this.index = index;
    usable = new ArrayList<>(index.segments());
  }

  /** The nearest rows of each query. */
  List<Best> finish(List<QueryVector> queries, List<Candidates> found) {
    List<Pending> all = new ArrayList<>();
    for (int i = 0; i < queries.size(); i++) {
      all.add(new Pending(queries.get(i), index.effort(), found.get(i)));
    }
    judge(all.stream().filter(each -> !each.found.isDamaged()).toList());
    for (List<Pending> open = unsettled(all); !open.isEmpty(); open = unsettled(open)) {
      scanIfCheaper(open);
      for (List<Pending> batch :
          Packing.pack(unsettled(open), this::weight, VectorPlan.BATCH_HITS)) {
        searchAgain(batch);
        judge(batch);
      }
    }
    return all.stream().map(each -> Objects.requireNonNull(each.nearest)).toList();
  }

  private static List<Pending> unsettled(List<Pending> queries) {
    return queries.stream().filter(each -> each.nearest == null).toList();
  }

  /** Settles the queries that gain by a scan, if together they gain more than reading costs. */
  private void scanIfCheaper(List<Pending> open) {
    Costs costs = new Costs(search, usable, open.get(0).query.dimension);
    List<Pending> batch = open.stream().filter(each -> costs.savedByScan(each.effort) > 0).toList();
    double saved =
        batch.stream().mapToDouble(each -> each.query.count * costs.savedByScan(each.effort)).sum();
    if (saved > costs.ofReading()) {
      scanDamaged(batch);
      scan(usable, batch);
      batch.forEach(each -> each.nearest = each.found.measured());
    }
  }

  /** Its candidates, or its visits to one segment's partitions. */
  private long weight(Pending pending) {
    int visits = index.visits(pending.effort, tuning);
    return (long) pending.query.count * Math.max(visits, pending.effort.depth());
  }

  /** A segment that proves damaged may have offered rows already, so then all start over. */
  private void searchAgain(List<Pending> batch) {
    List<QueryVector> queries = batch.stream().map(each -> each.query).toList();
    Optional<SearchedSegment> failed;
    do {
      batch.forEach(
          each -> each.found = new Candidates(each.found.measured(), each.effort.depth()));
      failed = usable.stream().filter(segment -> !probe(segment, batch, queries)).findFirst();
      failed.ifPresent(usable::remove);
      failed.ifPresent(damaged::add);
    } while (failed.isPresent());
    scanDamaged(batch);
  }

  private void scanDamaged(List<Pending> batch) {
    for (int next = 0; next < damaged.size(); next++) {
      int number = next;
      List<Pending> due = batch.stream().filter(each -> each.scanned == number).toList();
      scan(List.of(damaged.get(number)), due);
      due.forEach(each -> each.scanned++);
    }
  }

  private void scan(List<SearchedSegment> segments, List<Pending> batch) {
    ScanTask rows =
        index
            .table()
            .withPieces(segments.stream().flatMap(each -> each.rows().pieces().stream()).toList());
    List<QueryVector> queries = batch.stream().map(each -> each.query).toList();
    List<Best> nearest = ExactScan.run(io, search, rows, queries, search.wanted());
    for (int i = 0; i < batch.size(); i++) {
      batch.get(i).found.measured().offerAll(nearest.get(i));
    }
  }

  private boolean probe(SearchedSegment segment, List<Pending> batch, List<QueryVector> queries) {
    return SearchedSegment.use(
        segment.rows().segment(), io, files -> probe(files, segment, batch, queries));
  }

  private void probe(
      IvfSegment files, SearchedSegment segment, List<Pending> batch, List<QueryVector> queries) {
    List<List<Router.Visit>> visits =
        new Router(files).route(queries, i -> batch.get(i).effort.probes(tuning, segment.filled()));
    PartitionScan scan = new PartitionScan(io, files, segment, search);
    for (int i = 0; i < batch.size(); i++) {
      scan.add(queries.get(i), batch.get(i).effort, visits.get(i), batch.get(i).found);
    }
    scan.run();
  }

  private void judge(List<Pending> batch) {
    List<Refiner.Refined> refined =
        Refiner.refine(
            io,
            search,
            index.table(),
            batch.stream().map(each -> each.query).toList(),
            batch.stream().map(each -> each.found).toList());
    for (int i = 0; i < batch.size(); i++) {
      judge(batch.get(i), refined.get(i));
    }
  }

  private void judge(Pending pending, Refiner.Refined rows) {
    Best nearest = new Best(search.wanted());
    boolean passedUpperBound = false;
    int inRange = 0;
    for (int i = 0; i < rows.addresses().length; i++) {
      double distance = rows.distances()[i];
      if (!Double.isNaN(distance) && !tuning.isTooNear(distance)) {
        nearest.offer(distance, rows.addresses()[i]);
        passedUpperBound |= tuning.isTooFar(distance);
        inRange += tuning.isTooFar(distance) ? 0 : 1;
      }
    }
    boolean isShort = nearest.size() < search.wanted() && !passedUpperBound;
    int judged = Math.max(Effort.JUDGED_ROWS, Math.min(inRange, search.wanted()));
    Effort next = raise(pending, rows, isShort, judged);
    Best measured = pending.found.measured();
    if (next.equals(pending.effort)) {
      nearest.offerAll(measured);
      pending.nearest = nearest;
    }
    pending.effort = next;
    pending.found = new Candidates(measured, next.depth());
  }

  private Effort raise(Pending pending, Refiner.Refined rows, boolean isShort, int judged) {
    Effort effort = pending.effort;
    boolean canWiden = false;
    for (SearchedSegment each : usable) {
      canWiden |= effort.probes(tuning, each.filled()) < each.filled();
    }
    if (isShort && (pending.found.isFull() || canWiden)) {
      return pending.found.isFull() ? effort.deeper(tuning) : effort.wider(4);
    }
    double limit = limitOfNearest(rows, judged);
    int allowed = judged / ROWS_A_LATE_ONE;
    int far = count(rows, limit, Candidates.FAR_PARTITION);
    boolean tooFewToJudge = !pending.found.isFull() && rows.addresses().length < judged;
    if (tuning.nprobes() == 0 && canWiden && (far > allowed || tooFewToJudge)) {
      effort = effort.wider(far > judged / FAR_FROM_SETTLED ? 4 : 2);
    }
    if (count(rows, limit, Candidates.LONG_WALK) > allowed) {
      effort = effort.withLongerWalks();
    }
    boolean choosesDepth =
        tuning.refineFactor() == 0 && (!index.isFlat() || search.isMultivector());
    if (choosesDepth && count(rows, limit, Candidates.POOR_ESTIMATE) > allowed) {
      effort = effort.deeper(tuning);
    }
    return effort;
  }

  /** The distance of the first row not judged. Nor are those that tie with it: any would do. */
  private double limitOfNearest(Refiner.Refined rows, int judged) {
    Best nearest = new Best(Ints.saturatedCast(judged + 1L));
    double[] distances = rows.distances();
    for (int i = 0; i < distances.length; i++) {
      if (!tuning.isTooNear(distances[i])) {
        nearest.offer(distances[i], i);
      }
    }
    return nearest.bound();
  }

  /** How many rows within the limit have a mark. */
  private int count(Refiner.Refined rows, double limit, int mark) {
    int count = 0;
    for (int i = 0; i < rows.marks().length; i++) {
      double distance = rows.distances()[i];
      if (distance < limit && (rows.marks()[i] & mark) != 0 && !tuning.isTooNear(distance)) {
        count++;
      }
    }
    return count;
  }
}
