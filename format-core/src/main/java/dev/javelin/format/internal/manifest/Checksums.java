package dev.javelin.format.internal.manifest;

import dev.javelin.format.internal.util.Crc;

/** The checksum that Javelin adds to manifests and deletion files, where Lance does not look. */
final class Checksums {
  /** "JVLNCRC1" as a little-endian long. It tells that a file has a checksum. */
  static final long MARK = 0x314352434E4C564AL;

  private Checksums() {}

  static int of(byte[] bytes, int from, int to) {
    return Crc.of(bytes, from, to - from);
  }
}
