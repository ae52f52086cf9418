package dev.javelin.format.internal.util;

import java.util.Arrays;
import java.util.zip.CRC32C;

/** The CRC32C of bytes that are all at hand. */
public final class Crc {
  private Crc() {}

  public static int of(byte[] bytes, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, offset, length);
    return (int) crc.getValue();
  }

  /** A message and then its checksum, little-endian. */
  public static byte[] seal(byte[] message) {
    byte[] bytes = Arrays.copyOf(message, message.length + Integer.BYTES);
    LittleEndian.putInt(bytes, message.length, of(message, 0, message.length));
    return bytes;
  }

  /** The length of the message in what {@link #seal} gave, or -1 if that is damaged. */
  public static int sealedLength(byte[] bytes) {
    int length = bytes.length - Integer.BYTES;
    return length >= 0 && LittleEndian.getInt(bytes, length) == of(bytes, 0, length) ? length : -1;
  }
}
