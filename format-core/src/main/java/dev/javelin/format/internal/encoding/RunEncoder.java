package dev.javelin.format.internal.encoding;

import dev.javelin.format.internal.util.LittleEndian;

/** Run-length encoding: the runs' values, and apart from them one length of 1 to 255 for each. */
public final class RunEncoder {
  private static final int MAX_RUN = 255;

  private RunEncoder() {}

  /** How often a word of 1, 2, 4 or 8 bytes differs from the one before it. */
  private static int changes(byte[] in, int offset, int count, int wordBytes) {
    int changes = 0;
    long previous = LittleEndian.getUnsigned(in, offset, wordBytes);
    for (int i = 1; i < count; i++) {
      long word = LittleEndian.getUnsigned(in, offset + i * wordBytes, wordBytes);
      long difference = word ^ previous;
      changes += (int) ((difference | -difference) >>> 63);
      previous = word;
    }
    return changes;
  }

  /** No fewer than the runs that {@link #encode} writes. */
  public static int maxRuns(byte[] in, int offset, int count, int wordBytes) {
    return Math.min(count, changes(in, offset, count, wordBytes) + 1 + count / MAX_RUN);
  }

  /** Appends the runs of at least one word. */
  public static void encode(
      byte[] in, int offset, int count, int wordBytes, ByteSink values, ByteSink lengths) {
    byte[] valueArray = values.reserve((long) count * wordBytes + 8);
    byte[] lengthArray = lengths.reserve(count);
    int valueAt = values.size();
    int lengthAt = lengths.size();
    long previous = LittleEndian.getUnsigned(in, offset, wordBytes);
    int length = 1;
    // Run ends are hard to predict, so every step stores the open run and only some move on.
    for (int i = 1; i < count; i++) {
      long word = LittleEndian.getUnsigned(in, offset + i * wordBytes, wordBytes);
      LittleEndian.putLong(valueArray, valueAt, previous);
      lengthArray[lengthAt] = (byte) length;
      long difference = (word ^ previous) | (length + 1) >> 8;
      int ended = (int) ((difference | -difference) >> 63);
      valueAt += wordBytes & ended;
      lengthAt -= ended;
      length = (length & ~ended) + 1;
      previous = word;
    }
    LittleEndian.putLong(valueArray, valueAt, previous);
    lengthArray[lengthAt] = (byte) length;
    values.setSize(valueAt + wordBytes);
    lengths.setSize(lengthAt + 1);
  }
}
