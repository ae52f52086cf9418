package dev.javelin.format.internal.column;

import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;

/** Little-endian values of one width, side by side. A boolean is one byte, 0 or 1. */
public final class FixedColumn extends Column {
  private final int width;
  private byte[] data = {};

  public FixedColumn(int width) {
    this.width = width;
  }

  public int width() {
    return width;
  }

  public byte[] data() {
    return data;
  }

  /** Adds rows for the caller to fill, and returns where they start in {@link #data}. */
  public int extend(int count) {
    int offset = size * width;
    long end = offset + (long) count * width;
    if (end > data.length) {
      data = Arrays.copyOf(data, Capacity.grow(data.length, end));
    }
    size += count;
    return offset;
  }

  /** Appends an integer, cut or sign-extended to this column's width. */
  public void appendLong(long value) {
    int offset = extend(1);
    LittleEndian.put(data, offset, width, value);
  }

  public void appendBytes(byte[] values, int offset, int count) {
    int start = extend(count);
    System.arraycopy(values, offset, data, start, count * width);
  }

  public byte getByte(int row) {
    return data[row];
  }

  public short getShort(int row) {
    return LittleEndian.getShort(data, row * Short.BYTES);
  }

  public int getInt(int row) {
    return LittleEndian.getInt(data, row * Integer.BYTES);
  }

  /** A value of a column 8 bytes wide, or the low 8 bytes of a wider one. */
  public long getLong(int row) {
    return LittleEndian.getLong(data, row * width);
  }

  public float getFloat(int row) {
    return Float.intBitsToFloat(getInt(row));
  }

  public double getDouble(int row) {
    return Double.longBitsToDouble(getLong(row));
  }

  /** A value of up to 8 bytes, sign-extended. */
  public long getSigned(int row) {
    return LittleEndian.getSigned(data, row * width, width);
  }

  /** A value of up to 8 bytes, zero-extended. */
  public long getUnsigned(int row) {
    return LittleEndian.getUnsigned(data, row * width, width);
  }

  @Override
  public void appendBlanks(int count) {
    int offset = extend(count);
    Arrays.fill(data, offset, size * width, (byte) 0);
  }

  @Override
  public FixedColumn newEmpty() {
    return new FixedColumn(width);
  }

  @Override
  public long byteSize(int from, int count) {
    return (long) count * width;
  }

  @Override
  long retainedValueBytes() {
    return data.length;
  }

  @Override
  void appendValues(Column source, int from, int count) {
    appendBytes(((FixedColumn) source).data, from * width, count);
  }

  @Override
  void gatherValues(Column source, int[] rows, int from, int count) {
    int offset = extend(count);
    byte[] in = ((FixedColumn) source).data;
    byte[] out = data;
    switch (width) {
      case 1 -> {
        for (int i = 0; i < count; i++) {
          out[offset + i] = in[rows[from + i]];
        }
      }
      case 4 -> {
        for (int i = 0; i < count; i++) {
          LittleEndian.putInt(out, offset + 4 * i, LittleEndian.getInt(in, 4 * rows[from + i]));
        }
      }
      case 8 -> {
        for (int i = 0; i < count; i++) {
          LittleEndian.putLong(out, offset + 8 * i, LittleEndian.getLong(in, 8 * rows[from + i]));
        }
      }
      case 16 -> {
        for (int i = 0; i < count; i++) {
          int at = 16 * rows[from + i];
          LittleEndian.putLong(out, offset + 16 * i, LittleEndian.getLong(in, at));
          LittleEndian.putLong(out, offset + 16 * i + 8, LittleEndian.getLong(in, at + 8));
        }
      }
      default -> {
        for (int i = 0; i < count; i++) {
          System.arraycopy(in, width * rows[from + i], out, offset + width * i, width);
        }
      }
    }
  }

  @Override
  void truncateValues(int newSize) {}
}
