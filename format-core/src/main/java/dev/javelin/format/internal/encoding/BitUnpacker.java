package dev.javelin.format.internal.encoding;

import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;

/**
 * Unpacks FastLanes blocks.
 *
 * <p>A block holds 1,024 words of T bits (8, 16, 32 or 64), each cut to W bits. It is W rows of 128
 * bytes; a row has one word for each of the 1024 / T lanes, and a lane's words, read downwards,
 * hold its T values end to end from the low bit. Value r of lane l belongs at index {@code ORDER[r
 * / 8] * 16 + r % 8 * 128 + l}.
 *
 * <p>All lanes of a row shift alike, so this works on 64 bits at a time for every T, with masks
 * that repeat in each lane.
 */
public final class BitUnpacker {
  /** Values in a block. */
  public static final int BLOCK = 1024;

  private static final int ROW_BYTES = 128;
  private static final int[] ORDER = {0, 4, 2, 6, 1, 5, 3, 7};

  private BitUnpacker() {}

  /** The size of a block whose values are cut to {@code width} bits. */
  public static int packedBytes(int width) {
    return width * ROW_BYTES;
  }

  /**
   * Writes the block's 1,024 little-endian words to {@code out}. The caller has checked that {@code
   * width} is 0 to {@code 8 * wordBytes}.
   */
  public static void unpack(
      byte[] packed, int offset, int width, int wordBytes, byte[] out, int outOffset) {
    if (width == 0) {
      Arrays.fill(out, outOffset, outOffset + BLOCK * wordBytes, (byte) 0);
      return;
    }
    int wordBits = wordBytes * 8;
    long everyLane = Long.divideUnsigned(-1L, lowBits(wordBits));
    long mask = lowBits(width) * everyLane;
    int src = offset;
    int shift = 0;
    for (int row = 0; row < wordBits; row++) {
      int dst = outOffset + (ORDER[row >> 3] * 16 + (row & 7) * 128) * wordBytes;
      int available = wordBits - shift;
      if (width <= available) {
        copyRow(packed, src, shift, mask, out, dst);
      } else {
        long lowMask = lowBits(available) * everyLane;
        joinRows(packed, src, shift, lowMask, available, mask & ~lowMask, out, dst);
      }
      shift += width;
      if (shift >= wordBits) {
        shift -= wordBits;
        src += ROW_BYTES;
      }
    }
  }

  /** One value of a block, under the same conditions as {@link #unpack}. */
  static long get(byte[] packed, int offset, int width, int wordBytes, int index) {
    if (width == 0) {
      return 0;
    }
    int wordBits = wordBytes * 8;
    int lane = index & (ROW_BYTES / wordBytes - 1);
    int row = ORDER[(index % 128 - lane) / 16] * 8 + index / 128; // ORDER is its own inverse.
    int shift = row * width & (wordBits - 1);
    int src = offset + row * width / wordBits * ROW_BYTES + lane * wordBytes;
    long value = LittleEndian.getUnsigned(packed, src, wordBytes) >>> shift;
    if (shift + width > wordBits) {
      value |= LittleEndian.getUnsigned(packed, src + ROW_BYTES, wordBytes) << (wordBits - shift);
    }
    return value & lowBits(width);
  }

  private static void copyRow(byte[] in, int src, int shift, long mask, byte[] out, int dst) {
    for (int i = 0; i < ROW_BYTES; i += 8) {
      LittleEndian.putLong(out, dst + i, (LittleEndian.getLong(in, src + i) >>> shift) & mask);
    }
  }

  private static void joinRows(
      byte[] in, int src, int down, long lowMask, int up, long highMask, byte[] out, int dst) {
    for (int i = 0; i < ROW_BYTES; i += 8) {
      long low = (LittleEndian.getLong(in, src + i) >>> down) & lowMask;
      long high = (LittleEndian.getLong(in, src + ROW_BYTES + i) << up) & highMask;
      LittleEndian.putLong(out, dst + i, low | high);
    }
  }

  private static long lowBits(int count) {
    return -1L >>> (64 - count);
  }
}
