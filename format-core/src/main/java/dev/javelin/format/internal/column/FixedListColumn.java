package dev.javelin.format.internal.column;

/** Lists of one length. A null row has its items too. */
public final class FixedListColumn extends Column {
  private final int dimension;
  private final Column items;

  public FixedListColumn(int dimension, Column items) {
    this.dimension = dimension;
    this.items = items;
  }

  public int dimension() {
    return dimension;
  }

  public Column items() {
    return items;
  }

  /** Counts rows whose items the caller appends. */
  public void advance(int rows) {
    size += rows;
  }

  @Override
  public void appendBlanks(int count) {
    items.appendBlanks(Capacity.checked((long) count * dimension));
    size += count;
  }

  @Override
  public FixedListColumn newEmpty() {
    return new FixedListColumn(dimension, items.newEmpty());
  }

  @Override
  public long byteSize(int from, int count) {
    return items.byteSize(from * dimension, count * dimension);
  }

  @Override
  long retainedValueBytes() {
    return items.retainedBytes();
  }

  @Override
  void appendValues(Column source, int from, int count) {
    items.append(((FixedListColumn) source).items, from * dimension, count * dimension);
    size += count;
  }

  @Override
  void gatherValues(Column source, int[] rows, int from, int count) {
    for (int i = from; i < from + count; i++) {
      appendValues(source, rows[i], 1);
    }
  }

  @Override
  void truncateValues(int newSize) {
    items.truncate(newSize * dimension);
  }
}
