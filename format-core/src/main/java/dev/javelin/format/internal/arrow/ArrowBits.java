package dev.javelin.format.internal.arrow;

import dev.javelin.format.internal.util.LittleEndian;
import org.apache.arrow.memory.ArrowBuf;

/** Moves between Arrow's bitmaps, lowest bit first, and our one byte or flag a row. */
final class ArrowBits {
  /** Multiplying eight bytes of 0 or 1 by this collects them in the product's top byte. */
  private static final long GATHER = 0x0102040810204080L;

  private ArrowBits() {}

  static boolean allSet(ArrowBuf bitmap, int from, int count) {
    long bit = from;
    long end = (long) from + count;
    while (bit < end) {
      if (bit % Long.SIZE == 0 && bit + Long.SIZE <= end) {
        if (bitmap.getLong(bit >>> 3) != -1L) {
          return false;
        }
        bit += Long.SIZE;
      } else if ((bitmap.getByte(bit >>> 3) >> (bit & 7) & 1) == 0) {
        return false;
      } else {
        bit++;
      }
    }
    return true;
  }

  /** Raises the flag of each bit that is clear. */
  static void flagClear(ArrowBuf bitmap, int from, int count, boolean[] flags, int at) {
    byte[] bytes = covering(bitmap, from, count);
    for (int i = 0, bit = from & 7; i < count; i++, bit++) {
      flags[at + i] |= (bytes[bit >>> 3] >> (bit & 7) & 1) == 0;
    }
  }

  /** Writes 0 or 1 for each bit. */
  static void expand(ArrowBuf bitmap, int from, int count, byte[] values, int at) {
    byte[] bytes = covering(bitmap, from, count);
    for (int i = 0, bit = from & 7; i < count; i++, bit++) {
      values[at + i] = (byte) (bytes[bit >>> 3] >> (bit & 7) & 1);
    }
  }

  /** Sets a bit for each value that is 1. */
  static byte[] pack(byte[] values, int from, int count) {
    byte[] bytes = new byte[byteCount(count)];
    for (int i = 0; i < count >>> 3; i++) {
      long eight = LittleEndian.getLong(values, from + 8 * i) & 0x0101010101010101L;
      bytes[i] = (byte) ((eight * GATHER) >>> 56);
    }
    for (int i = count & ~7; i < count; i++) {
      bytes[i >>> 3] |= (byte) ((values[from + i] & 1) << (i & 7));
    }
    return bytes;
  }

  /** Sets a bit for each flag that is not raised. */
  static byte[] packUnflagged(boolean[] flags, int from, int count) {
    byte[] bytes = new byte[byteCount(count)];
    for (int i = 0; i < count; i++) {
      bytes[i >>> 3] |= (byte) ((flags[from + i] ? 0 : 1) << (i & 7));
    }
    return bytes;
  }

  static int byteCount(int bits) {
    return (int) ((bits + 7L) >>> 3);
  }

  private static byte[] covering(ArrowBuf bitmap, int from, int count) {
    byte[] bytes = new byte[byteCount((from & 7) + count)];
    bitmap.getBytes(from >>> 3, bytes);
    return bytes;
  }
}
