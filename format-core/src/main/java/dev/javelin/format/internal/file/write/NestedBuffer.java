package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.column.ListColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import java.util.Arrays;
import java.util.List;

/** Buffers a list, a map, a struct or a fixed-size list of structs. */
final class NestedBuffer extends RowBuffer {
  private final List<RowBuffer> children;
  private final Column column;
  private final int leafCount;

  /** What a row costs each leaf below it, as every leaf stores the levels above it. */
  private final int rowCost;

  NestedBuffer(Field field, String name, List<RowBuffer> children) {
    super(field, name);
    this.children = children;
    Column first = children.get(0).column();
    if (field.kind().isList()) {
      column = new ListColumn(first);
    } else if (field.kind() == Kind.FIXED_LIST) {
      column = new FixedListColumn(field.type().size(), first);
    } else {
      column = new StructColumn(children.stream().map(RowBuffer::column).toList());
    }
    leafCount = children.stream().mapToInt(RowBuffer::leafCount).sum();
    rowCost = field.kind().isList() ? OFFSET_COST : SLOT_COST;
  }

  @Override
  Column column() {
    return column;
  }

  @Override
  int leafCount() {
    return leafCount;
  }

  @Override
  long cost(Column source, int from, int count) {
    long cost = (long) rowCost * leafCount * count;
    int first = NestedColumns.childSlot(source, from);
    int slots = NestedColumns.childSlot(source, from + count) - first;
    for (int i = 0; i < children.size(); i++) {
      cost += children.get(i).cost(NestedColumns.child(source, i), first, slots);
    }
    return cost;
  }

  @Override
  void append(Column source, int from, int count) {
    checkNulls(source, from, count);
    if (column instanceof ListColumn list) {
      appendLists(list, (ListColumn) source, from, count);
      return;
    }
    appendByRuns(
        source,
        from,
        count,
        (start, rows) -> {
          appendChildren(source, start, rows);
          advance(rows);
        });
  }

  private void appendLists(ListColumn list, ListColumn source, int from, int count) {
    int shift = list.items().size() - source.start(from);
    appendChildren(source, from, count);
    int first = list.extend(count);
    int[] offsets = list.offsets();
    int[] sourceOffsets = source.offsets();
    for (int i = 1; i <= count; i++) {
      offsets[first + i] = sourceOffsets[from + i] + shift;
    }
    for (int i = 0; source.mayHaveNulls() && i < count; i++) {
      if (source.isNull(from + i)) {
        list.setNull(first + i);
      }
    }
  }

  private void appendChildren(Column source, int from, int count) {
    int first = NestedColumns.childSlot(source, from);
    int slots = NestedColumns.childSlot(source, from + count) - first;
    for (int i = 0; slots > 0 && i < children.size(); i++) {
      children.get(i).append(NestedColumns.child(source, i), first, slots);
    }
  }

  @Override
  void appendNulls(int count) {
    if (column instanceof ListColumn) {
      column.appendNulls(count);
      return;
    }
    for (RowBuffer child : children) {
      child.appendNulls(NestedColumns.childSlot(column, count));
    }
    advance(count);
    Arrays.fill(column.writableNulls(), column.size() - count, column.size(), true);
  }

  private void advance(int rows) {
    if (column instanceof FixedListColumn list) {
      list.advance(rows);
    } else {
      ((StructColumn) column).advance(rows);
    }
  }

  @Override
  void addTo(Usage usage, long inherited) {
    for (RowBuffer child : children) {
      child.addTo(usage, inherited + (long) rowCost * column.size());
    }
  }

  @Override
  boolean discoverDictionaries(int repeats) {
    boolean found = false;
    for (RowBuffer child : children) {
      found |= child.discoverDictionaries(repeats);
    }
    return found;
  }

  @Override
  boolean discoverLateRepeats() {
    boolean found = false;
    for (RowBuffer child : children) {
      found |= child.discoverLateRepeats();
    }
    return found;
  }

  @Override
  long usefulDictionaryCost() {
    return children.stream().mapToLong(RowBuffer::usefulDictionaryCost).sum();
  }

  @Override
  void freeze() {
    super.freeze();
    children.forEach(RowBuffer::freeze);
  }

  @Override
  void checkText() {
    children.forEach(RowBuffer::checkText);
  }

  @Override
  void reset() {
    children.forEach(RowBuffer::reset);
  }
}
