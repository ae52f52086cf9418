package dev.javelin.format.internal.scan;

import com.google.common.collect.Lists;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.expr.Keys;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.file.ReadPlan;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.stats.Zone;
import dev.javelin.format.internal.task.Counters;
import dev.javelin.format.internal.task.TaskIo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the lowest or highest values of a column among a task's matching rows.
 *
 * <p>Each fragment is scanned in growing rounds, its most promising zones first, for values that
 * beat those found so far. Statistics only order and skip the reads: every key comes from a live
 * row, so deletions, overlays and cut bounds need no care here.
 */
final class LeadingKeys {
  /** The rows of the first round, in a file without statistics. */
  private static final int BLIND_ZONE_ROWS = 8192;

  /** Fragments whose footers are read together. */
  private static final int OPEN_FRAGMENTS = 16;

  /** The rounds in a fragment cost at least what picking this many rows would. */
  private static final int ROUND_ROWS = 3;

  private record Candidate(FragmentRows piece, List<Zone> zones) {}

  private final Field field;
  private final boolean descending;
  private final int wanted;
  private final Comparator<byte[]> bestFirst;
  private final PriorityQueue<byte[]> worstFirst;
  private @Nullable FragmentRows lastImproved;

  LeadingKeys(Field field, boolean descending, int wanted) {
    this.field = field;
    this.descending = descending;
    this.wanted = wanted;
    Comparator<byte[]> ascending = Arrays::compareUnsigned;
    bestFirst = descending ? ascending.reversed() : ascending;
    worstFirst = new PriorityQueue<>(bestFirst.reversed());
  }

  /** The task's columns must include the field. */
  void search(TaskIo io, ScanTask task) {
    for (List<FragmentRows> pieces : Lists.partition(task.pieces(), OPEN_FRAGMENTS)) {
      List<Candidate> candidates =
          new ArrayList<>(io.overlap(pieces, piece -> inspect(io, task, piece)));
      candidates.removeIf(each -> each.zones().isEmpty());
      // Of 0.0 and -0.0, which have one key, the first in stored order is the answer.
      if (wanted > 1 || !field.kind().isFloat()) {
        candidates.sort(Comparator.comparing(each -> each.zones().get(0), byPromise()));
      }
      for (Candidate each : candidates) {
        try (FragmentFiles files = new FragmentFiles(io, task.locator(), each.piece().fragment())) {
          search(files, task, each.piece(), each.zones());
        }
      }
    }
  }

  /** The footer stays in the cache, so opening the file again costs no request. */
  private Candidate inspect(TaskIo io, ScanTask task, FragmentRows piece) {
    try (FragmentFiles files = new FragmentFiles(io, task.locator(), piece.fragment())) {
      return new Candidate(piece, zonesByPromise(files, task.spec()));
    }
  }

  /** The values that are no worse than the last of those wanted; all, if too few were found. */
  Predicate reached() {
    return aheadOfLast(true);
  }

  boolean foundAll() {
    return worstFirst.size() == wanted;
  }

  /** When one key is wanted: the first piece that holds it, or null if there are only nulls. */
  @Nullable FragmentRows lastImproved() {
    return lastImproved;
  }

  private Predicate aheadOfLast(boolean orEqual) {
    if (!foundAll()) {
      return Predicates.isNull(field).not();
    }
    return descending
        ? Predicates.aboveKey(field, worstFirst.element(), orEqual)
        : Predicates.aboveKey(field, worstFirst.element(), !orEqual).not();
  }

  private void search(FragmentFiles files, ScanTask task, FragmentRows piece, List<Zone> zones) {
    Batch batch = new Batch(Schema.of(field));
    boolean held = !files.isRemote();
    for (int from = 0; from < zones.size(); from = 2 * from + 1) {
      RoaringBitmap rows = new RoaringBitmap();
      for (Zone zone : zones.subList(from, Math.min(zones.size(), 2 * from + 1))) {
        rows.add((long) zone.firstRow(), (long) zone.firstRow() + zone.rowCount());
      }
      rows.and(piece.rows());
      if (rows.isEmpty()) {
        continue;
      }
      if (from > 0 && !held && mayImprove(files, task, rows)) {
        held = true;
        files.willRead(
            List.of(field),
            new ReadPlan.Rows(piece.rows().first(), piece.rows().last(), ROUND_ROWS));
      }
      ScanSpec spec =
          task.spec()
              .withProjection(batch.schema())
              .withPredicate(Predicates.and(List.of(task.spec().predicate(), aheadOfLast(false))));
      FragmentScan scan =
          new FragmentScan(files, task.withSpec(spec), rows, Long.MAX_VALUE, new Counters());
      for (; scan.fill(batch, Long.MAX_VALUE); batch.clear()) {
        offer(batch.column(0), batch.rowCount(), piece);
      }
    }
  }

  private boolean mayImprove(FragmentFiles files, ScanTask task, RoaringBitmap rows) {
    Schema bounded = task.spec().useStatistics() ? task.columns() : Schema.of();
    return RoaringBitmap.intersects(
        rows, new ZonePruner(files, bounded).mayMatch(aheadOfLast(false)));
  }

  private void offer(Column values, int count, FragmentRows piece) {
    for (int row = 0; row < count; row++) {
      byte[] key = Keys.of(field.type(), values, row);
      if (worstFirst.size() < wanted || bestFirst.compare(key, worstFirst.element()) < 0) {
        worstFirst.add(key);
        lastImproved = piece;
        if (worstFirst.size() > wanted) {
          worstFirst.remove();
        }
      }
    }
  }

  /** Together they hold every row of the fragment. */
  private List<Zone> zonesByPromise(FragmentFiles files, ScanSpec spec) {
    List<Zone> zones = new ArrayList<>(spec.useStatistics() ? files.zones(field.id()) : List.of());
    if (zones.isEmpty()) {
      int rows = files.fragment().physicalRows();
      for (long first = 0; first < rows; first += BLIND_ZONE_ROWS) {
        int count = (int) Math.min(BLIND_ZONE_ROWS, rows - first);
        zones.add(new Zone((int) first, count, 0, new byte[0], null));
      }
    }
    if (descending) {
      Collections.reverse(zones); // Where nothing else is known, later rows tend to be larger.
    }
    zones.sort(byPromise());
    return zones;
  }

  private Comparator<Zone> byPromise() {
    Comparator<Zone> byBound =
        descending
            ? Comparator.comparing(Zone::max, Comparator.nullsFirst(bestFirst))
            : Comparator.comparing(Zone::min, bestFirst);
    return Comparator.comparing((Zone zone) -> zone.nullCount() == zone.rowCount())
        .thenComparing(byBound);
  }
}
