package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.file.ReadPlan;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.Counters;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * The scan of one fragment: statistics and deletions narrow the rows, the filter's columns are read
 * for those, and the other columns only for the rows that match.
 */
final class FragmentScan {
  private final FragmentFiles files;
  private final RowSelector selector;
  private final ColumnGroup fetched;
  private final List<Field> projection;
  private final int batchRows;
  private final boolean readsMostRows;
  private final boolean allRowsMatch;
  private final RoaringBitmap rows;
  private boolean announced;
  private int consumed;

  FragmentScan(
      FragmentFiles files, ScanTask task, RoaringBitmap planned, long limit, Counters counters) {
    this.files = files;
    ScanSpec spec = task.spec();
    ZonePruner zones = new ZonePruner(files, spec.useStatistics() ? task.columns() : Schema.of());
    RoaringBitmap candidates = RoaringBitmap.and(planned, zones.mayMatch(spec.predicate()));
    counters.addFragment(planned.getCardinality(), candidates.getCardinality());
    if (!candidates.isEmpty()) {
      candidates.andNot(files.deletions());
    }
    List<Predicate> undecided = new ArrayList<>();
    for (Predicate part : spec.predicate().conjuncts()) {
      if (!zones.mustMatch(part).contains(candidates)) {
        undecided.add(part);
      }
    }
    boolean limited = undecided.isEmpty() && limit < candidates.getCardinality();
    rows = limited ? candidates.limit((int) limit) : candidates;
    projection = spec.projection().fields();
    batchRows = spec.batchRows();
    allRowsMatch = undecided.isEmpty();
    readsMostRows = allRowsMatch && ColumnGroup.isDense(rows);
    FieldReaders readers = new FieldReaders(files, task.columns());
    selector = new RowSelector(readers, rows, Predicates.and(undecided), spec);
    fetched =
        new ColumnGroup(
            readers, projection.stream().filter(field -> selector.kept(field) == null).toList());
  }

  /** Reads the footers of the files that are certain to be needed. */
  void openColumns() {
    if (allRowsMatch && !rows.isEmpty()) {
      fetched.open();
    }
  }

  /** Selects the first rows and starts the requests for their values. */
  void prefetch(long limit) {
    if (select(limit)) {
      files.startReads();
    }
  }

  /** Fills an empty batch with at most {@code limit} rows; false if no row is left. */
  boolean fill(Batch batch, long limit) {
    if (consumed == selector.count() && !select(limit)) {
      return false;
    }
    List<Column> targets = new ArrayList<>();
    for (int i = 0; i < projection.size(); i++) {
      if (selector.kept(projection.get(i)) == null) {
        targets.add(batch.column(i));
      }
    }
    int wanted = (int) Math.min(Math.min(batchRows, limit), selector.count() - consumed);
    int count = fetched.read(selector.rows(), consumed, wanted, targets);
    for (int i = 0; i < projection.size(); i++) {
      Column kept = selector.kept(projection.get(i));
      if (kept != null) {
        batch.column(i).append(kept, consumed, count);
      }
    }
    consumed += count;
    batch.setRowCount(count);
    return true;
  }

  private boolean select(long limit) {
    consumed = 0;
    if (!selector.advance(limit)) {
      return false;
    }
    int[] selected = selector.rows();
    int count = (int) Math.min(limit, selector.count());
    if (readsMostRows) {
      if (!announced) {
        fetched.expect(ReadPlan.Rows.of(rows));
        fetched.willScan(rows.first(), rows.last());
      }
      announced = true;
      return true;
    }
    if (files.isRemote()) {
      fetched.expect(selector.expected(selected, count, limit));
    }
    if (ColumnGroup.isDense(count, selected[0], selected[count - 1])) {
      fetched.willScan(selected[0], selected[count - 1]);
    } else {
      fetched.willTake(selected, 0, count);
    }
    return true;
  }
}
