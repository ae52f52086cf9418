package dev.javelin.format.internal.blob;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.blob.Descriptors.Descriptor;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.internal.util.LittleEndian;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.format.storage.ReadableFile;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/**
 * Blob columns that say where large values are instead of holding them, so that rows can move to
 * another fragment without their blobs passing through memory whole. Read with a {@link #mark}ed
 * schema, a blob column holds references; given a batch with such a schema, a writer follows them.
 * In between they are ordinary byte strings. They are never stored, and are good only within their
 * table, while the version that they were read from is kept.
 *
 * <p>A reference is a tag, then either the blob itself, or a 64-bit position and size, a 32-bit
 * number and text. For an external range these are its base id and URI; for a range of one of the
 * table's files, the length in characters of the store's location, then that, the data file's path,
 * and a sidecar's id in 8 hexadecimal digits.
 */
public final class BlobReferences {
  static final byte BYTES = 0;
  static final byte DATA_FILE = 1;
  static final byte SIDECAR = 2;
  static final byte EXTERNAL = 3;

  private static final String MARK = "javelin:blob-references";
  private static final int TEXT_OFFSET = 1 + 2 * Long.BYTES + Integer.BYTES;

  private BlobReferences() {}

  /** The schema whose blob columns hold references. */
  public static Schema mark(Schema schema) {
    return schema.withFields(schema.fields().stream().map(BlobReferences::mark).toList());
  }

  /** The field whose blobs, at any depth, are references. */
  public static Field mark(Field field) {
    return field.isBlob()
        ? field.withMetadata(MARK, "true")
        : field.withChildren(field.children().stream().map(BlobReferences::mark).toList());
  }

  public static boolean isMarked(Field blob) {
    return blob.metadata().containsKey(MARK);
  }

  /** Turns the last row, which holds a blob's bytes, into a reference. */
  public static void tagLastAsBytes(BinaryColumn column) {
    column.reserve(0, 1);
    int row = column.size() - 1;
    byte[] bytes = column.bytes();
    System.arraycopy(bytes, column.start(row), bytes, column.start(row) + 1, column.length(row));
    bytes[column.start(row)] = BYTES;
    column.offsets()[row + 1]++;
  }

  /** Appends a range of a file that stays where it is; a size of 0 means the whole file. */
  public static void appendExternal(String uri, long position, long size, BinaryColumn out) {
    if (position < 0 || size < 0 || position + size < 0) {
      throw new InvalidInputException(
          "The external blob '%s' has the impossible range of %s bytes from %s."
              .formatted(uri, Long.toUnsignedString(size), Long.toUnsignedString(position)));
    }
    out.appendValue(encode(EXTERNAL, position, size, 0, ExternalBlobs.normalize(uri)));
  }

  /** Opens the blob that a row, which is not null, refers to: a file of just its bytes. */
  public static ReadableFile open(
      BinaryColumn references,
      int row,
      ObjectStore table,
      FileLocator locator,
      ReadSettings settings) {
    return switch (tag(references, row)) {
      case BYTES -> new BytesInHand(references.get(row), 1);
      case EXTERNAL ->
          ExternalBlobs.locate(descriptor(references, row), table, locator).open(settings);
      default -> range(references, row, table).open(settings);
    };
  }

  static byte[] toExternal(Descriptor blob) {
    return encode(EXTERNAL, blob.position(), blob.size(), blob.id(), blob.uri());
  }

  static byte[] toRange(BlobRange range) {
    String location = range.store().location();
    byte tag = range.inDataFile() ? DATA_FILE : SIDECAR;
    String text = location + range.dataFile() + HexFormat.of().toHexDigits(range.sidecarId());
    return encode(tag, range.position(), range.size(), location.length(), text);
  }

  static byte tag(BinaryColumn references, int row) {
    return references.length(row) == 0 ? BYTES : references.bytes()[references.start(row)];
  }

  /** The position and size of any reference but {@link #BYTES}, and the rest of an external one. */
  static Descriptor descriptor(BinaryColumn references, int row) {
    byte[] bytes = references.bytes();
    int start = references.start(row);
    return new Descriptor(
        Descriptors.EXTERNAL,
        LittleEndian.getLong(bytes, start + 1),
        LittleEndian.getLong(bytes, start + 1 + Long.BYTES),
        LittleEndian.getInt(bytes, start + 1 + 2 * Long.BYTES),
        new String(bytes, start + TEXT_OFFSET, references.length(row) - TEXT_OFFSET, UTF_8));
  }

  static BlobRange range(BinaryColumn references, int row, ObjectStore table) {
    Descriptor parts = descriptor(references, row);
    String location = parts.uri().substring(0, parts.id());
    ObjectStore store = location.equals(table.location()) ? table : table.at(location);
    int idStart = parts.uri().length() - 2 * Integer.BYTES;
    String dataFile = parts.uri().substring(parts.id(), idStart);
    int id = HexFormat.fromHexDigits(parts.uri().substring(idStart));
    return tag(references, row) == DATA_FILE
        ? BlobRange.inline(store, dataFile, parts.position(), parts.size())
        : BlobRange.sidecar(store, dataFile, id, parts.position(), parts.size());
  }

  private static byte[] encode(byte tag, long position, long size, int number, String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    byte[] bytes = new byte[TEXT_OFFSET + utf8.length];
    ByteBuffer out = LittleEndian.wrap(bytes, 0, bytes.length);
    out.put(tag).putLong(position).putLong(size).putInt(number).put(utf8);
    return bytes;
  }

  private static final class BytesInHand implements ReadableFile {
    private final byte[] bytes;
    private final int start;

    BytesInHand(byte[] bytes, int start) {
      this.bytes = bytes;
      this.start = start;
    }

    @Override
    public long size() {
      return (long) bytes.length - start;
    }

    @Override
    public void read(long position, byte[] target, int offset, int length) {
      System.arraycopy(bytes, start + (int) position, target, offset, length);
    }

    @Override
    public void close() {}
  }
}
