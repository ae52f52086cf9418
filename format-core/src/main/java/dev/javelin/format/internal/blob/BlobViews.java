package dev.javelin.format.internal.blob;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.javelin.format.internal.blob.Descriptors.Descriptor;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.file.FieldReader;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * Projected fields that give the descriptors of a blob column, and read none of its bytes. A view
 * has its column's id, so whatever follows columns by id takes it for a read of that column. It is
 * null where the blob is, and no predicate can test it.
 */
public final class BlobViews {
  /** A part of a descriptor. Its encoding has 8 bytes for each number, and then the URI. */
  public enum Member {
    KIND(Kind.INT16, 0),
    POSITION(Kind.INT64, 8),
    SIZE(Kind.INT64, 16),
    BLOB_ID(Kind.INT64, 24),
    BLOB_URI(Kind.STRING, 32);

    private final Kind kind;
    private final int offset;

    Member(Kind kind, int offset) {
      this.kind = kind;
      this.offset = offset;
    }
  }

  private static final String VIEW = "javelin:blob-view";
  private static final String ENCODED = "javelin:blob-descriptors";

  private BlobViews() {}

  /** The whole descriptor, as a struct that may be pruned. */
  public static Field descriptor(Field blob) {
    List<Field> members = Arrays.stream(Member.values()).map(part -> member(blob, part)).toList();
    return view(blob, blob.name(), Kind.STRUCT, "").withChildren(members);
  }

  public static Field member(Field blob, Member member) {
    return view(blob, member.name().toLowerCase(Locale.ROOT), member.kind, member.name());
  }

  public static boolean isView(Field field) {
    return field.metadata().containsKey(VIEW);
  }

  /** Reads a view of {@code blob}, given what opens a reader of a column. */
  public static FieldReader reader(Field view, Field blob, Function<Field, FieldReader> open) {
    Field encoded = blob.withMetadata(ENCODED, "true");
    return new Reader(view, open.apply(encoded), (BinaryColumn) Columns.create(encoded));
  }

  /** Whether a blob's reader is to give {@link #encode}d descriptors in place of its bytes. */
  static boolean wantsDescriptors(Field blob) {
    return blob.metadata().containsKey(ENCODED);
  }

  static byte[] encode(Descriptor blob) {
    byte[] uri = blob.uri().getBytes(UTF_8);
    return ByteBuffer.allocate(Member.BLOB_URI.offset + uri.length)
        .putLong(blob.kind())
        .putLong(blob.position())
        .putLong(blob.size())
        .putLong(Integer.toUnsignedLong(blob.id()))
        .put(uri)
        .array();
  }

  private static Field view(Field blob, String name, Kind kind, String member) {
    return Field.of(name, LogicalType.of(kind)).withId(blob.id()).withMetadata(VIEW, member);
  }

  private record Reader(Field view, FieldReader encoded, BinaryColumn held) implements FieldReader {
    @Override
    public void read(int firstRow, int count, Column out) {
      held.clear();
      encoded.read(firstRow, count, held);
      decode(view, out);
    }

    @Override
    public void read(int[] rows, int from, int count, Column out) {
      held.clear();
      encoded.read(rows, from, count, held);
      decode(view, out);
    }

    @Override
    public int rowsWithin(int firstRow, int maxRows, long maxBytes) {
      return encoded.rowsWithin(firstRow, maxRows, maxBytes);
    }

    @Override
    public int rowsWithin(int[] rows, int from, int count, long maxBytes) {
      return encoded.rowsWithin(rows, from, count, maxBytes);
    }

    @Override
    public void willScan(int firstRow, int count) {
      encoded.willScan(firstRow, count);
    }

    @Override
    public void willTake(int[] rows, int from, int count) {
      encoded.willTake(rows, from, count);
    }

    private void decode(Field field, Column out) {
      if (out instanceof StructColumn struct) {
        int first = out.size();
        for (int i = 0; i < field.children().size(); i++) {
          decode(field.child(i), struct.child(i));
        }
        struct.advance(held.size());
        for (int row = 0; row < held.size(); row++) {
          if (held.isNull(row)) {
            out.setNull(first + row);
          }
        }
        return;
      }
      Member member = Member.valueOf(field.metadata().getOrDefault(VIEW, ""));
      ByteBuffer bytes = ByteBuffer.wrap(held.bytes());
      for (int row = 0; row < held.size(); row++) {
        int start = held.start(row);
        if (held.isNull(row)) {
          out.appendNulls(1);
        } else if (out instanceof BinaryColumn uris) {
          uris.appendValue(
              Arrays.copyOfRange(held.bytes(), start + member.offset, start + held.length(row)));
        } else {
          ((FixedColumn) out).appendLong(bytes.getLong(start + member.offset));
        }
      }
    }
  }
}
