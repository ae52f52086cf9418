package dev.javelin.format.internal.maintenance.optimize;

import dev.javelin.format.internal.layout.Partition;
import dev.javelin.format.internal.maintenance.optimize.OptimizeSettings.Budget;
import dev.javelin.format.internal.manifest.Fragment;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A fragment, and why optimize might take it.
 *
 * @param indexes the positions of the index segments that cover it
 * @param following those of them that would follow its rows to a new fragment
 * @param partition null if its rows must be sorted into partitions
 */
record Candidate(
    Fragment fragment,
    long bytes,
    Need need,
    BitSet indexes,
    BitSet following,
    @Nullable Partition partition) {
  /** In order of urgency. */
  enum Need {
    /** Its files store a dropped field, or replaced values while its rows must move anyway. */
    ERASE,
    /** Its files store replaced values. */
    ERASE_IN_PLACE,
    /**
     * Too many of its rows are deleted, they are not yet sorted or partitioned, or an index needs
     * them moved.
     */
    REWRITE,
    /** It has too many overlays, or files of columns. */
    FOLD,
    /** At most it is small. */
    NONE;

    boolean erases() {
      return this == ERASE || this == ERASE_IN_PLACE;
    }

    /** Whether it can be met without moving rows. */
    boolean isInPlace() {
      return this == ERASE_IN_PLACE || this == FOLD;
    }

    /** The need of the same urgency that moves the rows. */
    Need moving() {
      return erases() ? ERASE : REWRITE;
    }
  }

  Budget cost() {
    return new Budget(1, fragment.liveRows(), bytes);
  }
}
