package dev.javelin.format.internal.index;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.file.FieldReader;
import dev.javelin.format.internal.file.FileReader;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.internal.manifest.StoredFile;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import dev.javelin.format.internal.schema.Schema;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A Lance file of an index, with columns of any type, open for reading. */
public final class IndexFile implements AutoCloseable {
  private static final int BATCH_ROWS = 4096;
  private static final long BATCH_BYTES = 256 << 10;

  /** Keeps a kind's keys apart from the file reader's own, such as the numbers of columns. */
  private record Key(Object key) {}

  private final FileReader file;

  IndexFile(StoredFile stored, long size, ReadSettings settings) {
    file = FileReader.open(stored.store(), stored.path(), size, settings.forIndexFile());
    if (file.isLegacy()) {
      file.close();
      // That format stores a null as a zero or an empty string, so a lookup would miss rows.
      throw new UnsupportedFeatureException(
          "The index file %s is in format 0.1. Create the index again."
              .formatted(stored.location()));
    }
  }

  public int rowCount() {
    return file.rowCount();
  }

  public FileVersion version() {
    return file.version();
  }

  public int columnCount() {
    return file.columnCount();
  }

  public @Nullable String metadata(String key) {
    return file.metadata().get(key);
  }

  public Field column(String name, Kind kind) {
    return column(name, LogicalType.of(kind));
  }

  public Field column(String name, LogicalType type) {
    return column(Field.of(name, type));
  }

  /** The column that has the name and the types of {@code expected}, nested ones included. */
  public Field column(Field expected) {
    return file.schema().fields().stream()
        .filter(field -> field.name().equals(expected.name()))
        .filter(field -> typesOf(field).equals(typesOf(expected)))
        .findFirst()
        .orElseThrow(
            () ->
                damaged(
                    "it has no column '%s' of type %s"
                        .formatted(expected.name(), expected.type())));
  }

  private static List<LogicalType> typesOf(Field field) {
    return field.flatten().map(each -> each.type().withoutDictionary()).toList();
  }

  /** The global buffer whose number the metadata has under a key. */
  public byte[] buffer(String key) {
    String number = metadata(key);
    if (number == null || !number.matches("[1-9]\\d{0,8}")) {
      throw damaged("its metadata names no buffer under '%s'".formatted(key));
    }
    return buffer(Integer.parseInt(number));
  }

  /** A global buffer. Their numbers start at 1. */
  public byte[] buffer(int number) {
    return file.globalBuffer(number);
  }

  /**
   * Something immutable that is parsed from this file, such as a model or a partition. The tasks of
   * a process share it for as long as their cache, which is bounded in bytes, has room.
   */
  public <T> T cached(Object key, Class<T> type, Supplier<T> load, ToLongFunction<T> bytes) {
    return file.cached(new Key(key), type, load, bytes);
  }

  /** Whether {@link #cached} would find a key now. */
  public boolean isCached(Object key) {
    return file.isCached(new Key(key));
  }

  public FieldReader reader(Field column) {
    return file.field(column, file.columnIndices());
  }

  /** Every row of some columns, in batches of bounded size. */
  public Cursor scan(Field... columns) {
    Cursor cursor = new Cursor(Schema.of(columns));
    cursor.readers.forEach(reader -> reader.willScan(0, rowCount()));
    cursor.seek(0, rowCount());
    return cursor;
  }

  /** Like {@link #scan}, with no rows until it is told where to {@link Cursor#seek}. */
  public Cursor cursor(Field... columns) {
    return new Cursor(Schema.of(columns));
  }

  public CorruptDataException damaged(String reason) {
    return new CorruptDataException(
        "Index file %s is damaged: %s.".formatted(file.path(), reason), null, file.path(), null);
  }

  @Override
  public void close() {
    file.close();
  }

  /** Batches of a range of rows. Closing it closes the file. */
  public final class Cursor implements BatchSource {
    private final Batch batch;
    private final List<FieldReader> readers;
    private int next;
    private int end;

    private Cursor(Schema schema) {
      batch = new Batch(schema);
      readers = schema.fields().stream().map(IndexFile.this::reader).toList();
    }

    public void seek(int from, int to) {
      next = from;
      end = to;
    }

    /** The file's row that the batch starts at. */
    public int firstRow() {
      return next - batch.rowCount();
    }

    @Override
    public Schema schema() {
      return batch.schema();
    }

    @Override
    public boolean next() {
      if (next >= end) {
        return false;
      }
      int count = Math.min(BATCH_ROWS, end - next);
      for (FieldReader reader : readers) {
        count = reader.rowsWithin(next, count, BATCH_BYTES);
      }
      batch.clear();
      for (int i = 0; i < readers.size(); i++) {
        readers.get(i).read(next, count, batch.column(i));
      }
      batch.setRowCount(count);
      next += count;
      return true;
    }

    @Override
    public Batch batch() {
      return batch;
    }

    @Override
    public void close() {
      IndexFile.this.close();
    }
  }
}
