package dev.javelin.format.internal.maintenance.cleanup;

import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.manifest.Damage;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLog;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which versions a cleanup may remove: those that every given limit allows, or with no limit those
 * replaced over 7 days ago. The latest always stays.
 */
public record Retention(
    @Nullable Long keepVersions, @Nullable Instant olderThan, @Nullable Long beforeVersion) {
  /** The default age, and how long a file that no version names is left for its writer. */
  static final Duration GRACE = Duration.ofDays(7);

  public Retention {
    if (keepVersions != null && keepVersions < 1) {
      throw new InvalidOptionException(
          "keep_versions",
          "Bad value '%d' for keep_versions: it must be at least 1, the latest version."
              .formatted(keepVersions));
    }
  }

  public Retention(@Nullable Long keepVersions, @Nullable Instant olderThan) {
    this(keepVersions, olderThan, null);
  }

  /** The oldest of the ascending versions, as far as they may go. */
  List<Long> expired(TableLog log, List<Long> versions, Instant now) {
    int end = (int) Math.max(0, versions.size() - (keepVersions == null ? 1 : keepVersions));
    if (beforeVersion != null) {
      long kept = beforeVersion;
      end = (int) versions.stream().limit(end).filter(version -> version < kept).count();
    }
    if ((keepVersions != null || beforeVersion != null) && olderThan == null) {
      return versions.subList(0, end);
    }
    Instant limit = olderThan == null ? now.minus(GRACE) : olderThan;
    int start = 0;
    while (start < end) {
      int middle = (start + end) >>> 1;
      // A version ages from when it stopped being the latest, so that a fresh mistake can be
      // undone.
      Manifest next = Damage.firstReadable(log, versions.subList(middle + 1, versions.size()));
      if (next != null && next.timestamp().isBefore(limit)) {
        start = middle + 1;
      } else {
        end = middle;
      }
    }
    return versions.subList(0, end);
  }
}
