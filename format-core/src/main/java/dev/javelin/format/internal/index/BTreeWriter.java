package dev.javelin.format.internal.index;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.storage.ObjectStore;
import java.util.Map;

/** Writes the files that {@link BTreeIndex} describes. */
final class BTreeWriter implements EntryWriter {
  private static final int PAGE_ROWS = BTreeIndex.DEFAULT_PAGE_ROWS;

  private final IndexFileWriter data;
  private final IndexFileWriter lookup;
  private final Column lastValue;
  private int pages;
  private int rowsInPage;
  private int nullsInPage;

  BTreeWriter(ObjectStore store, String folder, SegmentShape shape) {
    Field values = Field.of(BTreeIndex.VALUES, shape.valueType());
    lastValue = Columns.create(values);
    data =
        new IndexFileWriter(
            store,
            folder + "/" + BTreeIndex.DATA_FILE,
            shape.version(),
            values,
            IndexFileWriter.required(BTreeIndex.IDS, Kind.UINT64));
    try {
      lookup =
          new IndexFileWriter(
              store,
              folder + "/" + BTreeIndex.LOOKUP_FILE,
              shape.version(),
              values.withName(BTreeIndex.MIN),
              values.withName(BTreeIndex.MAX),
              IndexFileWriter.required(BTreeIndex.NULL_COUNT, Kind.UINT32),
              IndexFileWriter.required(BTreeIndex.PAGE_NUMBER, Kind.UINT32));
    } catch (RuntimeException e) {
      data.close();
      throw e;
    }
    lookup.putMetadata(BTreeIndex.PAGE_ROWS_KEY, PAGE_ROWS);
    lookup.putMetadata(Segment.INHERITS_NULLS, shape.inheritsNulls());
  }

  @Override
  public void write(Batch entries) {
    data.write(entries);
    Column values = entries.column(0);
    for (int from = 0; from < entries.rowCount(); ) {
      int count = Math.min(entries.rowCount() - from, PAGE_ROWS - rowsInPage);
      if (rowsInPage == 0) {
        lookup.column(0).append(values, from, 1);
      }
      rowsInPage += count;
      nullsInPage += values.nullCount(from, count);
      from += count;
      lastValue.clear();
      lastValue.append(values, from - 1, 1);
      if (rowsInPage == PAGE_ROWS) {
        endPage();
      }
    }
  }

  private void endPage() {
    lookup.column(1).append(lastValue, 0, 1);
    ((FixedColumn) lookup.column(2)).appendLong(nullsInPage);
    ((FixedColumn) lookup.column(3)).appendLong(pages++);
    lookup.endRow();
    rowsInPage = 0;
    nullsInPage = 0;
  }

  @Override
  public Map<String, Long> finish() {
    if (rowsInPage > 0) {
      endPage();
    }
    return Map.of(BTreeIndex.DATA_FILE, data.finish(), BTreeIndex.LOOKUP_FILE, lookup.finish());
  }

  @Override
  public void close() {
    try {
      data.close();
    } finally {
      lookup.close();
    }
  }
}
