package dev.javelin.format.internal.encoding;

import dev.javelin.format.error.CorruptDataException;

/** A reusable view of part of a byte array. */
public final class Slice {
  private static final byte[] EMPTY = {};

  byte[] array = EMPTY;
  int offset;
  int length;

  /** Returns {@code count} empty slices. */
  public static Slice[] array(int count) {
    Slice[] slices = new Slice[count];
    for (int i = 0; i < count; i++) {
      slices[i] = new Slice();
    }
    return slices;
  }

  /** Returns the whole of {@code bytes} as the only buffer of a block. */
  public static Slice[] block(byte[] bytes) {
    Slice[] slices = array(1);
    slices[0].set(bytes, 0, bytes.length);
    return slices;
  }

  /** Points this slice elsewhere. */
  public void set(byte[] newArray, int newOffset, int newLength) {
    array = newArray;
    offset = newOffset;
    length = newLength;
  }

  void require(long bytes, String what) {
    if (bytes < 0 || bytes > length) {
      throw new CorruptDataException(
          "%s need %d bytes but their buffer has %d".formatted(what, bytes, length));
    }
  }
}
