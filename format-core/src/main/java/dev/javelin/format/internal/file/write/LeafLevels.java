package dev.javelin.format.internal.file.write;

import static dev.javelin.format.internal.proto.StructuralProto.RepDefLayer.REPDEF_ALL_VALID_ITEM;
import static dev.javelin.format.internal.proto.StructuralProto.RepDefLayer.REPDEF_ALL_VALID_LIST;
import static dev.javelin.format.internal.proto.StructuralProto.RepDefLayer.REPDEF_EMPTYABLE_LIST;
import static dev.javelin.format.internal.proto.StructuralProto.RepDefLayer.REPDEF_NULLABLE_ITEM;
import static dev.javelin.format.internal.proto.StructuralProto.RepDefLayer.REPDEF_NULLABLE_LIST;
import static dev.javelin.format.internal.proto.StructuralProto.RepDefLayer.REPDEF_NULL_AND_EMPTY_LIST;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.proto.StructuralProto.RepDefLayer;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.ArrayList;
import java.util.List;

/**
 * The repetition and definition levels of some rows of one leaf, as 16-bit words.
 *
 * <p>There is an entry for each of the leaf's slots, and one for each null or empty list above it.
 * Its repetition level is how many lists start there. Its definition level is 0 for a value, and
 * otherwise names the outermost layer that is null or empty; layers are numbered from the leaf up,
 * and only as far as the page needs.
 */
final class LeafLevels {
  private final Column[] chain;
  private final int[] starts;
  private final int[] ends;
  private final int[] nullLevels;
  private final int[] emptyLevels;
  private final int[] listsFrom;
  private final List<RepDefLayer> layers = new ArrayList<>();
  private final ByteSink repetition;
  private final ByteSink definition;

  private final int first;
  private final int values;
  private final int rows;
  private int count;
  private int maxDefinition;
  private int maxVisible;
  private int nullableAboveLists;
  private int highestUsed;
  private boolean misreadIfZipped;

  /** Fills the scratch's level buffers, which stay in use until the page is written. */
  LeafLevels(Column[] chain, boolean[] declaredNullable, int from, int rowCount, Scratch scratch) {
    this.chain = chain;
    int depth = chain.length;
    nullLevels = new int[depth];
    emptyLevels = new int[depth];
    listsFrom = new int[depth + 1];
    repetition = scratch.repetition.clear();
    definition = scratch.definition.clear();
    starts = new int[depth];
    ends = new int[depth];
    starts[0] = from;
    ends[0] = from + rowCount;
    for (int d = 1; d < depth; d++) {
      starts[d] = NestedColumns.childSlot(chain[d - 1], starts[d - 1]);
      ends[d] = NestedColumns.childSlot(chain[d - 1], ends[d - 1]);
    }
    first = starts[depth - 1];
    values = ends[depth - 1] - first;
    for (int d = depth - 1; d >= 0; d--) {
      addLayer(d, starts[d], ends[d], declaredNullable[d]);
    }
    rows = maxRepetition() > 0 ? rowCount : values;
    if (hasRepetition() || hasDefinition()) {
      shred(0, from, from + rowCount, maxRepetition(), maxRepetition());
    } else {
      count = values;
    }
  }

  private void addLayer(int depth, int from, int to, boolean declaredNullable) {
    boolean hasNulls = chain[depth].nullCount(from, to - from) > 0;
    boolean nulls = hasNulls || declaredNullable;
    maxDefinition += nulls ? 1 : 0;
    if (hasNulls) {
      nullLevels[depth] = maxDefinition;
      highestUsed = maxDefinition;
    }
    listsFrom[depth] = listsFrom[depth + 1];
    if (chain[depth] instanceof ListColumn list) {
      listsFrom[depth]++;
      boolean empties = hasEmpty(list, from, to);
      // Lance 7 loses count of the lists above one that it is told is all valid.
      if (empties || (!nulls && depth > 0)) {
        emptyLevels[depth] = ++maxDefinition;
        highestUsed = empties ? maxDefinition : highestUsed;
        layers.add(nulls ? REPDEF_NULL_AND_EMPTY_LIST : REPDEF_EMPTYABLE_LIST);
      } else {
        layers.add(nulls ? REPDEF_NULLABLE_LIST : REPDEF_ALL_VALID_LIST);
      }
      return;
    }
    layers.add(nulls ? REPDEF_NULLABLE_ITEM : REPDEF_ALL_VALID_ITEM);
    if (listsFrom[depth] == 0) {
      maxVisible = maxDefinition;
    } else {
      nullableAboveLists += nulls ? 1 : 0;
    }
  }

  private static boolean hasEmpty(ListColumn list, int from, int to) {
    for (int row = from; row < to; row++) {
      if (list.length(row) == 0 && !list.isNull(row)) {
        return true;
      }
    }
    return false;
  }

  /** Adds slots that share a parent: the first starts {@code firstRepetition} lists. */
  private void shred(int depth, int from, int to, int firstRepetition, int laterRepetition) {
    if (listsFrom[depth] == 0) {
      shredSlots(depth, from, to, firstRepetition);
      return;
    }
    Column column = chain[depth];
    for (int slot = from; slot < to; slot++) {
      int level = slot == from ? firstRepetition : laterRepetition;
      int start = NestedColumns.childSlot(column, slot);
      int end = NestedColumns.childSlot(column, slot + 1);
      if (column.isNull(slot) || start == end) {
        repetition.putShort(level);
        int absent = column.isNull(slot) ? nullLevels[depth] : emptyLevels[depth];
        definition.putShort(absent);
        misreadIfZipped |= absent <= maxVisible + nullableAboveLists;
        count++;
      } else {
        shred(depth + 1, start, end, level, listsFrom[depth] - 1);
      }
    }
  }

  /** Adds slots that have no list below them, and so an entry for each leaf slot. */
  private void shredSlots(int depth, int from, int to, int firstRepetition) {
    int entries = leafSlots(depth, to - from);
    if (hasRepetition()) {
      repetition.putShort(firstRepetition);
      repetition.putZeros(2 * (entries - 1));
    }
    if (hasDefinition()) {
      definition.putZeros(2 * entries);
      if (highestUsed > 0 && maxVisible > 0) {
        markNulls(depth, from, to);
      }
    }
    count += entries;
  }

  /** Marks inner layers first, so that outer ones overwrite them. */
  private void markNulls(int depth, int from, int to) {
    Column column = chain[depth];
    if (depth + 1 < chain.length) {
      markNulls(
          depth + 1, NestedColumns.childSlot(column, from), NestedColumns.childSlot(column, to));
    }
    int level = nullLevels[depth];
    boolean[] nulls = level == 0 ? null : column.nulls();
    if (nulls == null) {
      return;
    }
    byte[] out = definition.array();
    int width = leafSlots(depth, 1);
    if (depth + 1 == chain.length) {
      for (int slot = from; slot < to; slot++) {
        out[2 * (count + slot - from)] = (byte) (nulls[slot] ? level : 0);
      }
      return;
    }
    for (int slot = from; slot < to; slot++) {
      for (int i = 0; nulls[slot] && i < width; i++) {
        LittleEndian.putShort(out, 2 * (count + (slot - from) * width + i), level);
      }
    }
  }

  private int leafSlots(int depth, int slots) {
    int total = slots;
    for (int d = depth; d + 1 < chain.length; d++) {
      total = NestedColumns.childSlot(chain[d], total);
    }
    return total;
  }

  /** From the leaf up. */
  List<RepDefLayer> layers() {
    return layers;
  }

  /** The columns from the top-level one down to the leaf. */
  int depth() {
    return chain.length;
  }

  Column column(int depth) {
    return chain[depth];
  }

  /** The slots of a column that belong to these rows. */
  PageCuts.Rows slots(int depth) {
    return new PageCuts.Rows(starts[depth], ends[depth] - starts[depth]);
  }

  Column leaf() {
    return chain[chain.length - 1];
  }

  /** The first of the leaf's slots. */
  int first() {
    return first;
  }

  /** The leaf's slots, null ones too. */
  int values() {
    return values;
  }

  /** The page's length: rows, times the size of any fixed-size list of structs. */
  int rows() {
    return rows;
  }

  /** The entries. */
  int count() {
    return count;
  }

  int maxRepetition() {
    return listsFrom[0];
  }

  int maxDefinition() {
    return maxDefinition;
  }

  boolean hasRepetition() {
    return maxRepetition() > 0;
  }

  boolean hasDefinition() {
    return maxDefinition > 0;
  }

  /** The highest definition level that occurs, or 1: what packed levels need room for. */
  int highestDefinition() {
    return Math.max(1, highestUsed);
  }

  /**
   * Whether Lance 7 would misread a full-zip page. For each nullable struct above a list, it gives
   * one more definition level a value slot.
   */
  boolean misreadIfZipped() {
    return misreadIfZipped;
  }

  byte[] repetitions() {
    return repetition.array();
  }

  byte[] definitions() {
    return definition.array();
  }

  int repetition(int entry) {
    return hasRepetition() ? LittleEndian.getShort(repetition.array(), 2 * entry) : 0;
  }

  int definition(int entry) {
    return hasDefinition() ? LittleEndian.getShort(definition.array(), 2 * entry) : 0;
  }

  boolean startsRow(int entry) {
    return repetition(entry) == maxRepetition();
  }

  /** Whether the entry stands for one of the leaf's slots. */
  boolean isVisible(int entry) {
    return definition(entry) <= maxVisible;
  }

  /** The bits that a level up to {@code max} needs. */
  static int bits(int max) {
    return 32 - Integer.numberOfLeadingZeros(max);
  }
}
