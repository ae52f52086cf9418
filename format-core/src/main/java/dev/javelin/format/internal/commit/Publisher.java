package dev.javelin.format.internal.commit;

import dev.javelin.format.error.CommitUnknownException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.manifest.DataFile;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLayout;
import dev.javelin.format.internal.manifest.TableLog;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts a manifest in place, and finds out whether that worked when the store does not say. */
final class Publisher {
  private static final int MAX_PUTS = 5;

  private Publisher() {}

  /**
   * Returns true if the manifest became its version, and false if another did.
   *
   * @throws CommitUnknownException if neither can be shown; any other exception is a sure failure
   */
  static boolean publish(TableLog log, Manifest manifest, @Nullable Manifest base) {
    if (!put(log, manifest)) {
      return false;
    }
    checkNumberWasUnused(log, manifest, base);
    try {
      String hint = "{\"version\":" + manifest.version() + "}";
      log.store().put(TableLayout.VERSION_HINT, hint.getBytes(StandardCharsets.UTF_8));
    } catch (RuntimeException expected) {
      // The commit has landed, and readers cope with a stale hint.
    }
    return true;
  }

  /** Repeating the put is safe, even while an earlier one is in flight: the bytes are the same. */
  private static boolean put(TableLog log, Manifest manifest) {
    RuntimeException failure = null;
    for (int attempt = 0; attempt < MAX_PUTS; attempt++) {
      Committer.pause(attempt, 0);
      try {
        if (log.putIfAbsent(manifest)) {
          return true;
        }
      } catch (CommitUnknownException unsynced) {
        throw unsynced;
      } catch (UnsupportedFeatureException refusal) {
        if (attempt == 0) {
          throw refusal;
        }
      } catch (RuntimeException e) {
        failure = e;
      }
      // Even "already there" needs a look: a store that retries can collide with its own first try.
      try {
        Manifest stored = log.findVersion(manifest.version());
        if (stored != null) {
          return stored.transactionFile().equals(manifest.transactionFile());
        }
      } catch (UnsupportedFeatureException notOurs) {
        return false;
      } catch (RuntimeException e) {
        failure = e;
      }
    }
    throw unknown(log, manifest, "the store kept failing", failure);
  }

  /**
   * Catches a version number that was removed by a cleanup which ignored our {@link VersionPin}.
   * Cleanup takes the oldest versions, so it would have taken the base too.
   */
  private static void checkNumberWasUnused(
      TableLog log, Manifest manifest, @Nullable Manifest base) {
    Manifest next;
    try {
      if (base != null && log.store().stat(log.manifestPath(base.version())).isPresent()) {
        return;
      }
      next =
          log.versions().stream()
              .filter(version -> version > manifest.version())
              .flatMap(version -> Stream.ofNullable(log.findVersion(version)))
              .findFirst()
              .orElse(null);
    } catch (RuntimeException e) {
      return; // The put succeeded, and nothing speaks against it.
    }
    if (next == null || (base == null && next.version() == manifest.version() + 1)) {
      return;
    }
    Set<String> added = dataFiles(manifest);
    added.removeAll(base == null ? Set.of() : dataFiles(base));
    if (Collections.disjoint(added, dataFiles(next))) {
      // Later versions exist, so ours is at best history, and at worst one that they never saw.
      AbandonedFiles.removeQuietly(log.store(), log.manifestPath(manifest.version()));
      throw unknown(log, manifest, "a cleanup removed the versions around it", null);
    }
  }

  private static Set<String> dataFiles(Manifest manifest) {
    return manifest.fragments().stream()
        .flatMap(fragment -> fragment.allFiles().stream())
        .map(DataFile::path)
        .collect(Collectors.toCollection(HashSet::new));
  }

  private static CommitUnknownException unknown(
      TableLog log, Manifest manifest, String why, @Nullable Throwable cause) {
    return new CommitUnknownException(
        ("Cannot tell whether version %s of %s was committed: %s%s. Its files were kept. Check"
                + " whether the table shows the change before you repeat it.")
            .formatted(
                manifest.version(),
                log.location(),
                why,
                cause == null ? "" : " (" + cause.getMessage() + ")"),
        cause);
  }
}
