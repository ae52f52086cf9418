package dev.javelin.format.internal.file;

import dev.javelin.format.internal.util.Crc;

/** Builds a data file's checksum buffer (see {@link ChecksumTrailer}) while the file is written. */
public final class ChecksumBuilder {
  private final BlockChecksums blocks = new BlockChecksums(ChecksumTrailer.BLOCK_BYTES);

  /** The size of the checksum buffer when it starts at file position {@code position}. */
  public static long sizeAt(long position) {
    return ChecksumTrailer.tableBytes(position) + ChecksumTrailer.BYTES;
  }

  /** Takes the file's next bytes. Every byte before the checksum buffer must pass through here. */
  public void update(byte[] bytes, int offset, int length) {
    blocks.update(bytes, offset, length);
  }

  /**
   * Returns the checksum buffer, to be written next as the last global buffer.
   *
   * @param tail all that will follow it: column metadata, both offset tables and the footer
   */
  public byte[] finish(byte[] tail) {
    byte[] buffer = blocks.finish(ChecksumTrailer.BYTES);
    long fileSize = blocks.covered() + buffer.length + tail.length;
    new ChecksumTrailer(blocks.covered(), fileSize, Crc.of(tail, 0, tail.length))
        .write(buffer, buffer.length - ChecksumTrailer.BYTES);
    return buffer;
  }
}
