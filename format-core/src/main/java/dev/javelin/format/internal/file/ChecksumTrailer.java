package dev.javelin.format.internal.file;

import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.internal.util.Crc;
import dev.javelin.format.internal.util.LittleEndian;
import org.jspecify.annotations.Nullable;

/**
 * The end of a checksum buffer, which is a file's last global buffer and lies directly before its
 * column metadata. All numbers are little-endian.
 *
 * <pre>
 * u32 CRC32C of each 4 KiB block of the file before this buffer (the last may be short)
 * u64 position of this buffer
 * u64 size of the file
 * u32 CRC32C of all that follows this buffer
 * u32 CRC32C of the 20 bytes above
 * "JVLNCRC1"
 * </pre>
 *
 * <p>The magic and the trailer's own CRC each identify a trailer, so damage to one is reported
 * rather than taken for a file without checksums.
 */
record ChecksumTrailer(long covered, long fileSize, int tailCrc) {
  static final int BYTES = 32;
  static final int BLOCK_BYTES = 4096;

  private static final int FIELD_BYTES = 20;
  private static final long MAGIC = 0x314352434e4c564aL;

  static long tableBytes(long covered) {
    return (covered + BLOCK_BYTES - 1) / BLOCK_BYTES * Integer.BYTES;
  }

  /** Parses {@link #BYTES} bytes. Returns null if they are something else. */
  static @Nullable ChecksumTrailer parse(byte[] bytes) {
    boolean named = LittleEndian.getLong(bytes, FIELD_BYTES + 4) == MAGIC;
    boolean intact = LittleEndian.getInt(bytes, FIELD_BYTES) == Crc.of(bytes, 0, FIELD_BYTES);
    if (named != intact) {
      throw new CorruptDataException("its checksum buffer is damaged");
    }
    return named
        ? new ChecksumTrailer(
            LittleEndian.getLong(bytes, 0),
            LittleEndian.getLong(bytes, 8),
            LittleEndian.getInt(bytes, 16))
        : null;
  }

  void write(byte[] out, int offset) {
    LittleEndian.putLong(out, offset, covered);
    LittleEndian.putLong(out, offset + 8, fileSize);
    LittleEndian.putInt(out, offset + 16, tailCrc);
    LittleEndian.putInt(out, offset + FIELD_BYTES, Crc.of(out, offset, FIELD_BYTES));
    LittleEndian.putLong(out, offset + FIELD_BYTES + 4, MAGIC);
  }

  /** Where the buffer ends, and the checksummed tail starts. */
  long end() {
    return covered + tableBytes(covered) + BYTES;
  }

  /** False for a buffer that some tool copied from another file. */
  boolean describes(long actualEnd, long actualFileSize) {
    return covered >= 0 && end() == actualEnd && fileSize == actualFileSize;
  }
}
