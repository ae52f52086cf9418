package dev.javelin.format.internal.encoding;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.util.LittleEndian;
import org.jspecify.annotations.Nullable;

/**
 * Byte strings, as they are or as FSST codes.
 *
 * <p>A chunk is n + 1 offsets of 32 or 64 bits, counted from its own start, and then the bytes. A
 * block starts with two words of that size, the bits in an offset and where the bytes start, and
 * its offsets count from there. Blocks of early writers start with a byte for the bits and words
 * for the count and the start.
 */
final class VariableValues implements ValueDecoder, ItemDecoder {
  /** Up to this many codes, reserving their worst case is cheaper than measuring them. */
  private static final int UNMEASURED_CODES = 64 << 10;

  private static final int SHORT_VALUE_CODES = 64;

  private final boolean block;
  private final @Nullable FsstDecoder fsst;
  private int offsetBytes;
  private byte[] array = {};
  private int offsets;
  private int base;
  private int limit;
  private int[] starts = {};

  VariableValues(int offsetBytes, boolean block, @Nullable FsstDecoder fsst) {
    this.offsetBytes = offsetBytes;
    this.block = block;
    this.fsst = fsst != null && fsst.isCompressed() ? fsst : null;
  }

  @Override
  public int bufferCount() {
    return 1;
  }

  @Override
  public void load(Slice[] buffers, int count) {
    Slice buffer = buffers[0];
    array = buffer.array;
    int header = 0;
    long start = 0;
    if (block) {
      buffer.require(8, "strings");
      int first = LittleEndian.getInt(array, buffer.offset);
      offsetBytes = (first & 0xff) == 64 ? 8 : 4;
      header = 2 * offsetBytes + (first >>> 8 == 0 ? 0 : 1);
      buffer.require(header, "strings");
      start = LittleEndian.getUnsigned(array, buffer.offset + header - offsetBytes, offsetBytes);
      buffer.require(start, "strings");
    }
    buffer.require(header + (count + 1L) * offsetBytes, "string offsets");
    offsets = buffer.offset + header;
    base = buffer.offset + (int) start;
    limit = buffer.length - (int) start;
  }

  @Override
  public void append(int from, int count, Column out) {
    int first = offset(from);
    int last = offset(from + count);
    checkOrder(last - first);
    BinaryColumn column = (BinaryColumn) out;
    if (fsst != null) {
      expand(fsst, from, count, first, last, column);
      return;
    }
    column.reserve(count, (long) last - first);
    int[] ends = column.offsets();
    int row = column.size();
    System.arraycopy(array, base + first, column.bytes(), ends[row], last - first);
    int shift = ends[row] - first;
    int previous = first;
    int signs = 0;
    if (offsetBytes == Integer.BYTES) {
      int at = offsets + from * Integer.BYTES;
      for (int i = 1; i <= count; i++) {
        int end = LittleEndian.getInt(array, at + i * Integer.BYTES);
        signs |= end | (end - previous);
        ends[row + i] = end + shift;
        previous = end;
      }
    } else {
      for (int i = 1; i <= count; i++) {
        int end = offset(from + i);
        signs |= end - previous;
        ends[row + i] = end + shift;
        previous = end;
      }
    }
    checkOrder(signs);
    column.advance(count);
  }

  private void expand(
      FsstDecoder codes, int from, int count, int first, int last, BinaryColumn column) {
    column.reserve(count, roomFor(codes, array, base + first, last - first));
    int[] ends = column.offsets();
    byte[] target = column.bytes();
    int row = column.size();
    int position = ends[row];
    int length = last - first;
    boolean together = length <= UNMEASURED_CODES && length < count * SHORT_VALUE_CODES;
    if (together) {
      starts = starts.length > length ? starts : new int[length + length / 4 + 1];
      codes.decodeAll(array, base + first, length, target, position, starts);
    }
    int start = first;
    for (int i = 1; i <= count; i++) {
      int end = offset(from + i);
      checkOrder((end - start) | (last - end));
      position =
          together
              ? starts[end - first]
              : codes.decode(array, base + start, base + end, target, position);
      ends[row + i] = position;
      start = end;
    }
    column.advance(count);
  }

  @Override
  public void gather(int[] items, int count, Column out) {
    int i = 0;
    while (i < count) {
      int first = i++;
      while (i < count && items[i] == items[i - 1] + 1) {
        i++;
      }
      append(items[first], i - first, out);
    }
  }

  @Override
  public long maxBytes(long storedBytes, long count) {
    return storedBytes * (fsst == null ? 1 : FsstDecoder.MAX_EXPANSION) + count * Integer.BYTES;
  }

  @Override
  public long bytes(int from, int count) {
    int first = offset(from);
    int length = offset(from + count) - first;
    checkOrder(length);
    return itemBytes(array, base + first, length) + (count - 1L) * Integer.BYTES;
  }

  @Override
  public void appendItem(byte[] in, int offset, int length, Column out) {
    BinaryColumn column = (BinaryColumn) out;
    if (fsst == null) {
      column.appendValue(in, offset, length);
      return;
    }
    column.reserve(1, roomFor(fsst, in, offset, length));
    int[] ends = column.offsets();
    int row = column.size();
    ends[row + 1] = fsst.decode(in, offset, offset + length, column.bytes(), ends[row]);
    column.advance(1);
  }

  @Override
  public long itemBytes(byte[] in, int offset, int length) {
    return Integer.BYTES
        + (fsst == null ? length : fsst.decodedLength(in, offset, offset + length));
  }

  private static long roomFor(FsstDecoder codes, byte[] in, int offset, int length) {
    return length <= UNMEASURED_CODES
        ? (long) length * FsstDecoder.MAX_EXPANSION
        : codes.decodedLength(in, offset, offset + length) + FsstDecoder.MAX_EXPANSION;
  }

  private int offset(int index) {
    long offset =
        offsetBytes == Integer.BYTES
            ? LittleEndian.getInt(array, offsets + index * Integer.BYTES)
            : LittleEndian.getLong(array, offsets + index * Long.BYTES);
    if (offset < 0 || offset > limit) {
      throw new CorruptDataException("a string ends outside its buffer");
    }
    return (int) offset;
  }

  private static void checkOrder(int difference) {
    if (difference < 0) {
      throw new CorruptDataException("string offsets are out of order");
    }
  }
}
