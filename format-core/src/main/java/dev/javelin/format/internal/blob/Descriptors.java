package dev.javelin.format.internal.blob;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.manifest.TableLayout;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import java.util.List;
import java.util.Map;

/**
 * What a data file's pages hold in place of blobs: a packed struct that says where the bytes are.
 *
 * <p>A legacy descriptor is a position and a size in the data file. A v2 descriptor is a kind, a
 * position, a size, an id and a URI: see the kinds for what the others mean.
 */
final class Descriptors {
  /** A range of the data file. */
  static final int INLINE = 0;

  /** A range of the sidecar with that id. */
  static final int PACKED = 1;

  /** All of the sidecar with that id. */
  static final int DEDICATED = 2;

  /**
   * A range of someone else's file, or all of it if the size is 0. The URI is absolute if the id is
   * 0, and otherwise relative to the table's base path with that id.
   */
  static final int EXTERNAL = 3;

  private static final Field POSITION = member("position", Kind.UINT64);
  private static final Field SIZE = member("size", Kind.UINT64);
  private static final List<Field> LEGACY = List.of(POSITION, SIZE);
  private static final List<Field> V2 =
      List.of(
          member("kind", Kind.UINT8),
          POSITION,
          SIZE,
          member("blob_id", Kind.UINT32),
          member("blob_uri", Kind.STRING));

  /** One row. A legacy row is inline. */
  record Descriptor(int kind, long position, long size, int id, String uri) {}

  private Descriptors() {}

  /** The field with a descriptor struct in place of each blob, at any depth. */
  static Field replaceBlobs(Field field) {
    if (!field.isBlob()) {
      return field.withChildren(field.children().stream().map(Descriptors::replaceBlobs).toList());
    }
    return new Field(
        field.id(),
        field.name(),
        LogicalType.of(Kind.STRUCT),
        field.nullable(),
        Map.of(Field.PACKED, "true", Field.BLOB, "true"),
        field.isBlobV2() ? V2 : LEGACY);
  }

  static Descriptor get(StructColumn rows, int row) {
    if (rows.children().size() == LEGACY.size()) {
      return new Descriptor(INLINE, number(rows, 0, row), number(rows, 1, row), 0, "");
    }
    int kind = (int) number(rows, 0, row);
    return new Descriptor(
        kind,
        number(rows, 1, row),
        number(rows, 2, row),
        (int) number(rows, 3, row),
        kind == EXTERNAL ? new String(((BinaryColumn) rows.child(4)).get(row), UTF_8) : "");
  }

  static void append(Descriptor value, StructColumn rows) {
    boolean legacy = rows.children().size() == LEGACY.size();
    int position = legacy ? 0 : 1;
    ((FixedColumn) rows.child(position)).appendLong(value.position());
    ((FixedColumn) rows.child(position + 1)).appendLong(value.size());
    if (!legacy) {
      ((FixedColumn) rows.child(0)).appendLong(value.kind());
      ((FixedColumn) rows.child(3)).appendLong(value.id());
      ((BinaryColumn) rows.child(4)).appendValue(value.uri().getBytes(UTF_8));
    }
    rows.advance(1);
  }

  /** A sidecar is named by the 32 bits of its id, lowest first. */
  static String sidecarPath(String dataFile, int id) {
    String bits = Integer.toBinaryString(Integer.reverse(id));
    return TableLayout.sidecarFolder(dataFile)
        + "/"
        + "0".repeat(Integer.SIZE - bits.length())
        + bits
        + ".blob";
  }

  private static long number(StructColumn rows, int member, int row) {
    return ((FixedColumn) rows.child(member)).getUnsigned(row);
  }

  private static Field member(String name, Kind kind) {
    return Field.of(name, LogicalType.of(kind)).withNullable(false);
  }
}
