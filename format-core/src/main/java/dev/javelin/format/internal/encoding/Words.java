package dev.javelin.format.internal.encoding;

import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;

/** Loops over little-endian values whose width is known only at run time. */
final class Words {
  private Words() {}

  /** Writes the value at {@code offset} of {@code in} to {@code out}, {@code count} times. */
  static void repeat(byte[] in, int offset, int width, int count, byte[] out, int position) {
    if (width == 1) {
      Arrays.fill(out, position, position + count, in[offset]);
    } else if (width == 2 && in[offset] == in[offset + 1]) {
      Arrays.fill(out, position, position + count * 2, in[offset]);
    } else if (width == 2) {
      short value = LittleEndian.getShort(in, offset);
      for (int i = 0; i < count; i++) {
        LittleEndian.putShort(out, position + i * 2, value);
      }
    } else if (width == 4) {
      int value = LittleEndian.getInt(in, offset);
      for (int i = 0; i < count; i++) {
        LittleEndian.putInt(out, position + i * 4, value);
      }
    } else if (width == 8) {
      long value = LittleEndian.getLong(in, offset);
      for (int i = 0; i < count; i++) {
        LittleEndian.putLong(out, position + i * 8, value);
      }
    } else {
      for (int i = 0; i < count; i++) {
        System.arraycopy(in, offset, out, position + i * width, width);
      }
    }
  }

  /** Widens unsigned values to ints. One that does not fit comes out negative. */
  static void widen(byte[] in, int width, int count, int[] out) {
    switch (width) {
      case 1 -> {
        for (int i = 0; i < count; i++) {
          out[i] = in[i] & 0xff;
        }
      }
      case 2 -> {
        for (int i = 0; i < count; i++) {
          out[i] = (in[2 * i] & 0xff) | (in[2 * i + 1] & 0xff) << 8;
        }
      }
      case 4 -> LittleEndian.wrap(in, 0, count * 4).asIntBuffer().get(out, 0, count);
      default -> {
        for (int i = 0; i < count; i++) {
          long value = LittleEndian.getLong(in, i * 8);
          out[i] = value >>> 31 == 0 ? (int) value : -1;
        }
      }
    }
  }
}
