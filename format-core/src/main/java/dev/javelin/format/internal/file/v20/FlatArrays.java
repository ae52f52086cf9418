package dev.javelin.format.internal.file.v20;

import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.column.FixedColumn;
import dev.javelin.format.internal.column.FixedListColumn;
import dev.javelin.format.internal.column.StructColumn;
import dev.javelin.format.internal.schema.Kind;
import dev.javelin.format.internal.schema.LogicalType;
import java.util.List;

/** The encodings whose rows all take the same room. */
final class FlatArrays {
  private FlatArrays() {}

  /** Little-endian values, end to end. */
  record Values(PageBuffer buffer, int width) implements ArrayReader {
    @Override
    public void read(long first, int count, Column out) {
      FixedColumn values = (FixedColumn) out;
      int offset = values.extend(count);
      buffer.read(first * width, values.data(), offset, count * width);
    }

    @Override
    public void plan(long first, long count) {
      buffer.plan(first * width, count * width);
    }

    @Override
    public long byteSize(long first, long count) {
      return count * width;
    }
  }

  /** Booleans, eight to a byte from the lowest bit up. */
  static final class Bits implements ArrayReader {
    private final PageBuffer buffer;
    private byte[] packed = {};

    Bits(PageBuffer buffer) {
      this.buffer = buffer;
    }

    @Override
    public void read(long first, int count, Column out) {
      FixedColumn values = (FixedColumn) out;
      int offset = values.extend(count);
      int skip = load(first, count);
      byte[] bits = packed;
      byte[] data = values.data();
      for (int i = 0; i < count; i++) {
        data[offset + i] = (byte) ((bits[(skip + i) >>> 3] >> ((skip + i) & 7)) & 1);
      }
    }

    /** Marks as null those of the column's last {@code count} rows whose bit is clear. */
    void markNulls(long first, int count, Column out) {
      int skip = load(first, count);
      byte[] bits = packed;
      boolean[] nulls = out.writableNulls();
      int offset = out.size() - count;
      for (int i = 0; i < count; i++) {
        nulls[offset + i] |= ((bits[(skip + i) >>> 3] >> ((skip + i) & 7)) & 1) == 0;
      }
    }

    @Override
    public void plan(long first, long count) {
      buffer.plan(first >>> 3, ((first & 7) + count + 7) >>> 3);
    }

    @Override
    public long byteSize(long first, long count) {
      return count;
    }

    private int load(long first, int count) {
      int skip = (int) (first & 7);
      int length = (int) ((skip + 7L + count) >>> 3);
      if (packed.length < length) {
        packed = new byte[length];
      }
      buffer.read(first >>> 3, packed, 0, length);
      return skip;
    }
  }

  record SomeNulls(Bits validity, ArrayReader values) implements ArrayReader {
    @Override
    public void read(long first, int count, Column out) {
      values.read(first, count, out);
      validity.markNulls(first, count, out);
    }

    @Override
    public void plan(long first, long count) {
      validity.plan(first, count);
      values.plan(first, count);
    }

    @Override
    public long byteSize(long first, long count) {
      return values.byteSize(first, count);
    }
  }

  /** Nulls that are not stored, though each takes {@code rowBytes} in a column. */
  record AllNulls(long rowBytes) implements ArrayReader {
    @Override
    public void read(long first, int count, Column out) {
      out.appendNulls(count);
    }

    @Override
    public void plan(long first, long count) {}

    @Override
    public long byteSize(long first, long count) {
      return count * rowBytes;
    }
  }

  record FixedLists(int dimension, ArrayReader items) implements ArrayReader {
    @Override
    public void read(long first, int count, Column out) {
      FixedListColumn lists = (FixedListColumn) out;
      items.read(first * dimension, Math.multiplyExact(count, dimension), lists.items());
      lists.advance(count);
    }

    @Override
    public void plan(long first, long count) {
      items.plan(first * dimension, count * dimension);
    }

    @Override
    public long byteSize(long first, long count) {
      return items.byteSize(first * dimension, count * dimension);
    }
  }

  /** Structs whose children have columns of their own. None is null. */
  record Structs(List<ArrayReader> children) implements ArrayReader {
    @Override
    public void read(long first, int count, Column out) {
      StructColumn structs = (StructColumn) out;
      for (int i = 0; i < children.size(); i++) {
        children.get(i).read(first, count, structs.child(i));
      }
      structs.advance(count);
    }

    @Override
    public void plan(long first, long count) {
      children.forEach(child -> child.plan(first, count));
    }

    @Override
    public long byteSize(long first, long count) {
      long total = 0;
      for (ArrayReader child : children) {
        total += child.byteSize(first, count);
      }
      return total;
    }
  }

  /** Pairs of position and size, where position 1 with size 0 is a null blob. */
  record BlobDescriptors(ArrayReader pairs) implements ArrayReader {
    @Override
    public void read(long first, int count, Column out) {
      pairs.read(first, count, out);
      FixedColumn positions = (FixedColumn) ((StructColumn) out).child(0);
      FixedColumn sizes = (FixedColumn) ((StructColumn) out).child(1);
      for (int row = out.size() - count; row < out.size(); row++) {
        if (positions.getLong(row) == 1 && sizes.getLong(row) == 0) {
          out.setNull(row);
        }
      }
    }

    @Override
    public void plan(long first, long count) {
      pairs.plan(first, count);
    }

    @Override
    public long byteSize(long first, long count) {
      return pairs.byteSize(first, count);
    }
  }

  /** The bytes that a row of this type takes in a column when it is null. */
  static long nullBytes(LogicalType type) {
    return type.kind() == Kind.FIXED_LIST
        ? 1 + type.size() * nullBytes(type.element())
        : Math.max(1, type.kind().isVariableWidth() ? Integer.BYTES : type.byteWidth());
  }
}
