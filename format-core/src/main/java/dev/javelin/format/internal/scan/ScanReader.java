package dev.javelin.format.internal.scan;

import dev.javelin.format.internal.column.Batch;
import dev.javelin.format.internal.column.BatchSource;
import dev.javelin.format.internal.file.ReadSettings;
import dev.javelin.format.internal.schema.Schema;
import dev.javelin.format.storage.ObjectStore;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Reads one task's rows in order, one fragment at a time. A batch never spans two fragments. */
public final class ScanReader implements BatchSource {
  private final ObjectStore store;
  private final ScanTask task;
  private final ReadSettings settings;
  private final Iterator<FragmentRows> pieces;
  private final Batch batch;
  private final ScanCounters counters = new ScanCounters();
  private long rowsLeft;
  private @Nullable FragmentFiles files;
  private @Nullable FragmentScan current;

  public ScanReader(ObjectStore store, ScanTask task, ReadSettings settings) {
    this.store = store;
    this.task = task;
    this.settings = settings.withChecksums(task.spec().verifyChecksums());
    pieces = task.pieces().iterator();
    batch = new Batch(task.spec().projection());
    rowsLeft = task.spec().limit();
  }

  @Override
  public Schema schema() {
    return batch.schema();
  }

  @Override
  public boolean next() {
    batch.clear();
    while (rowsLeft > 0) {
      if (current != null && current.fill(batch, rowsLeft)) {
        rowsLeft -= batch.rowCount();
        return true;
      }
      closeFragment();
      if (!pieces.hasNext()) {
        break;
      }
      FragmentRows piece = pieces.next();
      files = new FragmentFiles(store, task.locator(), piece.fragment(), settings);
      current = new FragmentScan(files, task, piece.rows(), rowsLeft, counters);
    }
    closeFragment();
    return false;
  }

  @Override
  public Batch batch() {
    return batch;
  }

  public ScanCounters counters() {
    return counters;
  }

  @Override
  public void close() {
    rowsLeft = 0;
    closeFragment();
  }

  private void closeFragment() {
    FragmentFiles open = files;
    files = null;
    current = null;
    if (open != null) {
      open.close();
    }
  }
}
