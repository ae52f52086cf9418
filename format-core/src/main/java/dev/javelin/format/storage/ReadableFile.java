package dev.javelin.format.storage;

/** An open file. Several threads may read it at once. */
public interface ReadableFile extends AutoCloseable {
  /** The file's length. On a remote store this may cost a request. */
  long size();

  /**
   * Reads exactly {@code length} bytes.
   *
   * @throws dev.javelin.format.error.CorruptDataException if the file ends first
   */
  void read(long position, byte[] target, int offset, int length);

  /** Reads exactly {@code length} bytes into a new array. */
  default byte[] read(long position, int length) {
    byte[] bytes = new byte[length];
    read(position, bytes, 0, length);
    return bytes;
  }

  @Override
  void close();
}
