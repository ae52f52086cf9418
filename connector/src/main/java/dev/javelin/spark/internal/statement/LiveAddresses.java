package dev.javelin.spark.internal.statement;

import dev.javelin.format.internal.manifest.DeletionFile;
import dev.javelin.format.internal.manifest.Deletions;
import dev.javelin.format.internal.manifest.FileLocator;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.Manifest;
import dev.javelin.spark.internal.hadoop.StoreHandle;
import dev.javelin.spark.internal.version.TableRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.api.java.UDF1;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Whether a version has a row at an address. A task reads only the deletion files that it needs.
 */
final class LiveAddresses implements UDF1<Long, Boolean> {
  private static final long serialVersionUID = 1L;

  private final StoreHandle store;
  private final FileLocator locator;
  private final HashMap<Integer, Fragment> fragments = new HashMap<>();
  private transient @Nullable Map<Integer, RoaringBitmap> deleted;

  LiveAddresses(TableRef table, Manifest version) {
    store = table.location().handleFor(table.log());
    locator = table.log().locator(version);
    for (Fragment whole : version.fragments()) {
      // Every task gets these, so they leave out files, bounds and row ids.
      Fragment bare = Fragment.of(List.of(), whole.physicalRows()).withId(whole.id());
      DeletionFile deletions = whole.deletionFile();
      fragments.put(whole.id(), deletions == null ? bare : bare.withDeletionFile(deletions));
    }
  }

  /** A null names no row, so none can be missing. */
  @Override
  public synchronized Boolean call(@Nullable Long address) {
    if (address == null) {
      return true;
    }
    Fragment fragment = fragments.get((int) (address >>> Integer.SIZE));
    int row = address.intValue();
    if (fragment == null || row < 0 || row >= fragment.physicalRows()) {
      return false;
    }
    if (fragment.deletionFile() == null) {
      return true;
    }
    if (deleted == null) {
      deleted = new HashMap<>();
    }
    return !deleted
        .computeIfAbsent(fragment.id(), id -> Deletions.read(store.open(), locator, fragment))
        .contains(row);
  }
}
