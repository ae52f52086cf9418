package dev.javelin.format.internal.encoding;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.util.LittleEndian;

/** Structs whose fixed-width children lie side by side in each row. */
final class PackedStructValues implements ValueDecoder {
  private final WordDecoder rows;
  private final int[] widths;
  private final int[] targets;
  private byte[] decoded = {};

  /** {@code targets} gives each stored child's place in the column, or -1 to skip it. */
  PackedStructValues(WordDecoder rows, int[] widths, int[] targets) {
    this.rows = rows;
    this.widths = widths;
    this.targets = targets;
  }

  /** Ends {@code count} rows. Children that the page does not hold are null. */
  static void endRows(StructColumn struct, int count) {
    struct.advance(count);
    for (int i = 0; i < struct.children().size(); i++) {
      struct.child(i).appendNulls(struct.size() - struct.child(i).size());
    }
  }

  @Override
  public int bufferCount() {
    return rows.bufferCount();
  }

  @Override
  public void load(Slice[] buffers, int count) {
    rows.load(buffers, 0, count);
  }

  @Override
  public void append(int from, int count, Column out) {
    int size = Math.multiplyExact(count, rows.width());
    if (size > decoded.length) {
      decoded = new byte[size];
    }
    rows.copy(from, count, decoded, 0);
    StructColumn struct = (StructColumn) out;
    int start = 0;
    for (int i = 0; i < widths.length; i++) {
      if (targets[i] >= 0) {
        Column child = struct.child(targets[i]);
        int position = FixedShape.extend(child, count);
        unzip(start, widths[i], count, FixedShape.leaf(child).data(), position);
      }
      start += widths[i];
    }
    endRows(struct, count);
  }

  private void unzip(int start, int width, int count, byte[] out, int position) {
    int stride = rows.width();
    if (width == Long.BYTES) {
      for (int i = 0; i < count; i++) {
        long value = LittleEndian.getLong(decoded, start + i * stride);
        LittleEndian.putLong(out, position + i * Long.BYTES, value);
      }
    } else if (width == Integer.BYTES) {
      for (int i = 0; i < count; i++) {
        int value = LittleEndian.getInt(decoded, start + i * stride);
        LittleEndian.putInt(out, position + i * Integer.BYTES, value);
      }
    } else {
      for (int i = 0; i < count; i++) {
        System.arraycopy(decoded, start + i * stride, out, position + i * width, width);
      }
    }
  }

  @Override
  public void gather(int[] items, int count, Column out) {
    for (int i = 0; i < count; i++) {
      append(items[i], 1, out);
    }
  }

  @Override
  public long maxBytes(long storedBytes, long count) {
    return count * rows.width();
  }
}
