package dev.javelin.format.internal.file;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.encoding.Decompressor;
import dev.javelin.format.internal.file.structural.StructuralReader;
import dev.javelin.format.internal.file.v20.ArrayFields;
import dev.javelin.format.internal.file.v20.LegacyFields;
import dev.javelin.format.internal.proto.ContainerProto.ColumnMetadata;
import dev.javelin.format.internal.proto.ContainerProto.Encoding;
import dev.javelin.format.internal.proto.ContainerProto.FileDescriptor;
import dev.javelin.format.internal.proto.ContainerProto.Page;
import dev.javelin.format.internal.proto.ContainerProto.TypedMessage;
import dev.javelin.format.internal.proto.SchemaProto;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.schema.SchemaCodec;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.storage.ReadableFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * An open data file. Opening reads only its footer; the schema and each column's metadata are
 * parsed when first needed. It and its field readers serve one thread at a time, except that {@code
 * read} is thread-safe. With a shared cache, opening a file again costs no request.
 */
public final class FileReader implements AutoCloseable {
  private static final int LOCAL_TAIL_BYTES = 8 << 10;
  private static final int REMOTE_TAIL_BYTES = 64 << 10;
  private static final int PRIVATE_CACHE_BYTES = 16 << 20;
  private static final int VERIFY_STEP_BYTES = 4 << 20;

  /** About how much larger a message is on the heap than in the file. */
  private static final int PARSED_FACTOR = 8;

  private record FooterKey(String identity, String name, long size, boolean verified) {}

  private record PartKey(Footer file, Object part) {}

  private final String name;
  private final ReadableFile file;
  private final boolean remote;
  private final ReadCache cache;
  private final Footer footer;
  private final FileInput input;
  private final ReadAhead readAhead;
  private final Decompressor decompressor = new Decompressor();

  private FileReader(
      String name, ReadableFile file, long size, ObjectStore store, ReadSettings settings) {
    this.name = name;
    this.file = file;
    remote = store.isRemote();
    cache = settings.cache() == null ? new ReadCache(PRIVATE_CACHE_BYTES) : settings.cache();
    boolean small = size > 0 && size <= 2 * REMOTE_TAIL_BYTES;
    int guess = !remote ? LOCAL_TAIL_BYTES : small ? (int) size : REMOTE_TAIL_BYTES;
    boolean verify = settings.verifyChecksums();
    footer =
        cache.get(
            new FooterKey(store.identity(), name, size, verify),
            Footer.class,
            () -> new Footer(file, name, size > 0 ? size : file.size(), guess, verify),
            loaded -> loaded.tail.length);
    input = new FileInput(file, footer, cache, remote);
    readAhead =
        new ReadAhead(input, remote ? settings.executor() : null, settings.readAheadBytes());
  }

  /** Opens a file of {@code size} bytes, or -1 if that is not known. */
  public static FileReader open(ObjectStore store, String path, long size, ReadSettings settings) {
    String name = store.location() + "/" + path;
    ReadableFile file = new LazyFile(store, path, size);
    try {
      return new FileReader(name, file, size, store, settings);
    } catch (RuntimeException e) {
      file.close();
      throw ReadFailures.explain(e, name, null, false);
    } catch (Error e) {
      file.close();
      throw e;
    }
  }

  /** The file's full location, for messages. */
  public String path() {
    return name;
  }

  public long size() {
    return footer.fileSize;
  }

  /** Whether it is in format 0.1. */
  public boolean isLegacy() {
    return footer.version == null;
  }

  /** Its format, or for a file in format 0.1 the nearest that can be written. */
  public FileVersion version() {
    return Objects.requireNonNullElse(footer.version, FileVersion.V2_0);
  }

  public int columnCount() {
    return isLegacy() ? named(this::descriptor).getSchema().getFieldsCount() : footer.columnCount;
  }

  /** Whether the file has checksums that describe it, whether or not they are being verified. */
  public boolean hasChecksums() {
    return footer.hasChecksums;
  }

  /** Whether reads are checked: the file has checksums, and they are not turned off. */
  public boolean isVerified() {
    return footer.checksums != null;
  }

  public int rowCount() {
    return named(
        () -> {
          long rows = descriptor().getLength();
          if (rows < 0 || rows > Integer.MAX_VALUE) {
            throw new UnsupportedFeatureException(
                "it has %s rows, and the limit is 2^31 - 1".formatted(Long.toUnsignedString(rows)));
          }
          return (int) rows;
        });
  }

  /** The schema in the file. The descriptor of a v2 blob has no children here. */
  public Schema schema() {
    return named(() -> cached(Schema.class, Schema.class, this::parseSchema, s -> schemaWeight()));
  }

  /** The schema's metadata, without parsing its fields. */
  public Map<String, String> metadata() {
    Map<String, String> text = new HashMap<>();
    named(this::descriptor)
        .getSchema()
        .getMetadataMap()
        .forEach((key, value) -> text.put(key, value.toStringUtf8()));
    return text;
  }

  /** The columns of the fields of {@link #schema}. */
  public ColumnIndices columnIndices() {
    return ColumnIndices.of(schema(), version());
  }

  /** A global buffer. The first is the file's descriptor. */
  public byte[] globalBuffer(int index) {
    return named(() -> readAhead.take(footer.globalBuffer(index)));
  }

  /** A reader of a top-level field, or of the parts of it that {@code projected} keeps. */
  public FieldReader field(Field projected, ColumnIndices columns) {
    try {
      FieldReader reader =
          isLegacy()
              ? LegacyFields.open(this, legacyLayout(), projected, columns)
              : version() == FileVersion.V2_0
                  ? ArrayFields.open(this, projected, columns)
                  : new StructuralReader(this, projected, columns);
      return new NamedFieldReader(reader, this, projected.name());
    } catch (RuntimeException e) {
      throw explain(e, projected.name());
    }
  }

  /**
   * Says that some rows of these columns are about to be read, so that a remote file can fetch them
   * in few requests. Returns the columns that are better scanned than picked from.
   */
  public Set<Integer> willRead(List<Integer> columns, ReadPlan.Rows rows) {
    return remote ? named(() -> ReadPlan.start(this, columns, rows)) : Set.of();
  }

  /** What a column's pages take in the file. Format 0.1 does not say, so there it is the mean. */
  public long storedBytes(int column) {
    if (isLegacy()) {
      return size() / Math.max(1, columnCount());
    }
    return column(column).getPagesList().stream()
        .flatMap(page -> page.getBufferSizesList().stream())
        .mapToLong(size -> size)
        .sum();
  }

  /** Reads the whole file and checks it against its checksums. False if it has none in use. */
  public boolean verify() {
    if (footer.checksums == null) {
      return false;
    }
    long covered = footer.checksums.covered();
    ByteWindow window = new ByteWindow(input, readAhead, remote);
    window.plan(0, covered);
    for (long position = 0; position < covered; position += VERIFY_STEP_BYTES) {
      long from = position;
      named(() -> window.require(from, Math.min(VERIFY_STEP_BYTES, covered - from), covered));
    }
    return true;
  }

  /** Reads a range into a new array, checking its bounds and checksums. */
  public byte[] read(long position, long length) {
    return named(() -> input.read(position, length));
  }

  /** Reads a range, checking its bounds and checksums. */
  public void read(long position, byte[] target, int offset, int length) {
    try {
      input.read(position, target, offset, length);
    } catch (RuntimeException e) {
      throw explain(e, null);
    }
  }

  /** A column's pages. */
  public ColumnMetadata column(int index) {
    Extent stored = footer.column(index);
    return cached(
        index,
        ColumnMetadata.class,
        () -> parse(ColumnMetadata.parser(), stored),
        column -> stored.size() * PARSED_FACTOR);
  }

  /** Where one of a page's buffers is. */
  public Extent buffer(Page page, int index) {
    if (index < 0 || index >= Math.min(page.getBufferOffsetsCount(), page.getBufferSizesCount())) {
      throw new CorruptDataException("a page lacks one of its buffers");
    }
    return new Extent(page.getBufferOffsets(index), page.getBufferSizes(index)).within(size());
  }

  /** The serialized message of a page's or a column's encoding; empty if it has none. */
  public ByteString encoding(Encoding encoding) {
    if (!encoding.hasIndirect()) {
      return encoding.getDirect().getEncoding().getValue();
    }
    Encoding.Indirect stored = encoding.getIndirect();
    return parse(TypedMessage.parser(), new Extent(stored.getPosition(), stored.getSize()))
        .getValue();
  }

  /** A new buffered view of the file, for one column. */
  public ByteWindow window() {
    return new ByteWindow(input, readAhead, remote);
  }

  public ReadAhead readAhead() {
    return readAhead;
  }

  public Decompressor decompressor() {
    return decompressor;
  }

  /** Something immutable parsed from this file, shared with its other readers under {@code key}. */
  public <T> T cached(Object key, Class<T> type, Supplier<T> load, ToLongFunction<T> bytes) {
    return cache.get(new PartKey(footer, key), type, load, bytes);
  }

  /** Whether {@link #cached} would find {@code key} now. */
  public boolean isCached(Object key) {
    return cache.find(new PartKey(footer, key), Object.class) != null;
  }

  @Override
  public void close() {
    readAhead.close();
    decompressor.close();
    file.close();
  }

  RuntimeException explain(RuntimeException failure, @Nullable String column) {
    return ReadFailures.explain(failure, name, column, isVerified());
  }

  private LegacyLayout legacyLayout() {
    return cached(
        LegacyLayout.class,
        LegacyLayout.class,
        () -> new LegacyLayout(input, footer.legacyMetadata()),
        LegacyLayout::heapBytes);
  }

  private FileDescriptor descriptor() {
    if (isLegacy()) {
      return legacyLayout().descriptor();
    }
    return cached(
        FileDescriptor.class,
        FileDescriptor.class,
        () -> parse(FileDescriptor.parser(), footer.globalBuffer(0)),
        descriptor -> schemaWeight());
  }

  private long schemaWeight() {
    return isLegacy() ? legacyLayout().heapBytes() : footer.globalBuffer(0).size() * PARSED_FACTOR;
  }

  private Schema parseSchema() {
    SchemaProto.Schema stored = descriptor().getSchema();
    List<SchemaProto.Field> fields =
        stored.getFieldsList().stream().filter(field -> field.getId() != Field.NO_ID).toList();
    return SchemaCodec.fromProto(fields, stored.getMetadataMap());
  }

  private <T> T parse(Parser<T> parser, Extent stored) {
    try {
      return parser.parseFrom(input.read(stored.position(), stored.size()));
    } catch (InvalidProtocolBufferException e) {
      throw new CorruptDataException("its metadata does not parse", e);
    }
  }

  private <T> T named(Supplier<T> action) {
    try {
      return action.get();
    } catch (RuntimeException e) {
      throw explain(e, null);
    }
  }
}
