package dev.javelin.format.internal.file;

import static dev.javelin.format.internal.file.ChecksumTrailer.BLOCK_BYTES;

import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** Builds a data file's checksum buffer (see {@link ChecksumTrailer}) while the file is written. */
public final class ChecksumBuilder {
  private final CRC32C block = new CRC32C();
  private byte[] table = new byte[256];
  private int tableBytes;
  private long covered;

  /** The size of the checksum buffer when it starts at file position {@code position}. */
  public static long sizeAt(long position) {
    return ChecksumTrailer.tableBytes(position) + ChecksumTrailer.BYTES;
  }

  /** Takes the file's next bytes. Every byte before the checksum buffer must pass through here. */
  public void update(byte[] bytes, int offset, int length) {
    int done = 0;
    while (done < length) {
      int take = (int) Math.min(length - done, BLOCK_BYTES - covered % BLOCK_BYTES);
      block.update(bytes, offset + done, take);
      done += take;
      covered += take;
      if (covered % BLOCK_BYTES == 0) {
        endBlock();
      }
    }
  }

  /**
   * Returns the checksum buffer, to be written next as the last global buffer.
   *
   * @param tail all that will follow it: column metadata, both offset tables and the footer
   */
  public byte[] finish(byte[] tail) {
    if (covered % BLOCK_BYTES != 0) {
      endBlock();
    }
    byte[] buffer = Arrays.copyOf(table, tableBytes + ChecksumTrailer.BYTES);
    long fileSize = covered + buffer.length + tail.length;
    new ChecksumTrailer(covered, fileSize, ChecksumTrailer.crc(tail, 0, tail.length))
        .write(buffer, tableBytes);
    return buffer;
  }

  private void endBlock() {
    if (tableBytes == table.length) {
      table = Arrays.copyOf(table, tableBytes * 2);
    }
    LittleEndian.putInt(table, tableBytes, (int) block.getValue());
    tableBytes += Integer.BYTES;
    block.reset();
  }
}
