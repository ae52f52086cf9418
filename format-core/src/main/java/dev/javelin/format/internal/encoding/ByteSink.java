package dev.javelin.format.internal.encoding;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;

/** A reusable, growing array that encoders append little-endian values to. */
public final class ByteSink {
  private static final int MAX_CAPACITY = Integer.MAX_VALUE - 16;

  private byte[] array = {};
  private int size;

  /** The backing array, which the next append may replace. */
  public byte[] array() {
    return array;
  }

  public int size() {
    return size;
  }

  /** Moves the end: back to drop bytes, or forward over bytes written into reserved room. */
  public void setSize(int size) {
    this.size = size;
  }

  /** Empties the sink and keeps its array. */
  public ByteSink clear() {
    size = 0;
    return this;
  }

  /** Makes room for {@code bytes} more, and returns the array to write them to. */
  public byte[] reserve(long bytes) {
    long needed = size + bytes;
    if (needed > array.length) {
      if (needed > MAX_CAPACITY) {
        throw new InvalidInputException(
            "One row encodes to more than 2 GiB. Store values this large in a blob column.");
      }
      long grown = Math.max(needed, Math.max(256, array.length * 2L));
      array = Arrays.copyOf(array, (int) Math.min(grown, MAX_CAPACITY));
    }
    return array;
  }

  public void putByte(int value) {
    reserve(1)[size++] = (byte) value;
  }

  public void putShort(int value) {
    LittleEndian.putShort(reserve(2), size, value);
    size += 2;
  }

  public void putInt(int value) {
    LittleEndian.putInt(reserve(4), size, value);
    size += 4;
  }

  public void putLong(long value) {
    LittleEndian.putLong(reserve(8), size, value);
    size += 8;
  }

  /** Appends the low {@code width} bytes of {@code value}, 0 to 8 of them. */
  public void putWord(long value, int width) {
    LittleEndian.putLong(reserve(8), size, value);
    size += width;
  }

  public void put(byte[] bytes, int offset, int length) {
    System.arraycopy(bytes, offset, reserve(length), size, length);
    size += length;
  }

  public void putZeros(int count) {
    Arrays.fill(reserve(count), size, size + count, (byte) 0);
    size += count;
  }

  /** Appends zeros up to the next multiple of {@code alignment}, which is 2, 4 or 8. */
  public void align(int alignment) {
    putWord(0, -size & (alignment - 1));
  }
}
