package dev.javelin.format.internal.file.write;

import dev.javelin.format.internal.column.BinaryColumn;
import dev.javelin.format.internal.encoding.ByteSink;
import dev.javelin.format.internal.encoding.Compressor;
import dev.javelin.format.internal.encoding.FsstEncoder;
import dev.javelin.format.internal.util.LittleEndian;

/** Byte strings side by side: value {@code i} starts at {@code offsets[first + i]}. */
record BinaryValues(byte[] data, int[] offsets, int first, int count) {
  static BinaryValues of(BinaryColumn plain, int first, int count) {
    int[] offsets = plain.offsets();
    return new BinaryValues(plain.bytes(), offsets, first, count);
  }

  int start(int index) {
    return offsets[first + index];
  }

  int length(int index) {
    return start(index + 1) - start(index);
  }

  int bytes() {
    return start(count) - start(0);
  }

  int maxLength() {
    int max = 0;
    for (int i = 0; i < count; i++) {
      max = Math.max(max, length(i));
    }
    return max;
  }

  BinaryValues slice(int from, int length) {
    return new BinaryValues(data, offsets, first + from, length);
  }

  /** These values as FSST codes, in the scratch's value buffer. */
  BinaryValues encoded(FsstEncoder fsst, Scratch scratch) {
    int[] ends = scratch.ints(count + 1);
    fsst.encode(data, offsets, first, count, scratch.values.clear(), ends);
    return new BinaryValues(scratch.values.array(), ends, 0, count);
  }

  /** Each value compressed by itself, in the scratch's value buffer. */
  BinaryValues compressed(Compressor.Method method, Scratch scratch) {
    int[] ends = scratch.ints(count + 1);
    ByteSink out = scratch.values.clear();
    ends[0] = 0;
    for (int i = 0; i < count; i++) {
      scratch.compressor.compress(method, data, start(i), length(i), out);
      ends[i + 1] = out.size();
    }
    return new BinaryValues(out.array(), ends, 0, count);
  }

  /** Appends an offset for each value and one for their end, from {@code base}; then the values. */
  void putWithOffsets(int offsetBytes, int base, ByteSink out) {
    byte[] array = out.reserve((count + 1L) * offsetBytes + bytes());
    int position = out.size();
    int shift = base - start(0);
    if (offsetBytes == Integer.BYTES) {
      for (int i = 0; i <= count; i++) {
        LittleEndian.putInt(array, position + 4 * i, offsets[first + i] + shift);
      }
    } else {
      for (int i = 0; i <= count; i++) {
        LittleEndian.putLong(array, position + 8 * i, (long) offsets[first + i] + shift);
      }
    }
    out.setSize(position + (count + 1) * offsetBytes);
    out.put(data, start(0), bytes());
  }
}
