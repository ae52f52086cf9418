package dev.javelin.format.internal.manifest;

import dev.javelin.format.storage.ObjectStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the address of a row from its id. An updated row leaves its id behind among the deleted
 * rows of its old fragment, so a lookup reads the deletion files of the fragments that hold the id,
 * each once. Safe for use by several threads.
 */
public final class RowIdIndex {
  private record Entry(RowIdSegment segment, Fragment fragment, int firstRow) {}

  private final Function<Fragment, RoaringBitmap> readDeletions;
  private final Map<Integer, RoaringBitmap> deletions = new ConcurrentHashMap<>();

  /** Set if the table has no stable row ids, which makes a row's id its address. */
  private final @Nullable Manifest addressed;

  /** Ordered by lower bound. */
  private final List<Entry> entries;

  /** For each entry, the highest upper bound of it and all before it. */
  private final long[] reach;

  private RowIdIndex(
      List<Entry> entries,
      Function<Fragment, RoaringBitmap> readDeletions,
      @Nullable Manifest addressed) {
    this.entries = entries;
    this.readDeletions = readDeletions;
    this.addressed = addressed;
    entries.sort(Comparator.comparingLong(entry -> entry.segment().lowerBound()));
    reach = new long[entries.size()];
    for (int i = 0; i < reach.length; i++) {
      reach[i] = Math.max(i == 0 ? 0 : reach[i - 1], entries.get(i).segment().upperBound());
    }
  }

  /** The index of all rows of one version, with or without stable row ids. */
  public static RowIdIndex build(TableLog log, Manifest manifest) {
    return build(log, manifest, manifest.fragments());
  }

  /** Like {@link #build(TableLog, Manifest)}, when the rows sought lie in the given fragments. */
  public static RowIdIndex build(TableLog log, Manifest manifest, List<Fragment> fragments) {
    FileLocator locator = log.locator(manifest);
    return manifest.stableRowIds()
        ? ofStableIds(log.store(), locator, fragments)
        : new RowIdIndex(
            new ArrayList<>(),
            fragment -> Deletions.read(log.store(), locator, fragment),
            manifest);
  }

  /** For a worker without the manifest, in a table with stable row ids. */
  public static RowIdIndex ofStableIds(
      ObjectStore store, FileLocator locator, List<Fragment> fragments) {
    List<Entry> entries = new ArrayList<>();
    for (Fragment fragment : fragments) {
      int row = 0;
      for (RowIdSegment segment : RowLineage.keptRowIds(store, locator, fragment).segments()) {
        entries.add(new Entry(segment, fragment, row));
        row += segment.length();
      }
    }
    return new RowIdIndex(entries, fragment -> Deletions.read(store, locator, fragment), null);
  }

  /** The {@link RowAddress} of the live row with this id, or -1 if there is none. */
  public long addressOf(long rowId) {
    if (addressed != null) {
      Fragment fragment = addressed.findFragment(RowAddress.fragmentId(rowId));
      return fragment != null && isLive(fragment, RowAddress.row(rowId)) ? rowId : -1;
    }
    for (int i = entriesStartingUpTo(rowId) - 1; i >= 0 && reach[i] > rowId; i--) {
      Entry entry = entries.get(i);
      int index = rowId < entry.segment().upperBound() ? entry.segment().indexOf(rowId) : -1;
      if (index >= 0 && isLive(entry.fragment(), entry.firstRow() + index)) {
        return RowAddress.of(entry.fragment().id(), entry.firstRow() + index);
      }
    }
    return -1;
  }

  private int entriesStartingUpTo(long rowId) {
    int low = 0;
    int high = entries.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (entries.get(middle).segment().lowerBound() <= rowId) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private boolean isLive(Fragment fragment, int row) {
    return row >= 0
        && row < fragment.physicalRows()
        && !deletions
            .computeIfAbsent(fragment.id(), id -> readDeletions.apply(fragment))
            .contains(row);
  }
}
