package dev.javelin.format.internal.search;

import dev.javelin.format.internal.index.RowMoves;
import dev.javelin.format.internal.index.Segment;
import dev.javelin.format.internal.manifest.Deletions;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.RowAddress;
import dev.javelin.format.internal.manifest.RowIdIndex;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.task.TaskIo;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that a search may take from one segment.
 *
 * @param pieces those that pass the filter and are not overlaid, perhaps with deleted ones
 * @param stableIds whether the segment names rows by stable ids, and not by addresses
 */
public record IndexedRows(
    Segment segment, List<FragmentRows> pieces, boolean stableIds, RowMoves moves)
    implements Serializable {
  /** At most so many. */
  public long rowCount() {
    return pieces.stream()
        .mapToLong(piece -> Math.min(piece.rows().getCardinality(), piece.fragment().liveRows()))
        .sum();
  }

  /**
   * Turns an id that the segment holds into the row's present address, or -1 if the row is deleted,
   * overlaid, filtered out or gone. For one thread; it reads deletions as it needs them.
   */
  public LongUnaryOperator open(TaskIo io) {
    Map<Integer, FragmentRows> byId = new HashMap<>();
    pieces.forEach(piece -> byId.put(piece.fragment().id(), piece));
    List<Fragment> fragments = pieces.stream().map(FragmentRows::fragment).toList();
    LongUnaryOperator locate =
        stableIds
            ? RowIdIndex.ofStableIds(io.store(), segment.locator(), fragments)::addressOf
            : moves.isEmpty() ? LongUnaryOperator.identity() : moves::follow;
    return new LongUnaryOperator() {
      private final Map<Integer, RoaringBitmap> allowed = new HashMap<>();
      private int lastFragment = -1;
      private RoaringBitmap lastRows = new RoaringBitmap();

      @Override
      public long applyAsLong(long id) {
        long address = locate.applyAsLong(id);
        if (RowAddress.fragmentId(address) != lastFragment) {
          lastFragment = RowAddress.fragmentId(address);
          lastRows = allowed.computeIfAbsent(lastFragment, key -> liveRows(io, byId.get(key)));
        }
        return lastRows.contains(RowAddress.row(address)) ? address : -1;
      }
    };
  }

  private RoaringBitmap liveRows(TaskIo io, @Nullable FragmentRows piece) {
    if (piece == null) {
      return new RoaringBitmap();
    }
    return stableIds // The index of ids has left out the deleted rows.
        ? piece.rows()
        : RoaringBitmap.andNot(
            piece.rows(), Deletions.read(io.store(), segment.locator(), piece.fragment()));
  }
}
