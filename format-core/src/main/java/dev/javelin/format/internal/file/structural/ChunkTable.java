package dev.javelin.format.internal.file.structural;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;

/** Where each chunk of a page is, and which values and rows it holds. Immutable once built. */
final class ChunkTable {
  /** Far above what any writer puts in a chunk; it bounds what decoding one allocates. */
  private static final int MAX_CHUNK_VALUES = 1 << 20;

  /** By chunk, with one more entry for the end: its start in the page's data buffer. */
  final long[] offsets;

  /** By chunk, with one more entry: the values before it. */
  final int[] firstValue;

  /** By chunk, with one more entry: the rows that start before it. */
  int[] firstRow;

  /** By chunk, whether its last row goes on in the next. Empty without lists. */
  private boolean[] continues = {};

  private ChunkTable(int chunks) {
    offsets = new long[chunks + 1];
    firstValue = new int[chunks + 1];
    firstRow = firstValue;
  }

  /**
   * A mini-block table has a word for each chunk: its size in eights of bytes, less one, above four
   * bits with the logarithm of its value count. The last chunk holds the values that remain.
   */
  static ChunkTable miniBlock(byte[] stored, boolean large, long values, long dataBytes) {
    int wordBytes = large ? Integer.BYTES : Short.BYTES;
    ChunkTable table = new ChunkTable(stored.length / wordBytes);
    for (int chunk = 0; chunk < table.chunks(); chunk++) {
      long word = LittleEndian.getUnsigned(stored, chunk * wordBytes, wordBytes);
      boolean last = chunk == table.chunks() - 1;
      table.set(chunk, word >>> 4, last ? values - table.firstValue[chunk] : 1L << (word & 15));
    }
    return table.checked(values, dataBytes);
  }

  /** A sparse table has two 32-bit words for each chunk: its size as above, and its value count. */
  static ChunkTable sparse(byte[] stored, long values, long dataBytes) {
    ChunkTable table = new ChunkTable(stored.length / Long.BYTES);
    for (int chunk = 0; chunk < table.chunks(); chunk++) {
      long words = LittleEndian.getLong(stored, chunk * Long.BYTES);
      table.set(chunk, words & 0xffffffffL, words >>> 32);
    }
    return table.checked(values, dataBytes);
  }

  /**
   * Reads a repetition index: {@code depth + 1} 64-bit words for each chunk, first the rows that
   * end in it and then the entries of an unfinished row after them.
   */
  ChunkTable withRepetitionIndex(byte[] stored, int depth) {
    long stride = (depth + 1L) * Long.BYTES;
    if (depth < 1 || stored.length != stride * chunks()) {
      throw new CorruptDataException("a repetition index does not match its page's chunks");
    }
    firstRow = new int[chunks() + 1];
    continues = new boolean[chunks()];
    for (int chunk = 0; chunk < chunks(); chunk++) {
      long ends = LittleEndian.getLong(stored, (int) (chunk * stride));
      continues[chunk] = LittleEndian.getLong(stored, (int) (chunk * stride) + Long.BYTES) != 0;
      long starts = ends + (continues[chunk] ? 1 : 0) - (chunk > 0 && continues[chunk - 1] ? 1 : 0);
      if (starts < 0 || starts > Integer.MAX_VALUE - firstRow[chunk]) {
        throw new CorruptDataException("a repetition index has an impossible row count");
      }
      firstRow[chunk + 1] = firstRow[chunk] + (int) starts;
    }
    return this;
  }

  int chunks() {
    return offsets.length - 1;
  }

  int rows() {
    return firstRow[chunks()];
  }

  int values(int chunk) {
    return firstValue[chunk + 1] - firstValue[chunk];
  }

  long sizeInBytes() {
    return 17L * offsets.length;
  }

  /** The chunk in which a row starts. */
  int firstChunk(int row) {
    int guess = row / Math.max(1, firstRow[1]); // Chunks are mostly of one size.
    if (guess < chunks() && firstRow[guess] <= row && row < firstRow[guess + 1]) {
      return guess;
    }
    int found = Arrays.binarySearch(firstRow, row);
    int chunk = found < 0 ? -found - 2 : found;
    while (firstRow[chunk + 1] <= row) {
      chunk++;
    }
    return chunk;
  }

  /** The chunk in which a row ends. */
  int lastChunk(int row) {
    int chunk = firstChunk(row);
    while (continues(chunk) && firstRow[chunk + 1] == row + 1) {
      chunk++;
    }
    return chunk;
  }

  boolean continues(int chunk) {
    return chunk < continues.length - 1 && continues[chunk];
  }

  private void set(int chunk, long eightsLessOne, long values) {
    if (values < 0 || values > MAX_CHUNK_VALUES) {
      throw new CorruptDataException("a chunk claims " + values + " values");
    }
    offsets[chunk + 1] = offsets[chunk] + (eightsLessOne + 1) * 8;
    firstValue[chunk + 1] = Math.addExact(firstValue[chunk], (int) values);
  }

  private ChunkTable checked(long values, long dataBytes) {
    if (firstValue[chunks()] != values || offsets[chunks()] > dataBytes) {
      throw new CorruptDataException("a chunk table does not match its page");
    }
    return this;
  }
}
