package dev.javelin.format.internal.change;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.commit.FragmentChange;
import org.roaringbitmap.RoaringBitmap;

/** Stores the new values of some rows of one fragment, in one of the {@link UpdateMode}s. */
interface FragmentUpdater {
  /** Takes {@code values} from row {@code from} on, for {@code rows[from]} on; rows ascend. */
  void add(int[] rows, Batch values, int from, int count);

  /** Adds what was written for these rows, which are all that were given, to a change. */
  FragmentChange finish(FragmentChange change, RoaringBitmap rows);

  /** Removes the files of this updater alone. */
  void abort();

  /** Never {@code AUTO} once finished. */
  UpdateMode mode();
}
