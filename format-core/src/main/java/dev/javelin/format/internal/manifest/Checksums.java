package dev.javelin.format.internal.manifest;

/** The checksum that Javelin adds to manifests and deletion files, where Lance does not look. */
final class Checksums {
  /** "JVLNCRC1" as a little-endian long. It tells that a file has a checksum. */
  static final long MARK = 0x314352434E4C564AL;

  private Checksums() {}
}
