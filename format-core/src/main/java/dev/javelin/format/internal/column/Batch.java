package dev.javelin.format.internal.column;

import dev.javelin.format.internal.schema.Schema;
import java.util.List;

/** Rows as one column for each top-level field. It counts rows itself, as it may have no column. */
public final class Batch {
  private final Schema schema;
  private final List<Column> columns;
  private int rowCount;

  /** An empty batch. */
  public Batch(Schema schema) {
    this(schema, schema.fields().stream().map(Columns::create).toList(), 0);
  }

  /** A batch over existing columns, which it shares. */
  public Batch(Schema schema, List<? extends Column> columns, int rowCount) {
    this.schema = schema;
    this.columns = List.copyOf(columns);
    this.rowCount = rowCount;
  }

  public Schema schema() {
    return schema;
  }

  public List<Column> columns() {
    return columns;
  }

  public Column column(int index) {
    return columns.get(index);
  }

  /** A batch that shares the columns from one place up to another. */
  public Batch columns(int from, int to) {
    return new Batch(
        new Schema(schema.fields().subList(from, to)), columns.subList(from, to), rowCount);
  }

  public int rowCount() {
    return rowCount;
  }

  /** Records how many rows the caller has put into every column. */
  public void setRowCount(int rowCount) {
    this.rowCount = rowCount;
  }

  public void append(Batch source, int from, int count) {
    for (int i = 0; i < columns.size(); i++) {
      column(i).append(source.column(i), from, count);
    }
    rowCount += count;
  }

  /** Appends the rows named by {@code rows[from]} onwards. */
  public void gather(Batch source, int[] rows, int from, int count) {
    for (int i = 0; i < columns.size(); i++) {
      column(i).gather(source.column(i), rows, from, count);
    }
    rowCount += count;
  }

  public long byteSize(int from, int count) {
    long total = 0;
    for (Column column : columns) {
      total += column.byteSize(from, count);
    }
    return total;
  }

  public void clear() {
    columns.forEach(Column::clear);
    rowCount = 0;
  }
}
