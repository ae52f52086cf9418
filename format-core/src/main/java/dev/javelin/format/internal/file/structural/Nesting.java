package dev.javelin.format.internal.file.structural;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.proto.StructuralProto.RepDefLayer;
import java.util.List;

/**
 * What one page's levels mean, and how they become offsets and nulls.
 *
 * <p>Definition level 0 is a value. Going outwards, each layer that has nulls takes the next level,
 * and a list layer with empty lists the one after. Repetition level n starts a new list in the n
 * innermost list layers. An entry has a value slot unless a list above it is null or empty.
 */
final class Nesting {
  private static final int NONE = -1;

  /** The repetition level that starts a row. */
  final int maxRep;

  /** The highest definition level that has a value slot. */
  final int maxVisibleDef;

  private final LeafPath path;

  /** By depth, the lowest repetition level that starts a slot. */
  private final int[] startRep;

  /** By depth, the highest definition level at which the slot is present and has content. */
  private final int[] filledDef;

  /** By depth, the highest definition level at which there is a slot at all. */
  private final int[] slotDef;

  private final int[] emptyDef;
  private final boolean[] nullable;

  /** {@code layers} come innermost first. */
  Nesting(LeafPath path, List<RepDefLayer> layers) {
    this.path = path;
    int leaf = path.leafDepth();
    startRep = new int[leaf + 1];
    filledDef = new int[leaf + 1];
    slotDef = new int[leaf + 1];
    emptyDef = new int[leaf + 1];
    nullable = new boolean[leaf + 1];
    // Lance 7 gives a blob descriptor a spare layer, and pages of nulls may list only the leaf's.
    int spare = Math.max(0, layers.size() - leaf - 1);
    int def = 0;
    int rep = 0;
    for (int i = 0; i <= leaf + spare; i++) {
      int depth = leaf - Math.max(0, i - spare);
      RepDefLayer layer = i < layers.size() ? layers.get(i) : RepDefLayer.REPDEF_ALL_VALID_ITEM;
      if (isList(layer) != path.isList(depth)) {
        throw new CorruptDataException("a page's layers do not fit the column's type");
      }
      rep += isList(layer) ? 1 : 0;
      startRep[depth] = rep;
      filledDef[depth] = depth == leaf ? 0 : def;
      nullable[depth] |= hasNulls(layer);
      def += hasNulls(layer) ? 1 : 0;
      emptyDef[depth] = hasEmpties(layer) ? ++def : NONE;
    }
    for (int depth = 0; depth <= leaf; depth++) {
      slotDef[depth] = def;
      def = path.isList(depth) ? filledDef[depth] : def;
    }
    maxRep = rep;
    maxVisibleDef = slotDef[leaf];
  }

  /** Adds rows that have neither lists nor nulls, once their values are in the leaf. */
  void appendDefined(int count) {
    for (int depth = path.ownedFrom; depth < path.leafDepth(); depth++) {
      int rows = count;
      if (path.stride(depth) > 1) {
        rows = 0;
        for (int i = 0; i < count; i++) {
          rows += path.nextStartsRow(depth) ? 1 : 0;
        }
      }
      path.advance(depth, rows);
    }
  }

  /** Applies a range of levels, once their {@code values} slots are in the leaf. */
  void append(Levels levels, int from, int to, int values) {
    boolean defined = levels.allDefined(from, to);
    if (defined && maxRep == 0) {
      appendDefined(to - from);
      return;
    }
    int leaf = path.leafDepth();
    for (int depth = path.ownedFrom; depth < leaf; depth++) {
      if (path.isList(depth)) {
        appendLists(depth, levels, from, to);
      } else {
        appendStructs(depth, levels, from, to);
      }
    }
    if (nullable[leaf] && !defined) {
      markNullValues(levels, from, to, values);
    }
  }

  private void markNullValues(Levels levels, int from, int to, int values) {
    Column column = path.leaf();
    int row = column.size() - values;
    if (values == to - from) {
      boolean[] nulls = column.writableNulls();
      for (int i = 0; i < values; i++) {
        nulls[row + i] |= levels.def(from + i) != 0;
      }
      return;
    }
    for (int i = from; i < to; i++) {
      int def = levels.def(i);
      if (def <= maxVisibleDef) {
        if (def != 0) {
          column.setNull(row);
        }
        row++;
      }
    }
  }

  private void appendStructs(int depth, Levels levels, int from, int to) {
    Column column = path.column(depth);
    boolean strided = path.stride(depth) > 1;
    int lastValid = nullable[depth] ? filledDef[depth] : Integer.MAX_VALUE;
    int row = column.size();
    for (int i = from; i < to; i++) {
      int def = levels.def(i);
      boolean slot = levels.rep(i) >= startRep[depth] && def <= slotDef[depth];
      if (slot && (!strided || path.nextStartsRow(depth))) {
        if (def > lastValid) {
          column.setNull(row);
        }
        row++;
      }
    }
    path.advance(depth, row - column.size());
  }

  private void appendLists(int depth, Levels levels, int from, int to) {
    ListColumn column = (ListColumn) path.column(depth);
    int start = startRep[depth];
    int slot = slotDef[depth];
    int filled = filledDef[depth];
    int lists = 0;
    for (int i = from; i < to; i = levels.next(i, to)) {
      lists += levels.rep(i) >= start && levels.def(i) <= slot ? 1 : 0;
    }
    int row = column.extend(lists);
    int[] offsets = column.offsets();
    int items = offsets[row];
    int i = from;
    while (i < to) {
      int rep = levels.rep(i);
      int def = levels.def(i);
      if (rep >= start && def <= slot) {
        if (def > filled && def != emptyDef[depth] && nullable[depth]) {
          column.setNull(row);
        }
        offsets[row++] = items;
      }
      items += rep >= start - 1 && def <= filled ? 1 : 0;
      int next = levels.next(i, to);
      items += start == 1 ? next - i - 1 : 0;
      i = next;
    }
    offsets[row] = items;
  }

  private static boolean isList(RepDefLayer layer) {
    return switch (layer) {
      case REPDEF_ALL_VALID_ITEM, REPDEF_NULLABLE_ITEM -> false;
      case REPDEF_UNSPECIFIED, UNRECOGNIZED ->
          throw new CorruptDataException("a page has a layer of no known kind");
      default -> true;
    };
  }

  private static boolean hasNulls(RepDefLayer layer) {
    return layer == RepDefLayer.REPDEF_NULLABLE_ITEM
        || layer == RepDefLayer.REPDEF_NULLABLE_LIST
        || layer == RepDefLayer.REPDEF_NULL_AND_EMPTY_LIST;
  }

  private static boolean hasEmpties(RepDefLayer layer) {
    return layer == RepDefLayer.REPDEF_EMPTYABLE_LIST
        || layer == RepDefLayer.REPDEF_NULL_AND_EMPTY_LIST;
  }
}
