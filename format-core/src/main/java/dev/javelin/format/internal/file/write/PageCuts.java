package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.ListColumn;
import java.util.ArrayList;
import java.util.List;

/** Cuts the buffered rows of one leaf into pages, by the costs that {@link RowBuffer} counts. */
final class PageCuts {
  /** Pages of wide rows gain nothing from more. */
  static final int WIDE_ROW_PAGE_BYTES = 12 << 20;

  private static final int MAX_STEP = 1 << 16;

  record Rows(int from, int count) {}

  private interface SlotCost {
    long of(int first, int slots);
  }

  private PageCuts() {}

  static boolean areWide(long cost, int rows) {
    return cost >= (long) rows * PageTask.WIDE_VALUE * 2;
  }

  /** The leaf's slots that these top-level rows hold. */
  static Rows slots(Column[] chain, Rows rows) {
    int first = rows.from;
    int end = first + rows.count;
    for (int depth = 0; depth + 1 < chain.length; depth++) {
      first = NestedColumns.childSlot(chain[depth], first);
      end = NestedColumns.childSlot(chain[depth], end);
    }
    return new Rows(first, end - first);
  }

  /** For pages that store every value. */
  static List<Rows> ofValues(Column[] chain, Rows rows, long limit) {
    Column leaf = chain[chain.length - 1];
    int extra =
        leaf instanceof BinaryColumn ? RowBuffer.OFFSET_COST - Integer.BYTES : RowBuffer.SLOT_COST;
    SlotCost values = (first, slots) -> leaf.byteSize(first, slots) + (long) extra * slots;
    boolean wide = areWide(cost(chain, rows.from, rows.count, values), rows.count);
    return cut(chain, rows, wide ? Math.min(limit, WIDE_ROW_PAGE_BYTES) : limit, values);
  }

  /** For pages that store keys into a dictionary. */
  static List<Rows> ofKeys(Column[] chain, Rows rows, long limit) {
    return cut(chain, rows, limit, (first, slots) -> (long) BinaryBuffer.KEY_COST * slots);
  }

  /** Fills each page in steps that double while they fit, and halve when they do not. */
  private static List<Rows> cut(Column[] chain, Rows rows, long limit, SlotCost values) {
    if (cost(chain, rows.from, rows.count, values) <= limit) {
      return List.of(rows);
    }
    List<Rows> pages = new ArrayList<>();
    int last = rows.from + rows.count;
    for (int from = rows.from; from < last; ) {
      int end = from + 1;
      long room = limit - cost(chain, from, 1, values);
      for (int step = 1; step > 0 && end < last; ) {
        step = Math.min(step, last - end);
        long cost = cost(chain, end, step, values);
        if (cost <= room) {
          room -= cost;
          end += step;
          step = Math.min(2 * step, MAX_STEP);
        } else {
          step /= 2;
        }
      }
      pages.add(new Rows(from, end - from));
      from = end;
    }
    return pages;
  }

  private static long cost(Column[] chain, int from, int count, SlotCost values) {
    long levels = 0;
    int first = from;
    int end = from + count;
    for (int depth = 0; depth + 1 < chain.length; depth++) {
      Column parent = chain[depth];
      long each = parent instanceof ListColumn ? RowBuffer.OFFSET_COST : RowBuffer.SLOT_COST;
      levels += each * (end - first);
      first = NestedColumns.childSlot(parent, first);
      end = NestedColumns.childSlot(parent, end);
    }
    return levels + values.of(first, end - first);
  }
}
