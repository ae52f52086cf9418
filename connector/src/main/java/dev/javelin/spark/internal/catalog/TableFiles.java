package dev.javelin.spark.internal.catalog;

import dev.javelin.format.internal.manifest.TableLayout;
import dev.javelin.format.internal.manifest.TableLog;
import dev.javelin.format.storage.FileStatus;
import dev.javelin.format.storage.ObjectStore;
import dev.javelin.spark.internal.table.CachedPlans;
import dev.javelin.spark.internal.table.TableRef;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Deletes a table. Whatever else lies in its folder stays, and so does the folder then. */
final class TableFiles {
  private static final Pattern OWN =
      Pattern.compile(
          """
          \\.lance-[^/]+
          | _refs/(tags|branches)/[^/]+
          | _mem_wal/.+
          | (tree/.+/)? (
              _versions/([^/]+\\.manifest[^/]*|latest_version_hint\\.json)
            | _transactions/[^/]+\\.(txn|pin|cleanup)
            | _deletions/[^/]+\\.(arrow|bin)
            | _indices/[0-9a-f-]{36}/.+
            | data/[^/]+\\.lance
            | data/[^/]+/[^/]+\\.blob
            | (_versions|_transactions|_deletions|data|data/[^/]+)/\\.tmp[^/]* )
          """,
          Pattern.COMMENTS);

  private TableFiles() {}

  /**
   * Branches and tags go first, then the versions from the oldest, then the data. So until the
   * table is gone, its latest version stays the latest and stays whole.
   */
  static void remove(TableRef table) {
    TableLog log = table.log();
    ObjectStore store = log.store();
    List<String> own =
        store.list("").stream().map(FileStatus::path).filter(OWN.asMatchPredicate()).toList();
    for (String folder : List.of(TableLayout.REFS, TableLayout.BRANCHES)) {
      own.stream().filter(path -> path.startsWith(folder + "/")).forEach(store::delete);
    }
    log.versions().forEach(version -> store.delete(log.manifestPath(version)));
    own.forEach(store::delete);

    Set<String> folders = new TreeSet<>(Comparator.reverseOrder());
    folders.addAll(TableLayout.BRANCH_FOLDERS);
    folders.addAll(List.of("_refs/tags", "_refs/branches", TableLayout.REFS, TableLayout.BRANCHES));
    for (String path : own) {
      for (int end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
        folders.add(path.substring(0, end));
      }
    }
    folders.stream().filter(folder -> store.stat(folder).isEmpty()).forEach(store::delete);
    removeIfEmpty(store);
    CachedPlans.refresh(table, null);
  }

  private static void removeIfEmpty(ObjectStore store) {
    String location = store.location();
    int slash = location.lastIndexOf('/');
    if (slash > 0 && location.charAt(slash - 1) != '/' && store.children("").isEmpty()) {
      store.at(location.substring(0, slash)).delete(location.substring(slash + 1));
    }
  }
}
