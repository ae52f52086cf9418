package dev.javelin.format.internal.manifest;

import dev.javelin.format.error.CorruptDataException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Looks past damaged manifests, for the operations that inspect and repair a table. */
public final class Damage {
  /** What a table's history shows as the operation of a version that cannot be read. */
  public static final String OPERATION = "Damaged";

  private Damage() {}

  /** Whether a version's manifest is stored, and cannot be parsed. */
  public static boolean isIn(TableLog log, long version) {
    try {
      log.findVersion(version);
      return false;
    } catch (CorruptDataException e) {
      return true;
    }
  }

  /** The latest version that is stored, if its manifest is damaged; otherwise this throws. */
  public static long latestOrThrow(TableLog log, CorruptDataException failure) {
    long latest = log.newest().latest();
    if (!isIn(log, latest)) {
      throw failure;
    }
    return latest;
  }

  /** The number of the version that is loaded, which may be a damaged latest one. */
  public static long numberOf(TableLog log, Supplier<Manifest> load) {
    try {
      return load.get().version();
    } catch (CorruptDataException e) {
      return latestOrThrow(log, e);
    }
  }

  /** A line of history for each of some versions that still exists. */
  public static <R> List<R> describe(
      TableLog log, List<Long> versions, Function<Manifest, R> whole, Function<Long, R> damaged) {
    Function<Long, Optional<R>> line =
        version -> {
          try {
            return Optional.ofNullable(log.findVersion(version)).map(whole);
          } catch (CorruptDataException e) {
            return Optional.of(damaged.apply(version));
          }
        };
    return log.io().overlap(versions, line).stream().flatMap(Optional::stream).toList();
  }

  /** The first of some versions that can be read. */
  public static @Nullable Manifest firstReadable(TableLog log, List<Long> versions) {
    for (long version : versions) {
      try {
        Manifest manifest = log.findVersion(version);
        if (manifest != null) {
          return manifest;
        }
      } catch (CorruptDataException expected) {
        // The next may be whole.
      }
    }
    return null;
  }
}
