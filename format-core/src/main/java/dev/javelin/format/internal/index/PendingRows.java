package dev.javelin.format.internal.index;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.schema.Schema;
import java.util.List;
import java.util.function.Consumer;

/** Gathers rows that are appended one at a time, and passes them on in batches. */
final class PendingRows {
  private static final long SORTED_BYTES = 256 << 10;

  private final Batch batch;
  private final int maxRows;
  private final long maxBytes;
  private final Consumer<Batch> action;
  private long bytes;

  PendingRows(Schema schema, int maxRows, long maxBytes, Consumer<Batch> action) {
    batch = new Batch(schema);
    this.maxRows = maxRows;
    this.maxBytes = maxBytes;
    this.action = action;
  }

  static PendingRows forSort(Schema schema, Consumer<Batch> action) {
    return new PendingRows(schema, Integer.MAX_VALUE, SORTED_BYTES, action);
  }

  List<Column> columns() {
    return batch.columns();
  }

  Column column(int index) {
    return batch.column(index);
  }

  /** Counts a row that every column has been given. */
  void endRow() {
    bytes += batch.byteSize(batch.rowCount(), 1);
    batch.setRowCount(batch.rowCount() + 1);
    if (batch.rowCount() == maxRows || bytes >= maxBytes) {
      flush();
    }
  }

  void flush() {
    action.accept(batch);
    batch.clear();
    bytes = 0;
  }
}
