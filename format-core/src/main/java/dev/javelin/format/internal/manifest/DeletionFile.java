package dev.javelin.format.internal.manifest;

import dev.javelin.format.internal.proto.TableProto;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Names the file that lists a fragment's deleted rows. {@link Deletions} reads and writes it. */
public final class DeletionFile {
  private final TableProto.DeletionFile proto;

  DeletionFile(TableProto.DeletionFile proto) {
    this.proto = proto;
  }

  /** The file's name in the deletions folder. */
  public String name(int fragmentId) {
    return fragmentId
        + "-"
        + Long.toUnsignedString(proto.getReadVersion())
        + "-"
        + Long.toUnsignedString(proto.getId())
        + (isBitmap() ? ".bin" : ".arrow");
  }

  /** Whether the file is a Roaring bitmap rather than an Arrow array. */
  public boolean isBitmap() {
    return proto.getKind() == TableProto.DeletionFile.Kind.BITMAP;
  }

  /** How many rows it lists. */
  public int deletedRows() {
    return (int) proto.getDeletedRows();
  }

  /** The base path that holds the file; empty for the table's own folder. */
  public OptionalInt baseId() {
    return proto.hasBaseId() ? OptionalInt.of(proto.getBaseId()) : OptionalInt.empty();
  }

  TableProto.DeletionFile proto() {
    return proto;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DeletionFile file && proto.equals(file.proto);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(proto.getId());
  }
}
