package dev.javelin.format.storage;

/** A file being written from start to end by one thread. Callers buffer small writes. */
public interface WritableFile extends AutoCloseable {
  /** Appends bytes. The caller may reuse the array at once. */
  void write(byte[] bytes, int offset, int length);

  /** Completes the file. When this returns, the file survives a crash. */
  void finish();

  /** Releases the file and, unless it was finished, discards it. */
  @Override
  void close();
}
