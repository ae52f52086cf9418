package dev.javelin.format.internal.encoding;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.Columns;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.schema.Field;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.util.LittleEndian;
import org.jspecify.annotations.Nullable;

/** One value, or none, any number of times. Immutable. */
public final class ConstantValues implements ItemDecoder {
  private static final int[] FIRST_ROW = new int[1024];

  private final @Nullable Column value;
  private final long width;

  private ConstantValues(@Nullable Column value, long width) {
    this.value = value;
    this.width = width;
  }

  /** Nulls; for a fixed-size list, null items. */
  public static ConstantValues nulls(Field field) {
    long width = field.flatten().mapToLong(f -> Math.max(4, FixedShape.width(f.type()))).sum();
    return new ConstantValues(null, width);
  }

  /** A value given as its own bytes. */
  public static ConstantValues of(Field field, byte[] bytes, int offset, int length) {
    Column value = Columns.create(field);
    if (value instanceof BinaryColumn strings) {
      strings.appendValue(bytes, offset, length);
    } else {
      FixedShape.check(field.type(), length);
      int position = FixedShape.extend(value, 1);
      byte[] data = FixedShape.leaf(value).data();
      System.arraycopy(bytes, offset, data, position, length);
      if (field.kind() == Kind.BOOL) {
        data[position] = (byte) (data[position] & 1);
      }
    }
    return new ConstantValues(value, value.byteSize(0, 1));
  }

  /**
   * A value given as the buffers of a one-row Arrow array: their number and their sizes, in 32 bits
   * each, and then their bytes. A string has two, its offsets first.
   */
  public static ConstantValues parse(Field field, byte[] stored) {
    int count = field.kind().isVariableWidth() ? 2 : 1;
    int header = (count + 1) * Integer.BYTES;
    if (stored.length < header || LittleEndian.getInt(stored, 0) != count) {
      throw new CorruptDataException("a constant does not fit the type " + field.type());
    }
    long start = header;
    long length = LittleEndian.getUnsigned(stored, Integer.BYTES, Integer.BYTES);
    if (count == 2 && (length == 8 || length == 16) && header + length <= stored.length) {
      int offsetBytes = (int) length / 2;
      long first = LittleEndian.getUnsigned(stored, header, offsetBytes);
      start += length + first;
      length = LittleEndian.getUnsigned(stored, header + offsetBytes, offsetBytes) - first;
    } else if (count == 2) {
      length = -1;
    }
    if (start < 0 || length < 0 || length > stored.length - start) {
      throw new CorruptDataException("a constant ends outside its buffer");
    }
    return of(field, stored, (int) start, (int) length);
  }

  /** The decoded size of the value. */
  public long width() {
    return width;
  }

  /** Appends the value {@code count} times. */
  public void append(int count, Column out) {
    if (value == null) {
      appendNothing(count, out);
      return;
    }
    for (int done = 0; done < count; done += FIRST_ROW.length) {
      int step = Math.min(FIRST_ROW.length, count - done);
      if (value instanceof BinaryColumn strings) {
        ((BinaryColumn) out).appendKeys(strings, FIRST_ROW, 0, step);
      } else {
        out.gather(value, FIRST_ROW, 0, step);
      }
    }
  }

  private static void appendNothing(int count, Column out) {
    if (out instanceof FixedListColumn list) {
      list.advance(count);
      appendNothing(Math.multiplyExact(count, list.dimension()), list.items());
    } else if (out instanceof StructColumn struct) {
      PackedStructValues.endRows(struct, count);
    } else {
      out.appendNulls(count);
    }
  }

  @Override
  public void appendItem(byte[] in, int offset, int length, Column out) {
    append(1, out);
  }

  @Override
  public long itemBytes(byte[] in, int offset, int length) {
    return width;
  }

  @Override
  public long maxBytes(long storedBytes, long count) {
    return Math.min(ValueDecoder.UNBOUNDED, count * width);
  }
}
