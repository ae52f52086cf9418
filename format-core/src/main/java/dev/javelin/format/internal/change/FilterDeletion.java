package dev.javelin.format.internal.change;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.commit.FragmentChange;
import dev.javelin.format.internal.expr.Predicate;
import dev.javelin.format.internal.expr.Predicates;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.RowAddress;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.scan.MetadataColumn;
import dev.javelin.format.internal.scan.ScanReader;
import dev.javelin.format.internal.scan.ScanSpec;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.task.TaskIo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Finds the rows that a delete or an overwrite by filter removes, one scan task at a time. */
public final class FilterDeletion {
  private FilterDeletion() {}

  /** The scan to plan the tasks from. */
  public static ScanSpec spec(Predicate predicate) {
    return ScanSpec.of(Schema.of(MetadataColumn.ROW_ADDRESS.field())).withPredicate(predicate);
  }

  /** Every row of a version, which takes no scan. */
  public static RowChanges all(Manifest read) {
    return all(read.fragments());
  }

  /** Every row of some fragments, which takes no scan. */
  public static RowChanges all(List<Fragment> fragments) {
    List<FragmentChange> changes =
        fragments.stream().map(fragment -> FragmentChange.of(fragment).deleteAll()).toList();
    long rows = fragments.stream().mapToLong(Fragment::liveRows).sum();
    return new RowChanges(changes, List.of(), rows, 0, Map.of());
  }

  /**
   * Writes nothing: tasks may share a fragment, so the commit writes the deletion files.
   *
   * @param filter picks among the scan's rows, by its columns after the address
   */
  public static RowChanges run(TaskIo io, ScanTask task, @Nullable RowFilter filter) {
    List<FragmentChange> changes = new ArrayList<>();
    long deleted = 0;
    List<FragmentRows> tested = new ArrayList<>();
    for (FragmentRows piece : task.pieces()) {
      Fragment fragment = piece.fragment();
      boolean whole = piece.rows().getCardinality() == fragment.physicalRows();
      if (whole && filter == null && task.spec().predicate().equals(Predicates.TRUE)) {
        changes.add(FragmentChange.of(fragment).deleteAll());
        deleted += fragment.liveRows();
      } else {
        tested.add(piece);
      }
    }
    Map<Integer, RoaringBitmap> matched = matches(io, task.withPieces(tested), filter);
    for (FragmentRows piece : tested) {
      RoaringBitmap rows = matched.remove(piece.fragment().id());
      if (rows != null && !rows.isEmpty()) {
        rows.runOptimize();
        changes.add(FragmentChange.of(piece.fragment()).delete(rows));
        deleted += rows.getCardinality();
      }
    }
    return new RowChanges(changes, List.of(), deleted, 0, Map.of());
  }

  /** By fragment. One reader takes them all, so that it can start the next ones early. */
  private static Map<Integer, RoaringBitmap> matches(
      TaskIo io, ScanTask task, @Nullable RowFilter filter) {
    Map<Integer, RoaringBitmap> matched = new HashMap<>();
    try (ScanReader reader = new ScanReader(io, task)) {
      while (reader.next()) {
        Batch batch = reader.batch();
        FixedColumn addresses = (FixedColumn) batch.column(0);
        int fragmentId = RowAddress.fragmentId(addresses.getLong(0));
        RoaringBitmap rows = matched.computeIfAbsent(fragmentId, id -> new RoaringBitmap());
        IntPredicate passes =
            filter == null ? row -> true : filter.bind(batch.columns(1, batch.columns().size()));
        for (int i = 0; i < addresses.size(); i++) {
          if (passes.test(i)) {
            rows.add(RowAddress.row(addresses.getLong(i)));
          }
        }
      }
    }
    return matched;
  }
}
