package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.blob.Blobs;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.RowMatcher;
import dev.javelin.format.internal.file.ReadPlan;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds a fragment's matching rows, about a batch at a time. Each conjunct reads its columns only
 * for the rows that passed those before it, cheapest first. Values of a tested column that is
 * projected too are kept, so it is not read twice.
 */
final class RowSelector {
  private static final int WINDOW_ROWS = 8192;

  /** Before any row is tested, a later conjunct is taken to need this many. */
  private static final int FEW_ROWS = 3;

  private record Conjunct(Schema schema, List<Tested> columns, RowMatcher matcher) {}

  /** One of the filter's columns, holding the values of {@code rows}. */
  private static final class Tested {
    final int index;
    Column values;
    Column spare;
    int[] rows = {};
    @Nullable Column kept;

    Tested(int index, Field field) {
      this.index = index;
      values = Columns.create(field);
      spare = values.newEmpty();
    }
  }

  private final RoaringBitmap candidates;
  private final BatchIterator remaining;
  private final ColumnGroup group;
  private final Map<Integer, Tested> testedById = new HashMap<>();
  private final List<Conjunct> conjuncts = new ArrayList<>();
  private final int wantedRows;

  private final int[] window;
  private int windowStart;
  private int windowEnd;
  private final int[] passing;
  private final int[] positions;
  private final int[] selected;
  private int count;
  private long matched;
  private boolean started;

  /** The most rows that the caller still wants. */
  private long enough;

  RowSelector(FieldReaders readers, RoaringBitmap candidates, Predicate predicate, ScanSpec spec) {
    this.candidates = candidates;
    remaining = candidates.getBatchIterator();
    List<Field> fields = readers.fieldsToTest(predicate);
    group = new ColumnGroup(readers, fields);
    for (Field field : fields) {
      Tested tested = new Tested(testedById.size(), field);
      testedById.put(field.id(), tested);
      if (!Blobs.isHollow(field)
          && spec.projection().fields().stream().anyMatch(other -> isSame(field, other))) {
        tested.kept = tested.values.newEmpty();
      }
    }
    predicate.conjuncts().forEach(part -> conjuncts.add(bind(part, fields)));
    conjuncts.sort(Comparator.comparingLong(RowSelector::cost));

    int available = Math.max(1, candidates.getCardinality());
    wantedRows = Math.min(available, Math.max(WINDOW_ROWS, spec.batchRows()));
    window = new int[conjuncts.isEmpty() ? wantedRows : Math.min(available, WINDOW_ROWS)];
    passing = new int[conjuncts.isEmpty() ? 0 : window.length];
    positions = new int[passing.length];
    selected = conjuncts.isEmpty() ? window : new int[wantedRows + window.length];
  }

  /** Moves on to the next matching rows, stopping once it has {@code enough}; false at the end. */
  boolean advance(long enough) {
    this.enough = enough;
    count = 0;
    if (conjuncts.isEmpty()) {
      while (count == 0 && remaining.hasNext()) {
        count = remaining.nextBatch(selected);
      }
      matched += count;
      return count > 0;
    }
    for (Tested column : testedById.values()) {
      if (column.kept != null) {
        column.kept.clear();
      }
    }
    long keptBytes = 0;
    long target = Math.min(enough, wantedRows / 2 + 1);
    while (count < target && keptBytes < ColumnGroup.BATCH_BYTES / 4 && fillWindow()) {
      int step = group.fit(window, windowStart, windowEnd - windowStart);
      System.arraycopy(window, windowStart, passing, 0, step);
      windowStart += step;
      keptBytes += keep(test(step));
    }
    return count > 0;
  }

  /** The current matching rows, ascending. */
  int[] rows() {
    return selected;
  }

  int count() {
    return count;
  }

  /** A projected field's values for the current rows, if the filter has read them. */
  @Nullable Column kept(Field projected) {
    Tested tested = testedById.get(projected.id());
    return tested == null ? null : tested.kept;
  }

  /**
   * The rows to expect from some that were just found on, if the candidates that are still to be
   * tested match at the same rate.
   */
  ReadPlan.Rows expected(int[] found, int foundCount, long limit) {
    int last = found[foundCount - 1];
    boolean more = windowStart < windowEnd || remaining.hasNext();
    if (!more || limit <= foundCount || !ColumnGroup.isDense(candidates)) {
      return ReadPlan.Rows.of(found, 0, foundCount);
    }
    double rate = (double) matched / (last - candidates.first() + 1);
    long later = Math.min(limit - foundCount, (long) (rate * (candidates.last() - last)));
    int end = (int) Math.min(candidates.last(), last + (long) ((later + 1) / rate));
    return new ReadPlan.Rows(found[0], end, foundCount + later);
  }

  /** Has a remote store fetch the first conjunct's columns, and the others' if they are small. */
  private void expectCandidates() {
    int first = candidates.first();
    int last = candidates.last();
    if (enough >= candidates.getCardinality()) {
      group.expect(indicesOf(conjuncts.get(0)), ReadPlan.Rows.of(candidates));
      group.expect(new ReadPlan.Rows(first, last, Math.min(FEW_ROWS, candidates.getCardinality())));
    }
  }

  /** The same for a later conjunct, once {@code left} of {@code tested} rows have reached it. */
  private void expectLater(Conjunct conjunct, int left, int tested) {
    boolean mayEndHere =
        enough < candidates.getCardinality() && passing[0] - candidates.first() < WINDOW_ROWS;
    if (!mayEndHere && ColumnGroup.isDense(candidates)) {
      long span = candidates.last() - passing[0] + 1L;
      long rows = Math.max(left, span * left / tested);
      group.expect(indicesOf(conjunct), new ReadPlan.Rows(passing[0], candidates.last(), rows));
    }
  }

  private static List<Integer> indicesOf(Conjunct conjunct) {
    return conjunct.columns().stream().map(column -> column.index).toList();
  }

  private boolean fillWindow() {
    while (windowStart == windowEnd && remaining.hasNext()) {
      windowStart = 0;
      windowEnd = remaining.nextBatch(window);
      if (!started && group.isRemote()) {
        expectCandidates();
      }
      if (!ColumnGroup.isDense(candidates)) {
        group.willTake(window, 0, windowEnd);
      } else if (!started) {
        for (Tested column : conjuncts.get(0).columns()) {
          int first = candidates.first();
          group.reader(column.index).willScan(first, candidates.last() - first + 1);
        }
      }
      started = true;
    }
    return windowStart < windowEnd;
  }

  /** Narrows {@link #passing} to the rows that match, and returns how many do. */
  private int test(int rowCount) {
    testedById.values().forEach(column -> column.values.clear());
    int left = rowCount;
    for (int c = 0; c < conjuncts.size() && left > 0; c++) {
      Conjunct conjunct = conjuncts.get(c);
      if (c > 0 && group.isRemote()) {
        expectLater(conjunct, left, rowCount);
      }
      List<Column> values = new ArrayList<>();
      for (Tested column : conjunct.columns()) {
        values.add(valuesOfPassing(column, left));
      }
      boolean[] matches = conjunct.matcher().match(new Batch(conjunct.schema(), values, left));
      int passed = 0;
      for (int i = 0; i < left; i++) {
        passing[passed] = passing[i];
        passed += matches[i] ? 1 : 0;
      }
      left = passed;
    }
    return left;
  }

  private long keep(int passed) {
    long bytes = 0;
    for (Tested column : testedById.values()) {
      Column kept = column.kept;
      if (kept != null && passed > 0) {
        kept.append(valuesOfPassing(column, passed), 0, passed);
        bytes += kept.byteSize(count, passed);
      }
    }
    System.arraycopy(passing, 0, selected, count, passed);
    count += passed;
    matched += passed;
    return bytes;
  }

  private Column valuesOfPassing(Tested column, int rowCount) {
    if (column.values.size() == rowCount) {
      return column.values;
    }
    if (column.values.size() == 0) {
      ColumnGroup.read(group.reader(column.index), passing, 0, rowCount, column.values);
    } else {
      for (int i = 0, at = 0; i < rowCount; at++) {
        positions[i] = at;
        i += column.rows[at] == passing[i] ? 1 : 0;
      }
      Column narrowed = column.spare;
      narrowed.clear();
      narrowed.gather(column.values, positions, 0, rowCount);
      column.spare = column.values;
      column.values = narrowed;
    }
    if (column.rows.length == 0) {
      column.rows = new int[passing.length];
    }
    System.arraycopy(passing, 0, column.rows, 0, rowCount);
    return column.values;
  }

  private Conjunct bind(Predicate part, List<Field> fields) {
    List<Integer> ids = part.leaves().map(Predicate.Leaf::fieldId).toList();
    Schema schema =
        new Schema(
            fields.stream()
                .filter(f -> f.flatten().map(Field::id).anyMatch(ids::contains))
                .toList());
    List<Tested> columns = schema.fields().stream().map(f -> testedById.get(f.id())).toList();
    return new Conjunct(schema, columns, new RowMatcher(part, schema));
  }

  private static long cost(Conjunct conjunct) {
    return conjunct
        .schema()
        .flatten()
        .mapToLong(field -> field.kind().isFixedWidth() ? field.type().byteWidth() : 64)
        .sum();
  }

  private static boolean isSame(Field a, Field b) {
    return a.id() == b.id() && FieldReaders.ids(a).equals(FieldReaders.ids(b));
  }
}
