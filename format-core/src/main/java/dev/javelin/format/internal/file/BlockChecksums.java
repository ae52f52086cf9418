package dev.javelin.format.internal.file;

import dev.javelin.format.internal.util.LittleEndian;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** Computes the little-endian CRC32C of each block of a stream. The last block may be short. */
public final class BlockChecksums {
  private final int blockBytes;
  private final CRC32C block = new CRC32C();
  private byte[] table = new byte[256];
  private int tableBytes;
  private long covered;

  public BlockChecksums(int blockBytes) {
    this.blockBytes = blockBytes;
  }

  /** Takes the stream's next bytes. */
  public void update(byte[] bytes, int offset, int length) {
    int done = 0;
    while (done < length) {
      int take = (int) Math.min(length - done, blockBytes - covered % blockBytes);
      block.update(bytes, offset + done, take);
      done += take;
      covered += take;
      if (covered % blockBytes == 0) {
        endBlock();
      }
    }
  }

  /** The length of the stream so far. */
  public long covered() {
    return covered;
  }

  /** Ends the stream, and returns the checksums followed by {@code spare} zero bytes. */
  public byte[] finish(int spare) {
    if (covered % blockBytes != 0) {
      endBlock();
    }
    return Arrays.copyOf(table, tableBytes + spare);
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
