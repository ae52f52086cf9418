package dev.javelin.format.internal.manifest;

import dev.javelin.format.error.UnsupportedFeatureException;
import dev.javelin.format.storage.ObjectStore;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * A catalog that decides which commit becomes each version of a table's main branch, as Lance's
 * {@code managed_versioning} has it. Manifests are still read from the folder. Its {@code toString}
 * names it in errors.
 */
public interface VersionOwner {
  /** The number of the latest version, or 0. */
  long latest();

  /** Stands for {@link ObjectStore#putIfAbsent} of a manifest. */
  boolean commit(ObjectStore store, ManifestNaming naming, long version, byte[] manifest);

  /**
   * The versions in the folder, if the last of them was the catalog's latest while they were
   * listed. The catalog may take a moment to move a manifest that it has accepted.
   */
  default Listing agreeWith(Supplier<Listing> listing, String location) {
    for (int attempt = 1; ; attempt++) {
      long known = latest();
      Listing versions = listing.get();
      long listed = versions.latest();
      if (listed == known || (listed > known && listed <= latest())) {
        return versions;
      }
      if (attempt == 4) {
        throw new UnsupportedFeatureException(
            ("%s has managed_versioning. Its latest version is %d in %s, but %d in its folder, from"
                    + " which Javelin reads. Try again, or have the catalog repair the table.")
                .formatted(location, known, this, listed));
      }
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos() * attempt);
    }
  }
}
