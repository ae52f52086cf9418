package dev.javelin.format.internal.manifest;

import dev.javelin.format.error.UnsupportedFeatureException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The bits by which a manifest turns away readers and writers that would mishandle it. */
final class FeatureFlags {
  static final long DELETION_FILES = 1;
  static final long STABLE_ROW_IDS = 2;
  static final long DEPRECATED = 4;
  static final long CONFIG = 8;
  static final long BASE_PATHS = 16;
  static final long OVERLAYS = 64;
  static final long MIXED_FILE_VERSIONS = 256;

  private static final long NO_TRANSACTION_FILE = 32;
  private static final long SUPPORTED =
      DELETION_FILES
          | STABLE_ROW_IDS
          | DEPRECATED
          | CONFIG
          | BASE_PATHS
          | NO_TRANSACTION_FILE
          | OVERLAYS
          | MIXED_FILE_VERSIONS;

  private static final Map<Long, String> UNSUPPORTED_NAMES =
      Map.of(
          128L, "covering indexes",
          512L, "fragment reuse with stable row ids",
          1024L, "extended fragment reuse",
          2048L, "managed blobs");

  private FeatureFlags() {}

  /** Refuses flags that Javelin does not support; {@code action} is "read" or "write to". */
  static void check(long flags, String action, String location) {
    List<String> names = new ArrayList<>();
    for (long rest = flags & ~SUPPORTED; rest != 0; rest &= rest - 1) {
      long flag = Long.lowestOneBit(rest);
      names.add(
          Long.toUnsignedString(flag)
              + " ("
              + UNSUPPORTED_NAMES.getOrDefault(flag, "unknown")
              + ")");
    }
    if (!names.isEmpty()) {
      throw new UnsupportedFeatureException(
          ("Cannot %s %s: it sets feature flag %s, which this release of Javelin does not support."
                  + " Upgrade Javelin, or use the Lance release that wrote the table to copy it"
                  + " into one without that feature.")
              .formatted(action, location, String.join(" and ", names)));
    }
  }
}
