package dev.javelin.format.internal.commit;

import dev.javelin.format.error.CommitUnknownException;
import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.format.internal.manifest.TableLayout;
import dev.javelin.format.internal.manifest.TableLog;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Puts a manifest in place, and finds out whether that worked when the store does not say. */
final class Publisher {
  private static final int MAX_PUTS = 5;

  private Publisher() {}

  /**
   * Returns true if the manifest became its version, and false if another did.
   *
   * @param confirm runs once the manifest is in place, and may withdraw it and throw
   * @throws CommitUnknownException if neither can be shown; any other exception is a sure failure
   */
  static boolean publish(TableLog log, Manifest manifest, Runnable confirm) {
    if (!put(log, manifest)) {
      return false;
    }
    confirm.run();
    if (log.store().listsInOrder()) {
      return true;
    }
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

  static CommitUnknownException unknown(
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
