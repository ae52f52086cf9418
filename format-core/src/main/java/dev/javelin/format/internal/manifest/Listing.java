package dev.javelin.format.internal.manifest;

import dev.javelin.format.storage.FileStatus;
import java.util.List;
import java.util.Map;

/**
 * What one look into {@code _versions} showed.
 *
 * @param versions ascending, up to the latest
 * @param whole false if older versions may be left out
 * @param files their manifests, where the store has told more than names
 */
public record Listing(List<Long> versions, boolean whole, Map<Long, FileStatus> files) {
  /** The latest version, or 0. */
  public long latest() {
    return versions.isEmpty() ? 0 : versions.get(versions.size() - 1);
  }
}
