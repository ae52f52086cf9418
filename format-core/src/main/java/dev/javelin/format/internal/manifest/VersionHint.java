package dev.javelin.format.internal.manifest;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.javelin.format.error.CorruptDataException;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import java.io.IOException;
import java.time.Instant;

/**
 * Finds a lost manifest by the version hint. A writer sets the hint after its commit, so it may lag
 * behind the manifests but is never ahead of them. Stores that list in order get none.
 */
public final class VersionHint {
  private static final ObjectMapper JSON = new ObjectMapper();

  private VersionHint() {}

  /** Refuses the last version of a listing if a later one was committed and is gone. */
  static void checkNoneLost(TableLog log, Manifest last) {
    ObjectStore store = log.store();
    long hinted = store.listsInOrder() ? 0 : read(store);
    if (hinted <= last.version()) {
      return;
    }
    // A commit may have followed the first listing.
    if (log.newest().latest() != last.version() || isOfAnEarlierTable(log, last)) {
      return;
    }
    throw new CorruptDataException(
        ("The manifest %s/%s is lost: version %s was committed, but the last one stored is %s. Put"
                + " back a copy or, to go on from version %4$s without the later changes, delete"
                + " %1$s/%5$s.")
            .formatted(
                log.location(),
                log.manifestPath(hinted),
                hinted,
                last.version(),
                TableLayout.VERSION_HINT));
  }

  /** Refuses to start a table over the files of one that has lost its only manifest. */
  static void checkNoTableLost(TableLog log) {
    long hinted = read(log.store());
    if (hinted > 0
        && log.versions().isEmpty()
        && !log.store().children(TableLayout.DATA).isEmpty()) {
      throw new CorruptDataException(
          ("%s holds the data of a table that reached version %s, but no manifest. Put back a copy"
                  + " of it or, to give up those rows and start a new table, delete %1$s/%3$s.")
              .formatted(log.location(), hinted, TableLayout.VERSION_HINT));
    }
  }

  /** The hinted version, or 0. Writers replace the file all the time, which can fail a read. */
  public static long read(ObjectStore store) {
    try {
      byte[] bytes = new StoredFile(store, TableLayout.VERSION_HINT).readAll();
      return JSON.readTree(bytes).path("version").asLong();
    } catch (LanceException | IOException e) {
      return 0;
    }
  }

  /**
   * A dropped table can leave its hint to one whose writer sets none. That hint is older than the
   * version both by its commit time, which a copy keeps, and by the store's own clock.
   */
  private static boolean isOfAnEarlierTable(TableLog log, Manifest last) {
    Instant hinted = modified(log.store(), TableLayout.VERSION_HINT);
    return hinted.isBefore(last.timestamp())
        && hinted.isBefore(modified(log.store(), log.manifestPath(last.version())));
  }

  private static Instant modified(ObjectStore store, String path) {
    return store.stat(path).map(FileStatus::modified).orElse(Instant.MIN);
  }
}
