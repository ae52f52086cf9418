package dev.javelin.format.internal.encoding;

import dev.javelin.format.internal.column.Column;

/** Decodes the values of one chunk at a time into a column. Nulls are the caller's to mark. */
public interface ValueDecoder {
  /** A size too large for any limit, yet safe to add and multiply a little. */
  long UNBOUNDED = 1L << 50;

  /** How many buffers {@link #load} reads. */
  int bufferCount();

  /** Binds a chunk of {@code count} values. Its bytes must stay put until the next load. */
  void load(Slice[] buffers, int count);

  /** Appends consecutive values of the chunk. */
  void append(int from, int count, Column out);

  /** Appends the values at the first {@code count} of the ascending {@code items}. */
  void gather(int[] items, int count, Column out);

  /** The most that {@code count} values stored in {@code storedBytes} can decode to. */
  long maxBytes(long storedBytes, long count);

  /** What some values of the loaded chunk decode to. */
  default long bytes(int from, int count) {
    return maxBytes(0, count);
  }

  /** A close bound on what a chunk decodes to. May replace the loaded chunk. */
  default long chunkBytes(Slice[] buffers, int count) {
    load(buffers, count);
    return bytes(0, count);
  }
}
