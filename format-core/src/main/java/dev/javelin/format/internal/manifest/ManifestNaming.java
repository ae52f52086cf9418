package dev.javelin.format.internal.manifest;

/** The two ways to name a version's manifest. A table uses one of them throughout. */
public enum ManifestNaming {
  /** The version number, as in {@code 7.manifest}. */
  V1,
  /** Twenty digits that count down from 2^64 - 1, so that the newest name sorts first. */
  V2;

  private static final String SUFFIX = ".manifest";
  private static final int V2_DIGITS = 20;

  /** The path of a version's manifest below the table's folder. */
  public String path(long version) {
    String number = this == V1 ? Long.toString(version) : Long.toUnsignedString(~version);
    return TableLayout.VERSIONS + "/" + number + SUFFIX;
  }

  static ManifestNaming of(String fileName) {
    return fileName.length() == V2_DIGITS + SUFFIX.length() ? V2 : V1;
  }

  /** The version that a file name stands for, or -1 for hints, detached commits and the like. */
  public static long versionOf(String fileName) {
    if (!fileName.endsWith(SUFFIX) || !Character.isDigit(fileName.charAt(0))) {
      return -1;
    }
    try {
      long number = Long.parseUnsignedLong(fileName, 0, fileName.length() - SUFFIX.length(), 10);
      long version = of(fileName) == V1 ? number : ~number;
      return version > 0 ? version : -1;
    } catch (NumberFormatException e) {
      return -1;
    }
  }
}
