package dev.javelin.format.internal.arrow;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.write.ChunkedWrite;
import dev.javelin.format.internal.write.RowFeed;
import dev.javelin.format.internal.write.TableWrite;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Batches in memory, which every writer reads for itself. */
final class InHandInput extends ArrowInput {
  private final NavigableMap<Long, VectorSchemaRoot> byFirstRow = new TreeMap<>();
  private final Dictionaries dictionaries = new Dictionaries(false);
  private long rowCount;

  InHandInput(
      Schema schema, List<VectorSchemaRoot> batches, @Nullable DictionaryProvider provider) {
    super(schema, provider);
    int index = 0;
    for (VectorSchemaRoot batch : batches) {
      if (batch.getRowCount() > 0) {
        checkSchema(batch, index);
        byFirstRow.put(rowCount, batch);
        rowCount += batch.getRowCount();
      }
      index++;
    }
  }

  @Override
  public List<Fragment> writeFragments(TableWrite write) {
    return ChunkedWrite.ofRowsInHand(write, rowCount, Cursor::new);
  }

  private final class Cursor implements RowFeed {
    private long row;
    private long batchStart;
    private @Nullable BatchImporter importer;

    Cursor(long row) {
      this.row = row;
    }

    @Override
    public boolean fill(Batch batch, int maxRows) {
      if (row == rowCount) {
        return false;
      }
      if (importer == null || row == batchStart + importer.rowCount()) {
        Map.Entry<Long, VectorSchemaRoot> holder = byFirstRow.floorEntry(row);
        batchStart = holder.getKey();
        // Arrow builds a nested vector's field lazily, so only one thread at a time may ask for it.
        synchronized (byFirstRow) {
          importer = new BatchImporter(holder.getValue(), batch.schema(), provider, dictionaries);
        }
      }
      row += importer.appendSlice((int) (row - batchStart), maxRows, batch);
      return true;
    }
  }
}
