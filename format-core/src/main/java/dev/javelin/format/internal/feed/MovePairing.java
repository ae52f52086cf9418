package dev.javelin.format.internal.feed;

import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.RowLineage;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.internal.manifest.VersionSequence;
import dev.javelin.format.internal.scan.FragmentRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Tells moved rows from deleted and inserted ones by their stable ids. A row that moved with its
 * last-updated version intact, as when a restore undoes a compaction, did not change.
 */
final class MovePairing {
  interface Sink {
    void add(ChangeType type, Fragment fragment, RoaringBitmap rows);
  }

  private interface RowVisitor {
    void visit(int row, long id, long createdAt, long updatedAt);
  }

  /**
   * Row ids by version. An overwrite may give an id out again, but never with one creation version.
   */
  private static final class Ids {
    final Map<Long, Roaring64NavigableMap> byCreation = new HashMap<>();
    final Map<Long, Roaring64NavigableMap> byUpdate = new HashMap<>();

    static boolean has(Map<Long, Roaring64NavigableMap> ids, long version, long id) {
      Roaring64NavigableMap found = ids.get(version);
      return found != null && found.contains(id);
    }
  }

  private final TableLog log;
  private final Manifest before;
  private final Manifest after;

  MovePairing(TableLog log, Manifest before, Manifest after) {
    this.log = log;
    this.before = before;
    this.after = after;
  }

  void sort(List<FragmentRows> removed, List<FragmentRows> added, Sink sink) {
    if (isEmpty(removed) || isEmpty(added)) {
      removed.forEach(piece -> sink.add(ChangeType.DELETE, piece.fragment(), piece.rows()));
      added.forEach(piece -> sink.add(ChangeType.INSERT, piece.fragment(), piece.rows()));
      return;
    }
    sort(before, removed, ids(after, added), ChangeType.DELETE, ChangeType.UPDATE_PREIMAGE, sink);
    sort(after, added, ids(before, removed), ChangeType.INSERT, ChangeType.UPDATE_POSTIMAGE, sink);
  }

  private void sort(
      Manifest side,
      List<FragmentRows> pieces,
      Ids other,
      ChangeType alone,
      ChangeType paired,
      Sink sink) {
    for (FragmentRows piece : pieces) {
      RoaringBitmap aloneRows = new RoaringBitmap();
      RoaringBitmap pairedRows = new RoaringBitmap();
      visit(
          side,
          piece,
          (row, id, createdAt, updatedAt) -> {
            if (!Ids.has(other.byCreation, createdAt, id)) {
              aloneRows.add(row);
            } else if (!Ids.has(other.byUpdate, updatedAt, id)) {
              pairedRows.add(row);
            }
          });
      sink.add(alone, piece.fragment(), aloneRows);
      sink.add(paired, piece.fragment(), pairedRows);
    }
  }

  private Ids ids(Manifest side, List<FragmentRows> pieces) {
    Ids ids = new Ids();
    for (FragmentRows piece : pieces) {
      visit(
          side,
          piece,
          (row, id, createdAt, updatedAt) -> {
            ids.byCreation.computeIfAbsent(createdAt, v -> new Roaring64NavigableMap()).addLong(id);
            ids.byUpdate.computeIfAbsent(updatedAt, v -> new Roaring64NavigableMap()).addLong(id);
          });
    }
    return ids;
  }

  private void visit(Manifest side, FragmentRows piece, RowVisitor visitor) {
    if (piece.rows().isEmpty()) {
      return;
    }
    FileLocator locator = log.locator(side);
    long[] ids = RowLineage.rowIds(log.store(), locator, piece.fragment()).toArray();
    VersionSequence created = RowLineage.createdAt(log.store(), locator, piece.fragment());
    VersionSequence updated = RowLineage.updatedAt(log.store(), locator, piece.fragment());
    piece.rows().stream()
        .forEach(row -> visitor.visit(row, ids[row], created.get(row), updated.get(row)));
  }

  private static boolean isEmpty(List<FragmentRows> pieces) {
    return pieces.stream().allMatch(piece -> piece.rows().isEmpty());
  }
}
