package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.file.Extent;
import dev.javelin.format.internal.file.FileVersion;
import dev.javelin.format.internal.proto.ContainerProto.ColumnMetadata;
import dev.javelin.format.internal.proto.ContainerProto.FileDescriptor;
import dev.javelin.format.internal.proto.SchemaProto;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.SchemaCodec;
import dev.javelin.format.internal.stats.FileStatistics;
import dev.javelin.format.internal.stats.StatisticsCollector;
import dev.javelin.format.storage.ObjectStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes one Lance file of any version. Rows are copied into a buffer for each field and leave it
 * as pages, within the {@link FileLimits}. After any exception, only {@link #close} may be called.
 */
public final class FileWriter implements AutoCloseable {
  private final FileVersion version;
  private final FileOutput output;
  private final PageQueue pages;
  private final List<PendingField> fields = new ArrayList<>();
  private final int[] fieldIds;
  private final WriteBudget budget;
  private final List<Extent> globalBuffers = new ArrayList<>();
  private final Map<String, String> metadata = new TreeMap<>();
  private final Schema schema;
  private @Nullable StatisticsCollector statistics;
  private byte[] finishedStatistics = {};
  private Schema storedSchema;
  private long descriptorBytes;
  private int rowCount;

  /** Creates the file, unless the version cannot hold the schema. Its fields have ids. */
  public FileWriter(
      ObjectStore store, String path, Schema schema, FileVersion version, FileLimits limits) {
    this.schema = schema;
    this.version = version;
    List<FieldEncoder> encoders = encoders(schema, version, limits);
    fieldIds = encoders.stream().flatMapToInt(e -> Arrays.stream(e.fieldIds())).toArray();
    storedSchema = schema;
    descriptorBytes = descriptor().length;
    output = new FileOutput(store.create(path));
    long memoryBytes = limits.memoryBytes(schema);
    pages = new PageQueue(output, new Scratch(), memoryBytes);
    // Rows that wait count as one page, so the overhead of the others must stay a small share.
    long waitingPages =
        limits.fileBytes() / (32L * PendingField.PAGE_OVERHEAD * Math.max(1, fieldIds.length));
    for (int i = 0; i < encoders.size(); i++) {
      fields.add(
          new PendingField(
              schema.field(i), encoders.get(i), pages, limits.pageBytes(), waitingPages));
    }
    budget = new WriteBudget(fields, pages, limits.fileBytes(), memoryBytes, this::otherBytes);
  }

  /** Lets other threads encode pages, which changes no byte of the file. */
  public void use(SpareCores cores) {
    pages.use(cores);
  }

  /** Refuses, by name, a field that the version cannot hold or whose encoding hints are bad. */
  public static void check(Schema schema, FileVersion version) {
    encoders(schema, version, FileLimits.ONE_FILE);
  }

  private static List<FieldEncoder> encoders(
      Schema schema, FileVersion version, FileLimits limits) {
    List<FieldEncoder> encoders = new ArrayList<>();
    for (Field field : schema.fields()) {
      encoders.add(FieldEncoders.create(field, version, limits));
      RowBuffer.of(field, false); // Refuses bad hints on the members of packed structs too.
    }
    return encoders;
  }

  /** Stores minimum, maximum and null counts for row ranges. Call it before the first row. */
  public void collectStatistics() {
    statistics = new StatisticsCollector(schema, fieldIds, columnIndices());
    putMetadata(FileStatistics.METADATA_KEY, "");
  }

  /** Copies rows whose columns are in the schema's order, whatever the file's size. */
  public void write(Batch batch, int from, int count) {
    copy(batch, from, count, false);
  }

  /** Copies rows until the file is full, and returns how many: at least one if it has none yet. */
  public int writeWhatFits(Batch batch, int from, int count) {
    return copy(batch, from, count, true);
  }

  /** Whether the file can take more rows that add this many bytes, out of line or otherwise. */
  public boolean hasRoomFor(long bytes) {
    return rowCount == 0 || budget.makeFileRoom(bytes, () -> bytes);
  }

  /** The bytes that the file can take for sure; {@link #hasRoomFor} may find more. */
  public long certainRoom() {
    pages.await();
    return budget.fileRoom();
  }

  private int copy(Batch batch, int from, int count, boolean mayStop) {
    if (rowCount == 0) {
      budget.noteEmptyFile();
    }
    int done = 0;
    while (done < count) {
      int rows = budget.admit(batch, from + done, count - done, mayStop && rowCount > 0);
      if (rows == 0) {
        break;
      }
      for (int i = 0; i < fields.size(); i++) {
        fields.get(i).append(batch.column(i), from + done, rows);
      }
      if (statistics != null) {
        statistics.addLast(field -> fields.get(field).waitingRows(), rows);
      }
      rowCount = Math.addExact(rowCount, rows);
      done += rows;
    }
    return done;
  }

  /** Writes bytes that no page holds, right after those of the last call if no page came since. */
  public long writeOutOfLine(byte[] bytes, int offset, int length) {
    long position = bytesWritten();
    output.write(bytes, offset, length);
    return position;
  }

  /** Writes a global buffer and returns its index, which starts at 1. */
  public int addGlobalBuffer(byte[] bytes) {
    pages.await();
    globalBuffers.add(output.writeBuffer(bytes));
    return globalBuffers.size();
  }

  /** Adds an entry to the metadata of the file's schema. */
  public void putMetadata(String key, String value) {
    metadata.put(key, value);
    descriptorBytes += key.length() + value.length() + 8L;
  }

  /** Sets the schema that the file states, where that differs from how its rows are encoded. */
  public void storeSchema(Schema schema) {
    storedSchema = schema;
    descriptorBytes = descriptor().length;
  }

  public int rowCount() {
    return rowCount;
  }

  /** The bytes handed to the store or about to be; after {@link #finish}, the file's size. */
  public long bytesWritten() {
    pages.await();
    return output.position();
  }

  /** The cost of the rows that wait in memory. */
  public long bufferedBytes() {
    return budget.memoryBytes();
  }

  /** The fields that own a column, in the order of {@link #columnIndices}. */
  public int[] fieldIds() {
    return fieldIds.clone();
  }

  public int[] columnIndices() {
    return IntStream.range(0, fieldIds.length).toArray();
  }

  /** Completes the file and returns its size. */
  public long finish() {
    for (PendingField field : fields) {
      field.flush();
      field.release();
    }
    pages.await();
    List<ColumnMetadata> columns = new ArrayList<>();
    for (PendingField field : fields) {
      columns.addAll(field.finish());
    }
    if (statistics != null) {
      finishedStatistics = statistics.finish();
      putMetadata(
          FileStatistics.METADATA_KEY, Integer.toString(addGlobalBuffer(finishedStatistics)));
    }
    globalBuffers.add(0, output.writeBuffer(descriptor()));
    output.finish(columns, globalBuffers, version);
    close();
    return output.position();
  }

  /** What {@link #finish} stored, in a file that collects statistics. */
  public FileStatistics statistics() {
    return new FileStatistics(finishedStatistics, rowCount, "a new file");
  }

  /** Discards the file unless it was finished. */
  @Override
  public void close() {
    pages.close();
    output.close();
  }

  private long otherBytes() {
    return pages.position()
        + descriptorBytes
        + (statistics == null ? 0 : statistics.maxBytesWith(1) + FileOutput.ALIGNMENT)
        + FileOutput.trailerBytes(fieldIds.length, globalBuffers.size() + 1);
  }

  private byte[] descriptor() {
    Map<String, String> entries = new TreeMap<>(storedSchema.metadata());
    entries.putAll(metadata);
    SchemaProto.Schema stated = SchemaCodec.toProto(new Schema(storedSchema.fields(), entries));
    return FileDescriptor.newBuilder().setSchema(stated).setLength(rowCount).build().toByteArray();
  }
}
