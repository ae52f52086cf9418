package dev.javelin.format.internal.change;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.commit.FragmentChange;
import dev.javelin.format.internal.manifest.Fragment;
import dev.javelin.format.internal.manifest.VersionSequence;
import dev.javelin.format.internal.scan.StoredRows;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Chooses between moving rows and rewriting columns. Both write the new values. Beyond those, a
 * move writes the other columns of the updated rows, and a rewrite the assigned columns of the
 * other rows. With stable row ids, a rewrite also leaves a run of row versions in the manifest for
 * each stretch of updated rows and each gap, which every later commit writes and every query reads.
 *
 * <p>Updates are held back until the share of updated rows is known or, if they outgrow the buffer,
 * estimated from the part of the fragment that they span.
 */
final class AutoUpdater implements FragmentUpdater {
  private static final long BUFFER_BYTES = 8 << 20;

  /** How many bytes of a data file, which is written once, a byte of the manifest is worth. */
  private static final int MANIFEST_WEIGHT = 64;

  /** So few runs cost about as much as the entry of a fragment of moved rows. */
  private static final int FREE_RUNS = 64;

  private final UpdateContext context;
  private final Fragment fragment;
  private final Supplier<RowMover> mover;
  private @Nullable Batch held;
  private int[] heldRows = {};
  private long heldBytes;
  private @Nullable FragmentUpdater chosen;

  AutoUpdater(UpdateContext context, Fragment fragment, Supplier<RowMover> mover) {
    this.context = context;
    this.fragment = fragment;
    this.mover = mover;
  }

  @Override
  public void add(int[] rows, Batch values, int from, int count) {
    if (chosen != null) {
      chosen.add(rows, values, from, count);
      return;
    }
    if (held == null) {
      held = new Batch(values.schema());
    }
    int total = held.rowCount() + count;
    if (total > heldRows.length) {
      heldRows = Arrays.copyOf(heldRows, 2 * total);
    }
    System.arraycopy(rows, from, heldRows, held.rowCount(), count);
    held.append(values, from, count);
    heldBytes += values.byteSize(from, count) + (long) Integer.BYTES * count;
    if (heldBytes >= BUFFER_BYTES) {
      choose(total / (heldRows[total - 1] + 1.0));
    }
  }

  @Override
  public FragmentChange finish(FragmentChange change, RoaringBitmap rows) {
    return choose((double) rows.getCardinality() / fragment.physicalRows()).finish(change, rows);
  }

  @Override
  public void abort() {
    if (chosen != null) {
      chosen.abort();
    }
  }

  @Override
  public UpdateMode mode() {
    return chosen == null ? UpdateMode.AUTO : chosen.mode();
  }

  private FragmentUpdater choose(double updatedShare) {
    if (chosen == null) {
      chosen =
          movingIsSmaller(updatedShare)
              ? mover.get().from(fragment)
              : new ColumnRewriter(context, fragment);
      if (held != null) {
        chosen.add(heldRows, held, 0, held.rowCount());
        held = null;
      }
    }
    return chosen;
  }

  private boolean movingIsSmaller(double updatedShare) {
    try (StoredRows stored = context.storedRows(fragment, context.assigned())) {
      long assigned = stored.storedBytes(context.assigned());
      long others = stored.storedBytes(context.read().schema()) - assigned;
      return updatedShare * others
          <= (1 - updatedShare) * assigned + MANIFEST_WEIGHT * versionBytes(updatedShare);
    }
  }

  private double versionBytes(double updatedShare) {
    if (held == null || !fragment.hasRowIds()) {
      return 0;
    }
    long stretches =
        IntStream.range(0, held.rowCount())
            .filter(i -> i == 0 || heldRows[i] != heldRows[i - 1] + 1)
            .count();
    double runs = 2.0 * stretches * updatedShare * fragment.physicalRows() / held.rowCount();
    return Math.max(0, runs - FREE_RUNS) * VersionSequence.BYTES_PER_RUN;
  }
}
