package dev.javelin.format.internal.search;

import dev.javelin.format.internal.index.RowSet;
import dev.javelin.format.internal.index.text.TextIndex;
import dev.javelin.format.internal.scan.FragmentRows;
import dev.javelin.format.internal.scan.ScanTask;
import dev.javelin.format.internal.task.TaskIo;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.roaringbitmap.RoaringBitmap;

/**
 * A partition of a text index, and the rows that a search may take from its segment.
 *
 * @param texts a scan of the column, with no rows yet
 */
record TextShard(TextIndex.Part part, IndexedRows rows, ScanTask texts) implements Serializable {

  /**
   * The scan that takes its place if it is damaged. Where partitions cannot even list their rows,
   * the first of them stands for all that no other one lists.
   */
  ScanTask substitute(List<TextShard> all, TaskIo io) {
    LongUnaryOperator addressOf = rows.open(io);
    RowSet listed = new RowSet();
    boolean isListed = list(part, addressOf, listed, io);
    boolean passed = false;
    for (TextShard other : isListed ? List.<TextShard>of() : all) {
      passed |= other.part.equals(part);
      if (isBeside(other) && !list(other.part, addressOf, listed, io) && !passed) {
        return texts;
      }
    }
    List<FragmentRows> pieces = new ArrayList<>();
    for (FragmentRows piece : rows.pieces()) {
      RoaringBitmap some = listed.rowsOf(piece.fragment().id());
      RoaringBitmap own = isListed ? some : RoaringBitmap.andNot(piece.rows(), some);
      if (!own.isEmpty()) {
        pieces.add(new FragmentRows(piece.fragment(), own));
      }
    }
    return texts.withPieces(pieces);
  }

  private boolean isBeside(TextShard other) {
    return other.part.segment().metadata().uuid().equals(part.segment().metadata().uuid());
  }

  private static boolean list(
      TextIndex.Part part, LongUnaryOperator addressOf, RowSet rows, TaskIo io) {
    long[] ids = part.storedIds(io);
    if (ids == null) {
      return false;
    }
    Arrays.stream(ids).map(addressOf).filter(address -> address >= 0).forEach(rows::add);
    return true;
  }
}
