package dev.javelin.format.internal.util;

import java.util.zip.CRC32C;

/** The CRC32C of bytes that are all at hand. */
public final class Crc {
  private Crc() {}

  public static int of(byte[] bytes, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, offset, length);
    return (int) crc.getValue();
  }
}
