package dev.javelin.format.internal.file.v20;

import dev.javelin.format.error.CorruptDataException;

/** One buffer of a page. */
interface PageBuffer {
  /** Its length once decompressed. */
  long size();

  /** Copies a range that {@link #require} has allowed. */
  void read(long position, byte[] target, int offset, int length);

  /** Says that a range will be read soon, after those planned so far. */
  default void plan(long position, long length) {}

  default void require(long bytes) {
    if (bytes > size()) {
      throw new CorruptDataException("a buffer of " + size() + " bytes should hold " + bytes);
    }
  }
}
