package dev.javelin.format.internal.util;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Bounds-checked little-endian access to byte arrays. Offsets count bytes. */
public final class LittleEndian {
  private static final VarHandle SHORTS = view(short[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);

  private LittleEndian() {}

  private static VarHandle view(Class<?> arrayType) {
    return MethodHandles.byteArrayViewVarHandle(arrayType, ByteOrder.LITTLE_ENDIAN);
  }

  public static short getShort(byte[] bytes, int offset) {
    return (short) SHORTS.get(bytes, offset);
  }

  public static int getInt(byte[] bytes, int offset) {
    return (int) INTS.get(bytes, offset);
  }

  public static long getLong(byte[] bytes, int offset) {
    return (long) LONGS.get(bytes, offset);
  }

  /** Reads a zero-extended integer of 0 to 8 bytes. */
  public static long getUnsigned(byte[] bytes, int offset, int width) {
    return switch (width) {
      case 1 -> bytes[offset] & 0xFFL;
      case 2 -> getShort(bytes, offset) & 0xFFFFL;
      case 4 -> getInt(bytes, offset) & 0xFFFF_FFFFL;
      case 8 -> getLong(bytes, offset);
      default -> {
        long value = 0;
        for (int i = 0; i < width; i++) {
          value |= (bytes[offset + i] & 0xFFL) << (8 * i);
        }
        yield value;
      }
    };
  }

  /** Reads a sign-extended integer of 1 to 8 bytes. */
  public static long getSigned(byte[] bytes, int offset, int width) {
    int unused = Long.SIZE - 8 * width;
    return getUnsigned(bytes, offset, width) << unused >> unused;
  }

  public static void putShort(byte[] bytes, int offset, int value) {
    SHORTS.set(bytes, offset, (short) value);
  }

  public static void putInt(byte[] bytes, int offset, int value) {
    INTS.set(bytes, offset, value);
  }

  public static void putLong(byte[] bytes, int offset, long value) {
    LONGS.set(bytes, offset, value);
  }

  /** Writes an integer in any number of bytes: cut below 8, sign-extended above. */
  public static void put(byte[] bytes, int offset, int width, long value) {
    switch (width) {
      case 2 -> putShort(bytes, offset, (int) value);
      case 4 -> putInt(bytes, offset, (int) value);
      case 8 -> putLong(bytes, offset, value);
      default -> {
        for (int i = 0; i < width; i++) {
          bytes[offset + i] = (byte) (value >> Math.min(8 * i, Long.SIZE - 1));
        }
      }
    }
  }

  /** A view for bulk copies to and from arrays of wider primitives. */
  public static ByteBuffer wrap(byte[] bytes, int offset, int length) {
    return ByteBuffer.wrap(bytes, offset, length).slice().order(ByteOrder.LITTLE_ENDIAN);
  }
}
