package dev.javelin.format.internal.file.write;

import com.google.protobuf.ByteString;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.proto.ContainerProto;
import java.util.List;

/** Turns rows of one top-level field into pages of its columns, in one file version. */
interface FieldEncoder {
  /** The id of the field that owns each column, in the file's order. */
  int[] fieldIds();

  /**
   * The work that writes the pages of each column for these rows, in the file's order. It may be
   * run just to learn the size, or not at all. The rows stay as they are while it runs.
   *
   * <p>The children of a null struct are null, and null slots hold nothing that came from the
   * caller. A binary column is encoded if its field is a dictionary, and otherwise only if {@link
   * #takesDiscoveredDictionaries}; the dictionary may hold unused values.
   */
  List<PageWork> plan(Column rows, int from, int count, Scratch scratch);

  /** Whether it keeps pages within their limit by itself, however many rows it is given. */
  default boolean cutsPages() {
    return false;
  }

  /** Amends a column's metadata after the file's last row. */
  default void complete(int column, ContainerProto.ColumnMetadata.Builder metadata) {}

  /** Whether plain binary fields may arrive encoded, and their pages then keep the dictionary. */
  default boolean takesDiscoveredDictionaries() {
    return false;
  }

  /** A column's serialized {@code ColumnEncoding}. The default says that it holds plain values. */
  default ByteString columnEncoding(int column) {
    return ByteString.copyFrom(new byte[] {0x0A, 0x00});
  }
}
