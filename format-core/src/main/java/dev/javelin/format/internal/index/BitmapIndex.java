package dev.javelin.format.internal.index;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.expr.Predicate.InSet;
import dev.javelin.format.internal.file.FieldReader;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.task.TaskIo;
import java.util.PrimitiveIterator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a bitmap index. {@code bitmap_page_lookup.lance} has a row for each distinct value, null
 * included, in any order: {@code keys} holds the value, and {@code bitmaps} its {@link RowSet}.
 */
final class BitmapIndex implements EntryIndex {
  static final String FILE = "bitmap_page_lookup.lance";
  static final String KEYS = "keys";
  static final String BITMAPS = "bitmaps";

  /** Bytes of bitmaps that are as much work as one entry of a btree. */
  private static final int BYTES_PER_ENTRY = 4;

  private static final int BATCH_ROWS = 4096;
  private static final int BATCH_BYTES = 256 << 10;

  private final LogicalType type;
  private final IndexFile file;

  BitmapIndex(Segment segment, TaskIo io) {
    this(segment.file(io, FILE), segment.valueType());
  }

  BitmapIndex(IndexFile file, LogicalType type) {
    this.file = file;
    this.type = type;
  }

  @Override
  public boolean inheritsNulls() {
    return Segment.isOurs(file);
  }

  @Override
  public @Nullable RowSet search(InSet test, long budget) {
    long bytesLeft = (budget - file.rowCount()) * BYTES_PER_ENTRY;
    if (bytesLeft < 0) {
      return null;
    }
    Field keyField = file.column(KEYS, type);
    IndexFile.Cursor keys = file.scan(keyField);
    FieldReader bitmaps = file.reader(file.column(BITMAPS, Kind.BINARY));
    Matches matches = new Matches(test, keyField);
    BinaryColumn stored = new BinaryColumn();
    RowSet hits = new RowSet();
    while (keys.next()) {
      for (int i = 0, count = matches.find(keys); i < count; i++) {
        stored.clear();
        bitmaps.read(matches.rows(), i, 1, stored);
        bytesLeft -= stored.length(0);
        if (bytesLeft < 0) {
          return null;
        }
        hits.addStored(stored, 0);
      }
    }
    return hits;
  }

  @Override
  public long size() {
    BatchSource source = file.scan(file.column(BITMAPS, Kind.BINARY));
    long size = 0;
    while (source.next()) {
      for (int key = 0; key < source.batch().rowCount(); key++) {
        RowSet ids = RowSet.ofStored((BinaryColumn) source.batch().column(0), key);
        size += Math.max(1, ids.size());
      }
    }
    return size;
  }

  @Override
  public void forEachBatch(Consumer<Batch> action) {
    BatchSource source = file.scan(file.column(KEYS, type), file.column(BITMAPS, Kind.BINARY));
    Batch entries = new Batch(EntryIndex.entries(type));
    long bytes = 0;
    while (source.next()) {
      Column keys = source.batch().column(0);
      for (int key = 0; key < keys.size(); key++) {
        RowSet ids = RowSet.ofStored((BinaryColumn) source.batch().column(1), key);
        for (PrimitiveIterator.OfLong each = ids.iterator(); each.hasNext(); ) {
          entries.column(0).append(keys, key, 1);
          ((FixedColumn) entries.column(1)).appendLong(each.nextLong());
          entries.setRowCount(entries.rowCount() + 1);
          bytes += keys.byteSize(key, 1);
          if (entries.rowCount() == BATCH_ROWS || bytes >= BATCH_BYTES) {
            action.accept(entries);
            entries.clear();
            bytes = 0;
          }
        }
      }
    }
    action.accept(entries);
  }

  @Override
  public void close() {
    file.close();
  }
}
