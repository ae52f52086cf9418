package dev.javelin.format.internal.encoding;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Structs whose children follow each other in an item, variable ones after their length. */
final class PackedStructItems implements ItemDecoder {
  /**
   * One stored child.
   *
   * @param bytes the size of its value if fixed, else of its length
   * @param decoder null to skip it
   * @param target its place in the column
   */
  record Child(boolean fixed, int bytes, @Nullable ItemDecoder decoder, int target) {}

  private final Child[] children;

  PackedStructItems(List<Child> children) {
    this.children = children.toArray(Child[]::new);
  }

  @Override
  public void appendItem(byte[] in, int offset, int length, Column out) {
    StructColumn struct = (StructColumn) out;
    int at = offset;
    for (Child child : children) {
      int size = size(child, in, at, offset + length);
      at += child.fixed() ? 0 : child.bytes();
      ItemDecoder decoder = child.decoder();
      if (decoder != null) {
        decoder.appendItem(in, at, size, struct.child(child.target()));
      }
      at += size;
    }
    PackedStructValues.endRows(struct, 1);
  }

  @Override
  public long itemBytes(byte[] in, int offset, int length) {
    long total = 0;
    int at = offset;
    for (Child child : children) {
      int size = size(child, in, at, offset + length);
      at += child.fixed() ? 0 : child.bytes();
      ItemDecoder decoder = child.decoder();
      total += decoder == null ? 0 : decoder.itemBytes(in, at, size);
      at += size;
    }
    return total;
  }

  @Override
  public long maxBytes(long storedBytes, long count) {
    long fixed = 0;
    long variable = 0;
    for (Child child : children) {
      ItemDecoder decoder = child.decoder();
      if (decoder != null && child.fixed()) {
        fixed += decoder.maxBytes(storedBytes, count);
      } else if (decoder != null) {
        variable = Math.max(variable, decoder.maxBytes(storedBytes, count));
      }
    }
    return Math.min(ValueDecoder.UNBOUNDED, fixed + variable);
  }

  private static int size(Child child, byte[] in, int at, int end) {
    int room = end - at - child.bytes();
    if (room >= 0 && child.fixed()) {
      return child.bytes();
    }
    long size = room < 0 ? -1 : LittleEndian.getUnsigned(in, at, child.bytes());
    if (size < 0 || size > room) {
      throw new CorruptDataException("a packed struct's child ends outside its row");
    }
    return (int) size;
  }
}
