package dev.javelin.format.table;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.storage.ReadableFile;
import java.io.BufferedInputStream;
import java.io.InputStream;
import java.util.Objects;

/**
 * One value of a blob column, read by range so that it need not fit in memory. Threads may share
 * it. Close it to release its file.
 *
 * <pre>{@code
 * try (Blob video = snapshot.blob("video", 7).orElseThrow()) {
 *   byte[] header = video.read(0, 1024);
 * }
 * }</pre>
 */
public final class Blob implements AutoCloseable {
  private static final int STREAM_BUFFER_BYTES = 1 << 20;

  private final ReadableFile bytes;
  private volatile boolean closed;

  Blob(ReadableFile bytes) {
    this.bytes = bytes;
  }

  /** The length in bytes. */
  public long size() {
    return bytes.size();
  }

  /** Reads exactly {@code length} bytes, which must lie within the blob. */
  public byte[] read(long position, int length) {
    checkRange(position, length);
    byte[] target = new byte[length];
    read(position, target, 0, length);
    return target;
  }

  /** Reads exactly {@code length} bytes, which must lie within the blob, into an array. */
  public void read(long position, byte[] target, int offset, int length) {
    checkRange(position, length);
    Objects.checkFromIndexSize(offset, length, target.length);
    if (length > 0) {
      bytes.read(position, target, offset, length);
    }
  }

  /** A buffered stream of all the bytes. Closing it leaves the blob open. */
  public InputStream stream() {
    return stream(0, size());
  }

  /** A buffered stream of a range. Closing it leaves the blob open. */
  public InputStream stream(long position, long length) {
    checkRange(position, length);
    int buffer = (int) Math.max(1, Math.min(length, STREAM_BUFFER_BYTES));
    return new BufferedInputStream(new RangeStream(position, position + length), buffer);
  }

  @Override
  public void close() {
    closed = true;
    bytes.close();
  }

  private void checkRange(long position, long length) {
    if (closed) {
      throw new IllegalStateException("The blob is closed.");
    }
    if (position < 0 || length < 0 || length > size() - position) {
      throw new InvalidInputException(
          "Cannot read %d bytes from position %d of a blob of %d bytes."
              .formatted(length, position, size()));
    }
  }

  private final class RangeStream extends InputStream {
    private final long end;
    private long position;

    RangeStream(long position, long end) {
      this.position = position;
      this.end = end;
    }

    @Override
    public int read() {
      return position == end ? -1 : Blob.this.read(position++, 1)[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
      int count = (int) Math.min(length, end - position);
      Blob.this.read(position, target, offset, count);
      position += count;
      return count == 0 && length > 0 ? -1 : count;
    }

    @Override
    public long skip(long count) {
      long skipped = Math.max(0, Math.min(count, end - position));
      position += skipped;
      return skipped;
    }
  }
}
