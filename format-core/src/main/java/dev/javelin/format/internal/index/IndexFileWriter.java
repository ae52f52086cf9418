package dev.javelin.format.internal.index;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.file.write.FileLimits;
import dev.javelin.format.internal.file.write.FileWriter;
import dev.javelin.format.internal.file.write.WriteCompression;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.storage.ObjectStore;

/** Writes an {@link IndexFile} from rows that the caller appends to its columns. */
public final class IndexFileWriter implements AutoCloseable {
  /** Small pages keep down what a lookup reads beside its rows. */
  private static final FileLimits LIMITS =
      new FileLimits(Long.MAX_VALUE, 4 << 20, 12 << 20, WriteCompression.FOR_LOOKUPS);

  private static final int BATCH_ROWS = 4096;
  private static final long BATCH_BYTES = 1 << 20;

  private final FileWriter file;
  private final PendingRows pending;

  public IndexFileWriter(ObjectStore store, String path, FileVersion version, Field... columns) {
    Schema schema = Schema.of(columns).withIdsFrom(0);
    pending = new PendingRows(schema, BATCH_ROWS, BATCH_BYTES, this::write);
    file = new FileWriter(store, path, schema, version, LIMITS);
  }

  public static Field required(String name, Kind kind) {
    return Field.of(name, LogicalType.of(kind)).withNullable(false);
  }

  public Column column(int index) {
    return pending.column(index);
  }

  /** Counts a row that every column has been given. */
  public void endRow() {
    pending.endRow();
  }

  /** Writes whole rows; not to be mixed with {@link #endRow}. */
  public void write(Batch rows) {
    file.write(rows, 0, rows.rowCount());
  }

  public void putMetadata(String key, Object value) {
    file.putMetadata(key, value.toString());
  }

  /** Writes a global buffer, and returns its number. */
  public int addBuffer(byte[] bytes) {
    return file.addGlobalBuffer(bytes);
  }

  /** Returns the file's size. */
  public long finish() {
    pending.flush();
    return file.finish();
  }

  @Override
  public void close() {
    file.close();
  }
}
