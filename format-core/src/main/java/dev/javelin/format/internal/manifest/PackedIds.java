package dev.javelin.format.internal.manifest;

import dev.javelin.format.internal.proto.RowIdProto.PackedValues;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** An array of ids, read where it is stored: one lookup should not pay for unpacking millions. */
final class PackedIds {
  final int length;
  final long min;
  final long max;

  private final ByteBuffer distances;
  private final long base;
  private final int width;

  private PackedIds(PackedValues.Distances stored, int width) {
    this.width = width;
    base = stored.getBase();
    distances = stored.getDistances().asReadOnlyByteBuffer().slice().order(ByteOrder.LITTLE_ENDIAN);
    if (distances.remaining() % width != 0) {
      throw RowIdSegment.corrupt("an array ends inside a value");
    }
    length = distances.remaining() / width;
    long least = length == 0 ? 0 : get(0);
    long most = length == 0 ? -1 : least;
    for (int i = 1; i < length; i++) {
      long id = get(i);
      least = Math.min(least, id);
      most = Math.max(most, id);
    }
    if (least < 0 || most == Long.MAX_VALUE) {
      throw RowIdSegment.corrupt("an id is out of range");
    }
    min = least;
    max = most;
  }

  static PackedIds of(PackedValues packed) {
    return switch (packed.getWidthCase()) {
      case BITS16 -> new PackedIds(packed.getBits16(), Short.BYTES);
      case BITS32 -> new PackedIds(packed.getBits32(), Integer.BYTES);
      case BITS64 -> new PackedIds(packed.getBits64(), Long.BYTES);
      case WIDTH_NOT_SET -> throw RowIdSegment.corrupt("an array has no known width");
    };
  }

  long get(int index) {
    if (width == Integer.BYTES) {
      return base + Integer.toUnsignedLong(distances.getInt(index * Integer.BYTES));
    }
    return width == Short.BYTES
        ? base + Short.toUnsignedLong(distances.getShort(index * Short.BYTES))
        : base + distances.getLong(index * Long.BYTES);
  }

  /** The first position of an id, or -1. */
  int find(long id) {
    for (int i = 0; i < length; i++) {
      if (get(i) == id) {
        return i;
      }
    }
    return -1;
  }

  void copy(int from, int count, long[] out, int outOffset) {
    for (int i = 0; i < count; i++) {
      out[outOffset + i] = get(from + i);
    }
  }

  long[] toArray() {
    long[] ids = new long[length];
    copy(0, length, ids, 0);
    return ids;
  }
}
