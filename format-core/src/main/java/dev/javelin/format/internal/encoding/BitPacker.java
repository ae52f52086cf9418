package dev.javelin.format.internal.encoding;

import static dev.javelin.format.internal.encoding.BitUnpacker.BLOCK;

import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;

/** Packs FastLanes blocks, whose layout {@link BitUnpacker} describes, 64 bits at a time. */
public final class BitPacker {
  private static final int ROW_BYTES = 128;
  private static final int[] ORDER = {0, 4, 2, 6, 1, 5, 3, 7};

  private BitPacker() {}

  /** The bits that the widest of {@code count} unsigned words needs. */
  public static int width(byte[] in, int offset, int count, int wordBytes) {
    int end = offset + count * wordBytes;
    long bits = 0;
    int at = offset;
    for (; at <= end - 8; at += 8) {
      bits |= LittleEndian.getLong(in, at);
    }
    for (; at < end; at += wordBytes) {
      bits |= LittleEndian.getUnsigned(in, at, wordBytes);
    }
    for (int half = 32; half >= wordBytes * 8; half /= 2) {
      bits = (bits | bits >>> half) & (1L << half) - 1;
    }
    return 64 - Long.numberOfLeadingZeros(bits);
  }

  /** Appends one block of up to 1,024 words, which all fit in {@code width} bits. */
  public static void pack(
      byte[] in, int offset, int count, int wordBytes, int width, ByteSink out) {
    if (width == 0) {
      return;
    }
    int packedBytes = BitUnpacker.packedBytes(width);
    byte[] array = out.reserve(packedBytes + (count < BLOCK ? BLOCK * wordBytes : 0));
    if (count < BLOCK) {
      // Pads the short block in the room beyond its packed form.
      int padded = out.size() + packedBytes;
      System.arraycopy(in, offset, array, padded, count * wordBytes);
      Arrays.fill(array, padded + count * wordBytes, padded + BLOCK * wordBytes, (byte) 0);
      packBlock(array, padded, wordBytes, width, array, out.size());
    } else {
      packBlock(in, offset, wordBytes, width, array, out.size());
    }
    out.setSize(out.size() + packedBytes);
  }

  private static void packBlock(
      byte[] in, int offset, int wordBytes, int width, byte[] out, int position) {
    int wordBits = wordBytes * 8;
    long everyLane = wordBits == 64 ? 1 : Long.divideUnsigned(-1L, (1L << wordBits) - 1);
    int dst = position;
    int shift = 0;
    for (int row = 0; row < wordBits; row++) {
      int src = offset + (ORDER[row >> 3] * 16 + (row & 7) * 128) * wordBytes;
      int available = wordBits - shift;
      if (shift == 0) {
        System.arraycopy(in, src, out, dst, ROW_BYTES);
      } else if (width <= available) {
        mergeRow(in, src, shift, out, dst);
      } else {
        splitRow(in, src, shift, available, ((1L << available) - 1) * everyLane, out, dst);
      }
      shift += width;
      if (shift >= wordBits) {
        shift -= wordBits;
        dst += ROW_BYTES;
      }
    }
  }

  private static void mergeRow(byte[] in, int src, int shift, byte[] out, int dst) {
    for (int i = 0; i < ROW_BYTES; i += 8) {
      LittleEndian.putLong(
          out,
          dst + i,
          LittleEndian.getLong(out, dst + i) | LittleEndian.getLong(in, src + i) << shift);
    }
  }

  private static void splitRow(
      byte[] in, int src, int shift, int available, long lowMask, byte[] out, int dst) {
    for (int i = 0; i < ROW_BYTES; i += 8) {
      long words = LittleEndian.getLong(in, src + i);
      LittleEndian.putLong(
          out, dst + i, LittleEndian.getLong(out, dst + i) | (words & lowMask) << shift);
      LittleEndian.putLong(out, dst + ROW_BYTES + i, (words & ~lowMask) >>> available);
    }
  }

  /** Appends one bit for each of {@code count} bytes, set where the byte is not zero. */
  public static void packBooleans(byte[] in, int offset, int count, ByteSink out) {
    byte[] array = out.reserve(count / 8 + 1);
    int dst = out.size();
    for (int i = 0; i < count; i += 8) {
      int bits = 0;
      for (int bit = Math.min(8, count - i) - 1; bit >= 0; bit--) {
        bits = bits << 1 | -(in[offset + i + bit] & 0xff) >>> 31;
      }
      array[dst++] = (byte) bits;
    }
    out.setSize(dst);
  }

  /** Appends one bit for each of {@code count} slots, set where the slot is not null. */
  public static void packValidity(boolean[] nulls, int offset, int count, ByteSink out) {
    for (int i = 0; i < count; i += 8) {
      int bits = 0;
      for (int bit = Math.min(8, count - i) - 1; bit >= 0; bit--) {
        bits = bits << 1 | (nulls[offset + i + bit] ? 0 : 1);
      }
      out.putByte(bits);
    }
  }
}
