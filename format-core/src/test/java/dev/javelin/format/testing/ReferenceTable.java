package dev.javelin.format.testing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.BlobFile;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.Ref;
import org.lance.WriteParams;
import org.lance.compaction.CompactionMode;
import org.lance.compaction.CompactionOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;
import org.lance.merge.MergeInsertParams;

/**
 * A table as reference Lance 7 sees it. Every call opens the latest version anew, so there is
 * nothing to close; failures are {@link ReferenceException}s.
 */
public final class ReferenceTable {
  /** Never closed: native threads release buffers after the call that used them has returned. */
  static final BufferAllocator ALLOCATOR = new RootAllocator();

  private static final String PLAIN_WORDS =
      """
      {"base_tokenizer": "simple", "language": "English", "stem": false, "with_position": true}""";

  /** Work on an open dataset. */
  public interface Query<T> {
    T on(Dataset dataset) throws Exception;
  }

  private final String location;
  private final Map<String, String> storageOptions;

  private ReferenceTable(String location, Map<String, String> storageOptions) {
    this.location = location;
    this.storageOptions = storageOptions;
  }

  public static ReferenceTable at(Path folder) {
    return at(folder.toAbsolutePath().toString(), Map.of());
  }

  public static ReferenceTable at(String location, Map<String, String> storageOptions) {
    return new ReferenceTable(location, storageOptions);
  }

  public ReferenceTable create(String version, Rows rows) {
    return write(rows, params -> params.withDataStorageVersion(version));
  }

  public ReferenceTable append(Rows rows) {
    return write(rows, params -> params.withMode(WriteParams.WriteMode.APPEND));
  }

  public ReferenceTable overwrite(Rows rows) {
    return write(rows, params -> params.withMode(WriteParams.WriteMode.OVERWRITE));
  }

  /** Creates the table, unless the parameters name another mode. */
  @SuppressWarnings("deprecation") // Its replacement cannot choose the manifest naming.
  public ReferenceTable write(Rows rows, UnaryOperator<WriteParams.Builder> params) {
    try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(ALLOCATOR)) {
      var reader = rows.toArrow(ALLOCATOR);
      reader.getVectorSchemaRoot(); // The C interface would hide why a schema fails.
      Data.exportArrayStream(ALLOCATOR, reader, stream);
      WriteParams.Builder usual = new WriteParams.Builder().withStorageOptions(storageOptions);
      Dataset.create(ALLOCATOR, stream, location, params.apply(usual).build()).close();
      return this;
    } catch (Exception e) {
      throw new ReferenceException(e);
    }
  }

  public ReferenceTable delete(String predicate) {
    return change(dataset -> dataset.delete(predicate));
  }

  /** Replaces the rows that have the same key, and inserts the others. */
  public ReferenceTable upsert(String key, Rows rows) {
    MergeInsertParams params = new MergeInsertParams(List.of(key)).withMatchedUpdateAll();
    return change(
        dataset -> {
          try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(ALLOCATOR)) {
            Data.exportArrayStream(ALLOCATOR, rows.toArrow(ALLOCATOR), stream);
            dataset.mergeInsert(params, stream).dataset().close();
          }
        });
  }

  public ReferenceTable compact() {
    return compact(CompactionMode.REENCODE);
  }

  /** A binary copy keeps each fragment's pages, which gives small files of several pages. */
  public ReferenceTable compact(CompactionMode mode) {
    return change(d -> d.compact(CompactionOptions.builder().withCompactionMode(mode).build()));
  }

  /**
   * Builds a scalar index, such as a {@code btree} or {@code inverted}, named {@code <column>_idx}.
   */
  public ReferenceTable createIndex(String column, String type) {
    String settings = type.equals("inverted") ? PLAIN_WORDS : "{}";
    IndexParams params =
        IndexParams.builder()
            .setScalarIndexParams(ScalarIndexParams.create(type.replace("_", ""), settings))
            .build();
    IndexType indexType = IndexType.valueOf(type.toUpperCase(Locale.ROOT));
    Optional<String> name = Optional.of(column + "_idx");
    return change(dataset -> dataset.createIndex(List.of(column), indexType, name, params, true));
  }

  /** Anything else that the reference offers: tags, config, schema changes, merges. */
  public ReferenceTable change(Consumer<Dataset> change) {
    return query(
        dataset -> {
          change.accept(dataset);
          return this;
        });
  }

  public <T> T query(Query<T> query) {
    ReadOptions options = new ReadOptions.Builder().setStorageOptions(storageOptions).build();
    try (Dataset dataset =
        Dataset.open().allocator(ALLOCATOR).uri(location).readOptions(options).build()) {
      return query.on(dataset);
    } catch (Exception e) {
      throw new ReferenceException(e);
    }
  }

  public long version() {
    return query(Dataset::version);
  }

  public Rows scan() {
    return scan(options -> options);
  }

  public Rows scan(String filter) {
    return scan(options -> options.filter(filter));
  }

  public Rows scan(UnaryOperator<ScanOptions.Builder> options) {
    return query(dataset -> scan(dataset, options));
  }

  public Rows scanVersion(long version) {
    return scanAt(Ref.ofMain(version));
  }

  public Rows scanAt(Ref ref) {
    return query(
        latest -> {
          try (Dataset dataset = latest.checkout(ref)) {
            return scan(dataset, options -> options);
          }
        });
  }

  /** Whether a scan with this filter consults a scalar index. */
  public boolean usesIndex(String filter) {
    return query(
        dataset -> {
          try (LanceScanner scanner =
              dataset.newScan(
                  new ScanOptions.Builder().filter(filter).collectStats(true).build())) {
            Rows.read(scanner.scanBatches());
            return scanner.getStats().orElseThrow().getIndexComparisons() > 0;
          }
        });
  }

  /** Unlike a scan, gives JSON as JSONB bytes. */
  public Rows take(long... positions) {
    return query(dataset -> Rows.read(dataset.take(boxed(positions), names(dataset))));
  }

  public Rows takeByRowId(long... ids) {
    return query(dataset -> Rows.read(dataset.takeRows(boxed(ids), names(dataset))));
  }

  /** The bytes of blobs that are not null; a scan gives only their descriptors. */
  public List<Bytes> blobs(String column, long... positions) {
    return query(
        dataset -> {
          List<Bytes> values = new ArrayList<>();
          for (BlobFile blob : dataset.takeBlobsByIndices(boxed(positions), column)) {
            try (blob) {
              values.add(new Bytes(blob.read()));
            }
          }
          return values;
        });
  }

  private static Rows scan(Dataset dataset, UnaryOperator<ScanOptions.Builder> options)
      throws Exception {
    try (LanceScanner scanner = dataset.newScan(options.apply(new ScanOptions.Builder()).build())) {
      return Rows.read(scanner.scanBatches());
    }
  }

  /** Through a scan, because the dataset's schema methods fail on dictionaries. */
  private static List<String> names(Dataset dataset) throws Exception {
    try (LanceScanner scanner = dataset.newScan(new ScanOptions.Builder().filter("false").build());
        ArrowReader reader = scanner.scanBatches()) {
      return reader.getVectorSchemaRoot().getSchema().getFields().stream()
          .map(Field::getName)
          .toList();
    }
  }

  private static List<Long> boxed(long[] values) {
    return Arrays.stream(values).boxed().toList();
  }
}
