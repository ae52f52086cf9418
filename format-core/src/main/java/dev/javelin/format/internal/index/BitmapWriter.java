package dev.javelin.format.internal.index;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.sort.KeyOrder;
import dev.javelin.format.storage.ObjectStore;
import java.util.Map;

/** Writes the file that {@link BitmapIndex} describes, holding one value's rows at a time. */
final class BitmapWriter implements EntryWriter {
  private final IndexFileWriter file;
  private final KeyOrder order;

  /** The value whose ids are being gathered; empty before the first entry. */
  private final Column key;

  private RowSet ids = new RowSet();
  private long keys;

  BitmapWriter(ObjectStore store, String folder, SegmentShape shape) {
    Field keyField = Field.of(BitmapIndex.KEYS, shape.valueType());
    order = new KeyOrder(shape.valueType());
    key = Columns.create(keyField);
    file =
        new IndexFileWriter(
            store,
            folder + "/" + BitmapIndex.FILE,
            shape.version(),
            keyField,
            Field.of(BitmapIndex.BITMAPS, LogicalType.of(Kind.BINARY)));
    file.putMetadata(Segment.INHERITS_NULLS, shape.inheritsNulls());
  }

  @Override
  public void write(Batch entries) {
    Column values = entries.column(0);
    FixedColumn rowIds = (FixedColumn) entries.column(1);
    for (int row = 0; row < entries.rowCount(); row++) {
      if (key.size() == 0 || order.compare(key, 0, values, row) != 0) {
        endKey();
        key.append(values, row, 1);
      }
      ids.add(rowIds.getLong(row));
    }
  }

  private void endKey() {
    if (key.size() > 0) {
      writeRow(file, key, 0, ids);
      keys++;
      key.clear();
      ids = new RowSet();
    }
  }

  static void writeRow(IndexFileWriter file, Column keys, int row, RowSet ids) {
    file.column(0).append(keys, row, 1);
    ids.store((BinaryColumn) file.column(1));
    file.endRow();
  }

  static void recordKeys(IndexFileWriter file, long count) {
    file.putMetadata("lance:index_stats", "{\"num_bitmaps\":" + count + "}");
  }

  @Override
  public Map<String, Long> finish() {
    endKey();
    recordKeys(file, keys);
    return Map.of(BitmapIndex.FILE, file.finish());
  }

  @Override
  public void close() {
    file.close();
  }
}
