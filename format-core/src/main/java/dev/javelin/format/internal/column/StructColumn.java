package dev.javelin.format.internal.column;

import java.util.List;

/** Structs: each child has a row for every row here, under a null too. */
public final class StructColumn extends Column {
  private final List<Column> children;

  public StructColumn(List<? extends Column> children) {
    this.children = List.copyOf(children);
  }

  public List<Column> children() {
    return children;
  }

  public Column child(int index) {
    return children.get(index);
  }

  /** Counts rows whose children the caller appends. */
  public void advance(int rows) {
    size += rows;
  }

  @Override
  public void appendBlanks(int count) {
    for (Column child : children) {
      child.appendBlanks(count);
    }
    size += count;
  }

  @Override
  void appendBeneathNulls(int count) {
    for (Column child : children) {
      child.appendNulls(count);
    }
    size += count;
  }

  @Override
  public StructColumn newEmpty() {
    return new StructColumn(children.stream().map(Column::newEmpty).toList());
  }

  @Override
  public long byteSize(int from, int count) {
    long total = 0;
    for (Column child : children) {
      total += child.byteSize(from, count);
    }
    return total;
  }

  @Override
  long retainedValueBytes() {
    return children.stream().mapToLong(Column::retainedBytes).sum();
  }

  @Override
  void appendValues(Column source, int from, int count) {
    for (int i = 0; i < children.size(); i++) {
      child(i).append(((StructColumn) source).child(i), from, count);
    }
    size += count;
  }

  @Override
  void gatherValues(Column source, int[] rows, int from, int count) {
    for (int i = 0; i < children.size(); i++) {
      child(i).gather(((StructColumn) source).child(i), rows, from, count);
    }
    size += count;
  }

  @Override
  void truncateValues(int newSize) {
    for (Column child : children) {
      child.truncate(newSize);
    }
  }
}
