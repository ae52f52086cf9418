package dev.javelin.format.internal.index;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.expr.Keys;
import dev.javelin.format.internal.expr.Predicate.InSet;
import dev.javelin.format.internal.file.FieldReader;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.sort.KeyOrder;
import dev.javelin.format.internal.task.TaskIo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a btree, which is two Lance files.
 *
 * <p>{@code page_data.lance} holds every entry as {@code values} and {@code ids} (uint64), in
 * {@link KeyOrder}. Each run of {@code batch_size} rows is a page. {@code page_lookup.lance} has a
 * row for each page: {@code min} and {@code max}, which are its first and last value and so may be
 * null, {@code null_count} and {@code page_idx} (both uint32). {@code batch_size} is in the
 * metadata of the lookup's schema.
 */
final class BTreeIndex implements EntryIndex {
  static final String DATA_FILE = "page_data.lance";
  static final String LOOKUP_FILE = "page_lookup.lance";
  static final String VALUES = "values";
  static final String IDS = "ids";
  static final String MIN = "min";
  static final String MAX = "max";
  static final String NULL_COUNT = "null_count";
  static final String PAGE_NUMBER = "page_idx";
  static final String PAGE_ROWS_KEY = "batch_size";
  static final int DEFAULT_PAGE_ROWS = 4096;

  /** Neighbouring pages to read, and the key of the entry before them: null for a null or none. */
  private record Run(int firstPage, int pages, byte @Nullable [] keyBefore) {}

  private final Segment segment;
  private final TaskIo io;
  private final LogicalType type;
  private final IndexFile lookup;

  BTreeIndex(Segment segment, TaskIo io) {
    this.segment = segment;
    this.io = io;
    type = segment.valueType();
    lookup = segment.file(io, LOOKUP_FILE);
    try {
      if (Boolean.parseBoolean(lookup.metadata("range_partitioned"))) {
        throw new UnsupportedFeatureException(
            "Index '%s' is a btree of several range partitions, which Javelin does not read."
                .formatted(segment.metadata().name()));
      }
    } catch (RuntimeException e) {
      lookup.close();
      throw e;
    }
  }

  @Override
  public boolean inheritsNulls() {
    return Segment.isOurs(lookup);
  }

  @Override
  public @Nullable RowSet search(InSet test, long budget) {
    int pageRows = pageRows();
    List<Run> runs = lookup.rowCount() > budget ? null : select(test, budget / pageRows);
    if (runs == null) {
      return null;
    }
    RowSet hits = new RowSet();
    if (!runs.isEmpty()) {
      try (IndexFile data = segment.file(io, DATA_FILE)) {
        if ((data.rowCount() + (pageRows - 1L)) / pageRows != lookup.rowCount()) {
          throw data.damaged("its rows do not fill the pages that its lookup lists");
        }
        read(data, runs, test, hits);
      }
    }
    return hits;
  }

  private int pageRows() {
    String stored = lookup.metadata(PAGE_ROWS_KEY);
    if (stored != null && !stored.matches("[1-9]\\d{0,8}")) {
      throw lookup.damaged("its page size is no positive number");
    }
    return stored == null ? DEFAULT_PAGE_ROWS : Integer.parseInt(stored);
  }

  /** The pages that may hold a match; null if there are too many. */
  private @Nullable List<Run> select(InSet test, long maxPages) {
    IndexFile.Cursor pages =
        lookup.scan(
            lookup.column(MIN, type),
            lookup.column(MAX, type),
            lookup.column(NULL_COUNT, Kind.UINT32),
            lookup.column(PAGE_NUMBER, Kind.UINT32));
    List<Run> runs = new ArrayList<>();
    long selected = 0;
    byte[] keyBefore = null;
    while (pages.next()) {
      Batch batch = pages.batch();
      for (int row = 0; row < batch.rowCount(); row++) {
        int page = pages.firstRow() + row;
        if (((FixedColumn) batch.column(3)).getInt(row) != page) {
          throw lookup.damaged("its pages are out of order");
        }
        byte[] last = keyOf(batch.column(1), row);
        if (mayMatch(test, batch, row, last)) {
          if (++selected > maxPages) {
            return null;
          }
          extend(runs, page, keyBefore);
        }
        keyBefore = last;
      }
    }
    return runs;
  }

  private boolean mayMatch(InSet test, Batch pages, int row, byte @Nullable [] last) {
    if (test.matchesNull() && ((FixedColumn) pages.column(2)).getInt(row) != 0) {
      return true;
    }
    byte[] first = keyOf(pages.column(0), row);
    if (last == null) {
      return first != null; // Only a writer that sorts nulls last leaves values here.
    }
    if (first == null || KeyOrder.isNaN(type, pages.column(0), row)) {
      // Negative NaNs are stored right after the nulls, but compare above all numbers.
      return test.values().overlaps(new byte[0], type.kind().isFloat() ? null : last);
    }
    return test.values().overlaps(first, last);
  }

  private static void extend(List<Run> runs, int page, byte @Nullable [] keyBefore) {
    Run last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
    if (last != null && last.firstPage() + last.pages() == page) {
      runs.set(runs.size() - 1, new Run(last.firstPage(), last.pages() + 1, last.keyBefore()));
    } else {
      runs.add(new Run(page, 1, keyBefore));
    }
  }

  /**
   * Starts each run one entry early, to see that it is where the lookup says. Some Lance releases
   * drop deleted rows from the pages when they compact, but keep the old lookup.
   */
  private void read(IndexFile data, List<Run> runs, InSet test, RowSet hits) {
    long pageRows = pageRows();
    Field valueField = data.column(VALUES, type);
    IndexFile.Cursor values = data.cursor(valueField);
    FieldReader idReader = data.reader(data.column(IDS, Kind.UINT64));
    Matches matches = new Matches(test, valueField);
    FixedColumn ids = new FixedColumn(Long.BYTES);
    for (Run run : runs) {
      int start = (int) (run.firstPage() * pageRows);
      int end = (int) Math.min(data.rowCount(), start + run.pages() * pageRows);
      values.seek(Math.max(0, start - 1), end);
      while (values.next()) {
        if (values.firstRow() < start
            && !Arrays.equals(run.keyBefore(), keyOf(values.batch().column(0), 0))) {
          throw data.damaged("its pages are not where its lookup says");
        }
        int count = matches.find(values);
        ids.clear();
        if (count > 0) {
          idReader.read(matches.rows(), 0, count, ids);
        }
        for (int i = 0; i < count; i++) {
          hits.add(ids.getLong(i));
        }
      }
    }
  }

  private byte @Nullable [] keyOf(Column column, int row) {
    return column.isNull(row) ? null : Keys.of(type, column, row);
  }

  @Override
  public long size() {
    try (IndexFile data = segment.file(io, DATA_FILE)) {
      return data.rowCount();
    }
  }

  @Override
  public void forEachBatch(Consumer<Batch> action) {
    try (IndexFile data = segment.file(io, DATA_FILE)) {
      BatchSource entries = data.scan(data.column(VALUES, type), data.column(IDS, Kind.UINT64));
      while (entries.next()) {
        action.accept(entries.batch());
      }
    }
  }

  @Override
  public void close() {
    lookup.close();
  }
}
