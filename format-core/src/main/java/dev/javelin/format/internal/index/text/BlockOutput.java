package dev.javelin.format.internal.index.text;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.column.Column;
import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.util.LittleEndian;

/** Writes what {@link BlockInput} reads. */
final class BlockOutput {
  static final int MAX_VARINT_BYTES = 5;

  private final ByteSink sink = new ByteSink();
  private final int[] gaps = new int[PostingFormat.WIDE_BLOCK];

  /**
   * Writes a varint into an array with room for the longest, and returns where it ends. It has no
   * branch on the length, which a processor cannot foresee.
   */
  static int varint(int value, byte[] out, int start) {
    int more = (Integer.SIZE - 1 - Integer.numberOfLeadingZeros(value | 1)) / 7;
    int spread =
        (value & 0x7F)
            | (value << 1 & 0x7F00)
            | (value << 2 & 0x7F0000)
            | (value << 3 & 0x7F000000);
    LittleEndian.putInt(out, start, spread | (int) (0x80808080L >> (Byte.SIZE * (4 - more))));
    out[start + 4] = (byte) (value >>> 28);
    return start + more + 1;
  }

  void varint(int value) {
    sink.setSize(varint(value, sink.reserve(MAX_VARINT_BYTES), sink.size()));
  }

  int size() {
    return sink.size();
  }

  void unsignedByte(int value) {
    sink.putByte(value);
  }

  void word(int value) {
    sink.putInt(value);
  }

  /** Writes the width byte of a group, and returns it. */
  int width(int[] values, int from, int count) {
    int all = 0;
    for (int i = from; i < from + count; i++) {
      all |= values[i];
    }
    int width = Integer.SIZE - Integer.numberOfLeadingZeros(all);
    sink.putByte(width);
    return width;
  }

  void pack(int width, int[] values, int from, int count) {
    int lanes = count / Integer.SIZE;
    int length = width * count / Byte.SIZE;
    byte[] out = sink.reserve(length);
    for (int lane = 0; lane < lanes; lane++) {
      int word = sink.size() + lane * Integer.BYTES;
      long pending = 0;
      int bits = 0;
      for (int i = lane; i < count; i += lanes) {
        pending |= Integer.toUnsignedLong(values[from + i]) << bits;
        bits += width;
        if (bits >= Integer.SIZE) {
          LittleEndian.putInt(out, word, (int) pending);
          word += lanes * Integer.BYTES;
          pending >>>= Integer.SIZE;
          bits -= Integer.SIZE;
        }
      }
    }
    sink.setSize(sink.size() + length);
  }

  void ascending(int[] values, int from, int count) {
    for (int i = 1; i < count; i++) {
      gaps[i] = values[from + i] - values[from + i - 1];
    }
    word(values[from]);
    pack(width(gaps, 0, count), gaps, 0, count);
  }

  /** Appends what was written as one value, and starts the next. */
  void moveTo(Column values) {
    ((BinaryColumn) values).appendValue(sink.array(), 0, sink.size());
    sink.clear();
  }
}
