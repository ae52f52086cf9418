package dev.javelin.format.internal.encoding;

/**
 * Decodes any range of a buffer of fixed-width values into little-endian bytes. No implementation
 * allocates by the number of values, so a false count costs no memory.
 */
public interface WordDecoder {
  /** Bytes in one decoded value. A bit decodes to a byte. */
  int width();

  /** How many buffers {@link #load} reads. */
  default int bufferCount() {
    return 1;
  }

  /** Whether the stored bytes are the decoded bytes. */
  default boolean isVerbatim() {
    return false;
  }

  /** Binds {@code count} values held in {@code buffers}, from index {@code first} on. */
  void load(Slice[] buffers, int first, int count);

  /** Writes values {@code [from, from + count)} at byte {@code position} of {@code out}. */
  void copy(int from, int count, byte[] out, int position);
}
